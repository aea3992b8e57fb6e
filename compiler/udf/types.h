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
    TYPE_WIDE,   /* an integer that may pass 64 bits */
    TYPE_TEXT,
    TYPE_TUPLE,
    TYPE_OPTIONAL, /* its one item, or None */
    TYPE_LIST,
    TYPE_DEQUE,
    TYPE_DICT,
    TYPE_SET,
    TYPE_RECORD, /* an instance of a data class */
    TYPE_VERTEX,
    TYPE_EDGE,
    TYPE_EDGES,
    TYPE_VERTICES,
    TYPE_MESSAGES,
    TYPE_CONTEXT,
    TYPE_FRAGMENT,
    TYPE_PARAMETERS,
    TYPE_ID,            /* a text, prepared for comparing with vertex ids */
    TYPE_PROPERTY_NAME, /* a text, resolved to a column of each label */
    TYPE_FLAG,          /* says to every thread that a value has been computed */
    TYPE_OBJECT,
    TYPE_KIND_COUNT,
} TypeKind;

enum {
    MAX_TUPLE_ITEMS = 8, /* of an unboxed tuple with no names */
};

typedef struct Type Type;
typedef struct Container Container;
typedef struct RecordClass RecordClass;

/* Text that users often take for what it spells. */
typedef enum {
    ORIGIN_UNKNOWN,
    ORIGIN_ID,
    ORIGIN_CONFIG,
} TextOrigin;

struct Type {
    TypeKind kind;
    bool is_bytes;     /* text that was spelled as bytes */
    bool is_neighbour; /* a vertex that may be another than the one whose turn it is */
    bool is_passing;   /* an integer that is wide only for the operation that takes it */
    TextOrigin origin;
    const char *label; /* of an edge or of edges, where it is known by name */
    Container *container;
    const RecordClass *record; /* of a record, or of a tuple that has names */
    size_t count;              /* of a tuple's items */
    const Type *const *items;
};

typedef struct {
    const Type *type;   /* NULL until a value arrives */
    const char *reason; /* why it became an object */
} Slot;

typedef enum {
    DICT_PLAIN,
    DICT_COUNTER,
    DICT_DEFAULT_INT,
    DICT_DEFAULT_FLOAT,
    DICT_DEFAULT_LIST,
    DICT_DEFAULT_SET,
    DICT_DECLARED, /* plain, unless it meets another */
} DictFlavour;

/* All the lists, dicts or sets that may meet in one variable. They share one C++ type, or are all
 * Python objects, so that aliases stay aliases. A set is a dict whose items mean nothing. All
 * instances of a data class have one Container. */
struct Container {
    Container *merged_into;
    TypeKind kind;
    DictFlavour flavour;
    Slot key;
    Slot item;
    size_t field_count;
    Slot *fields;
};

typedef struct {
    Arena *arena;
    bool changed;
    /* The current statement read a slot that has no type yet. It is lowered as if that were an
     * object, and must teach no slot anything. */
    bool blocked;
    bool gives_up; /* every slot that is touched becomes an object */
    /* A value that so far is always None may yet become optional, so what uses it waits. */
    bool waits_for_none, none_is_final;
    VEC(Slot *) awaited;
    uint32_t line;     /* of the current statement */
    const char *cause; /* the reason of an object that this statement has read */
} Inference;

extern const Type type_none, type_bool, type_int, type_float, type_number, type_wide, type_passing,
    type_text, type_bytes, type_id_text, type_config_text, type_vertex, type_neighbour, type_edge,
    type_edges, type_vertices, type_messages, type_context, type_fragment, type_parameters, type_id,
    type_property_name, type_flag, type_object;

/* `record` gives the items names, and may be NULL. */
const Type *type_tuple(Arena *arena, const RecordClass *record, const Type *const *items,
                       size_t count);
const Type *type_optional(Arena *arena, const Type *item);
const Type *type_labelled(Arena *arena, const Type *type, const char *label);
const Type *type_container(Arena *arena, TypeKind kind, DictFlavour flavour);
const Type *type_record(Arena *arena, const RecordClass *record, size_t field_count);

/* The types that it holds: items, a dict's key and value, or fields. One that is not known yet is
 * NULL. */
size_t type_part_count(const Type *type);
const Type *type_part(const Type *type, size_t index);
/* Whether the stored form of the type, or of any part of it, passes the test. */
bool type_holds(const Type *type, bool (*test)(const Type *));

bool type_is_numeric(const Type *type);
bool type_is_integral(const Type *type);
bool type_is_container(const Type *type);
/* A container or a record. */
bool type_is_reference(const Type *type);
bool type_is_handle(const Type *type);
/* Whether the C++ form has Python's `==` and `<`. */
bool type_has_equality(const Type *type);
/* The same, but it may hold lists and data classes, so that the answer can change. A part that is
 * not known yet counts as one that has. */
bool type_has_order(const Type *type);
bool type_equal(const Type *left, const Type *right);
/* Whether both are known throughout, and have one C++ type. */
bool type_same_form(const Type *left, const Type *right);
/* For messages: "an integer". */
const char *type_describe(const Type *type);

/* The type in which a variable can hold such a value, as far as is known now. */
const Type *type_stored(const Type *type);
/* The narrowest stored type that holds both. Containers are merged. */
const Type *type_join(Inference *inference, const Type *left, const Type *right);

void slot_accept(Inference *inference, Slot *slot, const Type *type);
/* The slot is given copies of such values. Its containers take the C++ form of the originals, and
 * are not merged with them. */
void slot_accept_copy(Inference *inference, Slot *slot, const Type *type);
/* Blocks the statement if the slot has no type yet. */
const Type *slot_read(Inference *inference, Slot *slot);
/* The slot must have a type in the end, though nothing may give it one. */
void slot_await(Inference *inference, Slot *slot);
/* The same for every slot within the type. */
void type_await(Inference *inference, const Type *type);
/* Blocks the statement if any slot within the type has no type yet. */
void type_read_parts(Inference *inference, const Type *type);
/* Makes objects of the slots that were awaited in vain. */
void inference_force(Inference *inference);

Container *container_of(const Type *type);
void container_accept_item(Inference *inference, const Type *container, const Type *item);
void container_accept_key(Inference *inference, const Type *container, const Type *key);
void record_accept_field(Inference *inference, const Type *record, size_t index, const Type *field);
/* Makes Python objects of the containers. */
void container_escape(Inference *inference, const Type *container, const char *reason);
/* If values of the type have become objects, that is why the statement has any. */
void note_cause(Inference *inference, const Type *type);
/* Why the slot holds objects, or NULL if its values simply are objects. */
const char *slot_reason(const Slot *slot);
#endif
