#include "compiler/udf/types.h"

const Type type_none = {.kind = TYPE_NONE};
const Type type_bool = {.kind = TYPE_BOOL};
const Type type_int = {.kind = TYPE_INT};
const Type type_float = {.kind = TYPE_FLOAT};
const Type type_number = {.kind = TYPE_NUMBER};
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
const Type type_id = {.kind = TYPE_ID};
const Type type_property_name = {.kind = TYPE_PROPERTY_NAME};
const Type type_object = {.kind = TYPE_OBJECT};

static const char *const descriptions[TYPE_KIND_COUNT] = {
    [TYPE_NONE] = "None",
    [TYPE_BOOL] = "a bool",
    [TYPE_INT] = "an integer",
    [TYPE_FLOAT] = "a float",
    [TYPE_NUMBER] = "a number",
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

const Type *type_tuple(Arena *arena, const Type *const *items, size_t count)
{
    return allocated(arena, (Type){.kind = TYPE_TUPLE, .count = count, .items = items});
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
    if (kind == TYPE_LIST)
        container->key.type = &type_int;
    if (kind == TYPE_SET)
        container->item.type = &type_bool;
    if (flavour != DICT_PLAIN)
        container->item.type = flavour == DICT_DEFAULT_FLOAT ? &type_float : &type_int;
    return allocated(arena, (Type){.kind = kind, .container = container});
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

bool type_is_handle(const Type *type)
{
    return type->kind >= TYPE_VERTEX && type->kind <= TYPE_FRAGMENT;
}

static bool is_flat(const Type *type)
{
    return type_is_numeric(type) || type->kind == TYPE_TEXT ||
           (type->kind >= TYPE_VERTEX && type->kind <= TYPE_VERTICES);
}

/* The runtime has tuples of two and of three flat values. */
static bool is_flat_tuple(const Type *type)
{
    if (type->kind != TYPE_TUPLE || type->count < 2 || type->count > 3)
        return false;
    for (size_t i = 0; i < type->count; i++)
        if (!is_flat(type->items[i]))
            return false;
    return true;
}

bool type_has_equality(const Type *type)
{
    if (type->kind != TYPE_TUPLE)
        return type_is_numeric(type) || type->kind == TYPE_TEXT || type->kind == TYPE_VERTEX;
    for (size_t i = 0; i < type->count; i++)
        if (!type_has_equality(type->items[i]))
            return false;
    return true;
}

bool type_has_order(const Type *type)
{
    return type->kind != TYPE_VERTEX && type_has_equality(type);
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
    if (left->kind != right->kind || left->count != right->count ||
        left->is_bytes != right->is_bytes || left->is_neighbour != right->is_neighbour ||
        (left->label != right->label && !string_equal(left->label, right->label)))
        return false;
    for (size_t i = 0; i < left->count; i++)
        if (!type_equal(left->items[i], right->items[i]))
            return false;
    return !type_is_container(left) || container_of(left) == container_of(right);
}

static bool holds_objects(const Slot *slot)
{
    return slot->type && slot->type->kind == TYPE_OBJECT;
}

const Type *type_stored(const Type *type)
{
    if (type->kind == TYPE_TUPLE)
        return is_flat_tuple(type) ? type : &type_object;
    if (!type_is_container(type))
        return type;
    const Container *container = container_of(type);
    return holds_objects(&container->item) || holds_objects(&container->key) ? &type_object : type;
}

static const Type *join_tuples(Inference *inference, const Type *left, const Type *right)
{
    if (left->count != right->count)
        return &type_object;
    const Type **items = ARENA_ARRAY(inference->arena, const Type *, left->count);
    for (size_t i = 0; i < left->count; i++)
        items[i] = type_join(inference, left->items[i], right->items[i]);
    return type_stored(type_tuple(inference->arena, items, left->count));
}

static const Type *join_containers(Inference *inference, const Type *left, const Type *right)
{
    Container *kept = container_of(left);
    Container *merged = container_of(right);
    if (kept->flavour != merged->flavour || inference->blocked)
        return &type_object;
    merged->merged_into = kept;
    inference->changed = true;
    if (merged->key.type)
        container_accept_key(inference, left, merged->key.type);
    if (merged->item.type)
        container_accept_item(inference, left, merged->item.type);
    return type_stored(left);
}

static bool is_int_or_float(const Type *type)
{
    return type_is_numeric(type) && type->kind != TYPE_BOOL;
}

const Type *type_join(Inference *inference, const Type *left, const Type *right)
{
    left = type_stored(left);
    right = type_stored(right);
    if (type_equal(left, right))
        return left;
    if (left->kind != right->kind)
        return is_int_or_float(left) && is_int_or_float(right) ? &type_number : &type_object;
    switch (left->kind) {
    case TYPE_TUPLE:
        return join_tuples(inference, left, right);
    case TYPE_TEXT:
        return &type_text;
    case TYPE_VERTEX:
        return &type_neighbour;
    case TYPE_EDGE:
        return &type_edge;
    case TYPE_EDGES:
        return &type_edges;
    default:
        return join_containers(inference, left, right);
    }
}

static const char *escape_reason(const Type *type)
{
    if (!type || !type_is_container(type))
        return NULL;
    const Container *container = container_of(type);
    return container->item.reason ? container->item.reason : container->key.reason;
}

static const char *widening_reason(Arena *arena, const Type *before, const Type *added)
{
    if (escape_reason(before) || escape_reason(added))
        return escape_reason(before) ? escape_reason(before) : escape_reason(added);
    if (added->kind == TYPE_OBJECT)
        return NULL;
    if (added->kind == TYPE_TUPLE && (!before || before->kind == TYPE_TUPLE))
        return "only tuples of two or three numbers, texts or handles, alike in every assignment, "
               "are unboxed";
    if (!before)
        return NULL;
    return string_format(arena, "it holds both %s and %s", type_describe(before),
                         type_describe(added));
}

void slot_accept(Inference *inference, Slot *slot, const Type *type)
{
    if (inference->blocked || holds_objects(slot))
        return;
    const Type *before = slot->type;
    type = inference->gives_up ? &type_object : type;
    const Type *joined = before ? type_join(inference, before, type) : type_stored(type);
    if (before && type_equal(joined, before))
        return;
    if (joined->kind == TYPE_OBJECT)
        slot->reason = widening_reason(inference->arena, before, type);
    slot->type = joined;
    inference->changed = true;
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

const Type *slot_read(Inference *inference, Slot *slot)
{
    slot_await(inference, slot);
    if (slot->type)
        return type_stored(slot->type);
    inference->blocked = true;
    return &type_object;
}

void inference_force(Inference *inference)
{
    VEC_EACH (Slot *, slot, &inference->awaited) {
        if ((*slot)->type)
            continue;
        **slot = (Slot){.type = &type_object, .reason = "nothing shows what it will hold"};
        inference->changed = true;
    }
}

void container_escape(Inference *inference, const Type *container, const char *reason)
{
    if (inference->blocked || type_stored(container)->kind == TYPE_OBJECT)
        return;
    container_of(container)->item = (Slot){.type = &type_object, .reason = reason};
    inference->changed = true;
}

void container_accept_item(Inference *inference, const Type *container, const Type *item)
{
    if (is_flat(item) || is_flat_tuple(item))
        slot_accept(inference, &container_of(container)->item, item);
    else
        container_escape(inference, container, "its items are not numbers, texts or handles");
}

void container_accept_key(Inference *inference, const Type *container, const Type *key)
{
    if (key->kind == TYPE_INT || key->kind == TYPE_TEXT || key->kind == TYPE_VERTEX)
        slot_accept(inference, &container_of(container)->key, key);
    else
        container_escape(inference, container, "its keys are not integers, texts or vertices");
}

const char *slot_reason(const Slot *slot)
{
    return slot->reason ? slot->reason : escape_reason(slot->type);
}
