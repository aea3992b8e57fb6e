/* The running interpreter's node classes, matched with our kinds. Private to this folder. */
#ifndef COMPILER_PYTHON_NODE_CLASSES_H
#define COMPILER_PYTHON_NODE_CLASSES_H
#include "compiler/python/stable_abi.h"

#include "compiler/python/schema.h"

typedef struct {
    int code;                              /* its AstKind, AstOperator or AstContext */
    PyObject *keys[SCHEMA_MAX_FIELDS + 1]; /* the interned names of the schema's fields */
} NodeClass;

/* Call it once. */
bool node_classes_learn(void);
/* Whether it is any class of the `ast` module. */
bool node_class_is_node(PyTypeObject *type);
/* One that we do not know has the code AST_UNKNOWN, and no keys. */
const NodeClass *node_class_of(const PyTypeObject *type);
#endif
