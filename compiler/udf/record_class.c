#include "compiler/udf/record_class.h"
#include "compiler/udf/symbols.h"

bool annotation_mentions(const AstNode *annotation, const char *word)
{
    for (const AstNode *node = annotation; node; node = ast_next(node, annotation))
        if (ast_is_name(node, word) ||
            (node->kind == AST_ATTRIBUTE && string_equal(node->attribute.attr, word)))
            return true;
    return false;
}

size_t record_field_index(const RecordClass *record, const char *name)
{
    size_t index = 0;
    while (index < record->fields.count && !string_equal(record->fields.items[index].name, name))
        index++;
    return index;
}

static bool names(const Program *program, const AstNode *node, const char *paths)
{
    const Symbol *symbol = symbol_of(program, node, node);
    return symbol->kind == SYMBOL_PATH && words_contain(paths, symbol->path);
}

static bool read_decorator(const Program *program, const AstNode *decorator, RecordClass *record)
{
    if (decorator->kind != AST_CALL)
        return names(program, decorator, "dataclasses.dataclass");
    AST_EACH (keyword, decorator->call.keywords) {
        const AstNode *value = keyword->keyword.value;
        if (!keyword->keyword.name || !ast_is_constant(value, CONSTANT_BOOL) ||
            !words_contain("frozen order slots", keyword->keyword.name))
            return false;
        if (string_equal(keyword->keyword.name, "frozen"))
            record->is_frozen = value->constant.integer;
        if (string_equal(keyword->keyword.name, "order"))
            record->is_ordered = value->constant.integer;
    }
    return !decorator->call.args.count &&
           names(program, decorator->call.func, "dataclasses.dataclass");
}

static bool read_header(const Program *program, RecordClass *record)
{
    const AstList *bases = &record->node->class_def.bases;
    const AstList *decorators = &record->node->class_def.decorators;
    if (record->node->class_def.keywords.count || bases->count + decorators->count != 1)
        return false;
    record->is_tuple = record->is_frozen = bases->count;
    return bases->count ? names(program, bases->items[0], "typing.NamedTuple")
                        : read_decorator(program, decorators->items[0], record);
}

/* Takes apart `field(default=...)` and `field(default_factory=...)`. */
static bool read_default(const Program *program, RecordField *field)
{
    const AstNode *call = field->fallback;
    if (!call || call->kind != AST_CALL || !names(program, call->call.func, "dataclasses.field"))
        /* A data class refuses a default that all its instances would share and could change. */
        return !call || (call->kind != AST_LIST && call->kind != AST_DICT && call->kind != AST_SET);
    field->fallback = ast_keyword_value(call, "default");
    field->factory = ast_keyword_value(call, "default_factory");
    size_t known = (field->fallback || field->factory) + !!ast_keyword_value(call, "repr");
    return !call->call.args.count && call->call.keywords.count == known &&
           (!field->factory || names(program, field->factory,
                                     "builtins.list builtins.dict builtins.set collections.deque "
                                     "collections.Counter"));
}

static bool read_field(const Program *program, const AstNode *statement, RecordClass *record)
{
    const AstNode *target = statement->ann_assign.target;
    const AstNode *annotation = statement->ann_assign.annotation;
    if (target->kind != AST_NAME || annotation_mentions(annotation, "InitVar") ||
        annotation_mentions(annotation, "KW_ONLY") ||
        scopes_variable(program->scopes, target)->definitions.count > 1)
        return false;
    if (annotation_mentions(annotation, "ClassVar"))
        return !record->is_tuple;
    RecordField field = {target->name.id, annotation, statement->ann_assign.value, NULL};
    if (str_starts_with(str_from(field.name), record->is_tuple ? "_" : "__") ||
        !read_default(program, &field))
        return false;
    const RecordField *last =
        record->fields.count ? &record->fields.items[record->fields.count - 1] : NULL;
    bool is_in_order =
        field.fallback || field.factory || !last || !(last->fallback || last->factory);
    VEC_PUSH(program->comp->arena, &record->fields, field);
    return is_in_order;
}

static bool read_member(const Program *program, const AstNode *statement, RecordClass *record)
{
    if (statement->kind == AST_ANN_ASSIGN)
        return read_field(program, statement, record);
    if (statement->kind == AST_FUNCTION_DEF)
        return !str_starts_with(str_from(statement->function.name), "__");
    if (statement->kind == AST_ASSIGN)
        return statement->assign.targets.count == 1 &&
               statement->assign.targets.items[0]->kind == AST_NAME &&
               !str_starts_with(str_from(statement->assign.targets.items[0]->name.id), "__");
    return statement->kind == AST_PASS || ast_is_docstring(statement);
}

static bool is_patched(const Program *program, const AstNode *class_def)
{
    VEC_EACH (const AstNode *, use, &scopes_variable(program->scopes, class_def)->uses)
        if ((*use)->parent->kind == AST_ATTRIBUTE && (*use)->parent->context != CONTEXT_LOAD)
            return true;
    return false;
}

const RecordClass *record_class_of(const Program *program, const AstNode *class_def)
{
    Arena *arena = program->comp->arena;
    RecordClass *record = map_get_pointer(program->records, class_def);
    if (!record) {
        record = ARENA_NEW(arena, RecordClass);
        record->node = class_def;
        map_put_pointer(arena, program->records, class_def, record);
        bool is_plain = read_header(program, record) && !is_patched(program, class_def);
        AST_EACH (statement, class_def->class_def.body)
            is_plain = is_plain && read_member(program, statement, record);
        if (!is_plain)
            record->fields.count = 0;
    }
    return record->fields.count ? record : NULL;
}
