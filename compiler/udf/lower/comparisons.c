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

/* NULL unless one is a wide integer and the other an integer or a float. */
static Expr *compare_wide(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (is_integer(left) && is_integer(right))
        return compare_by_less(low, op, to_wide(low, left), to_wide(low, right));
    if (left->type->kind != TYPE_FLOAT && right->type->kind != TYPE_FLOAT)
        return NULL;
    left = pin(low, left);
    bool is_wide_first = left->type->kind == TYPE_WIDE;
    Expr *sign = make_pattern(low, &type_float, RAISES, "graft.wide_compare($0, $1)",
                              is_wide_first ? left : right, is_wide_first ? right : left);
    Expr *zero = make_float(low, 0);
    return make_test(low, op, is_wide_first ? sign : zero, is_wide_first ? zero : sign);
}

static const Type *without_names(Lowering *low, const Type *tuple)
{
    return type_tuple(low->arena, NULL, tuple->items, tuple->count);
}

/* Of lists, ordered data classes, and tuples that hold them. NULL unless both have one C++ type. */
static Expr *compare_composites(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (!type_has_order(left->type) || !type_has_order(right->type))
        return NULL;
    if (!type_same_form(left->type, right->type)) {
        type_read_parts(&low->inference, left->type);
        type_read_parts(&low->inference, right->type);
        return NULL;
    }
    left = pin(low, left);
    right = pin(low, right);
    bool is_reversed = op == OP_GT || op == OP_GT_E;
    Expr *less = make_pattern(low, &type_bool, READS | RAISES, "graft.is_less($0, $1)",
                              is_reversed ? right : left, is_reversed ? left : right);
    Expr *same =
        make_pattern(low, &type_bool, READS | RAISES, "graft.same_value($0, $1)", left, right);
    if (op == OP_EQ || op == OP_NOT_EQ)
        return op == OP_EQ ? same : make_not(low, same);
    return op == OP_LT || op == OP_GT ? less : make_test(low, OP_OR, less, same);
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

/* Each item in the type that it shares with the other tuple's, unless it holds a container. */
static Expr *widened_like(Lowering *low, Expr *tuple, const Type *other)
{
    Expr **items = ARENA_ARRAY(low->arena, Expr *, other->count);
    for (size_t i = 0; i < other->count; i++) {
        items[i] = tuple_item(low, tuple, i);
        if (type_has_equality(items[i]->type) && type_has_equality(other->items[i]))
            items[i] =
                convert(low, items[i], type_join(&low->inference, items[i]->type, other->items[i]));
    }
    return make_tuple(low, items, other->count);
}

static Expr *with_copies(Lowering *low, Expr *tuple)
{
    Expr **items = ARENA_ARRAY(low->arena, Expr *, tuple->type->count);
    for (size_t i = 0; i < tuple->type->count; i++)
        items[i] = pin(low, box_copy(low, tuple_item(low, tuple, i)));
    return make_tuple(low, items, tuple->type->count);
}

/* Of tuples that hold lists or records, which stay unboxed even if Python must compare them. */
static Expr *compare_holders(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (!type_has_order(left->type) || !type_has_order(right->type) ||
        left->type->count != right->type->count)
        return NULL;
    left = pin(low, left);
    right = pin(low, right);
    Expr *result = compare_composites(low, op, widened_like(low, left, right->type),
                                      widened_like(low, right, left->type));
    if (result)
        return result;
    left = with_copies(low, left);
    return compare_objects(low, op, left, with_copies(low, right));
}

/* NULL unless both are tuples of one unboxed type. */
static Expr *compare_tuples(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (!type_has_equality(left->type) || !type_has_equality(right->type))
        return compare_holders(low, op, left, right);
    const Type *type =
        type_join(&low->inference, without_names(low, left->type), without_names(low, right->type));
    if (type->kind != TYPE_TUPLE || !type_has_equality(type))
        return NULL;
    return compare_by_less(low, op, convert(low, left, type), convert(low, right, type));
}

static Expr *test_identity(Lowering *low, Expr *left, Expr *right)
{
    TypeKind left_kind = left->type->kind;
    TypeKind right_kind = right->type->kind;
    if (left_kind == right_kind && (left_kind == TYPE_BOOL || left_kind == TYPE_VERTEX))
        return make_test(low, OP_EQ, left, right);
    if (left_kind == TYPE_NONE || right_kind == TYPE_NONE) {
        discard(low, left_kind == TYPE_NONE ? left : right);
        return is_none(low, left_kind == TYPE_NONE ? right : left);
    }
    /* `is True`, or a vertex that may be None. */
    TypeKind item = unchecked_item(low, left)->type->kind;
    if ((item == TYPE_BOOL || item == TYPE_VERTEX) &&
        item == unchecked_item(low, right)->type->kind)
        return compare_with_none(low, left, right);
    left = box(low, left);
    return make_test(low, OP_IS, left, box(low, right));
}

static Expr *compare_items(Lowering *low, Expr *left, Expr *right)
{
    if (left->type->kind != TYPE_FLOAT || right->type->kind != TYPE_FLOAT)
        return apply_comparison(low, OP_EQ, left, right);
    return make_pattern(low, &type_bool, RAISES, "graft.same_item($0, $1)", left, right);
}

/* What is wrong with looking for one among the other, or NULL. */
static const char *mistake_of(const Type *sought, const Type *among)
{
    if (sought->kind == TYPE_VERTEX && (among->kind == TYPE_INT || among->kind == TYPE_TEXT))
        return "compare its id: v.id() is text, and int(v.id()) an integer";
    if (sought->origin == ORIGIN_ID && among->kind == TYPE_VERTEX)
        return "use the vertex itself, with no id()";
    if ((sought->origin != ORIGIN_UNKNOWN &&
         (among->kind == TYPE_INT || among->kind == TYPE_WIDE)) ||
        (sought->kind == TYPE_INT && among->origin != ORIGIN_UNKNOWN))
        return "ids and config values are text: convert with int()";
    if (sought->kind == TYPE_INT && among->kind == TYPE_VERTEX)
        return "use the vertex itself, and not its id";
    return NULL;
}

static bool report_mistake(Lowering *low, const Type *sought, const Type *among)
{
    bool are_alike =
        sought->kind == TYPE_TUPLE && among->kind == TYPE_TUPLE && sought->count == among->count;
    for (size_t i = 0; are_alike && i < sought->count; i++)
        if (report_mistake(low, sought->items[i], among->items[i]))
            return true;
    const char *hint = mistake_of(sought, among);
    if (hint)
        program_report(low->program, UDF_NEVER_FOUND, low->frame.node, type_describe(sought),
                       type_describe(among))
            ->hint = hint;
    return hint;
}

bool check_search(Lowering *low, const Expr *sought, const Type *among)
{
    return among && report_mistake(low, sought->type, among);
}

static bool is_easily_mistaken(const Type *type)
{
    return type->origin != ORIGIN_UNKNOWN || type->kind == TYPE_VERTEX;
}

/* Only the run shows what such a value is. */
static bool may_be_id(const Type *type)
{
    return type->kind == TYPE_OBJECT ||
           (type->kind == TYPE_OPTIONAL &&
            (type->items[0]->kind == TYPE_TEXT || type->items[0]->kind == TYPE_VERTEX));
}

static bool needs_check(const Type *type)
{
    return is_easily_mistaken(type) || may_be_id(type);
}

/* `place` is that of the part in a tuple, or -1 for the whole. */
static void check_part_search(Lowering *low, Expr *part, Expr *container, WideInt place)
{
    const char *check =
        may_be_id(part->type) ? "py_check_possible_id($0, $1, $2)" : "py_check_search($0, $1, $2)";
    if (needs_check(part->type))
        emit_pattern(low, READS | RAISES, check, box(low, part), container, make_int(low, place));
}

Expr *check_object_search(Lowering *low, Expr *sought, Expr **container)
{
    if ((*container)->type->kind != TYPE_OBJECT || !type_holds(sought->type, needs_check))
        return sought;
    sought = pin(low, sought);
    *container = pin(low, *container);
    check_part_search(low, sought, *container, -1);
    for (size_t i = 0; sought->type->kind == TYPE_TUPLE && i < sought->type->count; i++)
        check_part_search(low, tuple_item(low, sought, i), *container, (WideInt)i);
    return sought;
}

/* x in (a, b)  ->  x == a or x == b, after all three were evaluated. NULL if Python must search. */
static Expr *search_tuple(Lowering *low, Expr *item, Expr *tuple)
{
    if (!tuple->type->count || item->type->kind == TYPE_TUPLE || !type_has_equality(item->type))
        return NULL;
    bool is_mistaken = true;
    for (size_t i = 0; i < tuple->type->count; i++)
        is_mistaken = is_mistaken && mistake_of(item->type, tuple->type->items[i]);
    if (is_mistaken)
        check_search(low, item, tuple->type->items[0]);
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

bool can_search(Lowering *low, Expr *item, const Type *items)
{
    /* Edges are equal or not, but have no order. */
    return (type_has_equality(item->type) || item->type->kind == TYPE_EDGE) &&
           !check_search(low, item, items) &&
           type_same_form(type_join(&low->inference, items, item->type), items);
}

/* NULL if Python must search. */
static Expr *search_list(Lowering *low, Expr *item, Expr *list)
{
    const Type *items = item_type(low, list);
    if (!can_search(low, item, items))
        return NULL;
    return make_pattern(low, &type_bool, READS | RAISES, "$0.contains($1)", list,
                        convert(low, item, items));
}

static Expr *search_view(Lowering *low, Expr *item, Expr *view)
{
    if (!type_has_equality(item->type) || view->type->kind == TYPE_EDGES)
        return NULL;
    item = pin(low, item);
    Search search = search_open(low, iterable_of_value(low, view));
    check_search(low, item, search.item->type);
    return search_close(low, &search, to_truth(low, compare_items(low, search.item, item)));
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
                            as_sought_key(low, container, item));
    case TYPE_LIST:
    case TYPE_DEQUE:
        return search_list(low, item, container);
    default:
        return is_view(container) ? search_view(low, item, container) : NULL;
    }
}

