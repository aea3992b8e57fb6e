#include "compiler/rewrite/analysis/constructor_code.h"
#include "compiler/rewrite/analysis/walks.h"

/* `self.name` or `super().name`. */
static bool is_own_attribute(const AstNode *node)
{
    const AstNode *object = node->kind == AST_ATTRIBUTE ? node->attribute.value : NULL;
    return object && (ast_is_name(object, "self") ||
                      (object->kind == AST_CALL && ast_is_name(object->call.func, "super")));
}

const AstVec *nodes_in(Analysis *analysis, Map *known, const AstNode *function,
                       bool (*is_wanted)(const AstNode *))
{
    AstVec *nodes = map_get_pointer(known, function);
    if (nodes)
        return nodes;
    nodes = ARENA_NEW(analysis->arena, AstVec);
    map_put_pointer(analysis->arena, known, function, nodes);
    for (const AstNode *node = function; node; node = ast_next(node, function)) {
        if (is_wanted(node))
            VEC_PUSH(analysis->arena, nodes, node);
    }
    return nodes;
}

static bool may_mention_function(const AstNode *node)
{
    return (node->kind == AST_NAME || is_own_attribute(node)) && node->parent->kind == AST_CALL;
}

typedef struct {
    Analysis *analysis;
    const Class *cls;
    Map seen;
    RunVec *runs;
} Descent;

static void enter(Descent *descent, Activation run);

static void follow_method(Descent *descent, const Activation *caller, const AstNode *mention)
{
    const ClassVec *mro = &descent->cls->mro;
    bool is_super = mention->attribute.value->kind == AST_CALL;
    for (size_t i = 0; i < (is_super ? mro->count : 1); i++) {
        const Class *owner = NULL;
        Origin method = resolve_method(mro->items[i], mention->attribute.attr, &owner);
        enter(descent, (Activation){method, {caller->function.module, mention}, caller, owner});
    }
}

static void follow_function(Descent *descent, const Activation *caller, const AstNode *mention)
{
    const Module *module = caller->function.module;
    VALUE_EACH (atom, resolve_global(descent->analysis->resolution, module, mention->name.id)) {
        if (atom->kind == ATOM_FUNCTION)
            enter(descent, (Activation){atom->definition, {module, mention}, caller});
    }
}

static void enter(Descent *descent, Activation run)
{
    const AstNode *function = run.function.node;
    if (!function || !ast_is_function(function) || map_get_pointer(&descent->seen, function))
        return;
    Arena *arena = descent->analysis->arena;
    map_put_pointer(arena, &descent->seen, function, descent);
    Activation *kept = ARENA_NEW(arena, Activation);
    *kept = run;
    VEC_PUSH(arena, descent->runs, kept);
    const AstVec *mentions =
        nodes_in(descent->analysis, &descent->analysis->mentions, function, may_mention_function);
    VEC_EACH (const AstNode *, mention, mentions) {
        if ((*mention)->kind == AST_NAME)
            follow_function(descent, kept, *mention);
        else
            follow_method(descent, kept, *mention);
    }
}

const RunVec *constructor_runs(Analysis *analysis, const Class *cls)
{
    Descent descent = {analysis, cls, .runs = map_get_pointer(&analysis->constructor_runs, cls)};
    if (descent.runs)
        return descent.runs;
    descent.runs = ARENA_NEW(analysis->arena, RunVec);
    map_put_pointer(analysis->arena, &analysis->constructor_runs, cls, descent.runs);
    Name name = intern_string(analysis->rewrite->comp, "__init__");
    enter(&descent, (Activation){resolve_method(cls, name, NULL), .cls = cls});
    return descent.runs;
}

/* The `x` of `for p in x.parameters()`, or NULL. */
static const AstNode *listed_network(const AstNode *node)
{
    static const char *const listings[] = {"get_parameters",       "named_parameters", "parameters",
                                           "parameters_and_names", "trainable_params", NULL};
    const AstNode *call = node->kind == AST_FOR ? node->for_loop.iter : NULL;
    const AstNode *callee = call && call->kind == AST_CALL ? call->call.func : NULL;
    return callee && callee->kind == AST_ATTRIBUTE &&
                   string_is_one_of(callee->attribute.attr, listings)
               ? callee->attribute.value
               : NULL;
}

static bool lists_weights(const AstNode *node)
{
    return listed_network(node) != NULL;
}

static bool is_among(const ClassVec *classes, const Class *cls)
{
    VEC_EACH (const Class *, each, classes) {
        if (*each == cls)
            return true;
    }
    return false;
}

static bool may_be_holder(Analysis *analysis, const Class *cls, const AstNode *network,
                          const ClassVec *holders)
{
    if (!is_own_attribute(network))
        return ast_is_name(network, "self");
    VALUE_EACH (atom, resolve_attribute(analysis->resolution, cls, network->attribute.attr)) {
        if (atom->kind == ATOM_INSTANCE && is_among(holders, atom->construction->cls))
            return true;
    }
    return false;
}

static void add_loops(Analysis *analysis, const Class *cls, const ClassVec *holders, UseList *found)
{
    const RunVec *runs = constructor_runs(analysis, cls);
    VEC_EACH (const Activation *, run, runs) {
        Origin function = (*run)->function;
        const AstVec *loops =
            nodes_in(analysis, &analysis->weight_loops, function.node, lists_weights);
        VEC_EACH (const AstNode *, loop, loops) {
            if (!may_be_holder(analysis, cls, listed_network(*loop), holders))
                continue;
            Use *use = ARENA_NEW(analysis->arena, Use);
            *use = (Use){USE_ITERATE, .at = {function.module, (*loop)->for_loop.iter},
                         .activation = *run};
            VEC_PUSH(analysis->arena, found, use);
        }
    }
}

UseList loops_over_weights(Analysis *analysis, const Construction *built)
{
    UseList found = {0};
    VEC_EACH (const Placement, place, &built->placements) {
        ClassVec holders = classes_holding(analysis, place);
        VEC_EACH (const Class *, holder, &holders)
            add_loops(analysis, *holder, &holders, &found);
    }
    return found;
}
