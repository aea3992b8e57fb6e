/*     return self.fc(self.pool(x) + skip)   ->   pool_var = self.pool(x)
 *                                                add_var = pool_var + skip
 *                                                return self.fc(add_var) */
#include "compiler/rewrite/styles/flat.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/resources.h"
#include "compiler/rewrite/names/hoist.h"
#include "compiler/rewrite/styles/messages.h"

typedef struct {
    Rewrite *rewrite;
    Unit *unit;
    const Scopes *scopes;
    Hoister hoister;
    const AstNode *statement;
} Flattener;

static bool calls_one_of(const AstNode *node, const char *const *names)
{
    return node->kind == AST_CALL && string_is_one_of(graph_last_name(node->call.func), names);
}

static bool holds_call(const AstNode *root)
{
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        if (node->kind == AST_CALL)
            return true;
    }
    return false;
}

static bool is_operation(Flattener *flattener, const AstNode *expression)
{
    switch (expression->kind) {
    case AST_CALL:
    case AST_UNARY_OP:
        return !order_commutes(flattener->rewrite, flattener->unit, expression);
    case AST_JOINED_STR:
        return holds_call(expression);
    case AST_SUBSCRIPT:
    case AST_BIN_OP:
    case AST_BOOL_OP:
    case AST_COMPARE:
    case AST_IF_EXP:
    case AST_NAMED_EXPR:
    case AST_LIST_COMP:
    case AST_SET_COMP:
    case AST_DICT_COMP:
    case AST_AWAIT:
    case AST_YIELD:
    case AST_YIELD_FROM:
        return true;
    default:
        return false;
    }
}

static bool is_negation(const AstNode *node)
{
    return node->kind == AST_UNARY_OP && node->unary_op.op == OP_NOT;
}

/* Whether only the operand's truth matters, or may. */
static bool is_condition(const AstNode *operand)
{
    const AstNode *parent = operand->parent;
    return parent->kind == AST_IF || parent->kind == AST_IF_EXP || parent->kind == AST_BOOL_OP ||
           is_negation(parent);
}

static bool short_circuits(const AstNode *node)
{
    while (is_negation(node))
        node = node->unary_op.operand;
    return node->kind == AST_BOOL_OP || node->kind == AST_IF_EXP ||
           (node->kind == AST_COMPARE && node->compare.ops.count > 1);
}

/* TorchScript narrows types and drops dead branches by these, only where it sees them tested. */
static bool is_static_test(const AstNode *node)
{
    static const char *const predicates[] = {
        "isinstance", "hasattr", "is_scripting", "is_tracing", NULL,
    };
    while (is_negation(node))
        node = node->unary_op.operand;
    if (node->kind == AST_ATTRIBUTE)
        return true;
    if (node->kind == AST_COMPARE)
        return node->compare.ops.items[0] == OP_IS || node->compare.ops.items[0] == OP_IS_NOT;
    return calls_one_of(node, predicates);
}

/* Through a variable, `(a and b) or c` would ask for the truth of `a` twice. */
static bool must_stay(const Flattener *flattener, const AstNode *operand)
{
    if (operand->context != CONTEXT_LOAD && operand->kind == AST_SUBSCRIPT)
        return true;
    return is_condition(operand) &&
           (short_circuits(operand) ||
            (flattener->unit->framework == &framework_torch && is_static_test(operand)));
}

/* The frameworks' compilers read the `List[int]` of `annotate(List[int], [])` as syntax. */
static bool is_type_argument(const Flattener *flattener, const AstNode *operand)
{
    static const char *const taking_first[] = {"annotate", "cast", NULL};
    static const char *const taking_second[] = {"isinstance", NULL};
    const AstNode *call = operand->parent;
    if (flattener->unit->framework != &framework_torch || call->kind != AST_CALL ||
        call->call.args.count != 2)
        return false;
    return (operand == call->call.args.items[0] && calls_one_of(call, taking_first)) ||
           (operand == call->call.args.items[1] && calls_one_of(call, taking_second));
}

static size_t count_operations(Flattener *flattener, const AstNode *node, size_t limit)
{
    size_t count = 0;
    AstVec operands = order_operands(flattener->rewrite->arena, node);
    for (size_t i = 0; i < operands.count && count < limit; i++) {
        const AstNode *operand = operands.items[i];
        count += is_operation(flattener, operand) ? 1 : count_operations(flattener, operand, limit);
    }
    return count;
}

/* With `may_keep`, the first operations that are met are the statement's one. */
static void flatten_operands(Flattener *flattener, const AstNode *node, bool may_keep)
{
    AstVec operands = order_operands(flattener->rewrite->arena, node);
    VEC_EACH (const AstNode *const, item, &operands) {
        const AstNode *operand = *item;
        if (!operand->first_child || is_type_argument(flattener, operand))
            continue;
        bool operates = is_operation(flattener, operand);
        if (operates && !may_keep && !must_stay(flattener, operand))
            hoist_operand(&flattener->hoister, flattener->statement, operand);
        flatten_operands(flattener, operand, may_keep && !operates);
    }
}

static void flatten_statement(Flattener *flattener, const AstNode *statement)
{
    if (order_is_elif(flattener->unit->file, statement))
        return;
    flattener->statement = statement;
    bool may_keep =
        statement->kind != AST_AUG_ASSIGN && count_operations(flattener, statement, 2) < 2;
    if (!resource_dies_in(flattener->rewrite, flattener->unit, statement))
        flatten_operands(flattener, statement, may_keep);
}

static const AstNode *next_in_scope(const AstNode *node, const AstNode *function)
{
    bool opens_scope = node != function && (ast_is_function(node) || node->kind == AST_CLASS_DEF);
    return opens_scope ? ast_skip(node, function) : ast_next(node, function);
}

/* A call that would see the temporaries among the function's variables, or NULL. */
static const AstNode *find_introspection(const Scopes *scopes, const AstNode *function)
{
    static const char *const listers[] = {"locals", "vars", "dir", NULL};
    for (const AstNode *node = function; node; node = next_in_scope(node, function)) {
        if (calls_one_of(node, listers) && node->call.args.count == 0 &&
            node->call.func->kind == AST_NAME && scopes_is_builtin(scopes, node->call.func))
            return node;
    }
    return NULL;
}

void flatten_function(Rewrite *rewrite, Unit *unit, const AstNode *function)
{
    Flattener flattener = {
        .rewrite = rewrite,
        .unit = unit,
        .scopes = unit_scopes(rewrite, unit),
        .hoister = {.rewrite = rewrite, .unit = unit},
    };
    const AstNode *introspection = find_introspection(flattener.scopes, function);
    if (introspection) {
        diag_report(rewrite->comp, &style_not_flattened, unit->file, introspection->span,
                    function->function.name, introspection->call.func->name.id);
        return;
    }
    for (const AstNode *node = function; node; node = next_in_scope(node, function)) {
        if (ast_is_statement(node))
            flatten_statement(&flattener, node);
    }
    hoist_finish(&flattener.hoister);
}
