/* GraphScope's two programming models, as tables: value types, methods, and enumerations. */
#ifndef COMPILER_UDF_API_H
#define COMPILER_UDF_API_H
#include "compiler/udf/tree.h"

typedef enum {
    MODEL_PREGEL = 1,
    MODEL_PIE = 2,
    MODEL_BOTH = MODEL_PREGEL | MODEL_PIE,
} Model;

/* A vd_type or an md_type that is a number or text. */
struct ValueType {
    const char *name;
    const char *c_name;  /* of the result, in GraphScope's frame, which cannot hold a `char` */
    const char *tag;     /* the runtime's ValueType */
    const char *storage; /* the Cython type in which the runtime holds it */
    const Type *type;    /* of a value that is read */
    const char *fit;     /* the pattern that checks a value, if any is needed */
    int64_t lowest, highest;
};

/* Every spelling that GraphScope accepts, and Python's; ends with NULL. */
extern const char *const api_type_spellings[];
const ValueType *api_value_type(const char *spelling);
/* The one that holds every value of the type, or NULL if that is no plain number or text. */
const ValueType *api_plain_type(const Type *type);

/* A method that the user's class defines and the runtime calls. */
typedef struct {
    const char *name;
    const char *signature;
    bool is_optional;
    size_t count;
    const Type *parameters[3];
} EntryMethod;

enum {
    ENTRY_COUNT = 3,
    ENTRY_INIT = 0,
    ENTRY_COMPUTE = 1,
    ENTRY_COMBINE = 2,
    ENTRY_INCEVAL = 2,
};

const EntryMethod *api_entry_methods(Model model);

typedef enum {
    ARG_END,
    ARG_INT,
    ARG_TEXT,
    ARG_ID, /* text or an integer */
    ARG_VERTEX,
    ARG_TARGET, /* a vertex or its id */
    ARG_VERTICES,
    ARG_FOUND_VERTEX, /* a variable that the call fills */
    ARG_VERTEX_LABEL,
    ARG_EDGE_LABEL,
    ARG_PROPERTY, /* of the operand before it */
    ARG_VALUE,
    ARG_MESSAGE,
    ARG_AGGREGATOR,
    ARG_AGGREGATED,
    ARG_AGGREGATOR_KIND,
    ARG_MERGE_RULE,
    ARG_STRATEGY,
    ARG_KIND_COUNT,
} ApiArgument;

/* What a call needs beyond filling in its pattern. */
typedef enum {
    API_PLAIN,
    API_GETTER,
    API_EDGES,
    API_GET_VALUE,
    API_SET_VALUE,
    API_SEND,
    API_VOTE,
    API_SIZE,
    API_LOOKUP,
    API_LABELS,     /* the pattern is the element */
    API_PROPERTIES, /* of the label that is its argument, or of the receiver's */
    API_REGISTER_AGGREGATOR,
    API_AGGREGATE,
    API_AGGREGATED,
    API_INIT_VALUE,
    API_REGISTER_BUFFER,
    API_ROLE_COUNT,
} ApiRole;

enum {
    API_MAX_ARGUMENTS = 4,
};

typedef struct {
    const char *name;
    ApiArgument arguments[API_MAX_ARGUMENTS];
    const Type *result;  /* NULL if the role decides */
    const char *pattern; /* $0 is the receiver */
    unsigned effects;
    ApiRole role;
    Intrinsic intrinsic;
} ApiMethod;

const ApiMethod *api_find_method(Model model, TypeKind receiver, const char *name);
const char *api_nearest_method(Model model, TypeKind receiver, const char *name);
size_t api_argument_count(const ApiMethod *method);
const char *api_argument_name(ApiArgument argument);
/* "send(vertex, message)". */
const char *api_signature(Arena *arena, const ApiMethod *method);

/* A member is held as the integer `base` plus its position, so that any variable or container can
 * hold one, and a member of one enumeration is never taken for a member of another. */
typedef struct {
    const char *name;
    const char *runtime_type;
    int base;
    size_t count;
    const char *const *members; /* in the runtime's order; ends with NULL */
} ApiEnum;

extern const ApiEnum api_aggregator_kinds, api_merge_rules, api_strategies;

const ApiEnum *api_find_enum(Str name);
/* The type of an aggregator's values, by its kind's position; NULL for kEmptyAggregator. */
const Type *api_aggregated_type(size_t kind);
#endif
