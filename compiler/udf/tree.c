#include "compiler/udf/tree.h"
#include <stdlib.h>
#include <string.h>

/* An object can answer any operation with a property or a special method, and testing for an item
 * advances an iterator. */
static bool may_run_code(const Expr *operand)
{
    return operand->type->kind == TYPE_OBJECT && operand->kind != EXPR_LITERAL;
}

Expr *expr_create(Arena *arena, ExprKind kind, const Type *type, unsigned effects,
                  Expr *const *operands, size_t count)
{
    Expr *expr = ARENA_NEW(arena, Expr);
    expr->kind = kind;
    expr->type = type;
    expr->own_effects = expr->effects = effects;
    expr->count = count;
    expr->operands = count ? ARENA_ARRAY(arena, Expr *, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        expr->operands[i] = operands[i];
        expr->effects |= operands[i]->effects;
        if (effects & RAISES && may_run_code(operands[i]))
            expr->effects |= WRITES;
        if (operands[i]->depth >= expr->depth)
            expr->depth = operands[i]->depth + 1;
    }
    return expr;
}

Expr *expr_literal(Arena *arena, const Type *type, Constant constant)
{
    Constant *copy = ARENA_NEW(arena, Constant);
    *copy = constant;
    Expr *expr = expr_create(arena, EXPR_LITERAL, type, PURE, NULL, 0);
    expr->constant = copy;
    expr->is_display = type->kind == TYPE_OBJECT;
    return expr;
}

Expr *expr_variable(Arena *arena, Var *var, const Type *type)
{
    Expr *expr = expr_create(arena, EXPR_VARIABLE, type, var->read_effects, NULL, 0);
    expr->var = var;
    expr->constant = var->constant;
    return expr;
}

Expr *expr_pattern(Arena *arena, const Type *type, unsigned effects, const char *pattern,
                   Expr *const *operands, size_t count)
{
    Expr *expr = expr_create(arena, EXPR_PATTERN, type, effects, operands, count);
    expr->pattern = pattern;
    return expr;
}

Expr *expr_intrinsic(Arena *arena, Intrinsic intrinsic, const Type *type, Expr *const *operands,
                     size_t count)
{
    /* Those that are left out take their patterns from the table of the API. */
    static const struct {
        const char *pattern;
        unsigned effects;
    } forms[INTRINSIC_COUNT] = {
        [INTRINSIC_RANGE] = {"range($0)", PURE},
        [INTRINSIC_RANGE_FROM] = {"range($0, $1)", PURE},
        [INTRINSIC_SIZE] = {"$0.size()", PURE},
        [INTRINSIC_EDGE_AT] = {"$0.at($1)", PURE},
        [INTRINSIC_LAST_EDGE] = {"$0.at($0.size() - 1)", PURE},
        [INTRINSIC_LABEL_COUNT] = {"graft.label_count($0)", COSTLY},
        [INTRINSIC_SEND_TO_ALL] = {"mailbox.send_to_all($0, $1)", WRITES},
        [INTRINSIC_SLICE] = {"py_slice($0, $1, $2)", PURE},
        [INTRINSIC_RAISE] = {"raise $0", RAISES},
    };
    Expr *expr = expr_pattern(arena, type, forms[intrinsic].effects, forms[intrinsic].pattern,
                              operands, count);
    expr->intrinsic = intrinsic;
    return expr;
}

size_t pattern_uses(const char *pattern, size_t operand)
{
    size_t uses = 0;
    for (const char *at = strchr(pattern, '$'); at; at = strchr(at + 1, '$'))
        uses += strtoul(at + 1, NULL, 10) == operand;
    return uses;
}

bool expr_is_constant(const Expr *expr, TypeKind kind)
{
    return expr->constant && expr->constant->kind == kind;
}

bool expr_is_leaf(const Expr *expr)
{
    return expr->kind == EXPR_LITERAL || expr->kind == EXPR_VARIABLE;
}

Stmt *block_append(Arena *arena, Block *block, StmtKind kind, Var *target, Expr *value)
{
    Stmt *statement = ARENA_NEW(arena, Stmt);
    statement->kind = kind;
    statement->target = target;
    statement->value = value;
    if (target)
        target->assignments++;
    VEC_PUSH(arena, block, statement);
    return statement;
}

Var *var_create(Arena *arena, const char *name, const Type *type)
{
    Var *var = ARENA_NEW(arena, Var);
    var->name = name;
    var->slot.type = type;
    return var;
}

const Type *var_type(const Var *var)
{
    return var->slot.type ? type_stored(var->slot.type) : &type_object;
}

const Type *function_result(const Function *function)
{
    return function->result.type ? type_stored(function->result.type) : &type_none;
}
