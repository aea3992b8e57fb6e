/* Edits where a class is named and then passed on. The plainest text that fits every consumer:
 *
 *     act=nn.ReLU    ->    act=nn.GELU
 *                          act=partial(nn.GELU, approximate="tanh")
 *                          act=gelu_for_relu        since one consumer passes `inplace` */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/emit/layers/edits.h"
#include "compiler/rewrite/emit/layers/factory.h"
#include "compiler/rewrite/emit/layers/set_args.h"
#include "compiler/rewrite/names/names.h"

static const void *indirect_naming(const Layer *layer)
{
    const Naming *naming = layer->built->naming;
    return naming && !naming->computed && !naming->at.module->is_context &&
                   naming->at.node != layer->built->call.node->call.func
               ? naming
               : NULL;
}

static bool is_all_constants(Value value)
{
    VALUE_EACH (atom, value) {
        if (atom->kind != ATOM_CONSTANT)
            return false;
    }
    return true;
}

/* `isinstance(act, str)` says the same of a class, a partial and a factory. */
static bool tests_makers_alike(Value classes)
{
    static const char *const kinds[] = {"type", "functools.partial", "types.FunctionType"};
    size_t listed = 0;
    VALUE_EACH (atom, classes) {
        Name name = atom->kind == ATOM_CLASS ? atom->cls->name : atom->name;
        size_t before = listed;
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            listed |= (size_t)string_equal(name, kinds[i]) << i;
        if (listed == before && atom->kind != ATOM_BUILTIN)
            return false;
    }
    return classes.count && (!listed || listed + 1 == 1U << COUNT_OF(kinds));
}

/* Whether the code does anything with the class but build it, or tell it from None or a name. */
static bool is_inspected(const Naming *naming)
{
    VEC_EACH (Use, use, &naming->uses) {
        bool is_harmless = use->kind == USE_CONSTRUCT || use->kind == USE_EXTERNAL ||
                           (use->kind == USE_ESCAPE && use->speculative) ||
                           (use->kind == USE_TYPE_TEST && tests_makers_alike(use->other)) ||
                           (use->kind == USE_COMPARE && is_all_constants(use->other));
        if (!is_harmless)
            return true;
    }
    return false;
}

static bool builds_only_matches(const RulePass *pass, const Naming *naming)
{
    VEC_EACH (const Construction *const, built, &naming->constructions) {
        const Layer *layer = layers_find(pass, *built);
        bool is_harmless =
            layer && layer->state == LAYER_DONE && pass->rule->action == ACTION_SET_ARGS;
        if (!(layers_may_edit(pass, *built) || is_harmless) || layer->guarded ||
            layer->early_uses.count)
            return false;
    }
    return true;
}

/* The `partial(...)` whose first argument is the name, or NULL. */
static const AstNode *partial_around(const Naming *naming)
{
    VEC_EACH (const Partial *const, partial, &naming->partials) {
        const AstNode *call = (*partial)->call.node;
        if (call->call.args.count && call->call.args.items[0] == naming->at.node)
            return call;
    }
    return NULL;
}

/* ---- Naming the new class in place of the old ---- */

/* How a template's call divides between the consumers and the name. */
typedef struct {
    const Template *template;
    bool forwards_all;   /* $args */
    AstVec forwarded;    /* the arguments that are a bare `$layer.NAME` */
    AstVec fixed;        /* those with no placeholder, which a partial can bind */
    bool binds_position; /* one of those is positional */
} Split;

static bool split_argument(Arena *arena, Split *split, const AstNode *argument)
{
    const AstNode *value = argument->kind == AST_KEYWORD ? argument->keyword.value : argument;
    const Placeholder *placeholder = template_placeholder_at(split->template, value);
    if (placeholder && placeholder->kind == PLACEHOLDER_ARGS) {
        split->forwards_all = true;
        return true;
    }
    if (placeholder && placeholder->member) {
        VEC_PUSH(arena, &split->forwarded, argument);
        return true;
    }
    bool is_positional = argument->kind != AST_KEYWORD;
    split->binds_position |= is_positional;
    VEC_PUSH(arena, &split->fixed, argument);
    /* A partial's positional arguments come first, and all its values are shared. */
    return !(is_positional && (split->forwarded.count || split->forwards_all)) &&
           expression_is_repeatable(value);
}

static bool split_template(Arena *arena, const Template *template, Split *split)
{
    const AstNode *root = template->tree->root;
    *split = (Split){template};
    if (root->kind != AST_CALL || call_unpacks(root) || !ast_dotted_name(arena, root->call.func))
        return false;
    for (const AstNode *argument = root->call.func->next_sibling; argument;
         argument = argument->next_sibling) {
        if (!split_argument(arena, split, argument))
            return false;
    }
    return split->forwarded.count + split->forwards_all == template->placeholders.count &&
           !(split->forwards_all && split->forwarded.count);
}

/* Whether the new class would get this argument just as the template passes it. */
static bool is_forwarded(const Split *split, const Argument *argument, size_t position)
{
    bool by_position =
        argument->passing == PASSED_BY_POSITION || argument->passing == PASSED_BY_STAR;
    if (argument->optional || !argument->name)
        return false;
    for (size_t i = 0; i < split->forwarded.count; i++) {
        const AstNode *slot = split->forwarded.items[i];
        bool is_keyword = slot->kind == AST_KEYWORD;
        const AstNode *value = is_keyword ? slot->keyword.value : slot;
        if (string_equal(template_placeholder_at(split->template, value)->member, argument->name))
            return is_keyword ? !by_position && string_equal(slot->keyword.name, argument->name)
                              : by_position && i == position;
    }
    return false;
}

