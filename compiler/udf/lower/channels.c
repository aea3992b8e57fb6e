/* The vertices' values and the messages. Each is inferred like a variable, from what is declared
 * and from all that the program stores or sends. What cannot change, a number or a tuple, is
 * converted to the declared type; a container is kept as it is. */
#include "compiler/udf/lower/lowering.h"

static const Type *tuple_of_declared(Lowering *low, const Declared *declared)
{
    const Type **items = ARENA_ARRAY(low->arena, const Type *, declared->count);
    for (size_t i = 0; i < declared->count; i++) {
        items[i] = type_of_declared(low, declared->items[i]);
        if (!items[i])
            return NULL;
    }
    return declared->kind == TYPE_OPTIONAL
               ? type_optional(low->arena, items[0])
               : type_tuple(low->arena, declared->record, items, declared->count);
}

static const Type *container_of_declared(Lowering *low, const Declared *declared)
{
    bool is_dict = declared->kind == TYPE_DICT;
    const Type *type =
        type_container(low->arena, declared->kind, is_dict ? DICT_DECLARED : DICT_PLAIN);
    for (size_t i = 0; i < declared->count; i++) {
        const Type *part = type_of_declared(low, declared->items[i]);
        if (part && (declared->kind == TYPE_SET || (is_dict && i == 0)))
            container_accept_key(&low->inference, type, part);
        else if (part)
            container_accept_item(&low->inference, type, part);
    }
    return type;
}

const Type *type_of_declared(Lowering *low, const Declared *declared)
{
    if (declared->plain)
        return declared->plain->type;
    switch (declared->kind) {
    case TYPE_OBJECT:
        return NULL;
    case TYPE_NONE:
        return &type_none;
    case TYPE_VERTEX:
        return &type_neighbour;
    case TYPE_RECORD:
        return record_type(low, declared->record);
    case TYPE_TUPLE:
    case TYPE_OPTIONAL:
        return tuple_of_declared(low, declared);
    default:
        return container_of_declared(low, declared);
    }
}

void channel_open(Lowering *low, Channel *channel, const char *role, const Declared *declared)
{
    *channel = (Channel){.role = role, .declared = declared ? declared : &declared_anything};
    const Type *type = type_of_declared(low, channel->declared);
    if (type)
        slot_accept(&low->inference, &channel->slot, type);
}

static const ValueType *plain_type(const Channel *channel, const Type *type)
{
    return channel->declared->plain ? channel->declared->plain : api_plain_type(type);
}

/* Where a part of a value is going. */
typedef struct {
    const Channel *channel;
    const Declared *declared;
} Destination;

static Expr *conformed(Lowering *low, Expr *value, const void *destination);

static Expr *conformed_part(Lowering *low, Expr *value, const Destination *whole, size_t index)
{
    return conformed(low, value, &(Destination){whole->channel, whole->declared->items[index]});
}

static const char *described(Lowering *low, const Channel *channel)
{
    return string_format(low->arena, "%s %s", channel->role,
                         declared_spelling(low->arena, channel->declared));
}

static Expr *checked_object(Lowering *low, Expr *value, const Destination *to)
{
    return make_pattern(low, &type_object, READS | RAISES, "py_typed($0, $1, $2)", box(low, value),
                        text_object(low, declared_json_text(low->arena, to->declared)),
                        text_object(low, described(low, to->channel)));
}

static Expr *misfit(Lowering *low, Expr *value, const Destination *to)
{
    if (low->frame.defers_errors || waits_for_none(low, value))
        return checked_object(low, value, to);
    bool is_whole = to->declared == to->channel->declared;
    const char *what = string_format(low->arena, "%s of %s", is_whole ? "a value" : "this part",
                                     described(low, to->channel));
    low->inference.blocked = true;
    return wrong_type(low, value, what, declared_spelling(low->arena, to->declared));
}

/* By position, the fields of another named tuple would be taken for those that were declared. */
static bool has_other_names(const RecordClass *given, const RecordClass *wanted)
{
    for (size_t i = 0; given && wanted && i < wanted->fields.count; i++) {
        if (record_field_index(given, wanted->fields.items[i].name) != i)
            return true;
    }
    return false;
}

static Expr *conformed_tuple(Lowering *low, Expr *value, const Destination *to)
{
    size_t count = to->declared->count;
    bool is_object = value->type->kind == TYPE_OBJECT;
    if (!is_object && (value->type->kind != TYPE_TUPLE || value->type->count != count ||
                       has_other_names(value->type->record, to->declared->record)))
        return misfit(low, value, to);
    if (is_object) {
        Declared *any_items = declared_create(low->arena, TYPE_TUPLE, count);
        any_items->record = to->declared->record;
        value = checked_object(low, value, &(Destination){to->channel, any_items});
    }
    value = pin(low, value);
    Expr **items = ARENA_ARRAY(low->arena, Expr *, count);
    for (size_t i = 0; i < count; i++) {
        Expr *item = pin(low, load_item(low, value, make_int(low, (WideInt)i)));
        items[i] = conformed_part(low, item, to, i);
    }
    const RecordClass *names = to->declared->record ? to->declared->record : value->type->record;
    return make_named_tuple(low, names, items, count);
}

static Expr *conformed_item(Lowering *low, Expr *item, const void *optional)
{
    return conformed_part(low, item, optional, 0);
}

