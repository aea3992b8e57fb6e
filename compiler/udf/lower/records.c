/* Instances of data classes and named tuples. Each function gives NULL where Python's own class
 * must do the work. */
#include "compiler/udf/lower/lowering.h"
#include <string.h>

const Type *record_type(Lowering *low, const RecordClass *record)
{
    const Type *type = map_get_pointer(&low->records, record);
    if (type)
        return type;
    type = type_record(low->arena, record, record->fields.count);
    map_put_pointer(low->arena, &low->records, record, (void *)type);
    /* An annotation is a first guess, which the values that the field is given may widen. */
    const Declared *declared = declared_of_record(low->program, record);
    bool was_blocked = low->inference.blocked;
    low->inference.blocked = false;
    for (size_t i = 0; i < declared->count; i++) {
        const Type *field = type_of_declared(low, declared->items[i]);
        if (field)
            record_accept_field(&low->inference, type, i, field);
    }
    low->inference.blocked = was_blocked;
    return type;
}

static const Type *field_type(Lowering *low, const Type *type, size_t index)
{
    return slot_read(&low->inference, &type->container->fields[index]);
}

static Expr *as_field(Lowering *low, const Type *type, size_t index, Expr *value)
{
    record_accept_field(&low->inference, type, index, value->type);
    return convert(low, value, field_type(low, type, index));
}

Expr *record_class_object(Lowering *low, const RecordClass *record)
{
    return lower_symbol(low, low->frame.node, symbol_defined_by(low->program, record->node));
}

Expr *make_record(Lowering *low, const RecordClass *record, Expr **fields)
{
    size_t count = record->fields.count;
    if (record->is_tuple)
        return make_named_tuple(low, record, fields, count);
    const Type *type = record_type(low, record);
    if (type_stored(type)->kind == TYPE_OBJECT) {
        note_cause(&low->inference, type);
        Arguments args = plain_arguments(low, fields, count);
        return call_object(low, record_class_object(low, record), NULL, &args, box);
    }
    for (size_t i = 0; i < count; i++)
        fields[i] = as_field(low, type, i, fields[i]);
    return expr_create(low->arena, EXPR_NEW, type, READS, fields, count);
}

static Expr *default_of(Lowering *low, const RecordField *field)
{
    if (field->fallback && field->fallback->kind == AST_CONSTANT)
        return lower_expr(low, field->fallback);
    if (field->fallback)
        return lower_symbol(low, field->fallback,
                            &(Symbol){SYMBOL_CONSTANT, field->name, .node = field->fallback});
    const char *name = symbol_of(low->program, field->factory, field->factory)->name;
    TypeKind kind = string_equal(name, "list")    ? TYPE_LIST
                    : string_equal(name, "set")   ? TYPE_SET
                    : string_equal(name, "deque") ? TYPE_DEQUE
                                                  : TYPE_DICT;
    return new_container(low, field->factory, SITE_CONTAINER, kind,
                         string_equal(name, "Counter") ? DICT_COUNTER : DICT_PLAIN);
}

/* The value that the arguments give each field, or NULL for one that they leave out. */
static Expr **bind_fields(Lowering *low, const RecordClass *record, const Arguments *args)
{
    size_t count = record->fields.count;
    Expr **fields = ARENA_ARRAY(low->arena, Expr *, count);
    if (args->is_unpacked)
        return NULL;
    for (size_t i = 0; i < args->count; i++) {
        size_t index =
            i < args->positional ? i : record_field_index(record, argument_keyword(args, i));
        if (index >= count || fields[index])
            return NULL;
        /* They may change places, or be overtaken by a default. */
        bool is_in_order = args->positional == count;
        fields[index] = args->values[i] = is_in_order ? args->values[i] : pin(low, args->values[i]);
    }
    return fields;
}

Expr *call_record_class(Lowering *low, const RecordClass *record, Arguments *args)
{
    Expr **fields = bind_fields(low, record, args);
    for (size_t i = 0; fields && i < record->fields.count; i++) {
        const RecordField *field = &record->fields.items[i];
        if (!fields[i] && !field->fallback && !field->factory)
            return NULL;
        fields[i] = fields[i] ? fields[i] : default_of(low, field);
    }
    return fields ? make_record(low, record, fields) : NULL;
}

