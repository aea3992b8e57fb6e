/* Subscripts and attributes: reading, storing, updating and deleting. */
#include "compiler/udf/emit/names.h"
#include "compiler/udf/lower/lowering.h"
#include <string.h>

/* `owner[index]`, or `owner[lower:upper:step]`. */
typedef struct {
    Expr *owner;
    Expr *index;
    Expr **bounds; /* three, for a slice; an absent one is None */
} Subscript;

static void add_bounds(Lowering *low, Operands *operands, const AstNode *slice)
{
    const AstNode *bounds[] = {slice->slice.lower, slice->slice.upper, slice->slice.step};
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        operands_add(low, operands, bounds[i] ? lower_expr(low, bounds[i]) : make_none(low));
}

static Expr *make_slice(Lowering *low, Expr *const *bounds)
{
    Expr *boxed[] = {box(low, bounds[0]), box(low, bounds[1]), box(low, bounds[2])};
    return expr_intrinsic(low->arena, INTRINSIC_SLICE, &type_object, boxed, 3);
}

Expr *lower_slice(Lowering *low, const AstNode *node)
{
    Operands operands = {0};
    add_bounds(low, &operands, node);
    return make_slice(low, operands_finish(low, &operands));
}

static Subscript lower_parts(Lowering *low, const AstNode *node)
{
    const AstNode *index = node->subscript.slice;
    Operands operands = {0};
    operands_add(low, &operands, lower_expr(low, node->subscript.value));
    if (index->kind == AST_SLICE)
        add_bounds(low, &operands, index);
    else
        operands_add(low, &operands, lower_expr(low, index));
    Expr **values = operands_finish(low, &operands);
    if (values[0]->type->kind == TYPE_OPTIONAL)
        pin_all(low, values, operands.values.count);
    values[0] = present(low, values[0], NONE_IS_NO_OPERAND);
    if (index->kind == AST_SLICE)
        return (Subscript){.owner = values[0], .bounds = values + 1};
    return (Subscript){.owner = values[0], .index = values[1]};
}

static Expr *index_of(Lowering *low, const Subscript *subscript)
{
    return subscript->bounds ? make_slice(low, subscript->bounds) : subscript->index;
}

static bool is_position(const Expr *index)
{
    const Type *type = index->type->kind == TYPE_OPTIONAL ? index->type->items[0] : index->type;
    return type_is_integral(type) || type->kind == TYPE_NUMBER || type->kind == TYPE_WIDE;
}

static bool has_positions(const Expr *container)
{
    return container->type->kind == TYPE_LIST || container->type->kind == TYPE_DEQUE;
}

static Expr *load_from_dict(Lowering *low, Expr *dict, Expr *key)
{
    key = as_sought_key(low, dict, key);
    DictFlavour flavour = container_of(dict->type)->flavour;
    if (flavour == DICT_COUNTER)
        return make_pattern(low, item_type(low, dict), READS, "$0.get_or($1, $2)", dict, key,
                            dict_zero(low, dict));
    if (flavour != DICT_PLAIN && flavour != DICT_DECLARED) {
        key = pin(low, key);
        Block *outer = enter_if(low, apply_comparison(low, OP_NOT_IN, key, dict));
        dict_store(low, dict, key, dict_zero(low, dict));
        enter_block(low, outer);
    }
    return make_pattern(low, item_type(low, dict), READS | RAISES, "$0.get($1)", dict, key);
}

static bool has_one_type(const Type *tuple)
{
    for (size_t i = 1; i < tuple->count; i++)
        if (!type_same_form(tuple->items[0], tuple->items[i]))
            return false;
    return tuple->count;
}

