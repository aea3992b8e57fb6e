#include "compiler/udf/emit/types.h"
#include "compiler/udf/api.h"

static const struct {
    const char *cython;
    const char *cpp;
    const char *word; /* in the name of a type that holds it */
} spellings[TYPE_KIND_COUNT] = {
    [TYPE_NONE] = {"graft.NoneType", "graft::NoneType", "none"},
    [TYPE_BOOL] = {"bint", "int", "bool"},
    [TYPE_INT] = {"int64_t", "int64_t", "int"},
    [TYPE_FLOAT] = {"double", "double", "float"},
    [TYPE_NUMBER] = {"graft.Number", "graft::Number", "number"},
    [TYPE_WIDE] = {"graft.Wide", "graft::Wide", "wide"},
    [TYPE_TEXT] = {"string", "std::string", "text"},
    [TYPE_TUPLE] = {NULL, "graft::Tuple", "tuple"},
    [TYPE_OPTIONAL] = {"graft.Optional", "graft::Optional", "optional"},
    [TYPE_LIST] = {"graft.List", "graft::List", "list"},
    [TYPE_DEQUE] = {"graft.Deque", "graft::Deque", "deque"},
    [TYPE_DICT] = {"graft.Dict", "graft::Dict", "dict"},
    [TYPE_SET] = {"graft.Dict", "graft::Dict", "set"},
    [TYPE_RECORD] = {NULL, "graft::Record", "record"},
    [TYPE_VERTEX] = {"graft.Vertex", "graft::Vertex", "vertex"},
    [TYPE_EDGE] = {"graft.Edge", "graft::Edge", "edge"},
    [TYPE_EDGES] = {"graft.Edges", "graft::Edges", "edges"},
    [TYPE_VERTICES] = {"graft.Vertices", "graft::Vertices", "vertices"},
    [TYPE_CONTEXT] = {"Context"},
    [TYPE_FRAGMENT] = {"Fragment"},
    [TYPE_PARAMETERS] = {"Context"},
    [TYPE_ID] = {"graft.Id"},
    [TYPE_PROPERTY_NAME] = {"graft.PropertyName"},
    [TYPE_FLAG] = {"graft.Flag"},
    [TYPE_OBJECT] = {"object"},
};

static void write_words(Buffer *out, const Type *type)
{
    buffer_printf(out, "_%s", spellings[type->kind].word);
    if (!spellings[type->kind].cython)
        buffer_printf(out, "%zu", type_part_count(type));
    for (size_t i = 0; i < type_part_count(type); i++)
        write_words(out, type_part(type, i));
}

static void write_cpp(Buffer *out, const Type *type)
{
    size_t count = type_part_count(type);
    buffer_puts(out, spellings[type->kind].cpp);
    for (size_t i = 0; i < count; i++) {
        buffer_puts(out, i ? ", " : "<");
        write_cpp(out, type_part(type, i));
    }
    buffer_puts(out, type->kind == TYPE_SET ? ", graft::Member>" : count ? ">" : "");
}

static const char *part_list(Printer *printer, const Type *type)
{
    Buffer list = {.arena = printer->out.arena};
    for (size_t i = 0; i < type_part_count(type); i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", printed_type(printer, type_part(type, i)));
    return buffer_text(&list).data;
}

/* Cython has no variadic templates, so each tuple and record is declared as a class of its own. */
static void declare_class(Printer *printer, Buffer *out, const char *name, const Type *type)
{
    const char *parts = part_list(printer, type);
    buffer_printf(out, "cdef extern from * nogil:\n    cppclass %s \"", name);
    write_cpp(out, type);
    buffer_puts(out, "\":\n");
    if (type->kind == TYPE_RECORD) {
        buffer_printf(out, "        @staticmethod\n        %s create(%s) except +\n", name, parts);
    } else {
        buffer_printf(out, "        %s()\n        %s(%s)\n", name, name, parts);
        buffer_printf(out, "        bint operator==(const %s&) except +\n", name);
        buffer_printf(out, "        bint operator<(const %s&) except +\n", name);
    }
    for (size_t i = 0; i < type_part_count(type); i++) {
        const char *part = printed_type(printer, type_part(type, i));
        buffer_printf(out, "        %s item%zu \"item<%zu>\"()\n", part, i, i);
        if (type->kind == TYPE_RECORD)
            buffer_printf(out, "        void set%zu \"set<%zu>\"(%s) except +\n", i, i, part);
    }
}

const char *printed_type(Printer *printer, const Type *type)
{
    Arena *arena = printer->out.arena;
    if (type->kind == TYPE_MESSAGES)
        return string_format(arena, "graft.Messages[%s]", printer->message);
    const char *spelling = spellings[type->kind].cython;
    if (!type_part_count(type))
        return spelling;
    Buffer name = {.arena = arena};
    buffer_puts(&name, "Type");
    write_words(&name, type);
    Str key = buffer_text(&name);
    if (map_get(&printer->declarations, key))
        return key.data;
    Buffer declaration = {.arena = arena};
    if (spelling)
        buffer_printf(&declaration, "ctypedef %s[%s%s] %s\n", spelling, part_list(printer, type),
                      type->kind == TYPE_SET ? ", graft.Member" : "", key.data);
    else
        declare_class(printer, &declaration, key.data, type);
    map_put(arena, &printer->declarations, key, (void *)buffer_text(&declaration).data);
    return key.data;
}

const char *printed_storage(Printer *printer, const Storage *storage)
{
    if (storage->plain)
        return storage->plain->storage;
    return storage->type->kind == TYPE_OBJECT ? "graft.Held" : printed_type(printer, storage->type);
}
