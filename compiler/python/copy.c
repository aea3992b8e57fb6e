#include "compiler/python/copy.h"
#include "compiler/python/node_classes.h"

typedef enum {
    START_LINE,
    START_COLUMN,
    END_LINE,
    END_COLUMN,
    POSITION_COUNT,
} PositionPart;

static const char *const position_names[POSITION_COUNT] = {"lineno", "col_offset", "end_lineno",
                                                           "end_col_offset"};

static PyObject *position_keys[POSITION_COUNT];

typedef struct {
    Compilation *comp;
    Arena *arena;
    const SourceFile *file;
    bool indented;
    unsigned levels_left;
    uint32_t node_count;
    bool has_failed;
    CopyFault *fault;
} Copier;

static int code_of(PyObject *object)
{
    return node_class_of(Py_TYPE(object))->code;
}

/* On a tree that the parser made, the calls in this file fail only for lack of memory. */
static PyObject *checked(PyObject *object)
{
    if (!object)
        arena_exhausted();
    return object;
}

static Name copy_name(const Copier *copier, PyObject *object)
{
    if (object == Py_None)
        return NULL;
    Py_ssize_t length;
    const char *text = PyUnicode_AsUTF8AndSize(object, &length);
    if (!text)
        arena_exhausted();
    return intern(copier->comp, (Str){text, (size_t)length});
}

static Str copy_bytes(const Copier *copier, PyObject *bytes)
{
    Str text = {PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes)};
    return (Str){str_copy(copier->arena, text), text.length};
}

static Str copy_string(const Copier *copier, PyObject *string)
{
    PyObject *bytes = checked(PyUnicode_AsEncodedString(string, "utf-8", "surrogatepass"));
    Str text = copy_bytes(copier, bytes);
    Py_DECREF(bytes);
    return text;
}

static AstConstant copy_integer(const Copier *copier, PyObject *object)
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

static AstConstant copy_constant(const Copier *copier, PyObject *object)
{
    if (PyUnicode_Check(object))
        return (AstConstant){.kind = CONSTANT_STR, .text = copy_string(copier, object)};
    if (PyBool_Check(object))
        return (AstConstant){.kind = CONSTANT_BOOL, .integer = object == Py_True};
    if (PyLong_Check(object))
        return copy_integer(copier, object);
    if (PyFloat_Check(object))
        return (AstConstant){.kind = CONSTANT_FLOAT, .real = PyFloat_AsDouble(object)};
    if (PyBytes_Check(object))
        return (AstConstant){.kind = CONSTANT_BYTES, .text = copy_bytes(copier, object)};
    if (PyComplex_Check(object))
        return (AstConstant){.kind = CONSTANT_IMAGINARY, .real = PyComplex_ImagAsDouble(object)};
    return (AstConstant){.kind = object == Py_None ? CONSTANT_NONE : CONSTANT_ELLIPSIS};
}

static void list_children(const Copier *copier, AstNode *node)
{
    VEC(AstNode *) children = {0};
    for (AstNode *child = node->first_child; child; child = child->next_sibling)
        VEC_PUSH(copier->arena, &children, child);
    node->sequence.items = (AstList){children.items, children.count};
}

/* Inside an f-string, Python 3.11 may give a position that is not in the text. */
static uint32_t offset_at(const Copier *copier, long line, long column)
{
    const SourceFile *file = copier->file;
    line -= copier->indented;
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
    node->line = (uint32_t)position[START_LINE] - copier->indented;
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

/* Python 3.15's `[*a for a in b]` and `{**a for a in b}`. Passes take a turn to give one item. */
static bool is_unpacking_comprehension(const AstNode *node)
{
    return ast_is_comprehension(node) &&
           (!node->comp.value || node->comp.value->kind == AST_STARRED);
}

static void refuse(Copier *copier, CopyFaultKind kind, const AstNode *node)
{
    if (!copier->has_failed)
        *copier->fault = (CopyFault){kind, node->span};
    copier->has_failed = true;
}

static AstNode *copy_node(Copier *copier, PyObject *object, AstNode *parent);

/* A node whose fields are being copied. */
typedef struct {
    AstNode *node;
    AstNode **last_link;
} Parent;

static AstNode *copy_child(Copier *copier, Parent *parent, PyObject *object)
{
    if (!node_class_is_node(Py_TYPE(object)))
        return NULL;
    AstNode *child = copy_node(copier, object, parent->node);
    *parent->last_link = child;
    parent->last_link = &child->next_sibling;
    return child;
}

static AstList copy_children(Copier *copier, Parent *parent, PyObject *list)
{
    size_t count = (size_t)PyList_Size(list);
    AstList nodes = {ARENA_ARRAY(copier->arena, AstNode *, count), count};
    for (size_t i = 0; i < count; i++)
        nodes.items[i] = copy_child(copier, parent, PyList_GetItem(list, (Py_ssize_t)i));
    return nodes;
}

static AstNames copy_names(const Copier *copier, PyObject *list)
{
    size_t count = (size_t)PyList_Size(list);
    AstNames names = {ARENA_ARRAY(copier->arena, Name, count), count};
    for (size_t i = 0; i < count; i++)
        names.items[i] = copy_name(copier, PyList_GetItem(list, (Py_ssize_t)i));
    return names;
}

static AstOperators copy_operators(const Copier *copier, PyObject *list)
{
    size_t count = (size_t)PyList_Size(list);
    AstOperators operators = {ARENA_ARRAY(copier->arena, AstOperator, count), count};
    for (size_t i = 0; i < count; i++)
        operators.items[i] = (AstOperator)code_of(PyList_GetItem(list, (Py_ssize_t)i));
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
        *(AstOperator *)slot = (AstOperator)code_of(value);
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
        *(AstContext *)slot = (AstContext)code_of(value);
        break;
    }
}

