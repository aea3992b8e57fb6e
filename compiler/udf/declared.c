#include "compiler/udf/declared.h"
#include "compiler/python/parser.h"
#include "compiler/udf/symbols.h"
#include <stdlib.h>
#include <string.h>

enum {
    /* Of one type. What lies beyond them, as in a record that holds its own kind, is anything. */
    MAX_PARTS = 200,
};

const Declared declared_anything = {.kind = TYPE_OBJECT};

typedef struct {
    const Program *program;
    const AstNode *place; /* for errors in a type that was given as text; else NULL */
    bool is_lenient;
    unsigned *parts_left;
} Reader;

static const struct {
    const char *names; /* the first is Python's */
    TypeKind kind;
    size_t count;
} generics[] = {
    {"list List Sequence", TYPE_LIST, 1},
    {"deque Deque", TYPE_DEQUE, 1},
    {"set Set", TYPE_SET, 1},
    {"dict Dict Mapping defaultdict DefaultDict Counter", TYPE_DICT, 2},
    {"Vertex", TYPE_VERTEX, 0},
    {"None NoneType", TYPE_NONE, 0},
    {"object Any tuple Tuple frozenset FrozenSet", TYPE_OBJECT, 0},
};

Declared *declared_create(Arena *arena, TypeKind kind, size_t count)
{
    Declared *declared = ARENA_NEW(arena, Declared);
    *declared =
        (Declared){kind, .count = count, .items = ARENA_ARRAY(arena, const Declared *, count + 1)};
    for (size_t i = 0; i < count; i++)
        declared->items[i] = &declared_anything;
    return declared;
}

static Arena *arena_of(const Reader *reader)
{
    return reader->program->comp->arena;
}

static const Declared *read_type(const Reader *reader, const AstNode *node);

static const Declared *refuse_type(const Reader *reader, const AstNode *node, const char *spelling,
                                   const char *nearest)
{
    if (reader->is_lenient)
        return &declared_anything;
    const AstNode *place = reader->place ? reader->place : node;
    Diagnostic *error = program_report(reader->program, UDF_UNKNOWN_VALUE_TYPE, place, spelling);
    program_suggest(reader->program, error, nearest);
    return NULL;
}

static const Declared *refuse_node(const Reader *reader, const AstNode *node)
{
    const AstNode *shown = reader->place ? reader->place : node;
    Str text = source_slice(reader->program->file, shown->span);
    text.length = strcspn(str_copy(arena_of(reader), text), "\r\n");
    return refuse_type(reader, node, str_copy(arena_of(reader), text), NULL);
}

static const Declared *read_text(const Reader *reader, Str text, const AstNode *node)
{
    Reader inner = *reader;
    inner.place = reader->place ? reader->place : node;
    SyntaxFault fault;
    const SourceFile *file = source_create(arena_of(reader), "type", text);
    const AstTree *tree =
        try_parse_expression(reader->program->comp, arena_of(reader), file, &fault);
    return tree ? read_type(&inner, tree->root)
                : refuse_type(reader, node, str_copy(arena_of(reader), text), NULL);
}

static const Declared *read_record(const Reader *reader, const RecordClass *record)
{
    Reader inner = {reader->program, NULL, true, reader->parts_left};
    Declared *declared = declared_create(
        arena_of(reader), record->is_tuple ? TYPE_TUPLE : TYPE_RECORD, record->fields.count);
    declared->record = record;
    for (size_t i = 0; i < declared->count; i++)
        declared->items[i] = read_type(&inner, record->fields.items[i].annotation);
    return declared;
}

/* What a name or an attribute stands for in the module; NULL if that does not define it. */
static const Symbol *symbol_for(const Reader *reader, const AstNode *node)
{
    if (!reader->place)
        return symbol_of(reader->program, node, node);
    return node->kind == AST_NAME ? symbol_named(reader->program, node->name.id) : NULL;
}

/* "List" for `typing.List`, under whatever name it was imported. */
static const char *last_name(const Reader *reader, const AstNode *node)
{
    if (node->kind != AST_NAME && node->kind != AST_ATTRIBUTE)
        return "";
    const Symbol *symbol = symbol_for(reader, node);
    if (symbol && symbol->kind == SYMBOL_PATH)
        return symbol->name;
    return node->kind == AST_NAME ? node->name.id : node->attribute.attr;
}

