#include "compiler/rewrite/styles/constants.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/rebinding.h"
#include "compiler/rewrite/resolve/resolve.h"
#include <string.h>

enum {
    MAX_INDIRECTIONS = 16, /* `A = B` and `B = A` would never end */
};

/* Past this, a double no longer holds every integer. */
#define MAX_EXACT_INTEGER (INT64_C(1) << 53)

typedef struct {
    Rewrite *rewrite;
    Unit *unit;
    const Scopes *scopes;
    int indirections;
} Evaluator;

static const AstConstant *evaluate(Evaluator *evaluator, const AstNode *expression);

static Truth truth_of(bool value)
{
    return value ? TRUTH_TRUE : TRUTH_FALSE;
}

static Truth negate(Truth truth)
{
    return truth == TRUTH_UNKNOWN ? truth : truth_of(truth == TRUTH_FALSE);
}

static bool declares_final(const AstNode *node, Name name)
{
    if (node->kind == AST_ANN_ASSIGN)
        return graph_last_name(node->ann_assign.target) == name &&
               string_equal(graph_last_name(node->ann_assign.annotation), "Final");
    const AstNode *list = ast_is_constant(node, CONSTANT_STR) ? node->parent->parent : NULL;
    return list && list->kind == AST_ASSIGN && str_is(node->constant.text, name) &&
           ast_is_name(list->assign.targets.items[0], "__constants__");
}

/* Any other public name is a switch that code which was not submitted may set. `holder` is the
 * class or the statement that defines it. */
static bool is_meant_as_constant(Name name, const AstNode *holder)
{
    if (*name == '_' || !strpbrk(name, "abcdefghijklmnopqrstuvwxyz"))
        return true;
    for (const AstNode *node = holder; node; node = ast_next(node, holder)) {
        if (declares_final(node, name))
            return true;
    }
    return false;
}

/* Empty unless the expression is an attribute of `self` that only submitted constructors set. */
static Value attribute_value(Evaluator *evaluator, const AstNode *expression)
{
    if (expression->kind != AST_ATTRIBUTE ||
        !order_is_self(evaluator->scopes, expression->attribute.value) ||
        rebinding_follows_construction(evaluator->rewrite, evaluator->unit,
                                       expression->attribute.attr))
        return (Value){0};
    const Resolution *resolution = rewrite_resolution(evaluator->rewrite);
    const AstNode *method =
        scopes_variable(evaluator->scopes, expression->attribute.value)->scope->node;
    const Class *cls = resolve_class_at(resolution, ast_ancestor(method, AST_CLASS_DEF));
    Name name = expression->attribute.attr;
    if (!cls || (cls->framework_base && api_has_attribute(cls->framework_base, name)))
        return (Value){0};
    return resolve_attribute(resolution, cls, name);
}

static bool is_always_instance(Evaluator *evaluator, const AstNode *expression)
{
    Value value = attribute_value(evaluator, expression);
    VALUE_EACH (atom, value) {
        if (atom->kind != ATOM_INSTANCE)
            return false;
    }
    return value.count > 0;
}

/* A variable that is assigned once, outside any branch of its function or module. */
static const AstConstant *evaluate_name(Evaluator *evaluator, const AstNode *name)
{
    const Variable *variable = scopes_variable(evaluator->scopes, name);
    if (variable->definitions.count != 1 || variable->scope->has_star_import ||
        ++evaluator->indirections > MAX_INDIRECTIONS)
        return NULL;
    if (variable->scope->kind == SCOPE_MODULE &&
        rebinding_stores_attribute(evaluator->rewrite, variable->name))
        return NULL;
    const AstNode *statement = variable->definitions.items[0]->parent;
    if (statement->parent != variable->scope->node ||
        (variable->scope->kind != SCOPE_FUNCTION &&
         !is_meant_as_constant(variable->name, statement)))
        return NULL;
    if (statement->kind == AST_ANN_ASSIGN && statement->ann_assign.value)
        return evaluate(evaluator, statement->ann_assign.value);
    return statement->kind == AST_ASSIGN ? evaluate(evaluator, statement->assign.value) : NULL;
}

static bool as_number(const AstConstant *constant, double *number)
{
    bool is_float = constant->kind == CONSTANT_FLOAT;
    *number = is_float ? constant->real : (double)constant->integer;
    return is_float || constant->kind == CONSTANT_BOOL ||
           (constant->kind == CONSTANT_INT && constant->integer < MAX_EXACT_INTEGER &&
            constant->integer > -MAX_EXACT_INTEGER);
}

static const AstConstant *evaluate_minus(Evaluator *evaluator, const AstNode *operand)
{
    const AstConstant *positive = evaluate(evaluator, operand);
    double number;
    if (!positive || !as_number(positive, &number))
        return NULL;
    AstConstant *negative = ARENA_NEW(evaluator->rewrite->arena, AstConstant);
    *negative = (AstConstant){.kind = CONSTANT_FLOAT, .real = -number};
    return negative;
}