/* NULL unless the index is constant and in range, or it makes no difference to the type. */
static Expr *load_from_tuple(Lowering *low, Expr *tuple, Expr *index)
{
    WideInt count = (WideInt)tuple->type->count;
    if (!index->constant && is_position(index) && has_one_type(tuple->type)) {
        tuple = pin(low, tuple);
        index = pin(low, index);
        return load_item(low, list_of(low, tuple), index);
    }
    if (!expr_is_constant(index, TYPE_INT) || index->constant->integer < -count ||
        index->constant->integer >= count)
        return NULL;
    return tuple_item(low, pin(low, tuple), (size_t)((index->constant->integer + count) % count));
}

static Expr *load_from_handle(Lowering *low, Expr *sequence, Expr *index)
{
    sequence = pin(low, sequence);
    Expr *position = make_pattern(low, &type_int, RAISES, "py_position($0, $1)", to_int(low, index),
                                  make_length(low, sequence));
    return sequence_item(low, sequence, position);
}

Expr *load_item(Lowering *low, Expr *container, Expr *index)
{
    const Type *type = container->type;
    if (type->kind == TYPE_DICT)
        return load_from_dict(low, container, index);
    waits_for_none(low, index);
    if (has_positions(container) && is_position(index))
        return make_pattern(low, item_type(low, container), READS | RAISES, "$0.get($1)", container,
                            to_int(low, index));
    if (is_view(container) && is_position(index))
        return load_from_handle(low, container, index);
    Expr *item = type->kind == TYPE_TUPLE ? load_from_tuple(low, container, index) : NULL;
    if (item)
        return item;
    index = check_object_search(low, index, &container);
    Expr *owner = index->intrinsic == INTRINSIC_SLICE && type->kind == TYPE_LIST
                      ? box_copy(low, container)
                      : box_bytes(low, container);
    item = make_pattern(low, &type_object, type->kind == TYPE_TEXT ? RAISES | COSTLY : ANY_EFFECT,
                        "py_get_item($0, $1)", owner, box(low, index));
    if (type->kind != TYPE_TEXT)
        return item;
    if (!type->is_bytes || index->intrinsic == INTRINSIC_SLICE)
        return unbox(low, item, type);
    return is_position(index) ? unbox(low, item, &type_int) : item;
}

Expr *lower_subscript(Lowering *low, const AstNode *node)
{
    Subscript subscript = lower_parts(low, node);
    if (subscript.bounds &&
        (subscript.owner->type->kind == TYPE_LIST || is_view(subscript.owner))) {
        subscript.owner = pin(low, subscript.owner);
        pin_all(low, subscript.bounds, 3);
        if (bounds_are_plain(low, subscript.bounds))
            return slice_list(low, node, subscript.owner, subscript.bounds[0], subscript.bounds[1]);
    }
    return load_item(low, subscript.owner, index_of(low, &subscript));
}

static void store_item(Lowering *low, Expr *container, Expr *index, Expr *value)
{
    waits_for_none(low, index);
    if (has_positions(container) && is_position(index)) {
        index = to_int(low, index);
        emit_pattern(low, ANY_EFFECT, "$0.set($1, $2)", container, index,
                     as_item(low, container, value));
    } else {
        dict_store(low, container->type->kind == TYPE_DICT ? container : box(low, container), index,
                   value);
    }
}

static void delete_item(Lowering *low, Expr *container, Expr *index)
{
    /* A Counter lets a missing key be deleted. */
    if (container->type->kind == TYPE_DICT) {
        bool forgives = container_of(container->type)->flavour == DICT_COUNTER;
        emit_pattern(low, ANY_EFFECT, forgives ? "$0.discard($1)" : "$0.pop($1)", container,
                     as_sought_key(low, container, index));
        return;
    }
    if (has_positions(container) && is_position(index)) {
        emit_pattern(low, ANY_EFFECT, "$0.pop($1)", container, to_int(low, index));
        return;
    }
    container = box(low, container);
    emit_pattern(low, ANY_EFFECT, "py_delete_item($0, $1)", container, box(low, index));
}

