#include "compiler/udf/types.h"
#include "compiler/udf/record_class.h"

enum {
    /* Of an unboxed type. This is also what ends one that holds itself. */
    MAX_PARTS = 64,
};

const Type type_none = {.kind = TYPE_NONE};
const Type type_bool = {.kind = TYPE_BOOL};
const Type type_int = {.kind = TYPE_INT};
const Type type_float = {.kind = TYPE_FLOAT};
const Type type_number = {.kind = TYPE_NUMBER};
const Type type_wide = {.kind = TYPE_WIDE};
const Type type_passing = {.kind = TYPE_WIDE, .is_passing = true};
const Type type_id_text = {.kind = TYPE_TEXT, .origin = ORIGIN_ID};
const Type type_config_text = {.kind = TYPE_TEXT, .origin = ORIGIN_CONFIG};
const Type type_text = {.kind = TYPE_TEXT};
const Type type_bytes = {.kind = TYPE_TEXT, .is_bytes = true};
const Type type_vertex = {.kind = TYPE_VERTEX};
const Type type_neighbour = {.kind = TYPE_VERTEX, .is_neighbour = true};
const Type type_edge = {.kind = TYPE_EDGE};
const Type type_edges = {.kind = TYPE_EDGES};
const Type type_vertices = {.kind = TYPE_VERTICES};
const Type type_messages = {.kind = TYPE_MESSAGES};
const Type type_context = {.kind = TYPE_CONTEXT};
const Type type_fragment = {.kind = TYPE_FRAGMENT};
const Type type_parameters = {.kind = TYPE_PARAMETERS};
const Type type_flag = {.kind = TYPE_FLAG};
const Type type_id = {.kind = TYPE_ID};
const Type type_property_name = {.kind = TYPE_PROPERTY_NAME};
const Type type_object = {.kind = TYPE_OBJECT};

static const char *const descriptions[TYPE_KIND_COUNT] = {
    [TYPE_NONE] = "None",
    [TYPE_BOOL] = "a bool",
    [TYPE_INT] = "an integer",
    [TYPE_FLOAT] = "a float",
    [TYPE_NUMBER] = "a number",
    [TYPE_WIDE] = "an integer",
    [TYPE_OPTIONAL] = "a value that may be None",
    [TYPE_DEQUE] = "a deque",
    [TYPE_RECORD] = "a record",
    [TYPE_PARAMETERS] = "context.params",
    [TYPE_FLAG] = "a bool",
    [TYPE_TEXT] = "text",
    [TYPE_TUPLE] = "a tuple",
    [TYPE_LIST] = "a list",
    [TYPE_DICT] = "a dict",
    [TYPE_SET] = "a set",
    [TYPE_VERTEX] = "a vertex",
    [TYPE_EDGE] = "an edge",
    [TYPE_EDGES] = "an edge list",
    [TYPE_VERTICES] = "a vertex range",
    [TYPE_MESSAGES] = "the message list",
    [TYPE_CONTEXT] = "the context",
    [TYPE_FRAGMENT] = "the fragment",
    [TYPE_ID] = "text",
    [TYPE_PROPERTY_NAME] = "text",
    [TYPE_OBJECT] = "a Python object",
};

const char *type_describe(const Type *type)
{
    return descriptions[type->kind];
}

static const Type *allocated(Arena *arena, Type type)
{
    Type *copy = ARENA_NEW(arena, Type);
    *copy = type;
    return copy;
}

const Type *type_tuple(Arena *arena, const RecordClass *record, const Type *const *items,
                       size_t count)
{
    return allocated(arena, (Type){TYPE_TUPLE, .record = record, .count = count, .items = items});
}

const Type *type_optional(Arena *arena, const Type *item)
{
    if (item->kind == TYPE_NONE || item->kind == TYPE_OPTIONAL || item->kind == TYPE_OBJECT)
        return item;
    const Type **items = ARENA_NEW(arena, const Type *);
    *items = item;
    return allocated(arena, (Type){TYPE_OPTIONAL, .count = 1, .items = items});
}

const Type *type_labelled(Arena *arena, const Type *type, const char *label)
{
    return label ? allocated(arena, (Type){.kind = type->kind, .label = label}) : type;
}

