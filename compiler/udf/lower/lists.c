/* Slices of unboxed lists, and `bisect`, as loops. Each function gives NULL or false where Python's
 * own must do the work. */
#include "compiler/udf/lower/lowering.h"
#include <string.h>

bool bounds_are_plain(Lowering *low, Expr *const *bounds)
{
    for (size_t i = 0; i < 2; i++)
        if (bounds[i]->type->kind != TYPE_NONE && !is_integer(unchecked_item(low, bounds[i])))
            return false;
    return bounds[2]->type->kind == TYPE_NONE;
}

static Expr *position_within(Lowering *low, Expr *bound, const void *size)
{
    return make_pattern(low, &type_int, READS, "py_slice_bound($0, $1)", to_int(low, bound), size);
}

static Expr *slice_bound(Lowering *low, Expr *bound, Expr *list, Expr *fallback)
{
    if (bound->type->kind == TYPE_NONE)
        return fallback;
    Expr *size = make_length(low, list);
    if (bound->type->kind != TYPE_OPTIONAL)
        return position_within(low, bound, size);
    return unless_none(low, bound, fallback ? fallback : make_int(low, 0), position_within, size);
}

Expr *slice_list(Lowering *low, const AstNode *node, Expr *list, Expr *lower, Expr *upper)
{
    Expr *start = slice_bound(low, lower, list, NULL);
    Iterable *positions =
        iterable_of_range(low, start, slice_bound(low, upper, list, make_length(low, list)));
    Expr *slice = new_container(low, node, SITE_CONTAINER, TYPE_LIST, DICT_PLAIN);
    Loop loop;
    Expr *position = loop_open(low, &loop, positions);
    container_insert(low, slice, TYPE_LIST, pin(low, sequence_item(low, list, position)));
    loop_close(low, &loop, NULL);
    return slice;
}

/* The items go to the end, and are then moved into place. That copies a list which is its own
 * `items`, and gives them the list's type. */
void replace_slice(Lowering *low, Expr *list, Expr *lower, Expr *upper, Expr *items)
{
    Expr *size = hold(low, make_length(low, list), "size");
    Expr *start = hold(low, slice_bound(low, lower, list, make_int(low, 0)), "start");
    Expr *stop = hold(low, slice_bound(low, upper, list, size), "stop");
    if (items)
        container_extend(low, list, TYPE_LIST, iterable_of_value(low, items));
    emit_pattern(low, WRITES | RAISES, "$0.splice($1, $2, $3)", list, start, stop, size);
}

/* The comparisons are those of CPython's, in its order, so a list that is not sorted agrees too. */
static Expr *bisect(Lowering *low, Expr *list, Expr *item, bool goes_left)
{
    Var *start = temporary(low, "start", &type_int);
    Var *stop = temporary(low, "stop", &type_int);
    emit(low, STMT_ASSIGN, start, make_int(low, 0));
    emit(low, STMT_ASSIGN, stop, make_length(low, list));
    Expr *first = make_read(low, start);
    Expr *last = make_read(low, stop);
    Stmt *loop = emit(low, STMT_WHILE, NULL, make_test(low, OP_LT, first, last));
    Block *outer = enter_block(low, &loop->body);
    Var *middle = temporary(low, "middle", &type_int);
    emit(low, STMT_ASSIGN, middle,
         make_pattern(low, &type_int, READS, "(($0 + $1) >> 1)", first, last));
    Expr *met = pin(low, sequence_item(low, list, make_read(low, middle)));
    Expr *is_less = to_truth(low, goes_left ? apply_comparison(low, OP_LT, met, item)
                                            : apply_comparison(low, OP_LT, item, met));
    Stmt *choice = emit(low, STMT_IF, NULL, goes_left ? make_not(low, is_less) : is_less);
    enter_block(low, &choice->body);
    emit(low, STMT_ASSIGN, stop, make_read(low, middle));
    enter_block(low, &choice->orelse);
    emit(low, STMT_ASSIGN, start,
         make_binary(low, &type_int, PURE, OP_ADD, make_read(low, middle), make_int(low, 1)));
    enter_block(low, outer);
    return first;
}

Expr *call_bisect(Lowering *low, const char *name, Arguments *args)
{
    static const char names[] = "bisect bisect_left bisect_right insort insort_left insort_right";
    if (!arguments_are(args, 2) || args->values[0]->type->kind != TYPE_LIST ||
        !words_contain(names, name) || !type_has_order(args->values[1]->type))
        return NULL;
    pin_all(low, args->values, 2);
    Expr *list = args->values[0];
    bool inserts = str_starts_with(str_from(name), "insort");
    Expr *item = inserts ? pin(low, as_item(low, list, args->values[1])) : args->values[1];
    if (!type_has_order(item_type(low, list)))
        return NULL;
    Expr *position = bisect(low, list, item, str_ends_with(str_from(name), "left"));
    return inserts ? emit_pattern(low, WRITES | RAISES, "$0.insert($1, $2)", list, position, item)
                   : position;
}