/* The arguments of `dropped`, a partial that the edit replaces, no longer count. */
static bool consumer_fits(const Split *split, const Construction *built, const AstNode *dropped)
{
    const AstNode *root = split->template->tree->root;
    size_t count = 0;
    VEC_EACH (Argument, argument, &built->arguments) {
        if (argument->passing == PASSED_BY_DEFAULT ||
            (argument->partial && argument->partial->call.node == dropped))
            continue;
        if (split->forwards_all ? argument->name && ast_keyword_value(root, argument->name)
                                : !is_forwarded(split, argument, count))
            return false;
        count++;
    }
    bool is_open = built->arguments.open_unknown || built->arguments.open_external;
    return split->forwards_all ? !is_open || !split->fixed.count
                               : !is_open && count == split->forwarded.count;
}

static Code *class_code(RulePass *pass, const Split *split, Origin at)
{
    Unit *unit = pass_unit(pass, at.module);
    const Template *template = split->template;
    TemplateValue *unused =
        ARENA_ARRAY(pass->arena, TemplateValue, template->placeholders.count + 1);
    Code *callee = template_expand_part(pass->rewrite, unit, at.node, template,
                                        template->tree->root->call.func, unused);
    if (!split->fixed.count)
        return callee;
    Code *code = code_format(pass->arena, "%s(",
                             names_spell(pass->rewrite, unit, at.node, "functools.partial"));
    code_append(code, callee, PRECEDENCE_LAMBDA);
    VEC_EACH (const AstNode *, argument, &split->fixed) {
        bool is_keyword = (*argument)->kind == AST_KEYWORD;
        code_printf(code, ", %s%s", is_keyword ? (*argument)->keyword.name : "",
                    is_keyword ? "=" : "");
        const AstNode *value = is_keyword ? (*argument)->keyword.value : *argument;
        code_append(code,
                    template_expand_part(pass->rewrite, unit, at.node, template, value, unused),
                    PRECEDENCE_LAMBDA);
    }
    code_puts(code, ")");
    return code;
}

static bool respell(RulePass *pass, const LayerVec *layers, const Replacement *replacement)
{
    const Naming *naming = layers->items[0]->built->naming;
    Split split;
    if (!split_template(pass->arena, replacement->template, &split) ||
        !template_is_global(pass, naming->at.module, pass->rule->layer))
        return false;
    const AstNode *dropped = split.forwards_all ? NULL : partial_around(naming);
    if (dropped && expression_has_effect(pass->resolution, (Origin){naming->at.module, dropped}))
        dropped = NULL;
    VEC_EACH (Layer *, layer, layers) {
        if (!replacement->takes_anything && !consumer_fits(&split, (*layer)->built, dropped))
            return false;
    }
    edit_expression(pass_unit(pass, naming->at.module)->edits, dropped ? dropped : naming->at.node,
                    class_code(pass, &split, naming->at));
    return true;
}

/* A function that a class holds would take the instance for its first argument. */
static bool is_class_attribute(const AstNode *value)
{
    while (value->parent->kind == AST_IF_EXP || value->parent->kind == AST_BOOL_OP)
        value = value->parent;
    const AstNode *statement = value->parent;
    if (statement->kind != AST_ASSIGN && statement->kind != AST_ANN_ASSIGN)
        return false;
    const AstNode *owner = statement->parent;
    while (owner->kind == AST_IF)
        owner = owner->parent;
    bool is_dataclass_field = statement->kind == AST_ANN_ASSIGN && owner->kind == AST_CLASS_DEF &&
                              owner->class_def.decorators.count;
    return owner->kind == AST_CLASS_DEF && !is_dataclass_field;
}

static bool name_factory(RulePass *pass, const Naming *naming, const Replacement *replacement)
{
    Adapter *factory = replacement ? factory_for_replacement(pass, replacement)
                                   : factory_for_set_args(pass, naming->at.module, naming->cls);
    if (!factory)
        return false;
    adapter_define(pass, replacement ? replacement->adapter : NULL);
    adapter_define(pass, factory);
    edit_expression(pass_unit(pass, naming->at.module)->edits, naming->at.node,
                    code_format(pass->arena,
                                is_class_attribute(naming->at.node) ? "staticmethod(%s)" : "%s",
                                factory->name));
    return true;
}

static void try_naming(RulePass *pass, const Naming *naming, const LayerVec *layers)
{
    if (is_inspected(naming) || !builds_only_matches(pass, naming))
        return;
    bool sets_args = pass->rule->action == ACTION_SET_ARGS;
    const Replacement *replacement =
        sets_args ? NULL : replacement_for_layers(pass, naming->at.module, layers);
    if (replacement && replacement->obstacle)
        return;
    bool is_plain = sets_args ? set_args_at_naming(pass, layers, partial_around(naming))
                              : respell(pass, layers, replacement);
    if (is_plain || name_factory(pass, naming, replacement))
        settle_edited(pass, layers, replacement, naming->at);
}

void edit_at_references(RulePass *pass)
{
    Map namings = layers_group(pass, indirect_naming);
    MAP_EACH (entry, &namings)
        try_naming(pass, entry->key, entry->value);
}
