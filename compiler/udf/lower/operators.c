/* Arithmetic. A constant is folded only when that is exact and cannot fail. */
#include "compiler/python/precedence.h"
#include "compiler/udf/lower/lowering.h"

/* The runtime's function for each kind of operand. With none, C's operator is Python's. */
static const struct {
    const char *integer;
    const char *real;
    const char *number;
} arithmetic[OP_COUNT] = {
    [OP_ADD] = {"graft.add($0, $1)", NULL, "graft.number_add($0, $1)"},
    [OP_SUB] = {"graft.sub($0, $1)", NULL, "graft.number_sub($0, $1)"},
    [OP_MULT] = {"graft.mul($0, $1)", NULL, "graft.number_mul($0, $1)"},
    [OP_DIV] = {"graft.truediv($0, $1)", "graft.float_div($0, $1)", "graft.number_div($0, $1)"},
    [OP_FLOOR_DIV] = {"graft.floordiv($0, $1)", "graft.float_floordiv($0, $1)",
                      "graft.number_floordiv($0, $1)"},
    [OP_MOD] = {"graft.mod($0, $1)", "graft.float_mod($0, $1)", "graft.number_mod($0, $1)"},
    [OP_POW] = {"graft.int_pow($0, $1)", "graft.float_pow($0, $1)", "graft.number_pow($0, $1)"},
    [OP_LSHIFT] = {"graft.lshift($0, $1)", NULL, NULL},
    [OP_RSHIFT] = {"graft.rshift($0, $1)", NULL, NULL},
};

static bool fold_power(WideInt base, WideInt exponent, WideInt *result)
{
    if (exponent < 0 || exponent > 126)
        return false;
    for (*result = 1; exponent; exponent--)
        if (__builtin_mul_overflow(*result, base, result))
            return false;
    return true;
}

static bool fold_integers(AstOperator op, WideInt left, WideInt right, WideInt *result)
{
    switch (op) {
    case OP_ADD:
        return !__builtin_add_overflow(left, right, result);
    case OP_SUB:
        return !__builtin_sub_overflow(left, right, result);
    case OP_MULT:
        return !__builtin_mul_overflow(left, right, result);
    case OP_POW:
        return fold_power(left, right, result);
    case OP_LSHIFT:
        return fold_power(2, right, result) && !__builtin_mul_overflow(left, *result, result);
    case OP_FLOOR_DIV:
        *result = left >= 0 && right > 0 ? left / right : 0;
        return left >= 0 && right > 0;
    default:
        return false;
    }
}

static bool is_bitwise(AstOperator op)
{
    return op == OP_BIT_AND || op == OP_BIT_OR || op == OP_BIT_XOR;
}

static Expr *integer_operation(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (is_bitwise(op) && left->type->kind == TYPE_BOOL && right->type->kind == TYPE_BOOL)
        return make_binary(low, &type_bool, PURE, op, left, right);
    left = to_int(low, left);
    right = to_int(low, right);
    if (is_bitwise(op))
        return make_binary(low, &type_int, PURE, op, left, right);
    /* A negative exponent gives a float. */
    if (op == OP_POW && (!right->constant || right->constant->integer < 0))
        return make_pattern(low, &type_number, RAISES, arithmetic[op].number, to_number(low, left),
                            to_number(low, right));
    return make_pattern(low, op == OP_DIV ? &type_float : &type_int, RAISES, arithmetic[op].integer,
                        left, right);
}

static Expr *float_operation(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    const Constant *divisor = op == OP_DIV ? right->constant : NULL;
    bool is_safe = !arithmetic[op].real || (divisor && (divisor->integer || divisor->real != 0));
    left = to_float(low, left);
    right = to_float(low, right);
    if (is_safe)
        return make_binary(low, &type_float, PURE, op, left, right);
    return make_pattern(low, &type_float, RAISES, arithmetic[op].real, left, right);
}

/* NULL if the operator is not defined for all such numbers. */
static Expr *numeric_operation(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (op != OP_MAT_MULT && type_is_integral(left->type) && type_is_integral(right->type))
        return integer_operation(low, op, left, right);
    if (!arithmetic[op].number)
        return NULL;
    if (left->type->kind == TYPE_FLOAT || right->type->kind == TYPE_FLOAT)
        return float_operation(low, op, left, right);
    return make_pattern(low, op == OP_DIV ? &type_float : &type_number, RAISES,
                        arithmetic[op].number, to_number(low, left), to_number(low, right));
}

