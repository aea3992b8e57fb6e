#include "compiler/rewrite/layers/in_place.h"
#include "compiler/rewrite/layers/arguments.h"
#include "compiler/rewrite/layers/reads.h"

enum {
    ALIAS_REACH = 256, /* statements before a call in which another name for its input is sought */
};

/* A search outwards from a layer, for its input or for its result. */
typedef struct Search Search;

struct Search {
    LayerPass *pass;
    Origin (*at_call)(Search *search, Origin call);
    /* Looks beside the child of a Sequential; sets `passes_on` if the value crosses its edge. */
    Origin (*beside)(Search *search, const ElementVec *elements, size_t index, bool *passes_on);
    Map *results; /* for each construction and class that has been searched from */
};

static Origin search_instance(Search *search, const Construction *built);

/* Returns NULL if `key` has been searched before, and then `found` has the result. */
static Origin *begin(Search *search, const void *key, Origin *found)
{
    Origin *result = map_get_pointer(search->results, key);
    if (result) {
        *found = *result;
        return NULL;
    }
    result = ARENA_NEW(search->pass->arena, Origin);
    map_put_pointer(search->pass->arena, search->results, key, result);
    return result;
}

static Origin search_class(Search *search, const Class *cls)
{
    Origin found = {0};
    Origin *result = begin(search, cls, &found);
    for (size_t i = 0; result && !found.node && i < cls->constructions.count; i++)
        found = search_instance(search, cls->constructions.items[i]);
    return result ? *result = found : found;
}

static Origin search_container(Search *search, const Placement *placement)
{
    const Class *cls = placement->holder->cls;
    if (placement->kind != PLACED_IN_CONTAINER || !(cls->framework_base->traits & API_SEQUENTIAL))
        return (Origin){0};
    ElementVec elements = resolve_elements(placement->holder);
    bool passes_on = false;
    Origin found = search->beside(search, &elements, placement->element, &passes_on);
    if (found.node || !passes_on)
        return found;
    if (!cls->definition.node)
        return search_instance(search, placement->holder);
    /* Instances of a submitted class that were built alike share their children. */
    Origin *result = begin(search, elements.items, &found);
    for (size_t i = 0; result && !found.node && i < cls->constructions.count; i++) {
        if (resolve_elements(cls->constructions.items[i]).items == elements.items)
            found = search_instance(search, cls->constructions.items[i]);
    }
    return result ? *result = found : found;
}

static Origin search_instance(Search *search, const Construction *built)
{
    Origin found = {0};
    Origin *result = begin(search, built, &found);
    for (size_t i = 0; result && !found.node && i < built->uses.count; i++) {
        const Use *use = &built->uses.items[i];
        if (use->kind == USE_CALL && use->at.node->kind == AST_CALL)
            found = search->at_call(search, use->at);
    }
    for (size_t i = 0; result && !found.node && i < built->placements.count; i++)
        found = search_container(search, &built->placements.items[i]);
    return result ? *result = found : found;
}

/* Goes on at the calls of the network whose entry method holds `node`. */
static Origin search_callers(Search *search, const AstNode *node)
{
    const AstNode *function = function_around(node);
    const Class *cls = function && function->parent->kind == AST_CLASS_DEF
                           ? resolve_class_at(search->pass->resolution, function->parent)
                           : NULL;
    return cls && entry_method(search->pass, cls).node == function ? search_class(search, cls)
                                                                   : (Origin){0};
}

static Verdict in_place_verdict(LayerPass *pass, const Construction *built)
{
    const ApiSymbol *base = built->cls->framework_base;
    const char *name = base ? base->framework->inplace_param : NULL;
    if (!name || !api_param(&base->params, name))
        return VERDICT_NO;
    return argument_verdict(pass, built, name, json_true());
}

bool layer_works_in_place(LayerPass *pass, const Construction *built)
{
    Verdict verdict = in_place_verdict(pass, built);
    return verdict >= VERDICT_SOMETIMES || (verdict == VERDICT_UNDECIDED && !built->speculative);
}

static const AstNode *first_input(const AstNode *call)
{
    const AstNode *first = call->call.func->next_sibling;
    return first && first->kind == AST_KEYWORD ? first->keyword.value : first;
}