/* It stays one under `str`, so that whoever reads it cannot seek it among integers. */
static bool is_id_as_text(const Expr *value, const Declared *declared)
{
    return value->type->origin == ORIGIN_ID && declared->plain &&
           declared->plain->type == &type_text;
}

static Expr *conformed(Lowering *low, Expr *value, const void *destination)
{
    const Destination *to = destination;
    const Declared *declared = to->declared;
    TypeKind kind = value->type->kind;
    if (is_view(value) && (declared->kind == TYPE_LIST || kind == TYPE_MESSAGES))
        return conformed(low, list_of(low, value), to);
    if (declared->kind == TYPE_OBJECT || is_id_as_text(value, declared) ||
        (kind == TYPE_NONE && (declared->kind == TYPE_OPTIONAL || declared->kind == TYPE_NONE)))
        return value;
    if (declared->kind == TYPE_OPTIONAL)
        return kind == TYPE_OPTIONAL || kind == TYPE_OBJECT
                   ? unless_none(low, value, make_none(low), conformed_item, to)
                   : conformed_item(low, value, to);
    if (declared->plain)
        return as_engine_type(low, to_engine_value(low, value, declared->plain, to->channel->role),
                              declared->plain);
    value = present(low, value, NONE_IS_NO_OPERAND);
    kind = value->type->kind;
    if (declared->kind == TYPE_TUPLE)
        return conformed_tuple(low, value, to);
    if (kind == TYPE_OBJECT)
        return declared->kind == TYPE_VERTEX ? unbox(low, value, &type_neighbour)
                                             : checked_object(low, value, to);
    bool fits = kind == declared->kind && value->type->record == declared->record;
    return fits ? value : misfit(low, value, to);
}

Expr *channel_write(Lowering *low, Channel *channel, Expr *value)
{
    if (channel->declared->plain && !is_id_as_text(value, channel->declared))
        return to_engine_value(low, value, channel->declared->plain, channel->role);
    value = conformed(low, value, &(Destination){channel, channel->declared});
    if (value->type->kind == TYPE_WIDE)
        value = to_int(low, value);
    if (channel == &low->messages)
        slot_accept_copy(&low->inference, &channel->slot, value->type);
    else
        slot_accept(&low->inference, &channel->slot, value->type);
    channel->site = low->frame.node;
    const Type *type = slot_read(&low->inference, &channel->slot);
    if (api_plain_type(type) && value->type->kind == type->kind)
        return to_engine_value(low, value, api_plain_type(type), channel->role);
    if (type->kind == TYPE_OBJECT)
        return make_pattern(low, &type_object, PURE, "graft.hold($0)", box(low, value));
    return convert(low, value, type);
}

Expr *channel_read(Lowering *low, Channel *channel, unsigned effects, const char *pattern,
                   Expr *const *operands, size_t count)
{
    channel->is_read = true;
    const Type *type = slot_read(&low->inference, &channel->slot);
    if (type->kind == TYPE_OBJECT)
        pattern = string_format(low->arena, "%s.get()", pattern);
    if (type->kind != TYPE_BOOL)
        return expr_pattern(low->arena, type, effects, pattern, operands, count);
    return to_truth(low, expr_pattern(low->arena, &type_int, effects, pattern, operands, count));
}

/* Messages that are computed from messages alone most often have the type of the values. */
bool guess_messages(Lowering *low)
{
    const Type *value = low->values.slot.type;
    if (low->messages.slot.type || !low->messages.is_read || !value || !type_is_numeric(value))
        return false;
    low->messages.slot.type = value;
    return true;
}

static bool stays_in_fragment(const Type *type)
{
    return type_is_handle(type) && type->kind != TYPE_VERTEX;
}

Storage channel_storage(Lowering *low, const Channel *channel)
{
    const Type *type = channel->slot.type ? type_stored(channel->slot.type) : &type_int;
    if (type_holds(type, stays_in_fragment))
        program_report(low->program, UDF_WRONG_TYPE, channel->site, channel->role,
                       "data or a vertex", "an edge, a range of them or the context");
    return (Storage){type, plain_type(channel, type)};
}

/* NULL if the type has none. */
static Expr *empty_value(Lowering *low, const Declared *declared)
{
    if (declared->plain)
        return declared->kind == TYPE_TEXT    ? make_text(low, STR(""))
               : declared->kind == TYPE_FLOAT ? make_float(low, 0)
               : declared->kind == TYPE_BOOL  ? make_bool(low, false)
                                              : make_int(low, 0);
    if (declared->kind >= TYPE_LIST && declared->kind <= TYPE_SET)
        return new_container(low, declared, SITE_ITEMS, declared->kind, DICT_PLAIN);
    if (declared->kind != TYPE_TUPLE)
        return declared->kind == TYPE_OPTIONAL ? make_none(low) : NULL;
    Expr **items = ARENA_ARRAY(low->arena, Expr *, declared->count);
    for (size_t i = 0; i < declared->count; i++) {
        items[i] = empty_value(low, declared->items[i]);
        if (!items[i])
            return NULL;
    }
    return make_named_tuple(low, declared->record, items, declared->count);
}

void start_object_value(Lowering *low, Expr *vertex)
{
    Channel *values = &low->values;
    bool is_object = values->slot.type && type_stored(values->slot.type)->kind == TYPE_OBJECT;
    Expr *empty = is_object ? empty_value(low, values->declared) : NULL;
    if (empty)
        emit_pattern(low, WRITES | RAISES, "vertex_values.set($0, graft.hold($1))", vertex,
                     box(low, empty));
}
