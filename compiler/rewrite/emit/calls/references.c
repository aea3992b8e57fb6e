#include "compiler/rewrite/emit/calls/references.h"
#include "compiler/rewrite/match/nodes.h"
#include "compiler/rewrite/text/fields.h"

/* The placeholder in `function($0)` or `function($args)`, if that is all the rule does. */
static const Placeholder *sole_operand(const Rule *rule)
{
    const Template *call = rule->call;
    if (rule->action != ACTION_REPLACE || rule->layer || rule->match.args ||
        call->placeholders.count != 1 || call->tree->root->kind != AST_CALL)
        return NULL;
    const AstNode *root = call->tree->root;
    const Placeholder *operand = call->placeholders.items;
    bool is_sole = root->call.args.count == 1 && root->call.keywords.count == 0 &&
                   root->call.args.items[0] == operand->node;
    return is_sole && (operand->kind == PLACEHOLDER_ARGS ||
                       (operand->kind == PLACEHOLDER_INPUT && operand->input == 0))
               ? operand
               : NULL;
}

static bool is_called_directly(const AstNode *name)
{
    return name->parent->kind == AST_CALL && name->parent->call.func == name;
}

static bool can_respell(const Naming *naming, const Placeholder *operand)
{
    if (!operand || naming->computed || is_called_directly(naming->at.node) ||
        field_seals(naming->at.module->file, naming->at.node))
        return false;
    bool takes_all = operand->kind == PLACEHOLDER_ARGS;
    size_t consumers = 0;
    VEC_EACH (const Use, use, &naming->uses) {
        const AstNode *call = use->at.node;
        if (use->kind == USE_CALL && !takes_all &&
            (call->call.args.count != 1 || call->call.keywords.count > 0 || call_unpacks(call)))
            return false;
        if (use->kind == USE_COMPARE)
            return false;
        consumers++;
    }
    return consumers > 0 && (takes_all || naming->partials.count == 0);
}

/* Style `opt` runs no constructor again, so it edits the calls of a function that one stores. */
static bool is_beyond_opt(const RulePass *pass, const Naming *naming)
{
    const AstNode *function = function_around(naming->at.node);
    return pass->rewrite->options.style == STYLE_OPT && function && function->kind != AST_LAMBDA &&
           string_equal(function->function.name, "__init__");
}

static void respell(RulePass *pass, Unit *unit, const Naming *naming)
{
    const Template *template = pass->rule->call;
    const AstNode *at = naming->at.node;
    Code *callee = template_expand_part(pass->rewrite, unit, at, template,
                                        template->tree->root->call.func, &(TemplateValue){0});
    edit_expression(unit->edits, at, callee);
    rewrite_record_site(pass->rewrite, unit, at->span);
    map_put_pointer(pass->arena, &pass->respelled, naming, callee);
}

/* Whether the template is `function($0, name=value, ...)`, or has `$args` there. */
static bool passes_on_function(const Rule *rule)
{
    const Template *call = rule->call;
    const AstNode *root = call ? call->tree->root : NULL;
    if (rule->action != ACTION_REPLACE || rule->layer || !root || root->kind != AST_CALL ||
        root->call.args.count != 1 || call->placeholders.count != 1)
        return false;
    const Placeholder *operand = template_placeholder_at(call, root->call.args.items[0]);
    return operand && (operand->kind == PLACEHOLDER_ARGS ||
                       (operand->kind == PLACEHOLDER_INPUT && operand->input == 0));
}

/* @old  with `new($args, mode=1)`  ->  @functools.partial(new, mode=1) */
static void edit_decorator(RulePass *pass, Unit *unit, const AstNode *at)
{
    Rewrite *rewrite = pass->rewrite;
    const Template *template = pass->rule->call;
    if (pass->rule->match.args ||
        !(rule_only_looks(pass->rule) || passes_on_function(pass->rule))) {
        call_hazard_report(rewrite, HAZARD_CALL_NOT_EDITED, unit, at->span, pass->rule->where,
                           "it is a decorator that is written without a call");
        return;
    }
    rewrite_record_site(rewrite, unit, at->span);
    if (rule_only_looks(pass->rule))
        return;
    const AstNode *root = template->tree->root;
    Code *callee =
        template_expand_part(rewrite, unit, at, template, root->call.func, &(TemplateValue){0});
    if (root->call.keywords.count == 0) {
        edit_expression(unit->edits, at, callee);
        return;
    }
    Code *code =
        code_format(pass->arena, "%s(", names_spell(rewrite, unit, at, "functools.partial"));
    code_append(code, callee, PRECEDENCE_LAMBDA);
    AST_EACH (keyword, root->call.keywords) {
        code_puts(code, ", ");
        code_append(code,
                    template_expand_part(rewrite, unit, at, template, keyword, &(TemplateValue){0}),
                    PRECEDENCE_YIELD);
    }
    code_puts(code, ")");
    edit_expression(unit->edits, at, code);
}