/* NULL if the name is none of Python's or GraphScope's. */
static Declared *builtin_type(Arena *arena, const char *name)
{
    const ValueType *plain = api_value_type(name);
    if (plain) {
        Declared *declared = declared_create(arena, plain->type->kind, 0);
        declared->plain = plain;
        return declared;
    }
    for (size_t i = 0; i < COUNT_OF(generics); i++)
        if (words_contain(generics[i].names, name))
            return declared_create(arena, generics[i].kind, generics[i].count);
    return NULL;
}

static const Declared *read_name(const Reader *reader, const AstNode *node)
{
    const Symbol *symbol = symbol_for(reader, node);
    if (symbol && symbol->kind == SYMBOL_CLASS) {
        const RecordClass *record = record_class_of(reader->program, symbol->node);
        return record ? read_record(reader, record) : &declared_anything;
    }
    if (symbol && symbol->kind == SYMBOL_CONSTANT && !symbol->target) {
        Reader inner = *reader;
        inner.place = NULL;
        /* Such as collections.namedtuple(...), which says nothing of its fields' types. */
        return symbol->node->kind == AST_CALL ? &declared_anything
                                              : read_type(&inner, symbol->node);
    }
    const char *name = last_name(reader, node);
    const Declared *builtin = builtin_type(arena_of(reader), name);
    return builtin ? builtin
                   : refuse_type(reader, node, name, nearest_of(name, api_type_spellings));
}

static const Declared *either(const Reader *reader, const Declared *left, const Declared *right)
{
    if (!left || !right)
        return NULL;
    const Declared *other = left->kind == TYPE_NONE    ? right
                            : right->kind == TYPE_NONE ? left
                                                       : NULL;
    if (!other)
        return &declared_anything;
    if (other->kind == TYPE_OPTIONAL || other->kind == TYPE_NONE || other->kind == TYPE_OBJECT)
        return other;
    Declared *optional = declared_create(arena_of(reader), TYPE_OPTIONAL, 1);
    optional->items[0] = other;
    return optional;
}

static const Declared *read_union(const Reader *reader, AstList parts, bool allows_none)
{
    const Declared *declared = read_type(reader, parts.items[0]);
    for (size_t i = 1; i < parts.count; i++)
        declared = either(reader, declared, read_type(reader, parts.items[i]));
    return allows_none ? either(reader, declared, builtin_type(arena_of(reader), "None"))
                       : declared;
}

static const Declared *read_items(const Reader *reader, Declared *declared, AstList parts)
{
    for (size_t i = 0; i < parts.count; i++) {
        declared->items[i] = read_type(reader, parts.items[i]);
        if (!declared->items[i])
            return NULL;
    }
    return declared;
}

static const Declared *read_generic(const Reader *reader, const AstNode *node)
{
    const char *name = last_name(reader, node->subscript.value);
    AstNode *slice = node->subscript.slice;
    AstList parts = slice->kind == AST_TUPLE ? slice->sequence.items : (AstList){&slice, 1};
    if (!parts.count)
        return refuse_node(reader, node);
    if (words_contain("Optional Union", name))
        return read_union(reader, parts, name[0] == 'O');
    if (words_contain("Final Annotated", name))
        return read_type(reader, parts.items[0]);
    if (words_contain("tuple Tuple", name) &&
        !ast_is_constant(parts.items[parts.count - 1], CONSTANT_ELLIPSIS))
        return read_items(reader, declared_create(arena_of(reader), TYPE_TUPLE, parts.count),
                          parts);
    Declared *declared = builtin_type(arena_of(reader), name);
    if (declared && declared->kind == TYPE_OBJECT)
        return declared;
    size_t given = parts.count + string_equal(name, "Counter");
    return declared && declared->count == given ? read_items(reader, declared, parts)
                                                : refuse_node(reader, node);
}

static const Declared *read_type(const Reader *reader, const AstNode *node)
{
    if (!*reader->parts_left)
        return &declared_anything;
    --*reader->parts_left;
    if (ast_is_constant(node, CONSTANT_NONE))
        return builtin_type(arena_of(reader), "None");
    if (ast_is_constant(node, CONSTANT_STR))
        return read_text(reader, node->constant.text, node);
    if (node->kind == AST_NAME || node->kind == AST_ATTRIBUTE)
        return read_name(reader, node);
    if (node->kind == AST_SUBSCRIPT)
        return read_generic(reader, node);
    if (node->kind != AST_BIN_OP || node->bin_op.op != OP_BIT_OR)
        return refuse_node(reader, node);
    const Declared *left = read_type(reader, node->bin_op.left);
    return either(reader, left, read_type(reader, node->bin_op.right));
}