Expr *object_attribute(Lowering *low, Expr *object, const char *name)
{
    if (name_is_plain(name))
        return make_pattern(low, &type_object, READS | RAISES,
                            string_format(low->arena, "$0.%s", name), object);
    return make_pattern(low, &type_object, READS | RAISES, "py_get_attribute($0, $1)", object,
                        text_object(low, name));
}

static Expr *missing_member(Lowering *low, const AstNode *node, const Symbol *owner)
{
    Nearest nearest = {.wanted = node->attribute.attr};
    MAP_EACH (entry, &scope_opened_by(low->program->scopes, owner->node)->variables)
        nearest_offer(&nearest, entry->key);
    const char *class_name = string_format(low->arena, "class '%s'", owner->name);
    program_suggest(
        low->program,
        program_report(low->program, UDF_UNKNOWN_ATTRIBUTE, node, class_name, nearest.wanted),
        nearest.best);
    return make_invalid(low);
}

static Expr *handle_attribute(Lowering *low, const AstNode *node, Expr *handle)
{
    const char *name = node->attribute.attr;
    if (handle->type->kind == TYPE_CONTEXT && strcmp(name, "math") == 0) {
        discard(low, handle);
        return read_import(low, "math", "math");
    }
    if (handle->type->kind == TYPE_PARAMETERS)
        return read_parameter(low, node, name);
    if (handle->type->kind == TYPE_CONTEXT && strcmp(name, "params") == 0) {
        discard(low, handle);
        return make_pattern(low, &type_parameters, PURE, "0");
    }
    const ApiMethod *method = api_find_method(low->program->model, handle->type->kind, name);
    if (method)
        return bound_method(low, handle, method);
    report_unknown_member(low, UDF_UNKNOWN_ATTRIBUTE, node, handle->type, name);
    return make_invalid(low);
}

/* GraphScope's properties are C++ pairs. NULL unless this reads one's field. */
static Expr *pair_field(Lowering *low, Expr *owner, const char *name)
{
    if (!words_contain("first second", name))
        return NULL;
    size_t index = strcmp(name, "second") == 0;
    if (owner->type->kind == TYPE_TUPLE && owner->type->count == 2)
        return tuple_item(low, pin(low, owner), index);
    return make_pattern(low, &type_object, READS | RAISES, "py_field($0, $1, $2)", box(low, owner),
                        text_object(low, name), box(low, make_int(low, (WideInt)index)));
}

Expr *lower_attribute(Lowering *low, const AstNode *node)
{
    const char *name = node->attribute.attr;
    const Symbol *symbol = symbol_of(low->program, low->frame.root, node);
    if (symbol->kind != SYMBOL_VALUE)
        return lower_symbol(low, node, symbol);
    const Symbol *class_symbol = symbol_of(low->program, low->frame.root, node->attribute.value);
    if (symbol_is_namespace(low->program, class_symbol))
        return missing_member(low, node, class_symbol);
    if (is_context_math(low, node->attribute.value))
        return lower_symbol(low, node,
                            &(Symbol){SYMBOL_PATH, name, .module = "math",
                                      .path = string_format(low->arena, "math.%s", name)});
    Expr *owner = present(low, lower_expr(low, node->attribute.value), NONE_HAS_NO_ATTRIBUTE);
    if (type_is_handle(owner->type))
        return handle_attribute(low, node, owner);
    Expr *field =
        owner->type->record ? record_attribute(low, owner, name) : pair_field(low, owner, name);
    return field ? field : object_attribute(low, box(low, owner), name);
}

/* The object whose attribute is changed. */
static Expr *attribute_owner(Lowering *low, const AstNode *target)
{
    static const char hint[] = "keep state in vertex values or aggregators";
    SymbolKind kind = symbol_of(low->program, low->frame.root, target->attribute.value)->kind;
    if (kind == SYMBOL_CLASS || kind == SYMBOL_FUNCTION || kind == SYMBOL_PATH)
        return unsupported(low, target, "changing an attribute of a class, a function or a module",
                           hint);
    Expr *owner = present(low, lower_expr(low, target->attribute.value), NONE_HAS_NO_ATTRIBUTE);
    if (type_is_handle(owner->type))
        return unsupported(low, target, "changing an attribute of one of the engine's objects",
                           hint);
    bool is_field =
        target->context == CONTEXT_STORE && record_can_store(owner, target->attribute.attr);
    return is_field ? owner : box(low, owner);
}

