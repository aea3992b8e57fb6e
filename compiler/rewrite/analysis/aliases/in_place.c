#include "compiler/rewrite/analysis/aliases/in_place.h"
#include "compiler/rewrite/analysis/aliases/aliases.h"
#include "compiler/rewrite/analysis/aliases/call_aliases.h"
#include "compiler/rewrite/analysis/aliases/fate.h"
#include "compiler/rewrite/analysis/layer_arguments.h"

enum {
    FIRST_INPUT = 1,     /* among the parameters of a method */
    MAX_PLACEMENTS = 16, /* keeps the work at one call bounded */
};

/* A search outwards from a layer, for its input or for its result. */
typedef struct Search Search;

struct Search {
    Analysis *analysis;
    Origin (*at_call)(Search *search, const Construction *called, Origin call);
    /* Looks beside the child of a Sequential; sets `passes_on` if the value crosses its edge. */
    Origin (*beside)(Search *search, const ElementVec *elements, size_t index, bool *passes_on);
    Map *results; /* for each construction and class that has been searched from */
    Certainty certainty;
    size_t parameter; /* that takes the value, of the function or entry method */
    Origin (*at_escape)(const Search *search, const Use *escape); /* or NULL */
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
    result = ARENA_NEW(search->analysis->arena, Origin);
    map_put_pointer(search->analysis->arena, search->results, key, result);
    return result;
}

/* Goes through the instances whose entry method is `entry`. */
static Origin search_class(Search *search, const Class *cls, const AstNode *entry)
{
    Origin found = {0};
    if (entry_method(search->analysis, cls).node != entry)
        return found;
    Origin *result = begin(search, cls, &found);
    for (size_t i = 0; result && !found.node && i < cls->constructions.count; i++)
        found = search_instance(search, cls->constructions.items[i]);
    for (size_t i = 0; result && !found.node && i < cls->subclasses.count; i++)
        found = search_class(search, cls->subclasses.items[i], entry);
    return result ? *result = found : found;
}

