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

static PyObject *position_keys[POSITION_COUNT + 1];

/* What CPython takes for a node's object. It lives until its parent has it. */
typedef struct {
    PyObject object;
    AstNode *node;
    const NodeClass *class;
    AstNode **last_link;
    const AstNode *deepest; /* in its subtree */
    unsigned height;
    unsigned next_field;
    unsigned next_part;
    long position[POSITION_COUNT];
} Draft;

/* The copy under way, or zeros. CPython's callbacks take no context. */
static struct Copier {
    Compilation *comp;
    const SourceFile *file;
    bool indented;
    uint32_t node_count;
    const AstNode *unpacking;
} copier;

static int set_attribute(PyObject *object, PyObject *key, PyObject *value);

static PyTypeObject draft_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "graft.Draft",
    .tp_basicsize = sizeof(Draft),
    .tp_setattro = set_attribute,
};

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

static Name copy_name(PyObject *object)
{
    if (object == Py_None)
        return NULL;
    Py_ssize_t length;
    const char *text = PyUnicode_AsUTF8AndSize(object, &length);
    if (!text)
        arena_exhausted();
    return intern(copier.comp, (Str){text, (size_t)length});
}

static Str copy_bytes(PyObject *bytes)
{
    Str text = {PyBytes_AS_STRING(bytes), (size_t)PyBytes_GET_SIZE(bytes)};
    return (Str){str_copy(copier.comp->arena, text), text.length};
}

static Str copy_string(PyObject *string)
{
    PyObject *bytes = checked(PyUnicode_AsEncodedString(string, "utf-8", "surrogatepass"));
    Str text = copy_bytes(bytes);
    Py_DECREF(bytes);
    return text;
}

static AstConstant copy_integer(PyObject *object)
{
    int overflow;
    long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (!overflow)
        return (AstConstant){.kind = CONSTANT_INT, .integer = value};
    PyObject *digits = checked(PyNumber_ToBase(object, 16));
    AstConstant constant = {.kind = CONSTANT_BIG_INT, .text = copy_string(digits)};
    Py_DECREF(digits);
    return constant;
}

static AstConstant copy_constant(PyObject *object)
{
    if (PyUnicode_Check(object))
        return (AstConstant){.kind = CONSTANT_STR, .text = copy_string(object)};
    if (PyBool_Check(object))
        return (AstConstant){.kind = CONSTANT_BOOL, .integer = object == Py_True};
    if (PyLong_Check(object))
        return copy_integer(object);
    if (PyFloat_Check(object))
        return (AstConstant){.kind = CONSTANT_FLOAT, .real = PyFloat_AS_DOUBLE(object)};
    if (PyBytes_Check(object))
        return (AstConstant){.kind = CONSTANT_BYTES, .text = copy_bytes(object)};
    if (PyComplex_Check(object))
        return (AstConstant){.kind = CONSTANT_IMAGINARY, .real = PyComplex_ImagAsDouble(object)};
    return (AstConstant){.kind = object == Py_None ? CONSTANT_NONE : CONSTANT_ELLIPSIS};
}

static void list_children(AstNode *node)
{
    VEC(AstNode *) children = {0};
    for (AstNode *child = node->first_child; child; child = child->next_sibling)
        VEC_PUSH(copier.comp->arena, &children, child);
    node->sequence.items = (AstList){children.items, children.count};
}

/* Inside an f-string, Python 3.11 may give a position that is not in the text. */
static uint32_t offset_at(long line, long column)
{
    const SourceFile *file = copier.file;
    line -= copier.indented;
    if (line < 1)
        return file->line_starts[0];
    size_t offset = line > file->line_count || column < 0
                        ? file->text.length
                        : file->line_starts[line - 1] + (size_t)column;
    return (uint32_t)(offset < file->text.length ? offset : file->text.length);
}