/* By a `not` that needs no call to be decided. */
static bool is_excepted(RulePass *pass, Unit *unit, const Naming *naming)
{
    VEC_EACH (Match *const, exception, &pass->rule->match.exceptions) {
        const Match *match = *exception;
        if (!match->args && !match->attrs.count && !match->inputs.count && !match->nodes.count &&
            !match->kinds.count && match_has_type(match, naming->name) &&
            match_admits(pass, match, unit, body_around(naming->at.node)))
            return true;
    }
    return false;
}

static void report_escape(RulePass *pass, Unit *unit, const Naming *naming)
{
    VEC_EACH (const Use, use, &naming->uses) {
        if (use->kind != USE_ESCAPE && (use->kind != USE_EXTERNAL || use->speculative))
            continue;
        if (rule_only_looks(pass->rule) && !pass->rule->match.args)
            rewrite_record_site(pass->rewrite, unit, naming->at.node->span);
        else
            call_hazard_report(pass->rewrite, HAZARD_CALL_NOT_EDITED, unit, naming->at.node->span,
                               pass->rule->where,
                               "it is handed to code that was not submitted, which calls it");
        return;
    }
}

/* `getattr(F, name)` may be the matched function. */
static void report_computed_names(RulePass *pass)
{
    const Match *match = &pass->rule->match;
    VEC_EACH (const Gap, gap, &pass->resolution->gaps) {
        const ApiSymbol *module = gap->name ? api_lookup(str_from(gap->name)) : NULL;
        Unit *unit = module ? rewrite_unit_of(pass->rewrite, gap->at.module->file) : NULL;
        if (!unit || gap->speculative ||
            !match_admits(pass, match, unit, body_around(gap->at.node)))
            continue;
        VEC_EACH (const char *const, type, &match->types) {
            const ApiSymbol *member = api_member(module, str_from(dotted_last(*type)));
            if (member && member->kind != API_LAYER && string_equal(member->name, *type))
                call_hazard_report(
                    pass->rewrite, HAZARD_UNDECIDED_CALL, unit, gap->at.node->span,
                    pass->rule->where,
                    string_format(pass->arena, "this computed name may give `%s`", *type));
        }
    }
}

void references_apply(RulePass *pass)
{
    const Match *match = &pass->rule->match;
    if (match->types.count == 0 || match->attrs.count > 0 || match->nodes.count > 0 ||
        match->kinds.count > 0 || match->inputs.count > 0 || match->pattern)
        return;
    report_computed_names(pass);
    /* A new name would also reach the calls that other functions make through it. */
    const Placeholder *operand =
        match->functions.count > 0 || match->exceptions.count > 0 ? NULL : sole_operand(pass->rule);
    VEC_EACH (const Naming *const, item, &pass->resolution->namings) {
        const Naming *naming = *item;
        bool is_decorator = ast_is_decorator(naming->at.node);
        if ((naming->cls && !is_decorator) || !match_has_type(match, naming->name))
            continue;
        Unit *unit = rewrite_unit_of(pass->rewrite, naming->at.module->file);
        if (unit->is_context || !match_admits(pass, match, unit, body_around(naming->at.node)) ||
            is_excepted(pass, unit, naming))
            continue;
        if (is_decorator)
            edit_decorator(pass, unit, naming->at.node);
        else if (can_respell(naming, operand) && !is_beyond_opt(pass, naming))
            respell(pass, unit, naming);
        else
            report_escape(pass, unit, naming);
    }
}
