/* Integers that pass 64 bits on the way. An operation is wide if an operand is, or if its result
 * goes on to one that makes it small again:
 *
 *     (a * x + b) % p          h *= PRIME          a * b < c
 *                              h &= MASK */
#include "compiler/udf/lower/lowering.h"

static const char *const wide_patterns[OP_COUNT] = {
    [OP_ADD] = "graft.wide_add($0, $1)",       [OP_SUB] = "graft.wide_sub($0, $1)",
    [OP_MULT] = "graft.wide_mul($0, $1)",      [OP_FLOOR_DIV] = "graft.wide_floordiv($0, $1)",
    [OP_MOD] = "graft.wide_mod($0, $1)",       [OP_POW] = "graft.wide_pow($0, $1)",
    [OP_LSHIFT] = "graft.wide_lshift($0, $1)", [OP_RSHIFT] = "graft.wide_rshift($0, $1)",
    [OP_BIT_AND] = "graft.wide_and($0, $1)",   [OP_BIT_OR] = "graft.wide_or($0, $1)",
    [OP_BIT_XOR] = "graft.wide_xor($0, $1)",   [OP_DIV] = "graft.wide_truediv($0, $1)",
};

static bool multiplies(AstOperator op)
{
    return op == OP_MULT || op == OP_LSHIFT || op == OP_POW;
}

static bool reduces(AstOperator op)
{
    return op == OP_MOD || op == OP_BIT_AND;
}

static bool has_product(const AstNode *node)
{
    if (node->kind == AST_UNARY_OP)
        return has_product(node->unary_op.operand);
    if (node->kind == AST_AUG_ASSIGN)
        return multiplies(node->aug_assign.op) || has_product(node->aug_assign.value);
    return node->kind == AST_BIN_OP &&
           (multiplies(node->bin_op.op) || has_product(node->bin_op.left) ||
            has_product(node->bin_op.right));
}

/* The remainder or the mask that takes the value, through other arithmetic; or NULL. */
static const AstNode *reduction_of(const AstNode *node)
{
    const AstNode *parent = node->parent;
    if (parent->kind == AST_AUG_ASSIGN)
        return reduces(parent->aug_assign.op) && parent->aug_assign.target == node ? parent : NULL;
    if (parent->kind == AST_UNARY_OP)
        return parent->unary_op.op == OP_NOT ? NULL : reduction_of(parent);
    if (parent->kind != AST_BIN_OP || parent->bin_op.op == OP_DIV)
        return NULL;
    bool is_reduced = parent->bin_op.op == OP_BIT_AND ||
                      (parent->bin_op.op == OP_MOD && parent->bin_op.left == node);
    return is_reduced ? parent : reduction_of(parent);
}

/* The variable that a statement gives a new value, or NULL. */
static const Variable *assigned_by(const Lowering *low, const AstNode *statement)
{
    const AstNode *target = NULL;
    if (statement->kind == AST_AUG_ASSIGN)
        target = statement->aug_assign.target;
    else if (statement->kind == AST_ASSIGN && statement->assign.targets.count == 1)
        target = statement->assign.targets.items[0];
    return target && target->kind == AST_NAME ? scopes_variable(low->program->scopes, target)
                                              : NULL;
}

/* Whether the variable is reduced where it is, or wherever it is read. */
static bool is_reduced_later(const Lowering *low, const Variable *variable)
{
    bool always = variable->uses.count;
    VEC_EACH (const AstNode *, use, &variable->uses) {
        const AstNode *reduction = reduction_of(*use);
        if (reduction && assigned_by(low, ast_statement_of(reduction)) == variable)
            return true;
        bool updates = (*use)->context == CONTEXT_STORE;
        always = always && (reduction || updates);
    }
    return always;
}

/* Whether a product here is later divided, compared or reduced. */
static bool product_is_narrowed(const Lowering *low, const AstNode *node)
{
    const AstNode *user = node->kind == AST_AUG_ASSIGN ? node : node->parent;
    if (user->kind == AST_COMPARE)
        return user->compare.ops.items[user->compare.ops.count - 1] < OP_IS;
    if (user->kind == AST_UNARY_OP)
        return user->unary_op.op != OP_NOT && product_is_narrowed(low, user);
    if (user->kind == AST_BIN_OP) {
        AstOperator op = user->bin_op.op;
        return op == OP_DIV || op == OP_FLOOR_DIV ||
               (op == OP_RSHIFT && user->bin_op.left == node) ||
               (!reduces(op) && product_is_narrowed(low, user));
    }
    const Variable *variable = assigned_by(low, user);
    return variable && is_reduced_later(low, variable);
}

/* Of the operation that is being lowered. */
static bool may_pass_64_bits(const Lowering *low)
{
    const AstNode *node = low->frame.node;
    if (node->kind != AST_BIN_OP && node->kind != AST_UNARY_OP && node->kind != AST_AUG_ASSIGN)
        return false;
    return (node->kind != AST_AUG_ASSIGN && reduction_of(node)) ||
           (has_product(node) && product_is_narrowed(low, node));
}

bool value_is_narrowed(const Lowering *low, const AstNode *node)
{
    return reduction_of(node) || product_is_narrowed(low, node);
}

bool is_integer(const Expr *value)
{
    return type_is_integral(value->type) || value->type->kind == TYPE_WIDE;
}

Expr *to_wide(Lowering *low, Expr *value)
{
    if (value->type->kind == TYPE_WIDE)
        return value;
    return make_pattern(low, &type_passing, PURE, "graft.widen($0)", to_int(low, value));
}

Expr *narrowed(Lowering *low, Expr *value)
{
    return value->type->is_passing ? to_int(low, value) : value;
}

static bool stays_wide(const Expr *value)
{
    return value->type->kind == TYPE_WIDE && !value->type->is_passing;
}

static bool is_small_mask(const Expr *value)
{
    return value->type->kind == TYPE_INT && value->constant && value->constant->integer >= 0;
}

Expr *wide_operation(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    bool is_wide = left->type->kind == TYPE_WIDE || right->type->kind == TYPE_WIDE;
    bool can_grow = multiplies(op) || op == OP_ADD || op == OP_SUB;
    if (!is_integer(left) || !is_integer(right) || !wide_patterns[op] ||
        (op == OP_POW && (!right->constant || right->constant->integer < 0)) ||
        (!is_wide && !(can_grow && may_pass_64_bits(low))))
        return NULL;
    const Type *type = op == OP_DIV                            ? &type_float
                       : stays_wide(left) || stays_wide(right) ? &type_wide
                                                               : &type_passing;
    Expr *result =
        make_pattern(low, type, RAISES, wide_patterns[op], to_wide(low, left), to_wide(low, right));
    if ((op == OP_MOD && right->type->kind != TYPE_WIDE) ||
        (op == OP_BIT_AND && (is_small_mask(left) || is_small_mask(right))))
        return to_int(low, result);
    return may_pass_64_bits(low) ? result : narrowed(low, result);
}

Expr *wide_unary(Lowering *low, AstOperator op, Expr *operand)
{
    if (op == OP_INVERT)
        operand = make_pattern(low, operand->type, PURE, "$0.inverted()", operand);
    else if (op == OP_USUB)
        operand = make_pattern(low, operand->type, RAISES, wide_patterns[OP_SUB],
                               to_wide(low, make_int(low, 0)), operand);
    return may_pass_64_bits(low) ? operand : narrowed(low, operand);
}
