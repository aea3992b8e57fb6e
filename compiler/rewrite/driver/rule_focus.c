#include "compiler/rewrite/driver/rule_focus.h"
#include "compiler/rewrite/emit/layers/replacement.h"
#include "compiler/rewrite/rules/type_globs.h"

typedef struct {
    Rewrite *rewrite;
    Focus focus;
    bool has_grown;
} Choice;

static void add_name(Choice *choice, const char *type)
{
    Name name = intern_string(choice->rewrite->comp, dotted_last(type));
    if (focus_has_name(&choice->focus, name))
        return;
    VEC_PUSH(choice->rewrite->arena, &choice->focus.names, name);
    choice->has_grown = true;
}

static void add_symbol(Choice *choice, const ApiSymbol *symbol)
{
    if (focus_has_symbol(&choice->focus, symbol))
        return;
    VEC_PUSH(choice->rewrite->arena, &choice->focus.symbols, symbol);
    choice->has_grown = true;
}

static void add_everything(Choice *choice)
{
    choice->has_grown |= !choice->focus.is_everything;
    choice->focus.is_everything = true;
}

/* `is_sought`: it has to find the sites, where that of an input only tests them. */
static void add_type(Choice *choice, const char *type, bool is_sought)
{
    if (type_is_glob(type)) {
        StringVec types = type_glob_in_framework(choice->rewrite, type);
        if (types.count == 0)
            add_everything(choice);
        VEC_EACH (const char *const, each, &types)
            add_type(choice, *each, is_sought);
        return;
    }
    const char *qualified = *type == '.' ? NULL : names_in_framework(choice->rewrite, type);
    const ApiSymbol *symbol = qualified ? api_lookup(str_from(qualified)) : NULL;
    if (type_is_generic(type) || (symbol && symbol->kind == API_METHOD)) {
        if (is_sought)
            add_everything(choice);
    } else if (symbol) {
        add_symbol(choice, symbol);
    } else {
        add_name(choice, type);
    }
}

static void add_match(Choice *choice, const Match *match, bool is_sought)
{
    if (!match)
        return;
    const StringVec *types = match->types.count ? &match->types : &match->written_types;
    VEC_EACH (const char *const, type, types)
        add_type(choice, *type, is_sought);
    VEC_EACH (const char *const, spelling, &match->spellings)
        add_type(choice, *spelling, is_sought);
    VEC_EACH (Match *const, exception, &match->exceptions)
        add_match(choice, *exception, false);
    if (match->nodes.count || match->kinds.count ||
        (is_sought && !types->count && !match->chain.count))
        add_everything(choice);
    choice->focus.tests_arguments |= match->args != NULL;
    VEC_EACH (Match *const, link, &match->chain)
        add_match(choice, *link, is_sought);
    VEC_EACH (Match *const, input, &match->inputs)
        add_match(choice, *input, false);
}

/* The source's own classes and functions that a template names. */
static void add_helpers(Choice *choice, const Template *template)
{
    Rewrite *rewrite = choice->rewrite;
    for (size_t i = 0; template && i < template->names.count; i++) {
        const TemplateName *name = &template->names.items[i];
        if (name->qualified && framework_owning(str_from(name->qualified)))
            continue;
        const AstNode *node = name->node;
        const char *dotted = name->qualified ? name->qualified : node->name.id;
        if (ast_is_name(node, "self") && node->parent && node->parent->kind == AST_ATTRIBUTE)
            dotted = node->parent->attribute.attr;
        for (const char *rest = dotted; *rest;) {
            const char *part = dotted_first(rewrite->arena, rest);
            VEC_PUSH(rewrite->arena, &choice->focus.helpers, intern_string(rewrite->comp, part));
            rest += str_from(part).length;
            rest += *rest == '.';
        }
    }
}

static bool may_match_any_layer(const Match *match)
{
    VEC_EACH (Match *const, link, &match->chain)
        if (may_match_any_layer(*link))
            return true;
    return !match->written_types.count && !match->chain.count && !match_picks_calls(match);
}

/* A name may turn out to be another's, as after `Alias = Block`. */
void focus_on_rule(Rewrite *rewrite, Rule *rule)
{
    Choice choice = {rewrite, .focus.is_everything = rewrite->options.style == STYLE_OPT};
    choice.focus.tests_arguments =
        rule->action == ACTION_SET_ARGS || rule->action == ACTION_FIND || rule->match.pattern;
    add_helpers(&choice, rule->layer);
    add_helpers(&choice, rule->call);
    add_match(&choice, &rule->match, true);
    /* A new attribute is also a new child, to any code that is handed the network. */
    bool may_add_attribute =
        rule->layer && (match_picks_calls(&rule->match) || focus_has_only_functions(&choice.focus));
    choice.focus.follows_calls = rule_acts_at_calls(rule) || may_add_attribute;
    if (may_match_any_layer(&rule->match) && rewrite->framework->layer_base)
        add_symbol(&choice, rewrite->framework->layer_base);
    rewrite_focus(rewrite, choice.focus);
    match_bind_types(rewrite, &rule->match, rule->where);
    if (rule->action == ACTION_FORBID && !rule->match.pattern)
        match_add_spellings(rewrite, &rule->match);
    choice.has_grown = false;
    add_match(&choice, &rule->match, true);
    if (choice.has_grown)
        rewrite_focus(rewrite, choice.focus);
}
