#include "compiler/python/copy.h"
#include "compiler/python/schema.h"

typedef enum {
    START_LINE,
    START_COLUMN,
    END_LINE,
    END_COLUMN,
    POSITION_COUNT,
} PositionPart;

static const char *const position_names[POSITION_COUNT] = {"lineno", "col_offset", "end_lineno",
                                                           "end_col_offset"};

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

/* What we know of one of CPython's node classes. */
typedef struct {
    int code; /* its AstKind, AstOperator or AstContext */
    bool is_node;
    size_t node_size;
    PyObject *keys[SCHEMA_MAX_FIELDS + 1]; /* interned, as in the nodes' dicts */
} NodeClass;

/* Filled once, and kept for the life of the process. */
static struct {
    Arena *arena;
    Map by_type;
    PyObject *base;
    PyTypeObject *load; /* so common that it is worth a test before the map */
    PyObject *position_keys[POSITION_COUNT + 1];
    NodeClass unknown;
} classes;

typedef struct {
    Compilation *comp;
    const SourceFile *file;
    uint32_t line_shift;
    uint32_t node_count;
    unsigned depth;
    const AstNode *faulty;
    CopyFaultKind fault;
} Copier;

/* A node that is being filled. */
typedef struct {
    AstNode *node;
    AstNode **last_link;
} Parent;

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

/* Most nodes are expressions, which need half of an AstNode, and passes wait for memory. */
static size_t node_size(AstKind kind)
{
    if (!ast_is_expression(&(AstNode){.kind = kind}) && kind != AST_KEYWORD && kind != AST_ARG)
        return sizeof(AstNode);
    size_t size = offsetof(AstNode, module);
    for (const FieldSchema *field = node_schemas[kind].fields; field->name; field++)
        size = field->offset + field->size > size ? field->offset + field->size : size;
    return size;
}

static void learn_fields(NodeClass *class)
{
    class->is_node = true;
    class->node_size = node_size((AstKind) class->code);
    const FieldSchema *fields = node_schemas[class->code].fields;
    for (size_t i = 0; fields[i].name; i++)
        class->keys[i] = PyUnicode_InternFromString(fields[i].name);
}

bool copy_prepare(void)
{
    PyObject *module = PyImport_ImportModule("_ast");
    if (!module)
        return false;
    classes.arena = arena_create();
    classes.base = PyObject_GetAttrString(module, "AST");
    classes.load = (PyTypeObject *)PyObject_GetAttrString(module, context_names[CONTEXT_LOAD]);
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
    for (size_t part = 0; part < POSITION_COUNT; part++)
        classes.position_keys[part] = PyUnicode_InternFromString(position_names[part]);
    Py_DECREF(module);
    return !PyErr_Occurred();
}

static const NodeClass *class_of(PyObject *object)
{
    const NodeClass *class = map_get_pointer(&classes.by_type, Py_TYPE(object));
    return class ? class : &classes.unknown;
}

/* On a tree that the parser made, the calls in this file fail only for lack of memory. */
static PyObject *checked(PyObject *object)
{
    if (!object)
        arena_exhausted();
    return object;
}

static Name copy_name(Copier *copier, PyObject *object)
{
    if (object == Py_None)
        return NULL;
    Py_ssize_t length;
    const char *text = PyUnicode_AsUTF8AndSize(object, &length);
    if (!text)
        arena_exhausted();
    return intern(copier->comp, (Str){text, (size_t)length});
}

static Str copy_bytes(Copier *copier, PyObject *bytes)
{
    Str text = {PyBytes_AS_STRING(bytes), (size_t)PyBytes_GET_SIZE(bytes)};
    return (Str){str_copy(copier->comp->arena, text), text.length};
}

static Str copy_string(Copier *copier, PyObject *string)
{
    PyObject *bytes = checked(PyUnicode_AsEncodedString(string, "utf-8", "surrogatepass"));
    Str text = copy_bytes(copier, bytes);
    Py_DECREF(bytes);
    return text;
}

static AstConstant copy_integer(Copier *copier, PyObject *object)
{
    int overflow;
    long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (!overflow)
        return (AstConstant){.kind = CONSTANT_INT, .integer = value};
    PyObject *digits = checked(PyNumber_ToBase(object, 16));
    AstConstant constant = {.kind = CONSTANT_BIG_INT, .text = copy_string(copier, digits)};
    Py_DECREF(digits);
    return constant;
}