const Type *type_container(Arena *arena, TypeKind kind, DictFlavour flavour)
{
    Container *container = ARENA_NEW(arena, Container);
    container->kind = kind;
    container->flavour = flavour;
    if (kind != TYPE_DICT && kind != TYPE_SET)
        container->key.type = &type_int;
    if (kind == TYPE_SET || kind == TYPE_RECORD)
        container->item.type = &type_bool;
    if (flavour == DICT_DEFAULT_LIST || flavour == DICT_DEFAULT_SET)
        container->item.type =
            type_container(arena, flavour == DICT_DEFAULT_LIST ? TYPE_LIST : TYPE_SET, DICT_PLAIN);
    else if (flavour != DICT_PLAIN && flavour != DICT_DECLARED)
        container->item.type = flavour == DICT_DEFAULT_FLOAT ? &type_float : &type_int;
    return allocated(arena, (Type){.kind = kind, .container = container});
}

const Type *type_record(Arena *arena, const RecordClass *record, size_t field_count)
{
    Type type = *type_container(arena, TYPE_RECORD, DICT_PLAIN);
    type.record = record;
    type.container->field_count = field_count;
    type.container->fields = ARENA_ARRAY(arena, Slot, field_count);
    return allocated(arena, type);
}

size_t type_part_count(const Type *type)
{
    if (type->kind == TYPE_RECORD)
        return type->container->field_count;
    return type->kind == TYPE_DICT ? 2 : type_is_container(type) ? 1 : type->count;
}

static Slot *slot_of_part(const Type *type, size_t index)
{
    Container *container = container_of(type);
    if (type->kind == TYPE_RECORD)
        return &container->fields[index];
    bool is_key = type->kind == TYPE_SET || (type->kind == TYPE_DICT && index == 0);
    return is_key ? &container->key : &container->item;
}

const Type *type_part(const Type *type, size_t index)
{
    return type_is_reference(type) ? slot_of_part(type, index)->type : type->items[index];
}

bool type_holds(const Type *type, bool (*test)(const Type *))
{
    type = type_stored(type);
    for (size_t i = 0; i < type_part_count(type); i++)
        if (type_part(type, i) && type_holds(type_part(type, i), test))
            return true;
    return test(type);
}

bool type_is_numeric(const Type *type)
{
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_NUMBER;
}

bool type_is_integral(const Type *type)
{
    return type->kind == TYPE_BOOL || type->kind == TYPE_INT;
}

bool type_is_container(const Type *type)
{
    return type->kind >= TYPE_LIST && type->kind <= TYPE_SET;
}

bool type_is_reference(const Type *type)
{
    return type_is_container(type) || type->kind == TYPE_RECORD;
}

bool type_is_handle(const Type *type)
{
    return type->kind >= TYPE_VERTEX && type->kind <= TYPE_PARAMETERS;
}

bool type_has_equality(const Type *type)
{
    for (size_t i = 0; i < type->count; i++)
        if (!type_has_equality(type->items[i]))
            return false;
    return type->kind <= TYPE_OPTIONAL || type->kind == TYPE_VERTEX;
}

static bool lacks_order(const Type *type)
{
    if (type->kind == TYPE_RECORD)
        return !type->record->is_ordered;
    return type->kind > TYPE_LIST && type->kind != TYPE_VERTEX;
}

bool type_has_order(const Type *type)
{
    return !type_holds(type, lacks_order);
}

static bool is_hashed(const Type *type)
{
    for (size_t i = 0; i < type->count; i++)
        if (!is_hashed(type->items[i]))
            return false;
    return type->count || type->kind == TYPE_INT || type->kind == TYPE_WIDE ||
           type->kind == TYPE_TEXT || type->kind == TYPE_VERTEX;
}

Container *container_of(const Type *type)
{
    Container *root = type->container;
    while (root->merged_into)
        root = root->merged_into;
    for (Container *at = type->container, *next; at != root; at = next) {
        next = at->merged_into;
        at->merged_into = root;
    }
    return root;
}

bool type_equal(const Type *left, const Type *right)
{
    if (left == right)
        return true;
    if (left->kind != right->kind || left->count != right->count || left->record != right->record ||
        left->origin != right->origin || left->is_passing != right->is_passing ||
        left->is_bytes != right->is_bytes || left->is_neighbour != right->is_neighbour ||
        (left->label != right->label && !string_equal(left->label, right->label)))
        return false;
    for (size_t i = 0; i < left->count; i++)
        if (!type_equal(left->items[i], right->items[i]))
            return false;
    return !type_is_reference(left) || container_of(left) == container_of(right);
}