static Expr *test_membership(Lowering *low, AstOperator op, Expr *item, Expr *container)
{
    item = narrowed(low, item);
    if (container->type->kind == TYPE_OPTIONAL)
        item = pin(low, item);
    container = present(low, container, NONE_IS_NO_OPERAND);
    waits_for_none(low, item);
    Expr *found = search(low, item, container);
    if (found)
        return op == OP_IN ? found : make_not(low, found);
    item = check_object_search(low, item, &container);
    return compare_objects(low, op, item, container);
}

static bool may_be_none(const Expr *value)
{
    return value->type->kind == TYPE_NONE || value->type->kind == TYPE_OPTIONAL;
}

/* A Counter takes a missing key for a count of 0. */
static bool is_counter(const Type *type)
{
    return type->kind == TYPE_DICT && container_of(type)->flavour == DICT_COUNTER;
}

static bool lacks_equality(const Type *type)
{
    return is_counter(type) || (type->kind > TYPE_VERTEX);
}

/* `==`, or NULL if it needs no form of its own. */
static Expr *test_equality(Lowering *low, Expr *left, Expr *right)
{
    if (left->type->kind == TYPE_OBJECT || right->type->kind == TYPE_OBJECT)
        return NULL;
    if (may_be_none(left) || may_be_none(right))
        return compare_with_none(low, left, right);
    if (left->type->kind == TYPE_VERTEX || right->type->kind == TYPE_VERTEX) {
        bool is_first = left->type->kind == TYPE_VERTEX;
        check_search(low, is_first ? left : right, (is_first ? right : left)->type);
    }
    if (!type_is_reference(left->type) || !type_same_form(left->type, right->type) ||
        type_holds(left->type, lacks_equality) || type_holds(right->type, is_counter))
        return NULL;
    return make_pattern(low, &type_bool, READS | RAISES, "graft.same_value($0, $1)", left, right);
}

