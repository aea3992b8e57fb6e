/* The types of a UDF's values, and their inference. A Python object can stand for any value; every
 * other type is a proof that a cheaper C++ form gives the same answers.
 *
 * Each variable has a slot, whose type only widens. The program is lowered again and again until no
 * slot changes, and the last lowering is the result. */
#ifndef COMPILER_UDF_TYPES_H
#define COMPILER_UDF_TYPES_H
#include "compiler/base/text.h"

typedef enum {
    TYPE_NONE,
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_NUMBER, /* an integer or a float, with a tag that says which */
    TYPE_TEXT,
    TYPE_TUPLE,
    TYPE_LIST,
    TYPE_DICT,
    TYPE_SET,
    TYPE_VERTEX,
    TYPE_EDGE,
    TYPE_EDGES,
    TYPE_VERTICES,
    TYPE_MESSAGES,
    TYPE_CONTEXT,
    TYPE_FRAGMENT,
    TYPE_ID,            /* a text, prepared for comparing with vertex ids */
    TYPE_PROPERTY_NAME, /* a text, resolved to a column of each label */
    TYPE_OBJECT,
    TYPE_KIND_COUNT,
} TypeKind;

typedef struct Type Type;
typedef struct Container Container;

struct Type {
    TypeKind kind;
    bool is_bytes;     /* text that was spelled as bytes */
    bool is_neighbour; /* a vertex that may be the other end of an edge */
    const char *label; /* of an edge or of edges, where it is known by name */
    Container *container;
    size_t count; /* of a tuple's items */
    const Type *const *items;
};

typedef struct {
    const Type *type;   /* NULL until a value arrives */
    const char *reason; /* why it became an object, if not because its value was one */
} Slot;

typedef enum {
    DICT_PLAIN,
    DICT_COUNTER,
    DICT_DEFAULT_INT,
    DICT_DEFAULT_FLOAT,
} DictFlavour;

/* All the lists, dicts or sets that may meet in one variable. They share one C++ type, or are all
 * Python objects, so that aliases stay aliases. A set is a dict whose items mean nothing. */
struct Container {
    Container *merged_into;
    TypeKind kind;
    DictFlavour flavour;
    Slot key;
    Slot item;
};

typedef struct {
    Arena *arena;
    bool changed;
    /* The current statement read a slot that has no type yet. It is lowered as if that were an
     * object, and must teach no slot anything. */
    bool blocked;
    bool gives_up; /* every slot that is touched becomes an object */
    VEC(Slot *) awaited;
} Inference;

extern const Type type_none, type_bool, type_int, type_float, type_number, type_text, type_bytes,
    type_vertex, type_neighbour, type_edge, type_edges, type_vertices, type_messages, type_context,
    type_fragment, type_id, type_property_name, type_object;

const Type *type_tuple(Arena *arena, const Type *const *items, size_t count);
const Type *type_labelled(Arena *arena, const Type *type, const char *label);
const Type *type_container(Arena *arena, TypeKind kind, DictFlavour flavour);

bool type_is_numeric(const Type *type);
bool type_is_integral(const Type *type);
bool type_is_container(const Type *type);
bool type_is_handle(const Type *type);
/* Whether the C++ form has Python's `==`, and its `<`. */
bool type_has_equality(const Type *type);
bool type_has_order(const Type *type);
bool type_equal(const Type *left, const Type *right);
/* For messages: "an integer". */
const char *type_describe(const Type *type);

/* The type in which a variable can hold such a value, as far as is known now. */
const Type *type_stored(const Type *type);
/* The narrowest stored type that holds both. Containers are merged. */
const Type *type_join(Inference *inference, const Type *left, const Type *right);

void slot_accept(Inference *inference, Slot *slot, const Type *type);
/* Blocks the statement if the slot has no type yet. */
const Type *slot_read(Inference *inference, Slot *slot);
/* The slot must have a type in the end, though nothing may give it one. */
void slot_await(Inference *inference, Slot *slot);
/* Makes objects of the slots that were awaited in vain. */
void inference_force(Inference *inference);

Container *container_of(const Type *type);
void container_accept_item(Inference *inference, const Type *container, const Type *item);
void container_accept_key(Inference *inference, const Type *container, const Type *key);
/* Makes Python objects of the containers. */
void container_escape(Inference *inference, const Type *container, const char *reason);
/* Why the slot holds objects, or NULL if its values simply are objects. */
const char *slot_reason(const Slot *slot);
#endif