static bool is_scalar(const Expr *value)
{
    if (value->type->kind != TYPE_TUPLE)
        return type_is_numeric(value->type) || value->type->kind == TYPE_TEXT;
    return type_has_equality(value->type);
}

/* NULL unless the result is certain to be text. */
static Expr *text_operation(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    bool left_is_text = left->type->kind == TYPE_TEXT;
    bool right_is_text = right->type->kind == TYPE_TEXT;
    if (op == OP_ADD && left_is_text && right_is_text) {
        const Type *type = left->type->is_bytes && right->type->is_bytes ? &type_bytes : &type_text;
        return make_binary(low, type, COSTLY, op, left, right);
    }
    bool repeats = op == OP_MULT && ((left_is_text && type_is_integral(right->type)) ||
                                     (right_is_text && type_is_integral(left->type)));
    if (!repeats && !(op == OP_MOD && left_is_text))
        return NULL;
    const Type *type = left_is_text ? left->type : right->type;
    unsigned effects = is_scalar(right) ? RAISES | COSTLY : READS | RAISES;
    left = pin(low, left);
    Expr *result =
        make_binary(low, &type_object, effects, op, box(low, left), box_copy(low, right));
    return unbox(low, result, type);
}

static bool is_list_like(const Expr *value)
{
    return value->type->kind == TYPE_LIST || is_view(value);
}

/* NULL unless the result is a list that is made in C++. */
static Expr *list_operation(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (op == OP_MULT && left->type->kind == TYPE_LIST && type_is_integral(right->type)) {
        /* The result has the type of a list that nothing else can reach. */
        Expr *count = pin(low, to_int(low, right));
        Expr *once = left->var && left->var->holds_new ? left : list_of(low, left);
        if (once->type->kind == TYPE_OBJECT)
            return make_binary(low, &type_object, READS | RAISES, op, once, box(low, count));
        return make_pattern(low, once->type, READS | RAISES, "$0.repeat($1)", once, count);
    }
    if (op != OP_ADD || !is_list_like(left) || !is_list_like(right))
        return NULL;
    Expr *sum = new_container(low, low->frame.node, SITE_CONTAINER, TYPE_LIST, DICT_PLAIN);
    container_extend(low, sum, TYPE_LIST, iterable_of_value(low, left));
    container_extend(low, sum, TYPE_LIST, iterable_of_value(low, right));
    return sum;
}

/* A Counter's `|` keeps the greater count, and a defaultdict's gives a defaultdict. */
static bool is_plain_dict(const Expr *value)
{
    if (value->type->kind != TYPE_DICT)
        return false;
    DictFlavour flavour = container_of(value->type)->flavour;
    return flavour == DICT_PLAIN || flavour == DICT_DECLARED;
}

static Expr *dict_union(Lowering *low, Expr *left, Expr *right)
{
    left = pin(low, left);
    right = pin(low, right);
    Expr *all = copy_of_dict(low, left, DICT_PLAIN);
    dict_store_all(low, all, right);
    return all;
}

void check_text_and_number(Lowering *low, AstOperator op, const Expr *left, const Expr *right)
{
    bool mixes = (left->type->kind == TYPE_TEXT && type_is_numeric(right->type)) ||
                 (right->type->kind == TYPE_TEXT && type_is_numeric(left->type));
    if (mixes && (op == OP_EQ || op == OP_NOT_EQ))
        program_report(low->program, UDF_NEVER_EQUAL, low->frame.node);
    else if (mixes && !low->frame.defers_errors)
        program_report(low->program, UDF_WRONG_OPERANDS, low->frame.node, operator_info(op)->symbol,
                       type_describe(left->type), type_describe(right->type));
}

/* A wide integer, as an operation that is not wide takes it. */
static Expr *beside(Lowering *low, AstOperator op, Expr *value, const Expr *other)
{
    if (value->type->kind != TYPE_WIDE || other->type->kind == TYPE_OBJECT)
        return value;
    return other->type->kind == TYPE_FLOAT && arithmetic[op].number ? to_float(low, value)
                                                                    : narrowed(low, value);
}