static void copy_unknown_field(Copier *copier, Parent *parent, PyObject *value)
{
    if (!PyList_Check(value)) {
        copy_child(copier, parent, value);
        return;
    }
    for (Py_ssize_t i = 0; i < PyList_Size(value); i++)
        copy_unknown_field(copier, parent, PyList_GetItem(value, i));
}

/* Syntax that we have no kind for still keeps its children, so that names in it count as uses. */
static void copy_unknown_fields(Copier *copier, Parent *parent, PyObject *attributes)
{
    PyObject *value;
    for (Py_ssize_t cursor = 0; PyDict_Next(attributes, &cursor, NULL, &value);)
        copy_unknown_field(copier, parent, value);
    list_children(copier, parent->node);
}

/* An older CPython lacks some fields, which then stay empty. */
static void copy_fields(Copier *copier, AstNode *node, const NodeClass *class, PyObject *attributes)
{
    Parent parent = {node, &node->first_child};
    if (node->kind == AST_UNKNOWN)
        copy_unknown_fields(copier, &parent, attributes);
    for (size_t i = 0; class->keys[i]; i++) {
        PyObject *value = PyDict_GetItemWithError(attributes, class->keys[i]);
        if (value)
            copy_field(copier, &parent, &node_schemas[node->kind].fields[i], value);
    }
}

static bool read_position(PyObject *attributes, long position[POSITION_COUNT])
{
    for (size_t part = 0; part < POSITION_COUNT; part++) {
        PyObject *number = PyDict_GetItemWithError(attributes, position_keys[part]);
        if (!number)
            return false;
        position[part] = PyLong_AsLong(number);
    }
    return true;
}

#define SIZE_WITH(member) (offsetof(AstNode, member) + sizeof((AstNode *)NULL)->member)

/* Four nodes in five are of these kinds, which need half the room of a def. */
static size_t size_of_node(AstKind kind)
{
    switch (kind) {
    case AST_NAME:
        return SIZE_WITH(name);
    case AST_ATTRIBUTE:
        return SIZE_WITH(attribute);
    case AST_CONSTANT:
        return SIZE_WITH(constant);
    case AST_CALL:
        return SIZE_WITH(call);
    case AST_KEYWORD:
        return SIZE_WITH(keyword);
    case AST_ARG:
        return SIZE_WITH(arg);
    case AST_SUBSCRIPT:
        return SIZE_WITH(subscript);
    default:
        return sizeof(AstNode);
    }
}

static AstNode *copy_node(Copier *copier, PyObject *object, AstNode *parent)
{
    const NodeClass *class = node_class_of(Py_TYPE(object));
    AstNode *node = arena_alloc(copier->arena, size_of_node((AstKind) class->code));
    node->kind = (AstKind) class->code;
    node->index = copier->node_count++;
    node->parent = parent;
    PyObject *attributes = checked(PyObject_GenericGetDict(object, NULL));
    bool is_too_deep = copier->levels_left == 0;
    if (!is_too_deep) {
        copier->levels_left--;
        copy_fields(copier, node, class, attributes);
        copier->levels_left++;
    }
    long position[POSITION_COUNT];
    if (read_position(attributes, position))
        place(copier, node, position);
    else
        span_children(node);
    Py_DECREF(attributes);
    if (is_too_deep)
        refuse(copier, COPY_TOO_DEEP, node);
    else if (is_unpacking_comprehension(node))
        refuse(copier, COPY_UNPACKING, node);
    return node;
}

/* False if some line is not indented after all. */
static bool lift_block(AstNode *module)
{
    const AstNode *block = module->first_child;
    if (block->next_sibling || block->branch.orelse.count)
        return false;
    module->module.body = block->branch.body;
    module->first_child = block->branch.body.items[0];
    for (AstNode *child = module->first_child; child; child = child->next_sibling)
        child->parent = module;
    return true;
}

static uint32_t renumber(AstNode *root)
{
    uint32_t count = 0;
    for (AstNode *node = root; node; node = (AstNode *)ast_next(node, root))
        node->index = count++;
    return count;
}

AstTree *copy_tree(CopySource source, PyObject *top, CopyFault *fault)
{
    bool is_module = code_of(top) == AST_MODULE;
    /* An expression comes in a wrapper, as an indented text does, and neither counts as a level. */
    bool is_wrapped = source.indented || !is_module;
    Copier copier = {source.comp,
                     source.arena,
                     source.file,
                     source.indented,
                     .levels_left = AST_MAX_DEPTH + is_wrapped,
                     .fault = fault};
    AstNode *root = copy_node(&copier, top, NULL);
    if (source.indented && !lift_block(root)) {
        *fault = (CopyFault){COPY_NOT_ONE_BLOCK, root->span};
        return NULL;
    }
    if (copier.has_failed)
        return NULL;
    if (is_module) {
        root->span = (Span){source.file->line_starts[0], (uint32_t)source.file->text.length};
        root->line = 1;
    } else {
        root = root->first_child;
        root->parent = NULL;
    }
    AstTree *tree = ARENA_NEW(source.arena, AstTree);
    tree->file = source.file;
    tree->root = root;
    tree->node_count = is_wrapped ? renumber(root) : copier.node_count;
    return tree;
}

bool copy_prepare(void)
{
    for (size_t part = 0; part < POSITION_COUNT; part++)
        position_keys[part] = PyUnicode_InternFromString(position_names[part]);
    return node_classes_learn();
}
