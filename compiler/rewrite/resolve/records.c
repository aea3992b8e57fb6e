/* Classes whose constructors Python writes: dataclasses, named tuples and enums. Configurations are
 * made of them, and carry layer classes. */
#include "compiler/rewrite/resolve/interpreter.h"

typedef VEC(Parameter) ParameterVec;

bool record_has_generated_constructor(const Interpreter *in, const ClassInfo *cls)
{
    VEC_EACH (const Class *, ancestor, &cls->view.mro) {
        const ClassInfo *info = class_info(*ancestor);
        if (info->members && entry_find(info->members, in->names.init))
            return false;
        if (info->declares_fields || info->record == RECORD_NAMED_TUPLE)
            return true;
    }
    return false;
}

static bool is_class_variable(const AstNode *annotation)
{
    if (annotation->kind == AST_SUBSCRIPT)
        annotation = annotation->subscript.value;
    return ast_is_name(annotation, "ClassVar") ||
           (annotation->kind == AST_ATTRIBUTE &&
            string_equal(annotation->attribute.attr, "ClassVar"));
}

static const Signature *fields_of(Interpreter *in, ClassInfo *cls)
{
    if (cls->fields.items)
        return &cls->fields;
    ParameterVec fields = {ARENA_NEW(in->arena, Parameter), 0, 1};
    Map seen = {0};
    for (size_t i = cls->view.mro.count; i > 0; i--) {
        const ClassInfo *ancestor = class_info(cls->view.mro.items[i - 1]);
        if (!ancestor->declares_fields && ancestor->record != RECORD_NAMED_TUPLE)
            continue;
        AST_EACH (statement, ancestor->view.definition.node->class_def.body) {
            if (statement->kind != AST_ANN_ASSIGN ||
                statement->ann_assign.target->kind != AST_NAME ||
                is_class_variable(statement->ann_assign.annotation))
                continue;
            Name name = statement->ann_assign.target->name.id;
            if (!map_get_pointer(&seen, name))
                VEC_PUSH(in->arena, &fields,
                         (Parameter){name, API_PARAM_ORDINARY, (uint32_t)fields.count, NULL});
            map_put_pointer(in->arena, &seen, name, cls);
        }
    }
    cls->fields = (Signature){fields.items, fields.count, fields.count};
    return &cls->fields;
}

void record_initialise(Interpreter *in, Construction *instance, const Call *call)
{
    const Signature *fields = fields_of(in, class_info(instance->cls));
    Object *object = instance->atom->object;
    Value *defaults = ARENA_ARRAY(in->arena, Value, fields->count);
    Cell *cells = ARENA_ARRAY(in->arena, Cell, fields->count);
    in->result.work += fields->count;
    for (size_t i = 0; i < fields->count; i++) {
        const Entry *member = class_member(instance->cls, fields->items[i].name, NULL);
        defaults[i] = member ? member->cell.value : NO_VALUE;
    }
    arguments_bind(in, fields, defaults, NO_VALUE, &call->arguments, cells);
    for (size_t i = 0; i < fields->count; i++) {
        Entry field = {.key = fields->items[i].name, .cell.value = cells[i].value};
        entry_store(in, object, field, true);
        if (object->payload && object->payload->kind == ATOM_SEQUENCE)
            object_append(in, object->payload->object, (Element){.value = cells[i].value}, true);
    }
    Call rest = call_open(in, call->at, in->external);
    call_value(in, special_method(in, instance->atom, in->names.post_init), &rest);
}

static void note_table(Interpreter *in, const Table *table)
{
    for (size_t i = 0; table && i < table->entries.count; i++) {
        const Entry *field = table->entries.items[i];
        size_t start = gather_begin(in);
        VALUE_EACH (atom, field->cell.value) {
            const Atom *inner = atom_unwrapped(atom);
            if (field->key && inner->kind == ATOM_CLASS && inner->cls->is_network && inner->naming)
                gather(in, value_of(atom));
        }
        Value classes = gather_end(in, start);
        if (!classes.count)
            continue;
        Value *known = ARENA_NEW(in->arena, Value);
        *known = value_join(in, external_attribute(in, field->key), classes);
        map_put_pointer(in->arena, &in->settings, field->key, known);
    }
}

void note_settings(Interpreter *in, const Atom *instance)
{
    note_table(in, instance->object->table);
    note_table(in, class_info(class_of(instance))->members->table);
}

Value external_attribute(Interpreter *in, Name name)
{
    const Value *known = map_get_pointer(&in->settings, name);
    return known ? *known : in->external;
}

void enum_wrap_members(Interpreter *in, ClassInfo *cls)
{
    const Table *table = cls->members->table;
    for (size_t i = 0; table && i < table->entries.count; i++) {
        Entry *entry = table->entries.items[i];
        if (!entry->key || entry->key[0] == '_' || value_has(entry->cell.value, ATOM_FUNCTION))
            continue;
        const Atom *member = construction_new(in, cls->atom, &(Call){0}, NULL)->atom;
        Value name = value_from_text(in, str_from(entry->key));
        entry_store(in, member->object, (Entry){.key = in->names.name, .cell.value = name}, true);
        entry_store(in, member->object,
                    (Entry){.key = in->names.value, .cell.value = entry->cell.value}, true);
        member->object->context = in->at.context;
        register_instance(in, member);
        entry->cell.value = value_of(member);
    }
}

Value enum_members(Interpreter *in, const Class *cls, Value name)
{
    if (class_info(cls)->record != RECORD_ENUM)
        return in->unknown;
    size_t start = gather_begin(in);
    entries_gather(in, class_info(cls)->members, name);
    Value members = gather_end(in, start);
    VALUE_EACH (atom, members)
        if (atom->kind == ATOM_INSTANCE)
            gather(in, value_of(atom));
    members = gather_end(in, start);
    return members.count ? members : in->unknown;
}