const Declared *declared_read(const Program *program, const AstNode *node)
{
    return read_type(&(Reader){program, .parts_left = &(unsigned){MAX_PARTS}}, node);
}

const Declared *declared_parse(const Program *program, Str text, const AstNode *place)
{
    return read_text(&(Reader){program, .parts_left = &(unsigned){MAX_PARTS}}, text, place);
}

const Declared *declared_of_record(const Program *program, const RecordClass *record)
{
    return read_record(&(Reader){program, .parts_left = &(unsigned){MAX_PARTS}}, record);
}

const Declared *declared_of_type(Arena *arena, const Type *type)
{
    type = type ? type_stored(type) : &type_object;
    Declared *declared = declared_create(arena, type->kind, type_part_count(type));
    declared->record = type->record;
    declared->plain = type->is_bytes ? api_value_type("bytes") : api_plain_type(type);
    for (size_t i = 0; i < declared->count; i++)
        declared->items[i] = declared_of_type(arena, type_part(type, i));
    return declared;
}

bool declared_holds(const Declared *declared, TypeKind kind)
{
    for (size_t i = 0; i < declared->count; i++)
        if (declared_holds(declared->items[i], kind))
            return true;
    return declared->kind == kind;
}

static const char *kind_name(const Declared *declared)
{
    static const char *const names[TYPE_KIND_COUNT] = {
        [TYPE_NONE] = "None",   [TYPE_BOOL] = "bool",     [TYPE_INT] = "int",
        [TYPE_FLOAT] = "float", [TYPE_NUMBER] = "float",  [TYPE_WIDE] = "int",
        [TYPE_TEXT] = "str",    [TYPE_TUPLE] = "tuple",   [TYPE_OPTIONAL] = "optional",
        [TYPE_LIST] = "list",   [TYPE_DEQUE] = "list",    [TYPE_DICT] = "dict",
        [TYPE_SET] = "set",     [TYPE_VERTEX] = "Vertex",
    };
    if (declared->plain && declared->plain->type->is_bytes)
        return "bytes";
    return names[declared->kind] ? names[declared->kind] : "any";
}

const char *declared_spelling(Arena *arena, const Declared *declared)
{
    if (declared->record)
        return declared->record->node->class_def.name;
    if (declared->kind == TYPE_OPTIONAL)
        return string_format(arena, "%s | None", declared_spelling(arena, declared->items[0]));
    Buffer out = {.arena = arena};
    buffer_puts(&out, declared->kind == TYPE_OBJECT ? "object" : kind_name(declared));
    for (size_t i = 0; i < declared->count; i++)
        buffer_printf(&out, "%s%s", i ? ", " : "[", declared_spelling(arena, declared->items[i]));
    buffer_puts(&out, declared->count ? "]" : "");
    return buffer_text(&out).data;
}

json_t *declared_json(const Declared *declared)
{
    const RecordClass *record = declared->record;
    if (!declared->count)
        return json_string(kind_name(declared));
    if (!record && declared->kind != TYPE_TUPLE && declared->kind != TYPE_DICT)
        return json_pack("{so}", kind_name(declared), declared_json(declared->items[0]));
    json_t *items = json_array();
    for (size_t i = 0; i < declared->count; i++) {
        json_t *item = declared_json(declared->items[i]);
        json_array_append_new(items, record ? json_pack("[so]", record->fields.items[i].name, item)
                                            : item);
    }
    return record ? json_pack("{ssso}", "record", record->node->class_def.name, "fields", items)
                  : json_pack("{so}", kind_name(declared), items);
}

const char *declared_json_text(Arena *arena, const Declared *declared)
{
    json_t *json = declared_json(declared);
    char *dumped = json_dumps(json, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(json);
    if (!dumped)
        arena_exhausted();
    const char *text = str_copy(arena, str_from(dumped));
    free(dumped);
    return text;
}

const char *declared_shape(Arena *arena, const Declared *declared)
{
    if (declared->kind == TYPE_OPTIONAL)
        return declared_shape(arena, declared->items[0]);
    Buffer out = {.arena = arena};
    buffer_putc(&out, '(');
    for (size_t i = 0; i < declared->count; i++)
        buffer_printf(&out, "%s%s%s", i ? "," : "",
                      declared->record ? declared->record->fields.items[i].name : "",
                      declared_shape(arena, declared->items[i]));
    buffer_putc(&out, ')');
    return buffer_text(&out).data;
}