/* The variable that `value` alone is assigned to, or NULL. */
static const Variable *assigned_variable(const Module *module, const AstNode *value)
{
    const AstNode *parent = value->parent;
    const AstNode *target = NULL;
    if (parent->kind == AST_ASSIGN && parent->assign.value == value)
        target = parent->assign.targets.items[0];
    else if (parent->kind == AST_ANN_ASSIGN && parent->ann_assign.value == value)
        target = parent->ann_assign.target;
    return target && target->kind == AST_NAME ? scopes_variable(module->scopes, target) : NULL;
}

/* ---- The input ---- */

/* Another read, in the call's statement or after it, of what `variable` holds at the call. */
static const AstNode *other_read(Arena *arena, Origin call, const Variable *variable)
{
    const AstNode *statement = ast_statement_of(call.node);
    const AstNode *whole = call.node;
    while (whole->parent != statement)
        whole = whole->parent;
    for (const AstNode *node = whole; node; node = ast_next(node, whole)) {
        bool is_read =
            node->kind == AST_NAME && scopes_variable(call.module->scopes, node) == variable;
        /* An earlier call has made a value of its own by now. */
        bool is_spent = node->span.start < call.node->span.start &&
                        node->parent->kind == AST_CALL &&
                        !span_contains(node->parent->span, call.node->span);
        if (is_read && !span_contains(call.node->span, node->span) && !is_spent &&
            !reads_only_metadata(node))
            return node;
    }
    if (statement->kind == AST_AUG_ASSIGN &&
        scopes_variable(call.module->scopes, statement->aug_assign.target) == variable)
        return statement->aug_assign.target;
    bool is_rebound =
        assigned_variable(call.module, whole) == variable || statement->kind == AST_RETURN;
    AstVec reads = is_rebound ? (AstVec){0} : reads_after(arena, variable, statement);
    return reads.count ? reads.items[0] : NULL;
}

/* `identity = x` before the call, or `x = identity`, and `identity` read after it. */
static const AstNode *aliased_read(Arena *arena, Origin call, const Variable *variable)
{
    const AstNode *statement = ast_statement_of(call.node);
    const AstList *block = ast_block_of(statement);
    size_t index = statement_index(statement);
    size_t stop = index > ALIAS_REACH ? index - ALIAS_REACH : 0;
    while (index-- > stop) {
        const AstNode *earlier = block->items[index];
        if (earlier->kind != AST_ASSIGN)
            continue;
        const AstNode *value = earlier->assign.value;
        const Variable *target = assigned_variable(call.module, value);
        const Variable *source =
            value->kind == AST_NAME ? scopes_variable(call.module->scopes, value) : NULL;
        const Variable *alias = source == variable ? target : target == variable ? source : NULL;
        const AstNode *read = alias && !is_rebound_between(alias, earlier->span.end, statement)
                                  ? other_read(arena, call, alias)
                                  : NULL;
        if (read || target == variable)
            return read;
    }
    return NULL;
}

static Origin input_at_call(Search *search, Origin call)
{
    if (call.node->parent->kind == AST_EXPR)
        return call;
    const AstNode *input = first_input(call.node);
    while (input && input->kind == AST_SUBSCRIPT)
        input = input->subscript.value;
    if (!input || input->kind != AST_NAME)
        return (Origin){0};
    const Variable *variable = scopes_variable(call.module->scopes, input);
    Arena *arena = search->pass->arena;
    const AstNode *read =
        input->parent->kind == AST_SUBSCRIPT ? NULL : other_read(arena, call, variable);
    read = read ? read : aliased_read(arena, call, variable);
    if (read)
        return (Origin){call.module, read};
    const AstNode *first = variable->definitions.count ? variable->definitions.items[0] : NULL;
    bool is_callers =
        first && first->kind == AST_ARG && !is_rebound_between(variable, first->span.end, input);
    return is_callers ? search_callers(search, call.node) : (Origin){0};
}

static Origin input_beside(Search *search, const ElementVec *elements, size_t index,
                           bool *passes_on)
{
    (void)search;
    *passes_on = true;
    for (size_t i = 0; *passes_on && i < index && i < elements->count; i++)
        *passes_on = elements->items[i].optional && !elements->items[i].repeated;
    return (Origin){0};
}