Expr *apply_binary(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    WideInt folded = 0;
    if (expr_is_constant(left, TYPE_INT) && expr_is_constant(right, TYPE_INT) &&
        fold_integers(op, left->constant->integer, right->constant->integer, &folded))
        return make_int(low, folded);
    if (op != OP_MOD || unchecked_item(low, left)->type->kind != TYPE_TEXT)
        present_both(low, &left, &right);
    Expr *result = wide_operation(low, op, left, right);
    if (result)
        return result;
    left = beside(low, op, left, right);
    right = beside(low, op, right, left);
    if (type_is_numeric(left->type) && type_is_numeric(right->type))
        result = numeric_operation(low, op, left, right);
    else if (left->type->kind == TYPE_SET && right->type->kind == TYPE_SET)
        result = set_operation(low, op, left, right);
    else if (op == OP_BIT_OR && is_plain_dict(left) && is_plain_dict(right))
        result = dict_union(low, left, right);
    else if (left->type->kind == TYPE_TEXT || right->type->kind == TYPE_TEXT)
        result = text_operation(low, op, left, right);
    else
        result = list_operation(low, op, left, right);
    if (result)
        return result;
    if (op != OP_MULT)
        check_text_and_number(low, op, left, right);
    box_operands(low, &left, &right);
    return make_binary(low, &type_object, READS | RAISES, op, left, right);
}

Expr *apply_in_place(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (type_is_container(unchecked_item(low, left)->type)) {
        right = left->type->kind == TYPE_OPTIONAL ? pin(low, right) : right;
        left = present(low, left, NONE_IS_NO_OPERAND);
    }
    if (left->type->kind != TYPE_OBJECT && !type_is_container(left->type))
        return apply_binary(low, op, left, right);
    if (left->type->kind == TYPE_SET && right->type->kind == TYPE_SET &&
        update_set(low, op, left, right))
        return left;
    if (op == OP_BIT_OR && is_plain_dict(left) && right->type->kind == TYPE_DICT) {
        left = pin(low, left);
        dict_store_all(low, left, pin(low, right));
        return left;
    }
    if (left->type->kind == TYPE_LIST && op == OP_ADD) {
        container_extend(low, left, TYPE_LIST, iterable_of_value(low, right));
        return left;
    }
    Var *result = temporary(low, "updated", &type_object);
    emit(low, STMT_ASSIGN, result, box(low, left));
    left = make_read(low, result);
    box_operands(low, &left, &right);
    emit_pattern(low, ANY_EFFECT, string_format(low->arena, "$0 %s= $1", operator_info(op)->symbol),
                 left, right);
    return make_read(low, result);
}

static Expr *negate(Lowering *low, Expr *operand)
{
    switch (operand->type->kind) {
    case TYPE_FLOAT:
        if (operand->kind == EXPR_LITERAL)
            return make_float(low, -operand->constant->real);
        return make_unary(low, &type_float, PURE, OP_USUB, operand);
    case TYPE_NUMBER:
        return make_pattern(low, &type_number, RAISES, "$0.negated()", operand);
    default:
        return make_pattern(low, &type_int, RAISES, "graft.neg($0)", to_int(low, operand));
    }
}

Expr *apply_unary(Lowering *low, AstOperator op, Expr *operand)
{
    WideInt folded = 0;
    if (op == OP_USUB && expr_is_constant(operand, TYPE_INT) &&
        fold_integers(OP_SUB, 0, operand->constant->integer, &folded))
        return make_int(low, folded);
    operand = present(low, operand, NONE_IS_NO_OPERAND);
    if (operand->type->kind == TYPE_WIDE)
        return wide_unary(low, op, operand);
    if (op == OP_USUB && type_is_numeric(operand->type))
        return negate(low, operand);
    if (op == OP_UADD && type_is_numeric(operand->type))
        return operand->type->kind == TYPE_BOOL ? to_int(low, operand) : operand;
    if (op == OP_INVERT && type_is_integral(operand->type))
        return make_unary(low, &type_int, PURE, op, to_int(low, operand));
    return make_unary(low, &type_object, READS | RAISES, op, box_copy(low, operand));
}
