/* Values that may be None. */
#include "compiler/udf/lower/lowering.h"

bool waits_for_none(Lowering *low, const Expr *value)
{
    Inference *inference = &low->inference;
    if (value->type->kind != TYPE_NONE || value->kind == EXPR_LITERAL || inference->none_is_final)
        return false;
    return inference->blocked = inference->waits_for_none = true;
}

Expr *present(Lowering *low, Expr *value, NoneError error)
{
    waits_for_none(low, value);
    if (value->type->kind != TYPE_OPTIONAL)
        return value;
    Expr *item =
        make_pattern(low, value->type->items[0], RAISES,
                     error == NONE_HAS_NO_ATTRIBUTE ? "$0.get(True)" : "$0.get(False)", value);
    item->node = value->node;
    return type_part_count(item->type) ? pin(low, item) : item;
}

void present_both(Lowering *low, Expr **left, Expr **right)
{
    waits_for_none(low, *left);
    waits_for_none(low, *right);
    TypeKind kinds[] = {(*left)->type->kind, (*right)->type->kind};
    if ((kinds[0] != TYPE_OPTIONAL && kinds[1] != TYPE_OPTIONAL) || kinds[0] == TYPE_OBJECT ||
        kinds[1] == TYPE_OBJECT)
        return;
    *left = pin(low, *left);
    *right = present(low, pin(low, *right), NONE_IS_NO_OPERAND);
    *left = present(low, *left, NONE_IS_NO_OPERAND);
}

Expr *is_none(Lowering *low, Expr *value)
{
    if (value->type->kind == TYPE_OPTIONAL)
        return make_pattern(low, &type_bool, PURE, "$0.is_none()", value);
    if (value->type->kind == TYPE_OBJECT)
        return make_test(low, OP_IS, value, box(low, make_none(low)));
    discard(low, value);
    return make_bool(low, value->type->kind == TYPE_NONE);
}

Expr *unchecked_item(Lowering *low, Expr *value)
{
    if (value->type->kind != TYPE_OPTIONAL)
        return value;
    return make_pattern(low, value->type->items[0], PURE, "$0.value", value);
}

Expr *unless_none(Lowering *low, Expr *optional, Expr *for_none, ItemUse *use, const void *context)
{
    optional = pin(low, optional);
    Branch other = {0};
    Block *outer = enter_block(low, &other.steps);
    other.value = use(low, unchecked_item(low, optional), context);
    enter_block(low, outer);
    return choose(low, is_none(low, optional), &(Branch){.value = for_none}, &other);
}

static Expr *convert_item(Lowering *low, Expr *item, const void *type)
{
    return to_optional(low, item, type);
}

Expr *to_optional(Lowering *low, Expr *value, const Type *type)
{
    if (type_equal(value->type, type) || type_same_form(value->type, type))
        return retype(low, value, type);
    if (value->type->kind == TYPE_OPTIONAL)
        return unless_none(low, value, to_optional(low, make_none(low), type), convert_item, type);
    if (value->type->kind == TYPE_NONE) {
        discard(low, value);
        return expr_create(low->arena, EXPR_OPTIONAL, type, PURE, NULL, 0);
    }
    value = convert(low, value, type->items[0]);
    return expr_create(low->arena, EXPR_OPTIONAL, type, PURE, &value, 1);
}

static Expr *equals_other(Lowering *low, Expr *item, const void *other)
{
    return to_truth(low, apply_comparison(low, OP_EQ, (Expr *)other, item));
}

Expr *compare_with_none(Lowering *low, Expr *left, Expr *right)
{
    if (left->type->kind == TYPE_NONE || right->type->kind == TYPE_NONE) {
        discard(low, left->type->kind == TYPE_NONE ? left : right);
        return is_none(low, left->type->kind == TYPE_NONE ? right : left);
    }
    left = pin(low, left);
    right = pin(low, right);
    Expr *optional = left->type->kind == TYPE_OPTIONAL ? left : right;
    Expr *other = optional == left ? right : left;
    return unless_none(low, optional, is_none(low, other), equals_other, other);
}