static AstConstant copy_constant(Copier *copier, PyObject *object)
{
    if (PyUnicode_Check(object))
        return (AstConstant){.kind = CONSTANT_STR, .text = copy_string(copier, object)};
    if (PyBool_Check(object))
        return (AstConstant){.kind = CONSTANT_BOOL, .integer = object == Py_True};
    if (PyLong_Check(object))
        return copy_integer(copier, object);
    if (PyFloat_Check(object))
        return (AstConstant){.kind = CONSTANT_FLOAT, .real = PyFloat_AS_DOUBLE(object)};
    if (PyBytes_Check(object))
        return (AstConstant){.kind = CONSTANT_BYTES, .text = copy_bytes(copier, object)};
    if (PyComplex_Check(object))
        return (AstConstant){.kind = CONSTANT_IMAGINARY, .real = PyComplex_ImagAsDouble(object)};
    return (AstConstant){.kind = object == Py_None ? CONSTANT_NONE : CONSTANT_ELLIPSIS};
}

static AstNode *copy_node(Copier *copier, PyObject *object, const NodeClass *class,
                          AstNode *parent);

static AstNode *copy_child(Copier *copier, Parent *parent, PyObject *object)
{
    if (object == Py_None)
        return NULL;
    if (copier->depth >= AST_MAX_DEPTH) {
        copier->faulty = parent->node;
        copier->fault = COPY_TOO_DEEP;
        return NULL;
    }
    AstNode *child = copy_node(copier, object, class_of(object), parent->node);
    *parent->last_link = child;
    parent->last_link = &child->next_sibling;
    return child;
}

static AstList copy_children(Copier *copier, Parent *parent, PyObject *list)
{
    size_t count = (size_t)PyList_GET_SIZE(list);
    AstList nodes = {ARENA_ARRAY(copier->comp->arena, AstNode *, count), count};
    for (size_t i = 0; i < count; i++)
        nodes.items[i] = copy_child(copier, parent, PyList_GET_ITEM(list, i));
    return nodes;
}

static AstNames copy_names(Copier *copier, PyObject *list)
{
    size_t count = (size_t)PyList_GET_SIZE(list);
    AstNames names = {ARENA_ARRAY(copier->comp->arena, Name, count), count};
    for (size_t i = 0; i < count; i++)
        names.items[i] = copy_name(copier, PyList_GET_ITEM(list, i));
    return names;
}

static AstOperators copy_operators(Copier *copier, PyObject *list)
{
    size_t count = (size_t)PyList_GET_SIZE(list);
    AstOperators operators = {ARENA_ARRAY(copier->comp->arena, AstOperator, count), count};
    for (size_t i = 0; i < count; i++)
        operators.items[i] = (AstOperator)class_of(PyList_GET_ITEM(list, i))->code;
    return operators;
}

static void copy_field(Copier *copier, Parent *parent, const FieldSchema *field, PyObject *value)
{
    void *slot = (char *)parent->node + field->offset;
    switch (field->type) {
    case FIELD_NODE:
        *(AstNode **)slot = copy_child(copier, parent, value);
        break;
    case FIELD_NODES:
        *(AstList *)slot = copy_children(copier, parent, value);
        break;
    case FIELD_NAME:
        *(Name *)slot = copy_name(copier, value);
        break;
    case FIELD_NAMES:
        *(AstNames *)slot = copy_names(copier, value);
        break;
    case FIELD_OPERATOR:
        *(AstOperator *)slot = (AstOperator)class_of(value)->code;
        break;
    case FIELD_OPERATORS:
        *(AstOperators *)slot = copy_operators(copier, value);
        break;
    case FIELD_INTEGER:
        *(int *)slot = value == Py_None ? 0 : (int)PyLong_AsLong(value);
        break;
    case FIELD_CONSTANT:
        *(AstConstant *)slot = copy_constant(copier, value);
        break;
    case FIELD_CONTEXT:
        *(AstContext *)slot =
            Py_TYPE(value) == classes.load ? CONTEXT_LOAD : (AstContext)class_of(value)->code;
        break;
    }
}

/* Syntax that we have no kind for still keeps its children, so that names in it count as uses. */
static void copy_unknown_field(Copier *copier, Parent *parent, PyObject *value)
{
    if (PyList_Check(value)) {
        for (Py_ssize_t i = 0; i < PyList_GET_SIZE(value); i++)
            copy_unknown_field(copier, parent, PyList_GET_ITEM(value, i));
    } else if (PyObject_TypeCheck(value, (PyTypeObject *)classes.base) &&
               class_of(value)->is_node) {
        copy_child(copier, parent, value);
    }
}

static void list_children(Copier *copier, AstNode *node)
{
    VEC(AstNode *) children = {0};
    for (AstNode *child = node->first_child; child; child = child->next_sibling)
        VEC_PUSH(copier->comp->arena, &children, child);
    node->sequence.items = (AstList){children.items, children.count};
}