bool type_same_form(const Type *left, const Type *right)
{
    if (!left || !right || left->kind != right->kind || left->record != right->record ||
        type_part_count(left) != type_part_count(right) || type_stored(left)->kind == TYPE_OBJECT)
        return false;
    for (size_t i = 0; i < type_part_count(left); i++)
        if (!type_same_form(type_part(left, i), type_part(right, i)))
            return false;
    return true;
}

static bool holds_objects(const Slot *slot)
{
    return slot->type && slot->type->kind == TYPE_OBJECT;
}

/* Whether a container or a tuple can hold it in C++, as far as is known. */
static bool is_unboxed_part(const Type *type, size_t *parts_left)
{
    if (type->kind > TYPE_VERTICES || !*parts_left)
        return false;
    --*parts_left;
    if (type->kind == TYPE_TUPLE && !type->record &&
        (!type->count || type->count > MAX_TUPLE_ITEMS))
        return false;
    if (type_is_reference(type) && holds_objects(&container_of(type)->item))
        return false;
    for (size_t i = 0; i < type_part_count(type); i++)
        if (type_part(type, i) && !is_unboxed_part(type_part(type, i), parts_left))
            return false;
    return true;
}

const Type *type_stored(const Type *type)
{
    if (type->kind < TYPE_TUPLE || type->kind > TYPE_RECORD)
        return type->is_passing ? &type_wide : type;
    return is_unboxed_part(type, &(size_t){MAX_PARTS}) ? type : &type_object;
}

static const Type *join_tuples(Inference *inference, const Type *left, const Type *right)
{
    if (left->count != right->count || left->record != right->record)
        return &type_object;
    const Type **items = ARENA_ARRAY(inference->arena, const Type *, left->count);
    for (size_t i = 0; i < left->count; i++)
        items[i] = type_join(inference, left->items[i], right->items[i]);
    return type_stored(type_tuple(inference->arena, left->record, items, left->count));
}

static const Type *join_containers(Inference *inference, const Type *left, const Type *right)
{
    Container *kept = container_of(left);
    Container *merged = container_of(right);
    if (inference->blocked || (kept->flavour != merged->flavour && kept->flavour != DICT_DECLARED &&
                               merged->flavour != DICT_DECLARED))
        return &type_object;
    if (kept->flavour == DICT_DECLARED)
        kept->flavour = merged->flavour;
    merged->merged_into = kept;
    inference->changed = true;
    if (merged->key.type)
        container_accept_key(inference, left, merged->key.type);
    if (merged->item.type)
        container_accept_item(inference, left, merged->item.type);
    return type_stored(left);
}

static bool may_be_none(const Type *type)
{
    return type->kind == TYPE_NONE || type->kind == TYPE_OPTIONAL;
}

static const Type *without_none(const Type *type)
{
    return type->kind == TYPE_OPTIONAL ? type->items[0] : type;
}

static const Type *join_with_none(Inference *inference, const Type *left, const Type *right)
{
    const Type *item = left->kind == TYPE_NONE ? right
                       : right->kind == TYPE_NONE
                           ? left
                           : type_join(inference, without_none(left), without_none(right));
    return type_stored(type_optional(inference->arena, item));
}

static bool is_int_or(const Type *type, TypeKind other, TypeKind third)
{
    return type->kind == TYPE_INT || type->kind == other || type->kind == third;
}

static const Type *join_kinds(const Type *left, const Type *right)
{
    if (is_int_or(left, TYPE_WIDE, TYPE_WIDE) && is_int_or(right, TYPE_WIDE, TYPE_WIDE))
        return &type_wide;
    bool are_numbers =
        is_int_or(left, TYPE_FLOAT, TYPE_NUMBER) && is_int_or(right, TYPE_FLOAT, TYPE_NUMBER);
    return are_numbers ? &type_number : &type_object;
}