static void place(AstNode *node, const long position[POSITION_COUNT])
{
    node->span.start = offset_at(position[START_LINE], position[START_COLUMN]);
    node->span.end = offset_at(position[END_LINE], position[END_COLUMN]);
    if (node->span.end < node->span.start)
        node->span.end = node->span.start;
    node->line = (uint32_t)position[START_LINE] - copier.indented;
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

static AstNode *finish(const Draft *draft)
{
    AstNode *node = draft->node;
    if (draft->position[START_LINE])
        place(node, draft->position);
    else
        span_children(node);
    if (node->kind == AST_UNKNOWN)
        list_children(node);
    if (!copier.unpacking && is_unpacking_comprehension(node))
        copier.unpacking = node;
    return node;
}

static AstNode *copy_child(Draft *parent, PyObject *object)
{
    if (Py_TYPE(object) != &draft_type)
        return NULL;
    const Draft *draft = (const Draft *)object;
    if (draft->height >= parent->height) {
        parent->height = draft->height + 1;
        parent->deepest = draft->deepest;
    }
    AstNode *child = finish(draft);
    child->parent = parent->node;
    *parent->last_link = child;
    parent->last_link = &child->next_sibling;
    return child;
}

static AstList copy_children(Draft *parent, PyObject *list)
{
    size_t count = (size_t)PyList_GET_SIZE(list);
    AstList nodes = {ARENA_ARRAY(copier.comp->arena, AstNode *, count), count};
    for (size_t i = 0; i < count; i++)
        nodes.items[i] = copy_child(parent, PyList_GET_ITEM(list, i));
    return nodes;
}

static AstNames copy_names(PyObject *list)
{
    size_t count = (size_t)PyList_GET_SIZE(list);
    AstNames names = {ARENA_ARRAY(copier.comp->arena, Name, count), count};
    for (size_t i = 0; i < count; i++)
        names.items[i] = copy_name(PyList_GET_ITEM(list, i));
    return names;
}

static AstOperators copy_operators(PyObject *list)
{
    size_t count = (size_t)PyList_GET_SIZE(list);
    AstOperators operators = {ARENA_ARRAY(copier.comp->arena, AstOperator, count), count};
    for (size_t i = 0; i < count; i++)
        operators.items[i] = (AstOperator)code_of(PyList_GET_ITEM(list, i));
    return operators;
}

static void copy_field(Draft *parent, const FieldSchema *field, PyObject *value)
{
    void *slot = (char *)parent->node + field->offset;
    switch (field->type) {
    case FIELD_NODE:
        *(AstNode **)slot = copy_child(parent, value);
        break;
    case FIELD_NODES:
        *(AstList *)slot = copy_children(parent, value);
        break;
    case FIELD_NAME:
        *(Name *)slot = copy_name(value);
        break;
    case FIELD_NAMES:
        *(AstNames *)slot = copy_names(value);
        break;
    case FIELD_OPERATOR:
        *(AstOperator *)slot = (AstOperator)code_of(value);
        break;
    case FIELD_OPERATORS:
        *(AstOperators *)slot = copy_operators(value);
        break;
    case FIELD_INTEGER:
        *(int *)slot = value == Py_None ? 0 : (int)PyLong_AsLong(value);
        break;
    case FIELD_CONSTANT:
        *(AstConstant *)slot = copy_constant(value);
        break;
    case FIELD_CONTEXT:
        *(AstContext *)slot = (AstContext)code_of(value);
        break;
    }
}

/* Syntax that we have no kind for still keeps its children, so that names in it count as uses. */
static void copy_unknown_field(Draft *parent, PyObject *value)
{
    if (!PyList_Check(value)) {
        copy_child(parent, value);
        return;
    }
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(value); i++)
        copy_unknown_field(parent, PyList_GET_ITEM(value, i));
}

/* The index of the key, or of the NULL after the last. */
static unsigned find_key(PyObject *const *keys, PyObject *key)
{
    unsigned at = 0;
    while (keys[at] && keys[at] != key)
        at++;
    return at;
}

/* The fields come in order and then the position, so the next of either is tried before a search.
 */