Expr *record_field(Lowering *low, Expr *owner, size_t index)
{
    if (owner->type->kind == TYPE_TUPLE)
        return tuple_item(low, pin(low, owner), index);
    return make_pattern(low, field_type(low, owner->type, index), READS,
                        string_format(low->arena, "$0.item%zu()", index), owner);
}

/* The def of that name, if it has this decorator alone, or none for NULL. */
static const AstNode *method_of(Lowering *low, const RecordClass *record, const char *name,
                                const char *decorator)
{
    const Symbol *member =
        symbol_member(low->program, record->node, intern_string(low->program->comp, name));
    const AstNode *def = member && member->kind == SYMBOL_FUNCTION ? member->node : NULL;
    if (!def || def->parent != record->node || !helper_has_plain_call(low, def))
        return NULL;
    const AstList *decorators = &def->function.decorators;
    bool matches = decorator
                       ? decorators->count == 1 && ast_is_name(decorators->items[0], decorator)
                       : !decorators->count;
    return matches ? def : NULL;
}

Expr *record_attribute(Lowering *low, Expr *owner, const char *name)
{
    const RecordClass *record = owner->type->record;
    size_t index = record_field_index(record, name);
    if (index < record->fields.count)
        return record_field(low, owner, index);
    const AstNode *property = method_of(low, record, name, "property");
    Arguments self = plain_arguments(low, &owner, 1);
    return property ? call_helper(low, property, &self) : NULL;
}

bool record_can_store(const Expr *owner, const char *name)
{
    const RecordClass *record = owner->type->record;
    return record && !record->is_frozen && record_field_index(record, name) < record->fields.count;
}

void record_store(Lowering *low, Expr *owner, const char *name, Expr *value)
{
    size_t index = record_field_index(owner->type->record, name);
    emit_pattern(low, WRITES | RAISES, string_format(low->arena, "$0.set%zu($1)", index), owner,
                 as_field(low, owner->type, index, value));
}

Expr *record_replace(Lowering *low, Expr *owner, Arguments *args)
{
    const RecordClass *record = owner->type->record;
    owner = pin(low, owner);
    Expr **fields = args->positional ? NULL : bind_fields(low, record, args);
    for (size_t i = 0; fields && i < record->fields.count; i++)
        fields[i] = fields[i] ? fields[i] : record_field(low, owner, i);
    return fields ? make_record(low, record, fields) : NULL;
}

static Arguments with_self(Lowering *low, Expr *self, const Arguments *args)
{
    Arguments all = *args;
    const AstNode **nodes = ARENA_ARRAY(low->arena, const AstNode *, args->count + 1);
    all.values = ARENA_ARRAY(low->arena, Expr *, args->count + 1);
    all.values[0] = self;
    for (size_t i = 0; i < args->count; i++) {
        all.values[i + 1] = args->values[i];
        nodes[i + 1] = args->nodes ? args->nodes[i] : NULL;
    }
    all.nodes = nodes;
    all.positional++;
    all.count++;
    return all;
}

Expr *call_record_method(Lowering *low, Expr *owner, const char *name, Arguments *args)
{
    const RecordClass *record = owner->type->record;
    if (record->is_tuple && strcmp(name, "_replace") == 0)
        return record_replace(low, owner, args);
    const AstNode *def = args->is_unpacked ? NULL : method_of(low, record, name, NULL);
    Arguments all = with_self(low, owner, args);
    return def ? call_helper(low, def, &all) : NULL;
}

Expr *copy_record_to_object(Lowering *low, Expr *owner)
{
    size_t count = owner->type->record->fields.count;
    Expr **fields = ARENA_ARRAY(low->arena, Expr *, count);
    owner = pin(low, owner);
    for (size_t i = 0; i < count; i++)
        fields[i] = pin(low, box_copy(low, pin(low, record_field(low, owner, i))));
    Arguments args = plain_arguments(low, fields, count);
    return call_object(low, record_class_object(low, owner->type->record), NULL, &args, box);
}