const Type *type_join(Inference *inference, const Type *left, const Type *right)
{
    left = type_stored(left);
    right = type_stored(right);
    if (type_equal(left, right))
        return left;
    if (may_be_none(left) || may_be_none(right))
        return join_with_none(inference, left, right);
    if (left->kind != right->kind)
        return join_kinds(left, right);
    switch (left->kind) {
    case TYPE_TUPLE:
        return join_tuples(inference, left, right);
    case TYPE_TEXT:
        return left->origin > right->origin ? left : right->origin ? right : &type_text;
    case TYPE_VERTEX:
        return &type_neighbour;
    case TYPE_EDGE:
        return &type_edge;
    case TYPE_EDGES:
        return &type_edges;
    case TYPE_RECORD:
        return &type_object;
    default:
        return join_containers(inference, left, right);
    }
}

static const char *reason_within(const Type *type, size_t *parts_left)
{
    if (!type || !*parts_left)
        return NULL;
    --*parts_left;
    const char *reason = type_is_reference(type) ? container_of(type)->item.reason : NULL;
    for (size_t i = 0; !reason && i < type_part_count(type); i++) {
        reason = type_is_reference(type) ? slot_of_part(type, i)->reason : NULL;
        reason = reason ? reason : reason_within(type_part(type, i), parts_left);
    }
    return reason;
}

static const char *escape_reason(const Type *type)
{
    return reason_within(type, &(size_t){MAX_PARTS});
}

static bool has_object_item(const Type *tuple)
{
    for (size_t i = 0; i < tuple->count; i++)
        if (type_stored(tuple->items[i])->kind == TYPE_OBJECT)
            return true;
    return false;
}

static const char *widening_reason(Arena *arena, const Type *before, const Type *added)
{
    if (escape_reason(before) || escape_reason(added))
        return escape_reason(before) ? escape_reason(before) : escape_reason(added);
    if (added->kind == TYPE_OBJECT)
        return NULL;
    if (has_object_item(added))
        return NULL;
    if (added->kind == TYPE_TUPLE && (!before || before->kind == TYPE_TUPLE))
        return "only tuples of up to eight unboxed items, alike in every assignment, are unboxed";
    if (!before)
        return NULL;
    return string_format(arena, "it holds both %s and %s", type_describe(before),
                         type_describe(added));
}

/* Objects spread from one value to the next, and only where they start can a user mend it. */
static const char *cause_of_object(Inference *inference)
{
    if (inference->cause)
        return inference->cause;
    return string_format(inference->arena, "line %u has a value that only Python can compute",
                         inference->line);
}

void slot_accept(Inference *inference, Slot *slot, const Type *type)
{
    if (holds_objects(slot) && !inference->cause)
        inference->cause = slot->reason;
    if (inference->blocked || holds_objects(slot))
        return;
    const Type *before = slot->type;
    type = inference->gives_up ? &type_object : type;
    const Type *joined = before ? type_join(inference, before, type) : type_stored(type);
    if (before && type_equal(joined, before))
        return;
    if (joined->kind == TYPE_OBJECT) {
        const char *reason = widening_reason(inference->arena, before, type);
        slot->reason = reason ? reason : cause_of_object(inference);
    }
    slot->type = joined;
    inference->changed = true;
}

static const Type *mirrored(Inference *inference, const Type *mirror, const Type *original);

static void mirror_slots(Inference *inference, Slot *first, Slot *second)
{
    if (second->type)
        slot_accept(inference, first, mirrored(inference, first->type, second->type));
    if (first->type && !type_same_form(first->type, second->type))
        slot_accept(inference, second, mirrored(inference, second->type, first->type));
}

static const Type *mirrored_container(Inference *inference, const Type *mirror,
                                      const Type *original)
{
    DictFlavour flavour = container_of(original)->flavour;
    Container *own = mirror && mirror->kind == original->kind ? container_of(mirror) : NULL;
    if (own && own->flavour == DICT_DECLARED && flavour != DICT_DECLARED) {
        own->flavour = flavour;
        inference->changed = true;
    }
    if (!own || (own->flavour != flavour && flavour != DICT_DECLARED))
        mirror = type_container(inference->arena, original->kind, flavour);
    mirror_slots(inference, &container_of(mirror)->key, &container_of(original)->key);
    mirror_slots(inference, &container_of(mirror)->item, &container_of(original)->item);
    return mirror;
}

