#include "compiler/rewrite/analysis/stage.h"

Stage use_stage(const Analysis *analysis, const Use *use)
{
    const Activation *root = NULL;
    for (const Activation *run = use->activation; run; root = run, run = run->caller) {
        const AstNode *function = run->function.node;
        Name name = function && ast_is_function(function) ? function->function.name : "";
        if (string_equal(name, "__init__"))
            return STAGE_BUILDING;
        if (string_equal(name, "__call__") ||
            string_equal(name, analysis->rewrite->framework->entry))
            return STAGE_RUNNING;
    }
    return root && root->cls && root->cls->is_network ? STAGE_LATER : STAGE_BUILDING;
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

bool use_adds_hook(const Use *use)
{
    Str name = str_from(use->kind == USE_READ && use->name ? use->name : "");
    return str_starts_with(name, "register_") && str_ends_with(name, "_hook");
}