static Origin search_container(Search *search, const Placement *placement)
{
    const Class *cls = placement->holder->cls;
    if (search->parameter != FIRST_INPUT || placement->kind != PLACED_IN_CONTAINER ||
        !(cls->framework_base->traits & API_SEQUENTIAL))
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

/* `self.act.forward(x)` */
static bool is_entry_call(const Analysis *analysis, const Use *read)
{
    const AstNode *parent = read->at.node->parent;
    return string_equal(read->name, analysis->rewrite->framework->entry) &&
           parent->kind == AST_CALL && parent->call.func == read->at.node;
}

static Origin search_instance(Search *search, const Construction *built)
{
    Origin found = {0};
    Origin *result = begin(search, built, &found);
    for (size_t i = 0; result && !found.node && i < built->uses.count; i++) {
        const Use *use = &built->uses.items[i];
        if ((use->kind == USE_CALL && use->at.node->kind == AST_CALL) ||
            (use->kind == USE_ESCAPE && runs_first_argument(search->analysis, use->at)))
            found = search->at_call(search, built, use->at);
        else if (use->kind == USE_ESCAPE && search->at_escape)
            found = search->at_escape(search, use);
        else if (use->kind == USE_READ && is_entry_call(search->analysis, use))
            found = search->at_call(search, built, (Origin){use->at.module, use->at.node->parent});
    }
    for (size_t i = 0; result && !found.node && i < built->placements.count; i++)
        found = search_container(search, &built->placements.items[i]);
    return result ? *result = found : found;
}

/* Goes on at the calls of the networks that have `function`, if any, as their entry method. */
static Origin search_networks(Search *search, const AstNode *function)
{
    const Class *cls = function && function->parent->kind == AST_CLASS_DEF
                           ? resolve_class_at(search->analysis->resolution, function->parent)
                           : NULL;
    return cls ? search_class(search, cls, function) : (Origin){0};
}

static Verdict in_place_verdict(Analysis *analysis, const Construction *built)
{
    const ApiSymbol *base = built->cls->framework_base;
    const char *name = base ? base->framework->inplace_param : NULL;
    if (!name || !api_param(&base->params, name))
        return VERDICT_NO;
    return argument_verdict(analysis, built, name, json_true());
}

bool layer_works_in_place(Analysis *analysis, const Construction *built)
{
    Verdict verdict = in_place_verdict(analysis, built);
    return verdict >= VERDICT_SOMETIMES || (verdict == VERDICT_UNDECIDED && !built->speculative);
}

const AstNode *first_input(const AstNode *call)
{
    const AstNode *first = call->call.func->next_sibling;
    return first && first->kind == AST_KEYWORD ? first->keyword.value : first;
}

const Variable *assigned_variable(const Module *module, const AstNode *value)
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

typedef struct {
    Origin call;
    size_t bound; /* see bound_parameters; one less if the function is itself an argument */
} Caller;

typedef VEC(Caller) CallerVec;

/* What `checkpoint(self.step, x)` or `checkpoint(step, x)` runs. */
static Value first_argument_value(Analysis *analysis, Origin call)
{
    const AstNode *run = call.node->call.args.items[0];
    const AstNode *class_def = ast_ancestor(run, AST_CLASS_DEF);
    const Class *cls = class_def ? resolve_class_at(analysis->resolution, class_def) : NULL;
    if (run->kind == AST_NAME)
        return resolve_global(analysis->resolution, call.module, run->name.id);
    bool is_own = cls && run->kind == AST_ATTRIBUTE && ast_is_name(run->attribute.value, "self");
    return is_own ? resolve_attribute(analysis->resolution, cls, run->attribute.attr) : (Value){0};
}

static void index_call(Analysis *analysis, Origin call)
{
    bool is_relayed = runs_first_argument(analysis, call);
    Value callees = is_relayed
                        ? first_argument_value(analysis, call)
                        : resolve_call(analysis->resolution, call.module, call.node)->callees;
    VALUE_EACH (callee, callees) {
        const Atom *inner = atom_unwrapped(callee);
        if (inner->kind != ATOM_FUNCTION)
            continue;
        CallerVec *callers = map_get_pointer(analysis->callers, inner->definition.node);
        if (!callers) {
            callers = ARENA_NEW(analysis->arena, CallerVec);
            map_put_pointer(analysis->arena, analysis->callers, inner->definition.node, callers);
        }
        VEC_PUSH(analysis->arena, callers, (Caller){call, bound_parameters(callee) - is_relayed});
    }
}

/* The calls that name a def or lambda, or NULL. Few requests need the index. */
static const CallerVec *callers_of(Analysis *analysis, const AstNode *function)
{
    if (!analysis->callers) {
        analysis->callers = ARENA_NEW(analysis->arena, Map);
        VEC_EACH (const Module *const, module, &analysis->resolution->modules) {
            const AstNode *root = (*module)->tree ? (*module)->tree->root : NULL;
            for (const AstNode *node = root; node; node = ast_next(node, root)) {
                if (node->kind == AST_CALL)
                    index_call(analysis, (Origin){*module, node});
            }
        }
    }
    return map_get_pointer(analysis->callers, function);
}

static Origin observer_among(const Search *search, Origin call, OperandSet operands)
{
    Origin found = {0};
    size_t index = 0;
    for (const AstNode *child = call.node->first_child; child && !found.node;
         child = child->next_sibling) {
        if (operands & 1U << operand_place(index++))
            found = operand_observer(search->analysis, (Origin){call.module, call_operand(child)},
                                     search->certainty);
    }
    return found;
}

/* The loop of `for layer in layers: x = layer(x)`, given that call; else NULL. */
static const AstNode *threading_loop(Origin call)
{
    const Scopes *scopes = call.module->scopes;
    const Variable *carried = assigned_variable(call.module, call.node);
    const AstNode *input = first_input(call.node);
    const Variable *layer = scopes_variable(scopes, call.node->call.func);
    const AstNode *loop = ast_ancestor(call.node, AST_FOR);
    if (!carried || !input || scopes_variable(scopes, input) != carried || !layer || !loop)
        return NULL;
    const AstNode *target = loop->for_loop.target;
    if (target->kind == AST_TUPLE && target->sequence.items.count)
        target = target->sequence.items.items[target->sequence.items.count - 1];
    return scopes_variable(scopes, target) == layer ? loop : NULL;
}

/* Whether the loop does what a Sequential would, and no more. */
static bool only_threads(const AstNode *loop)
{
    AstKind iterable = loop->for_loop.iter->kind;
    return (iterable == AST_NAME || iterable == AST_ATTRIBUTE) && loop->for_loop.body.count == 1 &&
           loop->for_loop.body.items[0]->kind == AST_ASSIGN;
}

/* Whether an earlier child makes a new tensor for it, in every container that holds it. */
static bool follows_a_copy(const Search *search, const Construction *built)
{
    if (built->placements.count > MAX_PLACEMENTS)
        return false;
    VEC_EACH (const Placement, placement, &built->placements) {
        if (placement->kind != PLACED_IN_CONTAINER)
            return false;
        ElementVec elements = resolve_elements(placement->holder);
        Arrival arrival =
            arrival_at(search->analysis, &elements, placement->element, search->certainty);
        if (arrival.is_input || arrival.keeper.node)
            return false;
    }
    return built->placements.count > 0;
}

static Origin input_at_call(Search *search, const Construction *called, Origin call)
{
    /* The walk of a loop does not tell which layer runs in which turn. */
    const AstNode *loop = search->parameter == FIRST_INPUT ? threading_loop(call) : NULL;
    if (loop && (search->certainty == ALIAS_SURE || only_threads(loop)) &&
        follows_a_copy(search, called))
        return (Origin){0};
    if (runs_first_argument(search->analysis, call))
        return observer_among(search, call, FIRST_ARGUMENT << search->parameter);
    const AstNode *entry = entry_method(search->analysis, called->cls).node;
    if (!entry && call.node->parent->kind == AST_EXPR)
        return call;
    return observer_among(search, call,
                          entry
                              ? operands_for(call.node, entry, 1, parameter_mark(search->parameter))
                              : FIRST_ARGUMENT);
}

static Origin input_beside(Search *search, const ElementVec *elements, size_t index,
                           bool *passes_on)
{
    Arrival arrival = arrival_at(search->analysis, elements, index, search->certainty);
    bool is_fixed = index < elements->count && !elements->items[index].unordered &&
                    !elements->items[index].repeated;
    *passes_on = arrival.is_input && (is_fixed || search->certainty == ALIAS_POSSIBLE);
    return arrival.keeper;
}

/* Code that is handed a layer may call it on anything. What the framework does is known. */
static Origin input_at_escape(const Search *search, const Use *escape)
{
    VALUE_EACH (callee, search->certainty == ALIAS_POSSIBLE ? escape->other : (Value){0}) {
        if (callee->kind == ATOM_FOREIGN && !framework_owning(str_from(callee->name)) &&
            escape->at.node->kind == AST_CALL && escape->at.node->call.args.count > 1)
            return escape->at;
    }
    return (Origin){0};
}

static Search input_search(Analysis *analysis, Certainty certainty, size_t parameter)
{
    if (!analysis->observers[certainty])
        analysis->observers[certainty] = ARENA_ARRAY(analysis->arena, Map, PARAMETER_MARKS);
    return (Search){
        analysis,  input_at_call, input_beside,   &analysis->observers[certainty][parameter],
        certainty, parameter,     input_at_escape};
}

static Origin parameter_observer(Search search, const AstNode *function)
{
    Origin found = {0};
    Origin *result = begin(&search, function, &found);
    if (!result)
        return found;
    found = search_networks(&search, function);
    const CallerVec *callers = found.node ? NULL : callers_of(search.analysis, function);
    for (size_t i = 0; callers && !found.node && i < callers->count; i++) {
        const Caller *caller = &callers->items[i];
        found = observer_among(&search, caller->call,
                               operands_for(caller->call.node, function, caller->bound,
                                            parameter_mark(search.parameter)));
    }
    return *result = found;
}

Origin operand_observer(Analysis *analysis, Origin operand, Certainty certainty)
{
    if (analysis->alias_depth > MAX_ALIAS_DEPTH)
        return certainty == ALIAS_POSSIBLE ? operand : (Origin){0};
    Origin function = body_evaluating(operand);
    const Overwrite *overwrite =
        map_get_pointer(&aliases_in(analysis, function, certainty)->overwrites, operand.node);
    if (!overwrite)
        return (Origin){0};
    Origin found =
        overwrite->observer ? (Origin){operand.module, overwrite->observer} : (Origin){0};
    analysis->alias_depth++;
    for (size_t i = 0; !found.node && i < PARAMETER_MARKS; i++) {
        if (overwrite->parameters & parameter_mark(i))
            found = parameter_observer(input_search(analysis, certainty, i), function.node);
    }
    analysis->alias_depth--;
    return !found.node && overwrite->is_repeated ? operand : found;
}

Origin input_observer(Analysis *analysis, const Construction *built)
{
    Search search = input_search(analysis, ALIAS_POSSIBLE, FIRST_INPUT);
    return search_instance(&search, built);
}

Origin sure_input_observer(Analysis *analysis, const Construction *built)
{
    if (!input_observer(analysis, built).node)
        return (Origin){0};
    Search search = input_search(analysis, ALIAS_SURE, FIRST_INPUT);
    Origin found = search_instance(&search, built);
    bool is_sure = found.node && (found.node->parent->kind == AST_EXPR ||
                                  in_place_verdict(analysis, built) >= VERDICT_SOMETIMES);
    return is_sure ? found : (Origin){0};
}

/* ---- The result ---- */

const Construction *in_place_layer(Analysis *analysis, Value layers)
{
    const Construction **found =
        layers.count ? map_get_pointer(&analysis->in_place_layers, layers.items) : NULL;
    if (found || !layers.count)
        return found ? *found : NULL;
    found = ARENA_NEW(analysis->arena, const Construction *);
    map_put_pointer(analysis->arena, &analysis->in_place_layers, layers.items, found);
    VALUE_EACH (atom, layers) {
        if (!*found && atom->kind == ATOM_INSTANCE &&
            layer_works_in_place(analysis, atom->construction))
            *found = atom->construction;
    }
    return *found;
}

static Origin result_at_call(Search *search, const Construction *called, Origin call)
{
    (void)called;
    const Fate *fate = fate_of(search->analysis, call);
    if (fate->overwriters.count)
        return fate->overwriters.items[0].at;
    return fate->is_returned ? search_networks(search, function_around(call.node)) : (Origin){0};
}

static Origin result_beside(Search *search, const ElementVec *elements, size_t index,
                            bool *passes_on)
{
    for (size_t i = index + 1; i < elements->count; i++) {
        const Construction *next = in_place_layer(search->analysis, elements->items[i].value);
        if (next)
            return next->call;
        if (!elements->items[i].optional || elements->items[i].repeated)
            return (Origin){0};
    }
    *passes_on = true;
    return (Origin){0};
}

Origin result_mutator(Analysis *analysis, const Construction *built)
{
    if (!analysis->rewrite->framework->inplace_param)
        return (Origin){0};
    return search_instance(&(Search){analysis, result_at_call, result_beside,
                                     &analysis->result_mutators, .parameter = FIRST_INPUT},
                           built);
}
