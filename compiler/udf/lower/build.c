#include "compiler/udf/lower/lowering.h"
#include <string.h>

enum {
    MAX_PATTERN_OPERANDS = 6,
    MAX_EXPR_DEPTH = 10,
};

Expr *make_int(Lowering *low, WideInt value)
{
    const Type *type = value >= INT64_MIN && value <= INT64_MAX ? &type_int : &type_wide;
    return expr_literal(low->arena, type, (Constant){.kind = TYPE_INT, .integer = value});
}

Expr *make_float(Lowering *low, double value)
{
    return expr_literal(low->arena, &type_float, (Constant){.kind = TYPE_FLOAT, .real = value});
}

Expr *make_bool(Lowering *low, bool value)
{
    return expr_literal(low->arena, &type_bool, (Constant){.kind = TYPE_BOOL, .integer = value});
}

Expr *make_text(Lowering *low, Str text)
{
    return expr_literal(low->arena, &type_text, (Constant){.kind = TYPE_TEXT, .text = text});
}

Expr *make_none(Lowering *low)
{
    return expr_literal(low->arena, &type_none, (Constant){.kind = TYPE_NONE});
}

Expr *make_invalid(Lowering *low)
{
    return make_pattern(low, &type_object, PURE, "None");
}

Expr *make_read(Lowering *low, Var *var)
{
    return expr_variable(low->arena, var, slot_read(&low->inference, &var->slot));
}

static Expr *pattern_of(Lowering *low, const Type *type, unsigned effects, const char *pattern,
                        va_list arguments)
{
    size_t count = 0;
    for (const char *at = strchr(pattern, '$'); at; at = strchr(at + 1, '$'))
        if ((size_t)(at[1] - '0') >= count)
            count = (size_t)(at[1] - '0') + 1;
    Expr *operands[MAX_PATTERN_OPERANDS] = {0};
    for (size_t i = 0; i < count; i++)
        operands[i] = va_arg(arguments, Expr *);
    return expr_pattern(low->arena, type, effects, pattern, operands, count);
}

Expr *make_pattern(Lowering *low, const Type *type, unsigned effects, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    Expr *expr = pattern_of(low, type, effects, pattern, arguments);
    va_end(arguments);
    return expr;
}

Expr *make_binary(Lowering *low, const Type *type, unsigned effects, AstOperator op, Expr *left,
                  Expr *right)
{
    Expr *expr = expr_create(low->arena, EXPR_BINARY, type, effects, (Expr *[]){left, right}, 2);
    expr->op = op;
    return expr;
}

Expr *make_unary(Lowering *low, const Type *type, unsigned effects, AstOperator op, Expr *operand)
{
    Expr *expr = expr_create(low->arena, EXPR_UNARY, type, effects, &operand, 1);
    expr->op = op;
    return expr;
}

Expr *make_test(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    bool may_meet_nans = left->type->kind == TYPE_TUPLE;
    return make_binary(low, &type_bool, may_meet_nans ? RAISES : PURE, op, left, right);
}

Expr *make_not(Lowering *low, Expr *test)
{
    if (test->kind == EXPR_UNARY && test->op == OP_NOT)
        return test->operands[0];
    return make_unary(low, &type_bool, PURE, OP_NOT, test);
}

Expr *make_cast(Lowering *low, const Type *type, Expr *operand)
{
    return expr_create(low->arena, EXPR_CAST, type, PURE, &operand, 1);
}

Expr *make_intrinsic(Lowering *low, Intrinsic intrinsic, const Type *type, Expr *first,
                     Expr *second)
{
    return expr_intrinsic(low->arena, intrinsic, type, (Expr *[]){first, second}, second ? 2 : 1);
}

Expr *text_object(Lowering *low, const char *text)
{
    return box(low, make_text(low, str_from(text)));
}

Expr *make_tuple(Lowering *low, Expr *const *items, size_t count)
{
    return make_named_tuple(low, NULL, items, count);
}

Expr *make_named_tuple(Lowering *low, const RecordClass *record, Expr *const *items, size_t count)
{
    const Type **types = ARENA_ARRAY(low->arena, const Type *, count);
    for (size_t i = 0; i < count; i++)
        types[i] = items[i]->type;
    const Type *type = type_tuple(low->arena, record, types, count);
    return expr_create(low->arena, EXPR_TUPLE, type, PURE, items, count);
}

Expr *retype(Lowering *low, const Expr *value, const Type *type)
{
    Expr *copy = ARENA_NEW(low->arena, Expr);
    *copy = *value;
    copy->type = type;
    return copy;
}

