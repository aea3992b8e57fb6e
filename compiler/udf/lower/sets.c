/* The operators and methods of unboxed sets, as loops. Each function gives NULL where Python's own
 * must be called. */
#include "compiler/udf/lower/lowering.h"
#include <string.h>

static Expr *copy_of_set(Lowering *low, Expr *set)
{
    return collect(low, low->frame.node, SITE_COPY, TYPE_SET, iterable_of_value(low, set));
}

static Expr *as_set(Lowering *low, Expr *items)
{
    if (items->type->kind == TYPE_SET)
        return items;
    return collect(low, low->frame.node, SITE_KEY, TYPE_SET, iterable_of_value(low, items));
}

/* Adds the items of `source` that are in `filter` or, if not `wanted`, those that are not. */
static void add_filtered(Lowering *low, Expr *set, Expr *source, Expr *filter, bool wanted)
{
    Loop loop;
    Expr *item = hold(low, loop_open(low, &loop, iterable_of_value(low, source)), "item");
    enter_if(low, apply_comparison(low, wanted ? OP_IN : OP_NOT_IN, item, filter));
    container_insert(low, set, TYPE_SET, item);
    loop_close(low, &loop, NULL);
}

static void remove_items(Lowering *low, Expr *set, Expr *items)
{
    Iterable *iterable = iterable_of_value(low, items);
    if (items->type->kind == TYPE_SET && container_of(items->type) == container_of(set->type))
        /* It may be the set itself. */
        iterable =
            iterable_of_value(low, collect(low, low->frame.node, SITE_KEY, TYPE_LIST, iterable));
    Loop loop;
    Expr *item = loop_open(low, &loop, iterable);
    emit_pattern(low, WRITES | RAISES, "$0.discard($1)", set, as_sought_key(low, set, item));
    loop_close(low, &loop, NULL);
}

/* Whether what nothing else can reach may be changed in place of a copy. */
static bool is_spare(const Expr *set)
{
    return set->var && set->var->holds_new && set->node && set->node->parent->kind == AST_BIN_OP &&
           set->node->kind != AST_NAMED_EXPR;
}

Expr *set_operation(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    if (op != OP_BIT_OR && op != OP_BIT_AND && op != OP_BIT_XOR && op != OP_SUB)
        return NULL;
    if (op == OP_SUB && is_spare(left) && right->type->kind == TYPE_SET) {
        remove_items(low, left, right);
        return left;
    }
    if (op == OP_BIT_OR) {
        Expr *all = is_spare(left) ? left : copy_of_set(low, left);
        container_extend(low, all, TYPE_SET, iterable_of_value(low, right));
        return all;
    }
    right = as_set(low, right);
    Expr *result = collect(low, low->frame.node, SITE_COPY, TYPE_SET, NULL);
    add_filtered(low, result, left, right, op == OP_BIT_AND);
    if (op == OP_BIT_XOR)
        add_filtered(low, result, right, left, false);
    return result;
}

Expr *update_set(Lowering *low, AstOperator op, Expr *set, Expr *other)
{
    if (op == OP_SUB) {
        remove_items(low, set, other);
        return set;
    }
    Expr *added = op == OP_BIT_OR ? other : set_operation(low, op, set, other);
    if (added && op != OP_BIT_OR)
        emit_pattern(low, WRITES | RAISES, "$0.clear()", set);
    if (added)
        container_extend(low, set, TYPE_SET, iterable_of_value(low, added));
    return added ? set : NULL;
}

/* Whether any of the items is in the set or, if not `wanted`, is not. */
static Expr *has_any(Lowering *low, Expr *items, Expr *set, bool wanted)
{
    Search search = search_open(low, iterable_of_value(low, items));
    return search_close(low, &search,
                        apply_comparison(low, wanted ? OP_IN : OP_NOT_IN, search.item, set));
}

Expr *compare_sets(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    bool is_reversed = op == OP_GT || op == OP_GT_E;
    Expr *smaller = is_reversed ? right : left;
    Expr *larger = is_reversed ? left : right;
    Expr *is_subset = make_not(low, has_any(low, smaller, larger, false));
    if (op == OP_LT_E || op == OP_GT_E)
        return is_subset;
    Expr *sizes = make_test(low, op == OP_LT || op == OP_GT ? OP_LT : OP_EQ,
                            make_length(low, smaller), make_length(low, larger));
    Expr *holds = make_test(low, OP_AND, is_subset, sizes);
    return op == OP_NOT_EQ ? make_not(low, holds) : holds;
}

static Expr *method_of_items(Lowering *low, Expr *set, const char *name, Expr *items)
{
    static const struct {
        const char *name, *in_place;
        AstOperator op;
    } operations[] = {
        {"union", "update", OP_BIT_OR},
        {"intersection", "intersection_update", OP_BIT_AND},
        {"difference", "difference_update", OP_SUB},
        {"symmetric_difference", "symmetric_difference_update", OP_BIT_XOR},
    };
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (strcmp(name, operations[i].name) == 0)
            return set_operation(low, operations[i].op, set, items);
        if (strcmp(name, operations[i].in_place) == 0 &&
            update_set(low, operations[i].op, set, items))
            return make_none(low);
    }
    if (strcmp(name, "issubset") == 0)
        return make_not(low, has_any(low, set, as_set(low, items), false));
    if (words_contain("issuperset isdisjoint", name))
        return make_not(low, has_any(low, items, set, strcmp(name, "isdisjoint") == 0));
    return NULL;
}

Expr *call_set_method(Lowering *low, Expr *set, const char *name, Arguments *args)
{
    if (arguments_are(args, 0) && strcmp(name, "pop") == 0)
        return make_pattern(low, key_type(low, set), ANY_EFFECT, "$0.pop_key()", set);
    if (arguments_are(args, 0) && strcmp(name, "copy") == 0)
        return copy_of_set(low, set);
    if (!arguments_are(args, 1))
        return NULL;
    Expr *value = args->values[0];
    if (strcmp(name, "add") == 0)
        return container_insert(low, set, TYPE_SET, value);
    if (words_contain("discard remove", name))
        return emit_pattern(low, WRITES | RAISES, name[0] == 'd' ? "$0.discard($1)" : "$0.pop($1)",
                            set, as_sought_key(low, set, value));
    return is_collection(value) ? method_of_items(low, set, name, value) : NULL;
}