static void store_attribute(Lowering *low, Expr *owner, const char *name, Expr *value)
{
    if (owner->type->record)
        record_store(low, owner, name, value);
    else if (value)
        emit_pattern(low, ANY_EFFECT, "py_set_attribute($0, $1, $2)", owner, text_object(low, name),
                     box(low, value));
    else
        emit_pattern(low, ANY_EFFECT, "py_delete_attribute($0, $1)", owner, text_object(low, name));
}

static void store_slice(Lowering *low, const AstNode *target, Expr *value)
{
    value = value ? hold(low, value, "items") : NULL;
    Subscript slice = lower_parts(low, target);
    slice.owner = pin(low, slice.owner);
    pin_all(low, slice.bounds, 3);
    if (slice.owner->type->kind == TYPE_LIST && bounds_are_plain(low, slice.bounds) &&
        (!value || is_collection(value)))
        replace_slice(low, slice.owner, slice.bounds[0], slice.bounds[1], value);
    else if (value)
        store_item(low, box(low, slice.owner), index_of(low, &slice), value);
    else
        delete_item(low, box(low, slice.owner), index_of(low, &slice));
}

void store_place(Lowering *low, const AstNode *target, Expr *value)
{
    if (target->kind == AST_SUBSCRIPT && target->subscript.slice->kind == AST_SLICE) {
        store_slice(low, target, value);
        return;
    }
    Operands operands = {0};
    operands_add(low, &operands, value ? value : make_none(low));
    if (target->kind == AST_ATTRIBUTE) {
        operands_add(low, &operands, attribute_owner(low, target));
    } else {
        Subscript subscript = lower_parts(low, target);
        operands_add(low, &operands, subscript.owner);
        operands_add(low, &operands, subscript.index);
    }
    /* The value is computed first, but passed last. */
    Expr **values = operands.values.items;
    if (value && value->effects & RAISES)
        for (size_t i = 1; i < operands.values.count; i++)
            if (values[i]->effects & RAISES)
                values[i] = pin(low, values[i]);
    values = operands_finish(low, &operands);
    if (target->kind == AST_ATTRIBUTE)
        store_attribute(low, values[1], target->attribute.attr, value ? values[0] : NULL);
    else if (value)
        store_item(low, values[1], values[2], values[0]);
    else
        delete_item(low, values[1], values[2]);
}

void update_place(Lowering *low, const AstNode *aug_assign)
{
    const AstNode *target = aug_assign->aug_assign.target;
    Expr *owner = NULL;
    Expr *index = NULL;
    if (target->kind == AST_ATTRIBUTE) {
        owner = pin(low, attribute_owner(low, target));
    } else {
        Subscript subscript = lower_parts(low, target);
        owner = pin(low, subscript.owner);
        index = pin(low, index_of(low, &subscript));
    }
    if (index && target->subscript.slice->kind == AST_SLICE)
        owner = box(low, owner);
    Operands operands = {0};
    operands_add(low, &operands,
                 pin(low, index ? load_item(low, owner, index)
                          : owner->type->record
                              ? record_attribute(low, owner, target->attribute.attr)
                              : object_attribute(low, owner, target->attribute.attr)));
    operands_add(low, &operands, lower_expr(low, aug_assign->aug_assign.value));
    Expr **values = operands_finish(low, &operands);
    Expr *result = apply_in_place(low, aug_assign->aug_assign.op, values[0], values[1]);
    if (index)
        store_item(low, owner, index, result);
    else
        store_attribute(low, owner, target->attribute.attr, result);
}