/* NULL unless it is a constant. Numbers keep their value, but not always their type. */
static const AstConstant *evaluate(Evaluator *evaluator, const AstNode *expression)
{
    if (expression->kind == AST_CONSTANT)
        return &expression->constant;
    if (expression->kind == AST_NAME)
        return evaluate_name(evaluator, expression);
    if (expression->kind == AST_UNARY_OP && expression->unary_op.op == OP_USUB)
        return evaluate_minus(evaluator, expression->unary_op.operand);
    const AstConstant *constant = value_constant(attribute_value(evaluator, expression));
    return constant && is_meant_as_constant(expression->attribute.attr,
                                            ast_ancestor(expression, AST_CLASS_DEF))
               ? constant
               : NULL;
}

static bool is_text(const AstConstant *constant)
{
    return constant->kind == CONSTANT_STR || constant->kind == CONSTANT_BYTES;
}

static Truth compare_numbers(AstOperator op, double left, double right)
{
    switch (op) {
    case OP_EQ:
        return truth_of(left == right);
    case OP_LT:
        return truth_of(left < right);
    case OP_LT_E:
        return truth_of(left <= right);
    case OP_GT:
        return truth_of(left > right);
    case OP_GT_E:
        return truth_of(left >= right);
    default:
        return TRUTH_UNKNOWN;
    }
}

static bool is_singleton(const AstConstant *constant)
{
    return constant->kind == CONSTANT_NONE || constant->kind == CONSTANT_BOOL;
}

static Truth compare_constants(AstOperator op, const AstConstant *left, const AstConstant *right)
{
    if (!left || !right)
        return TRUTH_UNKNOWN;
    if (op == OP_IS && (is_singleton(left) || is_singleton(right)))
        return truth_of(left->kind == right->kind && left->integer == right->integer);
    double left_number;
    double right_number;
    if (as_number(left, &left_number) && as_number(right, &right_number))
        return compare_numbers(op, left_number, right_number);
    if (op != OP_EQ)
        return TRUTH_UNKNOWN;
    if (is_text(left) || is_text(right))
        return truth_of(left->kind == right->kind && str_equal(left->text, right->text));
    if (left->kind == CONSTANT_NONE || right->kind == CONSTANT_NONE)
        return truth_of(left->kind == right->kind);
    return TRUTH_UNKNOWN;
}

static Truth test_membership(Evaluator *evaluator, const AstConstant *item, const AstNode *display)
{
    if (!item ||
        (display->kind != AST_TUPLE && display->kind != AST_LIST && display->kind != AST_SET))
        return TRUTH_UNKNOWN;
    bool is_found = false;
    AST_EACH (candidate, display->sequence.items) {
        Truth equal = compare_constants(OP_EQ, item, evaluate(evaluator, candidate));
        if (equal == TRUTH_UNKNOWN)
            return equal;
        is_found |= equal == TRUTH_TRUE;
    }
    return truth_of(is_found);
}

static Truth compare(Evaluator *evaluator, AstOperator op, const AstNode *left,
                     const AstNode *right)
{
    if (op == OP_NOT_EQ)
        return negate(compare(evaluator, OP_EQ, left, right));
    if (op == OP_IS_NOT || op == OP_NOT_IN)
        return negate(compare(evaluator, op == OP_IS_NOT ? OP_IS : OP_IN, left, right));
    if (op == OP_IN)
        return test_membership(evaluator, evaluate(evaluator, left), right);
    if (op == OP_IS && ast_is_constant(right, CONSTANT_NONE) && is_always_instance(evaluator, left))
        return TRUTH_FALSE;
    return compare_constants(op, evaluate(evaluator, left), evaluate(evaluator, right));
}

static Truth test_comparison(Evaluator *evaluator, const AstNode *comparison)
{
    const AstNode *left = comparison->compare.left;
    Truth truth = TRUTH_TRUE;
    for (size_t i = 0; i < comparison->compare.ops.count && truth == TRUTH_TRUE; i++) {
        const AstNode *right = comparison->compare.comparators.items[i];
        truth = compare(evaluator, comparison->compare.ops.items[i], left, right);
        left = right;
    }
    return truth;
}

static Truth truth_of_constant(const AstConstant *constant)
{
    double number;
    if (!constant)
        return TRUTH_UNKNOWN;
    if (as_number(constant, &number))
        return truth_of(number != 0);
    if (is_text(constant))
        return truth_of(constant->text.length > 0);
    return constant->kind == CONSTANT_NONE ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

Truth constant_truth(Rewrite *rewrite, Unit *unit, const AstNode *test)
{
    Evaluator evaluator = {.rewrite = rewrite, .unit = unit, .scopes = unit_scopes(rewrite, unit)};
    if (test->kind == AST_UNARY_OP && test->unary_op.op == OP_NOT)
        return negate(constant_truth(rewrite, unit, test->unary_op.operand));
    if (test->kind == AST_COMPARE)
        return test_comparison(&evaluator, test);
    if (test->kind != AST_BOOL_OP)
        return truth_of_constant(evaluate(&evaluator, test));

    Truth goes_on = truth_of(test->bool_op.op == OP_AND);
    AST_EACH (operand, test->bool_op.values) {
        Truth truth = constant_truth(rewrite, unit, operand);
        if (truth != goes_on)
            return truth;
    }
    return goes_on;
}