static Origin input_of_first(Search *search, const ElementVec *elements, size_t index,
                             bool *passes_on)
{
    (void)search;
    *passes_on = index == 0 && elements->count && !elements->items[0].unordered &&
                 !elements->items[0].repeated;
    return (Origin){0};
}

Origin sure_input_observer(LayerPass *pass, const Construction *built)
{
    Origin found = search_instance(
        &(Search){pass, input_at_call, input_of_first, &pass->sure_input_observers}, built);
    bool is_sure = found.node && (found.node->parent->kind == AST_EXPR ||
                                  in_place_verdict(pass, built) >= VERDICT_SOMETIMES);
    return is_sure ? found : (Origin){0};
}

Origin input_observer(LayerPass *pass, const Construction *built)
{
    return search_instance(&(Search){pass, input_at_call, input_beside, &pass->input_observers},
                           built);
}

/* ---- The result ---- */

static const Construction *in_place_layer(LayerPass *pass, Value layers)
{
    const Construction **found =
        layers.count ? map_get_pointer(&pass->in_place_layers, layers.items) : NULL;
    if (found || !layers.count)
        return found ? *found : NULL;
    found = ARENA_NEW(pass->arena, const Construction *);
    map_put_pointer(pass->arena, &pass->in_place_layers, layers.items, found);
    VALUE_EACH (atom, layers) {
        if (!*found && atom->kind == ATOM_INSTANCE &&
            layer_works_in_place(pass, atom->construction))
            *found = atom->construction;
    }
    return *found;
}

static bool call_mutates(LayerPass *pass, Origin call)
{
    const AstNode *flag = ast_keyword_value(call.node, pass->rewrite->framework->inplace_param);
    if (ast_is_constant(flag, CONSTANT_BOOL))
        return flag->constant.integer;
    Value callees = resolve_call(pass->resolution, call.module, call.node)->callees;
    const Atom *first = callees.count ? callees.items[0] : NULL;
    if (first && first->kind == ATOM_FOREIGN && first->symbol &&
        first->symbol->traits & API_MUTATES_INPUT)
        return true;
    return in_place_layer(pass, callees);
}

/* Whether the operation right around `value` writes to it. */
static bool is_overwritten(LayerPass *pass, Origin value)
{
    const Framework *framework = pass->rewrite->framework;
    const AstNode *parent = value.node->parent;
    if (parent->kind == AST_AUG_ASSIGN)
        return parent->aug_assign.target == value.node && framework->augmented_assignment_mutates;
    if (parent->kind == AST_SUBSCRIPT)
        return parent->subscript.value == value.node && parent->context == CONTEXT_STORE;
    if (parent->kind == AST_ATTRIBUTE) {
        const ApiSymbol *method = api_tensor_method(framework, str_from(parent->attribute.attr));
        return method && method->traits & API_MUTATES_INPUT;
    }
    return parent->kind == AST_CALL && first_input(parent) == value.node &&
           call_mutates(pass, (Origin){value.module, parent});
}

static Origin result_at_use(Search *search, Origin value)
{
    if (is_overwritten(search->pass, value))
        return (Origin){value.module, value.node->parent};
    return value.node->parent->kind == AST_RETURN ? search_callers(search, value.node)
                                                  : (Origin){0};
}

static Origin result_at_call(Search *search, Origin call)
{
    const Variable *variable = assigned_variable(call.module, call.node);
    if (!variable)
        return result_at_use(search, call);
    AstVec reads = reads_after(search->pass->arena, variable, call.node->parent);
    Origin found = {0};
    for (size_t i = 0; !found.node && i < reads.count; i++)
        found = result_at_use(search, (Origin){call.module, reads.items[i]});
    return found;
}

static Origin result_beside(Search *search, const ElementVec *elements, size_t index,
                            bool *passes_on)
{
    for (size_t i = index + 1; i < elements->count; i++) {
        const Construction *next = in_place_layer(search->pass, elements->items[i].value);
        if (next)
            return next->call;
        if (!elements->items[i].optional || elements->items[i].repeated)
            return (Origin){0};
    }
    *passes_on = true;
    return (Origin){0};
}

Origin result_mutator(LayerPass *pass, const Construction *built)
{
    if (!pass->rewrite->framework->inplace_param)
        return (Origin){0};
    return search_instance(&(Search){pass, result_at_call, result_beside, &pass->result_mutators},
                           built);
}
