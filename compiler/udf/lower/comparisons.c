/* Comparisons, and tests of identity and of membership. */
#include "compiler/udf/lower/lowering.h"

static bool is_exact_float(const Expr *value)
{
    const WideInt limit = (WideInt)1 << 53;
    if (value->type->kind == TYPE_INT)
        return value->constant && value->constant->integer >= -limit &&
               value->constant->integer <= limit;
    return value->type->kind == TYPE_FLOAT || value->type->kind == TYPE_BOOL;
}

/* C would round an integer before it compared it with a float. */
static Expr *compare_numbers(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (type_is_integral(left->type) && type_is_integral(right->type))
        return make_test(low, op, to_int(low, left), to_int(low, right));
    if (is_exact_float(left) && is_exact_float(right))
        return make_test(low, op, to_float(low, left), to_float(low, right));
    return make_test(low, op, to_number(low, left), to_number(low, right));
}

/* For C++ types that have only `==` and `<`. */
static Expr *compare_by_less(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (op == OP_EQ || op == OP_LT)
        return make_test(low, op, left, right);
    if (op == OP_NOT_EQ)
        return make_not(low, make_test(low, OP_EQ, left, right));
    left = pin(low, left);
    right = pin(low, right);
    Expr *less =
        op == OP_LT_E ? make_test(low, OP_LT, left, right) : make_test(low, OP_LT, right, left);
    return op == OP_GT ? less : make_test(low, OP_OR, less, make_test(low, OP_EQ, left, right));
}

/* NULL unless both are tuples of one unboxed type. */
static Expr *compare_tuples(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    const Type *type = type_join(&low->inference, left->type, right->type);
    if (type->kind != TYPE_TUPLE || !type_has_equality(type))
        return NULL;
    return compare_by_less(low, op, convert(low, left, type), convert(low, right, type));
}

static Expr *compare_objects(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    bool is_bool = op == OP_IN || op == OP_NOT_IN;
    bool is_builtin = left->type->kind != TYPE_OBJECT && right->type->kind != TYPE_OBJECT;
    box_operands(low, &left, &right);
    Expr *result =
        make_binary(low, is_bool ? &type_bool : &type_object, READS | RAISES, op, left, right);
    return is_builtin ? to_truth(low, result) : result;
}

static Expr *test_identity(Lowering *low, Expr *left, Expr *right)
{
    TypeKind left_kind = left->type->kind;
    TypeKind right_kind = right->type->kind;
    if (left_kind == right_kind && (left_kind == TYPE_BOOL || left_kind == TYPE_VERTEX))
        return make_test(low, OP_EQ, left, right);
    bool is_typed = left_kind != TYPE_OBJECT && right_kind != TYPE_OBJECT;
    if (is_typed && (left_kind == TYPE_NONE || right_kind == TYPE_NONE)) {
        discard(low, left);
        discard(low, right);
        return make_bool(low, left_kind == right_kind);
    }
    left = box(low, left);
    return make_test(low, OP_IS, left, box(low, right));
}

static Expr *compare_items(Lowering *low, Expr *left, Expr *right)
{
    if (left->type->kind != TYPE_FLOAT || right->type->kind != TYPE_FLOAT)
        return apply_comparison(low, OP_EQ, left, right);
    return make_pattern(low, &type_bool, RAISES, "graft.same_item($0, $1)", left, right);
}

/* x in (a, b)  ->  x == a or x == b, after all three were evaluated. NULL if Python must search. */
static Expr *search_tuple(Lowering *low, Expr *item, Expr *tuple)
{
    if (!tuple->type->count || item->type->kind == TYPE_TUPLE || !type_has_equality(item->type))
        return NULL;
    for (size_t i = 0; i < tuple->type->count; i++) {
        const Type *type = tuple->type->items[i];
        if (type->kind != item->type->kind &&
            !(type_is_numeric(type) && type_is_numeric(item->type)))
            return NULL;
    }
    item = pin(low, item);
    tuple = pin(low, tuple);
    Expr *found = NULL;
    for (size_t i = 0; i < tuple->type->count; i++) {
        Expr *equal = compare_items(low, item, tuple_item(low, tuple, i));
        found = found ? shallow(low, make_test(low, OP_OR, found, equal)) : equal;
    }
    return found;
}

/* NULL if Python must search. */
static Expr *search(Lowering *low, Expr *item, Expr *container)
{
    switch (container->type->kind) {
    case TYPE_TUPLE:
        return search_tuple(low, item, container);
    case TYPE_DICT:
    case TYPE_SET:
        return make_pattern(low, &type_bool, READS, "$0.contains($1)", container,
                            as_key(low, container, item));
    case TYPE_LIST:
        if (!type_has_equality(item->type))
            return NULL;
        const Type *items = item_type(low, container);
        if (!type_equal(type_join(&low->inference, items, item->type), items))
            return NULL;
        return make_pattern(low, &type_bool, READS | RAISES, "$0.contains($1)", container,
                            convert(low, item, items));
    default:
        return NULL;
    }
}

Expr *apply_comparison(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (op == OP_IS || op == OP_IS_NOT) {
        Expr *same = test_identity(low, left, right);
        return op == OP_IS ? same : make_not(low, same);
    }
    if (op == OP_IN || op == OP_NOT_IN) {
        Expr *found = search(low, left, right);
        if (!found)
            return compare_objects(low, op, left, right);
        return op == OP_IN ? found : make_not(low, found);
    }
    if (type_is_numeric(left->type) && type_is_numeric(right->type))
        return compare_numbers(low, op, left, right);
    TypeKind shared = left->type->kind == right->type->kind ? left->type->kind : TYPE_OBJECT;
    if (shared == TYPE_TEXT)
        return make_test(low, op, left, right);
    if (shared == TYPE_VERTEX)
        return compare_by_less(low, op, left, right);
    Expr *result = shared == TYPE_TUPLE ? compare_tuples(low, op, left, right) : NULL;
    check_text_and_number(low, op, left, right);
    return result ? result : compare_objects(low, op, left, right);
}