static int set_attribute(PyObject *object, PyObject *key, PyObject *value)
{
    Draft *draft = (Draft *)object;
    PyObject *const *keys = draft->class->keys;
    if (key != keys[draft->next_field] && key != position_keys[draft->next_part]) {
        draft->next_field = find_key(keys, key);
        draft->next_part = find_key(position_keys, key);
    }
    if (key == keys[draft->next_field])
        copy_field(draft, &node_schemas[draft->class->code].fields[draft->next_field++], value);
    else if (key == position_keys[draft->next_part])
        draft->position[draft->next_part++] = PyLong_AsLong(value);
    else if (draft->class->code == AST_UNKNOWN)
        copy_unknown_field(draft, value);
    return 0;
}

/* A node is allocated before its children, which numbers them in preorder. */
static PyObject *allocate(PyTypeObject *type, Py_ssize_t count)
{
    if (!copier.comp)
        return PyType_GenericAlloc(type, count);
    const NodeClass *class = node_class_of(type);
    AstNode *node = arena_alloc(copier.comp->arena, class->node_size);
    node->kind = (AstKind) class->code;
    node->index = copier.node_count++;
    Draft *draft = (Draft *)checked((PyObject *)PyObject_New(Draft, &draft_type));
    *draft = (Draft){draft->object, node, class, &node->first_child, .deepest = node, .height = 1};
    return &draft->object;
}

void copy_begin(Compilation *comp, const SourceFile *file, bool indented)
{
    copier = (struct Copier){comp, file, indented};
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

static AstTree *refuse(CopyFault *fault, CopyFaultKind kind, const AstNode *node)
{
    *fault = (CopyFault){kind, node->span};
    return NULL;
}

/* An expression comes in a wrapper, as an indented text does, and neither counts as a level. */
static AstTree *tree_of(const Draft *top, CopyFault *fault)
{
    AstNode *root = finish(top);
    bool is_module = root->kind == AST_MODULE;
    bool is_wrapped = copier.indented || !is_module;
    if (copier.indented && !lift_block(root))
        return refuse(fault, COPY_NOT_ONE_BLOCK, root);
    if (top->height - is_wrapped > AST_MAX_DEPTH)
        return refuse(fault, COPY_TOO_DEEP, top->deepest);
    if (copier.unpacking)
        return refuse(fault, COPY_UNPACKING, copier.unpacking);
    if (is_module) {
        root->span = (Span){copier.file->line_starts[0], (uint32_t)copier.file->text.length};
        root->line = 1;
    } else {
        root = root->first_child;
        root->parent = NULL;
    }
    AstTree *tree = ARENA_NEW(copier.comp->arena, AstTree);
    tree->file = copier.file;
    tree->root = root;
    tree->node_count = is_wrapped ? renumber(root) : copier.node_count;
    return tree;
}

AstTree *copy_end(PyObject *top, CopyFault *fault)
{
    AstTree *tree = top ? tree_of((const Draft *)top, fault) : NULL;
    Py_XDECREF(top);
    copier = (struct Copier){0};
    return tree;
}

static bool drafts_take_a_tree(void)
{
    const char *text = "del x";
    Compilation comp = {.arena = arena_create()};
    copy_begin(&comp, source_create(comp.arena, "", str_from(text)), false);
    PyCompilerFlags flags = {PyCF_ONLY_AST, PY_MINOR_VERSION};
    PyObject *top = Py_CompileStringExFlags(text, "", Py_file_input, &flags, 0);
    const AstNode *name = top && Py_TYPE(top) == &draft_type ? ((Draft *)top)->deepest : NULL;
    bool taken = name && ast_is_name(name, "x") && name->context == CONTEXT_DEL &&
                 name->span.end == strlen(text);
    Py_XDECREF(top);
    copy_end(NULL, NULL);
    arena_destroy(comp.arena);
    return taken;
}

bool copy_prepare(void)
{
    for (size_t part = 0; part < POSITION_COUNT; part++)
        position_keys[part] = PyUnicode_InternFromString(position_names[part]);
    return PyType_Ready(&draft_type) == 0 && node_classes_learn(allocate) && drafts_take_a_tree();
}