/* Inside an f-string, Python 3.11 may give a position that is not in the text. */
static uint32_t offset_at(const Copier *copier, long line, long column)
{
    const SourceFile *file = copier->file;
    line -= copier->line_shift;
    if (line < 1)
        return file->line_starts[0];
    size_t offset = line > file->line_count || column < 0
                        ? file->text.length
                        : file->line_starts[line - 1] + (size_t)column;
    return (uint32_t)(offset < file->text.length ? offset : file->text.length);
}

static void place(const Copier *copier, AstNode *node, const long position[POSITION_COUNT])
{
    node->span.start = offset_at(copier, position[START_LINE], position[START_COLUMN]);
    node->span.end = offset_at(copier, position[END_LINE], position[END_COLUMN]);
    if (node->span.end < node->span.start)
        node->span.end = node->span.start;
    node->line = (uint32_t)position[START_LINE] - copier->line_shift;
    /* An empty parameter list has neither a position nor children. */
    if (node->first_child && !node->first_child->line) {
        node->first_child->span = (Span){node->span.start, node->span.start};
        node->first_child->line = node->line;
    }
}

static void span_children(AstNode *node)
{
    AST_EACH_CHILD (child, node) {
        if (!node->line || child->span.start < node->span.start) {
            node->span.start = child->span.start;
            node->line = child->line;
        }
        if (child->span.end > node->span.end)
            node->span.end = child->span.end;
    }
}

/* The index of the key, or of the NULL after the last. */
static size_t find_key(PyObject *const *keys, PyObject *key)
{
    size_t at = 0;
    while (keys[at] && keys[at] != key)
        at++;
    return at;
}

/* Walking the node's dict costs half of what looking up each attribute does. It lists the fields
 * in order and then the position, so the next of either is tried before a search. */
static void copy_fields(Copier *copier, AstNode *node, const NodeClass *class, PyObject *dict)
{
    Parent parent = {node, &node->first_child};
    long position[POSITION_COUNT] = {0};
    PyObject *key;
    PyObject *value;
    size_t field = 0;
    size_t part = 0;
    Py_ssize_t cursor = 0;
    for (Py_ssize_t left = PyDict_GET_SIZE(dict); left; left--) {
        PyDict_Next(dict, &cursor, &key, &value);
        if (key != class->keys[field] && key != classes.position_keys[part]) {
            field = find_key(class->keys, key);
            part = find_key(classes.position_keys, key);
        }
        if (key == class->keys[field])
            copy_field(copier, &parent, &node_schemas[node->kind].fields[field++], value);
        else if (key == classes.position_keys[part])
            position[part++] = PyLong_AsLong(value);
        else if (node->kind == AST_UNKNOWN)
            copy_unknown_field(copier, &parent, value);
    }
    if (position[START_LINE])
        place(copier, node, position);
    else
        span_children(node);
}

/* Python 3.15's `[*a for a in b]` and `{**a for a in b}`. Passes take a turn to give one item. */
static bool is_unpacking_comprehension(const AstNode *node)
{
    return ast_is_comprehension(node) &&
           (!node->comp.value || node->comp.value->kind == AST_STARRED);
}

static AstNode *copy_node(Copier *copier, PyObject *object, const NodeClass *class, AstNode *parent)
{
    AstNode *node = arena_alloc(copier->comp->arena, class->node_size);
    node->kind = (AstKind) class->code;
    node->index = copier->node_count++;
    node->parent = parent;
    PyObject *dict = checked(PyObject_GenericGetDict(object, NULL));
    copier->depth++;
    copy_fields(copier, node, class, dict);
    copier->depth--;
    Py_DECREF(dict);
    if (node->kind == AST_UNKNOWN)
        list_children(copier, node);
    if (!copier->faulty && is_unpacking_comprehension(node)) {
        copier->faulty = node;
        copier->fault = COPY_UNPACKING;
    }
    return node;
}

AstTree *copy_tree(Compilation *comp, const SourceFile *file, PyObject *root, bool as_module,
                   uint32_t line_shift, CopyFault *fault)
{
    Copier copier = {.comp = comp, .file = file, .line_shift = line_shift};
    /* The module's class is the first that was learned. */
    const NodeClass *class = as_module ? classes.by_type.items[AST_MODULE].value : class_of(root);
    AstTree *tree = ARENA_NEW(comp->arena, AstTree);
    tree->file = file;
    tree->root = copy_node(&copier, root, class, NULL);
    tree->node_count = copier.node_count;
    if (as_module) {
        tree->root->span = (Span){file->line_starts[0], (uint32_t)file->text.length};
        tree->root->line = 1;
    }
    if (copier.faulty)
        *fault = (CopyFault){copier.fault, copier.faulty->span};
    return copier.faulty ? NULL : tree;
}