Var *temporary(Lowering *low, const char *name, const Type *type)
{
    Var *var = var_create(low->arena, name, type);
    var->owner = low->frame.function;
    VEC_PUSH(low->arena, &var->owner->locals, var);
    return var;
}

Stmt *emit(Lowering *low, StmtKind kind, Var *target, Expr *value)
{
    Stmt *statement = block_append(low->arena, low->frame.block, kind, target, value);
    statement->line = low->frame.line;
    if (value)
        low->frame.function->effects |= value->effects;
    return statement;
}

Expr *emit_pattern(Lowering *low, unsigned effects, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    emit(low, STMT_SIMPLE, NULL, pattern_of(low, &type_none, effects, pattern, arguments));
    va_end(arguments);
    return make_none(low);
}

void emit_block(Lowering *low, const Block *block)
{
    VEC_EACH (Stmt *, statement, block)
        VEC_PUSH(low->arena, low->frame.block, *statement);
}

Block *enter_block(Lowering *low, Block *block)
{
    Block *outer = low->frame.block;
    low->frame.block = block;
    return outer;
}

Block *enter_if(Lowering *low, Expr *test)
{
    return enter_block(low, &emit(low, STMT_IF, NULL, test)->body);
}

/* A tuple that is written out is evaluated item by item, and never built. */
static Expr *evaluate(Lowering *low, Expr *value, const char *name, unsigned hazards)
{
    if (value->kind == EXPR_TUPLE) {
        Expr **items = ARENA_ARRAY(low->arena, Expr *, value->count);
        for (size_t i = 0; i < value->count; i++)
            items[i] = evaluate(low, value->operands[i], name, hazards);
        return make_named_tuple(low, value->type->record, items, value->count);
    }
    if (expr_is_leaf(value) && !(value->effects & hazards))
        return value;
    Var *var = temporary(low, name, value->type);
    emit(low, STMT_ASSIGN, var, value);
    Expr *read = expr_variable(low->arena, var, value->type);
    read->node = value->node;
    return read;
}

Expr *pin(Lowering *low, Expr *value)
{
    return evaluate(low, value, "tmp", READS);
}

Expr *hold(Lowering *low, Expr *value, const char *name)
{
    return evaluate(low, value, name, READS | UNSTABLE);
}

void pin_all(Lowering *low, Expr **values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = pin(low, values[i]);
}

Expr *shallow(Lowering *low, Expr *value)
{
    if (value->depth <= MAX_EXPR_DEPTH)
        return value;
    return pin(low, value->kind == EXPR_TUPLE ? box(low, value) : value);
}

void discard(Lowering *low, Expr *value)
{
    if (!(value->effects & (WRITES | RAISES)))
        return;
    if (value->kind == EXPR_CALL || (value->kind == EXPR_PATTERN && value->own_effects & WRITES))
        emit(low, STMT_SIMPLE, NULL, value);
    else
        pin(low, value);
}

void operands_add(Lowering *low, Operands *operands, Expr *value)
{
    VEC_PUSH(low->arena, &operands->values, value);
    VEC_PUSH(low->arena, &operands->ends, low->frame.block->count);
}

/* How many of the first operands must be evaluated in statements of their own. */
static size_t count_early(const Lowering *low, const Operands *operands)
{
    unsigned later = PURE;
    for (size_t count = operands->values.count; count; count--) {
        unsigned own = operands->values.items[count - 1]->effects & ANY_EFFECT;
        bool is_overtaken = operands->ends.items[count - 1] < low->frame.block->count;
        if (own && (is_overtaken || later & WRITES || (own & WRITES && later)))
            return count;
        later |= own;
    }
    return 0;
}

Expr **operands_finish(Lowering *low, Operands *operands)
{
    size_t early = count_early(low, operands);
    Expr **values = operands->values.items;
    if (!early)
        return values;
    Block *block = low->frame.block;
    size_t start = operands->ends.items[0];
    size_t end = block->count;
    Stmt **moved = ARENA_ARRAY(low->arena, Stmt *, end - start + 1);
    for (size_t i = start; i < end; i++)
        moved[i - start] = block->items[i];
    block->count = start;
    size_t next = start;
    for (size_t i = 0; i <= early; i++) {
        for (; next < (i < early ? operands->ends.items[i] : end); next++)
            VEC_PUSH(low->arena, block, moved[next - start]);
        if (i < early && values[i]->effects & ANY_EFFECT)
            values[i] = pin(low, values[i]);
    }
    return values;
}

Expr *unsupported(Lowering *low, const AstNode *node, const char *what, const char *hint)
{
    Diagnostic *error = program_report(low->program, UDF_UNSUPPORTED, node, what);
    error->hint = hint;
    return make_invalid(low);
}