/* The original's type, with the containers of `mirror` where that has some, and else new ones. */
static const Type *mirrored(Inference *inference, const Type *mirror, const Type *original)
{
    original = type_stored(original);
    mirror = mirror ? without_none(type_stored(mirror)) : NULL;
    if (original->kind == TYPE_VERTEX)
        return &type_neighbour;
    if (mirror && mirror->kind == TYPE_OBJECT)
        return mirror;
    if (original->kind == TYPE_OPTIONAL)
        return type_optional(inference->arena, mirrored(inference, mirror, original->items[0]));
    if (type_is_container(original))
        return mirrored_container(inference, mirror, original);
    if (original->kind != TYPE_TUPLE)
        return original;
    bool matches = mirror && mirror->count == original->count;
    const Type **items = ARENA_ARRAY(inference->arena, const Type *, original->count);
    for (size_t i = 0; i < original->count; i++)
        items[i] = mirrored(inference, matches ? mirror->items[i] : NULL, original->items[i]);
    return type_tuple(inference->arena, original->record, items, original->count);
}

void slot_accept_copy(Inference *inference, Slot *slot, const Type *type)
{
    if (!inference->blocked)
        slot_accept(inference, slot, mirrored(inference, slot->type, type));
}

void slot_await(Inference *inference, Slot *slot)
{
    if (!slot->type && inference->gives_up) {
        slot->type = &type_object;
        inference->changed = true;
    }
    if (!slot->type)
        VEC_PUSH(inference->arena, &inference->awaited, slot);
}

void note_cause(Inference *inference, const Type *type)
{
    if (type_stored(type)->kind == TYPE_OBJECT && !inference->cause)
        inference->cause = escape_reason(type);
}

void type_await(Inference *inference, const Type *type)
{
    type = type_stored(type);
    for (size_t i = 0; i < type_part_count(type); i++) {
        if (type_part(type, i))
            type_await(inference, type_part(type, i));
        else
            slot_await(inference, slot_of_part(type, i));
    }
}

const Type *slot_read(Inference *inference, Slot *slot)
{
    slot_await(inference, slot);
    if (!slot->type) {
        inference->blocked = true;
        return &type_object;
    }
    const Type *type = type_stored(slot->type);
    if (type->kind == TYPE_OBJECT && !inference->cause)
        inference->cause = slot_reason(slot);
    return type;
}

void type_read_parts(Inference *inference, const Type *type)
{
    type = type_stored(type);
    for (size_t i = 0; i < type_part_count(type); i++)
        type_read_parts(inference, type_is_reference(type)
                                       ? slot_read(inference, slot_of_part(type, i))
                                       : type->items[i]);
}

void inference_force(Inference *inference)
{
    VEC_EACH (Slot *, slot, &inference->awaited) {
        if ((*slot)->type)
            continue;
        **slot =
            (Slot){&type_object, "nothing shows what it will hold, as vd_type and md_type can"};
        inference->changed = true;
    }
}

void container_escape(Inference *inference, const Type *container, const char *reason)
{
    if (inference->blocked || type_stored(container)->kind == TYPE_OBJECT)
        return;
    container_of(container)->item =
        (Slot){.type = &type_object, .reason = inference->cause ? inference->cause : reason};
    inference->changed = true;
}

static bool is_part(const Type *type)
{
    return type_stored(type)->kind <= TYPE_VERTICES;
}

void container_accept_item(Inference *inference, const Type *container, const Type *item)
{
    if (is_part(item))
        slot_accept(inference, &container_of(container)->item, item);
    else
        container_escape(inference, container, cause_of_object(inference));
}

void container_accept_key(Inference *inference, const Type *container, const Type *key)
{
    if (is_part(key) && is_hashed(key))
        slot_accept(inference, &container_of(container)->key, key);
    else
        container_escape(inference, container,
                         "its keys are not integers, texts, vertices or tuples of those");
}

/* A record may travel, so a vertex in it may be any. */
void record_accept_field(Inference *inference, const Type *record, size_t index, const Type *field)
{
    Slot *slot = &record->container->fields[index];
    if (!is_part(field)) {
        container_escape(inference, record, cause_of_object(inference));
        return;
    }
    slot_accept(inference, slot, field);
    if (slot->type)
        slot_accept_copy(inference, slot, slot->type);
}

const char *slot_reason(const Slot *slot)
{
    return slot->reason ? slot->reason : escape_reason(slot->type);
}
