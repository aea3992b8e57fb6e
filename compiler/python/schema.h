/* The fields of each kind of node, and where they lie in an AstNode. Private to this folder. */
#ifndef COMPILER_PYTHON_SCHEMA_H
#define COMPILER_PYTHON_SCHEMA_H
#include "compiler/python/ast.h"

enum {
    SCHEMA_MAX_FIELDS = 7,
};

typedef enum {
    FIELD_NODE,
    FIELD_NODES,
    FIELD_NAME,
    FIELD_NAMES,
    FIELD_OPERATOR,
    FIELD_OPERATORS,
    FIELD_INTEGER,
    FIELD_CONSTANT,
    FIELD_CONTEXT,
} FieldType;

typedef struct {
    const char *name; /* CPython's; NULL after the last field */
    FieldType type;
    size_t offset;
    size_t size;
} FieldSchema;

typedef struct {
    const char *name; /* CPython's */
    FieldSchema fields[SCHEMA_MAX_FIELDS + 1];
} NodeSchema;

extern const NodeSchema node_schemas[AST_KIND_COUNT];
#endif