/* NULL if Python must compare them. */
static Expr *compare_values(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (type_is_numeric(left->type) && type_is_numeric(right->type))
        return compare_numbers(low, op, left, right);
    if (left->type->kind == TYPE_WIDE || right->type->kind == TYPE_WIDE) {
        Expr *result = compare_wide(low, op, left, right);
        bool can_narrow = left->type->is_passing || right->type->is_passing;
        return result || !can_narrow
                   ? result
                   : compare_values(low, op, narrowed(low, left), narrowed(low, right));
    }
    switch (left->type->kind == right->type->kind ? left->type->kind : TYPE_OBJECT) {
    case TYPE_TEXT:
        return make_test(low, op, left, right);
    case TYPE_VERTEX:
        return compare_by_less(low, op, left, right);
    case TYPE_TUPLE:
        return compare_tuples(low, op, left, right);
    case TYPE_LIST:
    case TYPE_RECORD:
        return compare_composites(low, op, left, right);
    case TYPE_SET:
        return compare_sets(low, op, left, right);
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
    if (op == OP_IN || op == OP_NOT_IN)
        return test_membership(low, op, left, right);
    Expr *equal = op == OP_EQ || op == OP_NOT_EQ ? test_equality(low, left, right) : NULL;
    if (equal)
        return op == OP_EQ ? equal : make_not(low, equal);
    if (op != OP_EQ && op != OP_NOT_EQ)
        present_both(low, &left, &right);
    Expr *result = compare_values(low, op, left, right);
    check_text_and_number(low, op, left, right);
    return result ? result : compare_objects(low, op, left, right);
}
