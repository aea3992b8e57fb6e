/* Whether an edit adds, removes or renames checkpoint keys. */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/plan/hazards.h"
#include "compiler/rewrite/plan/new_class.h"

static bool class_has_state(RulePass *pass, const Class *cls);
static bool code_makes_state(RulePass *pass, Origin definition);

static bool call_makes_state(RulePass *pass, Origin call)
{
    const AstNode *callee = call.node->call.func;
    Str name = str_from(callee->kind == AST_ATTRIBUTE ? callee->attribute.attr
                        : callee->kind == AST_NAME    ? callee->name.id
                                                      : "");
    if (str_starts_with(name, "Parameter") || str_is(name, "register_buffer") ||
        str_is(name, "register_parameter"))
        return true;
    VALUE_EACH (atom, resolve_call(pass->resolution, call.module, call.node)->callees) {
        const Atom *inner = atom_unwrapped(atom);
        bool is_layer = inner->kind == ATOM_CLASS && inner->cls->is_network;
        if (is_layer ? class_has_state(pass, inner->cls)
                     : inner->kind == ATOM_FUNCTION && !inner->cls &&
                           code_makes_state(pass, inner->definition))
            return true;
    }
    return false;
}

static bool code_makes_state(RulePass *pass, Origin definition)
{
    bool *answer = map_get_pointer(&pass->stateful_code, definition.node);
    if (answer)
        return *answer;
    answer = ARENA_NEW(pass->arena, bool);
    map_put_pointer(pass->arena, &pass->stateful_code, definition.node, answer);
    for (const AstNode *node = definition.node; node && !*answer;
         node = ast_next(node, definition.node))
        *answer =
            node->kind == AST_CALL && call_makes_state(pass, (Origin){definition.module, node});
    return *answer;
}

/* Whether submitted code, of the class or of its bases but not those of `except`, makes keys. */
static bool adds_state(RulePass *pass, const Class *cls, const Class *except)
{
    for (size_t i = 0; cls && i < cls->mro.count; i++) {
        const Class *ancestor = cls->mro.items[i];
        if (ancestor->definition.node && !(except && class_derives_from(except, ancestor)) &&
            code_makes_state(pass, ancestor->definition))
            return true;
    }
    return false;
}

static bool class_has_state(RulePass *pass, const Class *cls)
{
    return (cls->framework_base && cls->framework_base->traits & API_HAS_STATE) ||
           adds_state(pass, cls, NULL);
}

static bool instance_has_state(RulePass *pass, const Construction *built, int depth)
{
    ElementVec elements = resolve_elements(built);
    for (size_t i = 0; depth > 0 && i < elements.count; i++) {
        VALUE_EACH (atom, elements.items[i].value) {
            if (atom->kind == ATOM_INSTANCE &&
                instance_has_state(pass, atom->construction, depth - 1))
                return true;
        }
    }
    return class_has_state(pass, built->cls);
}

static bool new_class_has_state(RulePass *pass, const NewClass *new_class)
{
    return new_class->has_stateful_part ||
           (new_class->cls && class_has_state(pass, new_class->cls));
}

static const char *template_source(Arena *arena, const Template *template, const AstNode *node)
{
    return str_copy(arena, str_slice(str_from(template->text), node->span.start, node->span.end));
}

/* Whether the new layer gets the old one's value for an argument such as `bias`. */
static bool keeps_switch(RulePass *pass, const Construction *built, const ApiSymbol *symbol,
                         size_t index)
{
    const Template *template = pass->rule->layer;
    const AstNode *root = template->tree->root;
    const ApiParam *param = &symbol->params.items[index];
    const AstNode *given = ast_keyword_value(root, param->name);
    if (!given && template_count(template, PLACEHOLDER_ARGS))
        return true;
    if (!given && index < root->call.args.count)
        given = root->call.args.items[index];
    const Placeholder *placeholder = given ? template_placeholder_at(template, given) : NULL;
    if (placeholder)
        return string_equal(placeholder->member, param->name);
    const char *old = constructor_param(pass->analysis, built->cls, param->name)
                          ? argument_literal(pass->analysis, built, param->name)
                          : "True";
    return string_equal(given ? template_source(pass->arena, template, given) : param->default_text,
                        old);
}

static bool keeps_keys(RulePass *pass, const Construction *built, const NewClass *new_class)
{
    const ApiSymbol *old = built->cls->framework_base;
    const ApiSymbol *new = new_class->symbol;
    if (!old || !(old == new || string_equal(old->state, new->state)) ||
        adds_state(pass, new_class->cls, built->cls) ||
        adds_state(pass, built->cls, new_class->cls))
        return false;
    for (size_t i = 0; !new_class->cls && i < new->params.count; i++) {
        if (api_switches_state(new, new->params.items[i].name) &&
            !keeps_switch(pass, built, new, i))
            return false;
    }
    return true;
}

static bool switches_state(RulePass *pass, const Construction *built)
{
    const ApiSymbol *base = built->cls->framework_base;
    VEC_EACH (ArgumentChange, change, &pass->rule->changes) {
        const ApiParam *param = constructor_param(pass->analysis, built->cls, change->name);
        if (base && param && api_switches_state(base, change->name) &&
            !string_equal(change->value ? change->value->text : param->default_text,
                          argument_literal(pass->analysis, built, change->name)))
            return true;
    }
    return false;
}

/* A verb for the message, or NULL if the keys stay. */
static const char *change_of_keys(RulePass *pass, const Layer *layer)
{
    const Rule *rule = pass->rule;
    const Construction *built = layer->built;
    if (rule->action == ACTION_SET_ARGS)
        return switches_state(pass, built) ? "adds or removes" : NULL;
    bool is_gone = !new_class_of(pass, layer).is_same && layer_has_state(pass, built);
    if (!rule->layer || layer->is_gap)
        return is_gone ? "removes" : NULL;
    NewClass added = new_class_of_template(pass, layer->site.module);
    bool adds = new_class_has_state(pass, &added);
    if (!is_gone)
        return adds ? "adds" : NULL;
    if (!added.symbol)
        return added.wraps ? "may rename" : "may change";
    if (added.wraps)
        return "renames";
    if (!rule->call && !layer->is_moved && keeps_keys(pass, built, &added))
        return NULL;
    return adds ? "changes" : "removes";
}

bool layer_has_state(RulePass *pass, const Construction *built)
{
    return instance_has_state(pass, built, 4);
}

bool rule_layer_has_state(RulePass *pass, const Module *module)
{
    NewClass added = new_class_of_template(pass, module);
    const char *callee = template_callee(pass->rule->layer);
    bool is_known = added.cls || (callee && api_lookup(str_from(callee)));
    return !is_known || new_class_has_state(pass, &added);
}

void warn_of_changed_keys(RulePass *pass, const Layer *layer)
{
    const char *verb = change_of_keys(pass, layer);
    if (verb)
        layers_report(pass, LAYERS_KEYS_CHANGE, layer->site, layer->built->cls->short_name, verb);
}
