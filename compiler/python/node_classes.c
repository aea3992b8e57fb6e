#include "compiler/python/node_classes.h"

static const char *const operator_names[OP_COUNT] = {
    [OP_ADD] = "Add",
    [OP_SUB] = "Sub",
    [OP_MULT] = "Mult",
    [OP_MAT_MULT] = "MatMult",
    [OP_DIV] = "Div",
    [OP_MOD] = "Mod",
    [OP_POW] = "Pow",
    [OP_LSHIFT] = "LShift",
    [OP_RSHIFT] = "RShift",
    [OP_BIT_OR] = "BitOr",
    [OP_BIT_XOR] = "BitXor",
    [OP_BIT_AND] = "BitAnd",
    [OP_FLOOR_DIV] = "FloorDiv",
    [OP_AND] = "And",
    [OP_OR] = "Or",
    [OP_INVERT] = "Invert",
    [OP_NOT] = "Not",
    [OP_UADD] = "UAdd",
    [OP_USUB] = "USub",
    [OP_EQ] = "Eq",
    [OP_NOT_EQ] = "NotEq",
    [OP_LT] = "Lt",
    [OP_LT_E] = "LtE",
    [OP_GT] = "Gt",
    [OP_GT_E] = "GtE",
    [OP_IS] = "Is",
    [OP_IS_NOT] = "IsNot",
    [OP_IN] = "In",
    [OP_NOT_IN] = "NotIn",
};

static const char *const context_names[] = {
    [CONTEXT_LOAD] = "Load",
    [CONTEXT_STORE] = "Store",
    [CONTEXT_DEL] = "Del",
};

/* Filled once, and kept for the life of the process. */
static struct {
    Arena *arena;
    Map by_type;
    PyTypeObject *base;
    NodeClass unknown;
} classes;

/* Returns NULL for a class that this version of Python lacks. */
static NodeClass *learn_class(PyObject *module, const char *name, size_t code)
{
    PyObject *type = PyDict_GetItemString(PyModule_GetDict(module), name);
    if (!type)
        return NULL;
    NodeClass *class = ARENA_NEW(classes.arena, NodeClass);
    class->code = (int)code;
    map_put_pointer(classes.arena, &classes.by_type, type, class);
    return class;
}

static void learn_fields(NodeClass *class)
{
    const FieldSchema *fields = node_schemas[class->code].fields;
    for (size_t i = 0; fields[i].name; i++)
        class->keys[i] = PyUnicode_InternFromString(fields[i].name);
}

bool node_classes_learn(void)
{
    PyObject *module = PyImport_ImportModule("_ast");
    if (!module)
        return false;
    classes.arena = arena_create();
    for (size_t kind = 0; kind < AST_UNKNOWN; kind++) {
        NodeClass *class = learn_class(module, node_schemas[kind].name, kind);
        if (class)
            learn_fields(class);
    }
    classes.unknown.code = AST_UNKNOWN;
    learn_fields(&classes.unknown);
    for (size_t op = 0; op < OP_COUNT; op++)
        learn_class(module, operator_names[op], op);
    for (size_t context = 0; context < COUNT_OF(context_names); context++)
        learn_class(module, context_names[context], context);
    classes.base = (PyTypeObject *)PyObject_GetAttrString(module, "AST");
    Py_DECREF(module);
    return !PyErr_Occurred();
}

const NodeClass *node_class_of(const PyTypeObject *type)
{
    const NodeClass *class = map_get_pointer(&classes.by_type, type);
    return class ? class : &classes.unknown;
}

bool node_class_is_node(PyTypeObject *type)
{
    return PyType_IsSubtype(type, classes.base);
}
