#include "compiler/rewrite/analysis/stage.h"

static const Activation *root_of(const Activation *run)
{
    while (run && run->caller)
        run = run->caller;
    return run;
}

/* A mixin is no network, though its methods run on one. */
static bool is_method_of_network(const Activation *run)
{
    VALUE_EACH (atom, run->receiver) {
        if (atom->kind == ATOM_INSTANCE && atom->construction->cls->is_network)
            return true;
    }
    return run->cls && run->cls->is_network;
}

/* Instances that were built alike share their contents, so the way up goes by class. */
static void add_builders(Analysis *analysis, Map *found, const Construction *built)
{
    const Activation *root = root_of(built->activation);
    if (root && root->function.node)
        map_put_pointer(analysis->arena, found, root->function.node, found);
    const Class *holder = built->owner ? built->owner->cls : NULL;
    if (!holder || map_get_pointer(found, holder))
        return;
    map_put_pointer(analysis->arena, found, holder, found);
    VEC_EACH (const Construction *const, instance, &holder->constructions)
        add_builders(analysis, found, *instance);
}

/* The classes, and the roots' functions, whose run builds the layer. */
static const Map *builders_of(Analysis *analysis, const Construction *built)
{
    const void *key = built->owner ? (const void *)built->owner->cls : built;
    Map *builders = map_get_pointer(&analysis->builders, key);
    if (!builders) {
        builders = ARENA_NEW(analysis->arena, Map);
        map_put_pointer(analysis->arena, &analysis->builders, key, builders);
        add_builders(analysis, builders, built);
    }
    return builders;
}

/* Whether it is called from outside with the layer already built. */
static bool starts_later(Analysis *analysis, const Construction *built, const Activation *root)
{
    return root && root->function.node && ast_is_function(root->function.node) &&
           (is_method_of_network(root) ||
            !map_get_pointer(builders_of(analysis, built), root->function.node));
}

static bool constructs_builder(Analysis *analysis, const Construction *built, const Activation *run)
{
    VALUE_EACH (atom, run->receiver) {
        if (atom->kind == ATOM_INSTANCE &&
            map_get_pointer(builders_of(analysis, built), atom->construction->cls))
            return true;
    }
    return false;
}

Stage use_stage(Analysis *analysis, const Construction *built, const Use *use)
{
    bool is_later = starts_later(analysis, built, root_of(use->activation));
    for (const Activation *run = use->activation; run; run = run->caller) {
        const AstNode *function = run->function.node;
        Name name = function && ast_is_function(function) ? function->function.name : "";
        if (string_equal(name, "__init__") &&
            (is_later ? constructs_builder(analysis, built, run)
                      : !run->cls || run->cls->is_network || run->cls->has_unknown_base))
            return STAGE_BUILDING;
        if (string_equal(name, "__call__") ||
            string_equal(name, analysis->rewrite->framework->entry))
            return STAGE_RUNNING;
    }
    return is_later ? STAGE_LATER : STAGE_BUILDING;
}

const AstNode *use_step_in(const Use *use, const AstNode *function)
{
    const AstNode *step = use->at.node;
    for (const Activation *run = use->activation; run; step = run->call.node, run = run->caller) {
        if (run->function.node == function)
            return step;
    }
    return NULL;
}

static bool is_tested_for_none(const AstNode *value)
{
    const AstNode *parent = value->parent;
    return parent->kind == AST_COMPARE && ast_is_constant(value->next_sibling, CONSTANT_NONE);
}

/* `isinstance(object, ...)`, `hasattr(object, ...)` or `type(object)`. */
static bool tests_object(const AstNode *test, const AstNode *object)
{
    for (const AstNode *node = test; node; node = ast_next(node, test)) {
        const AstNode *callee =
            node->kind == AST_CALL && node->call.args.count ? node->call.func : NULL;
        if ((ast_is_name(callee, "isinstance") || ast_is_name(callee, "hasattr") ||
             ast_is_name(callee, "type") || ast_is_name(callee, "getattr")) &&
            ast_equal(node->call.args.items[0], object))
            return true;
    }
    return false;
}

static bool tests_for_none(const AstNode *test, const AstNode *read)
{
    for (const AstNode *node = test; node; node = ast_next(node, test)) {
        if (ast_equal(node, read) && is_tested_for_none(node))
            return true;
    }
    return false;
}

static bool is_under_test(const AstNode *node, bool (*tests)(const AstNode *, const AstNode *),
                          const AstNode *subject)
{
    for (; node->parent && !ast_is_function(node); node = node->parent) {
        const AstNode *parent = node->parent;
        const AstNode *test = parent->kind == AST_IF        ? parent->branch.test
                              : parent->kind == AST_IF_EXP  ? parent->if_exp.test
                              : parent->kind == AST_BOOL_OP ? parent->first_child
                                                            : NULL;
        if (test && test != node && tests(test, subject))
            return true;
    }
    return false;
}

bool use_is_cautious(const Use *use)
{
    const AstNode *read = use->at.node;
    if (read->kind != AST_ATTRIBUTE)
        return read->kind == AST_CALL &&
               (read->call.args.count == 3 || ast_is_name(read->call.func, "hasattr"));
    return is_under_test(read, tests_object, read->attribute.value);
}

bool use_allows_none(const Use *use)
{
    const AstNode *read = use->at.node;
    const AstNode *parent = read->parent;
    bool is_operand = parent->kind == AST_ATTRIBUTE || parent->kind == AST_BIN_OP ||
                      parent->kind == AST_SUBSCRIPT ||
                      (parent->kind == AST_CALL && parent->parent->kind == AST_EXPR);
    return !is_operand || is_under_test(read, tests_for_none, read);
}

bool runs_later(Analysis *analysis, const Construction *built, const Activation *run)
{
    return use_stage(analysis, built, &(Use){.activation = run}) == STAGE_LATER;
}
