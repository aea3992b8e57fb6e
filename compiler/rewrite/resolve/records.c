/* Classes whose constructors Python writes: dataclasses, named tuples and enums. Configurations are
 * made of them, and carry layer classes. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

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

bool record_inherits_fields(const ClassInfo *cls)
{
    for (size_t i = 1; i < cls->view.mro.count; i++)
        if (class_info(cls->view.mro.items[i])->declares_fields)
            return true;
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

static void add_field(Interpreter *in, ParameterVec *fields, Map *seen, Name name)
{
    if (!map_get_pointer(seen, name))
        VEC_PUSH(in->arena, fields,
                 (Parameter){name, API_PARAM_ORDINARY, (uint32_t)fields->count, NULL});
    map_put_pointer(in->arena, seen, name, fields);
}

static void add_annotated_fields(Interpreter *in, ParameterVec *fields, Map *seen,
                                 const AstNode *class_def)
{
    AST_EACH (statement, class_def->class_def.body) {
        if (statement->kind == AST_ANN_ASSIGN && statement->ann_assign.target->kind == AST_NAME &&
            !is_class_variable(statement->ann_assign.annotation))
            add_field(in, fields, seen, statement->ann_assign.target->name.id);
    }
}

/* `"norm, act"`, or one name. */
static void add_listed_fields(Interpreter *in, ParameterVec *fields, Map *seen, const char *names)
{
    static const char separators[] = ", \t\n";
    for (names += strspn(names, separators); *names; names += strspn(names, separators)) {
        Str name = {names, strcspn(names, separators)};
        spend(in, 1);
        add_field(in, fields, seen, intern(in->comp, name));
        names += name.length;
    }
}

static bool list_fields(Interpreter *in, ParameterVec *fields, Value names, Origin at)
{
    Element only = {.value = names};
    ElementVec parts = value_constant(names) ? (ElementVec){&only, 1, 1} : iterate(in, names, at);
    Map seen = {0};
    VEC_EACH (Element, part, &parts) {
        const AstConstant *text = value_constant(part->value);
        if (!text || text->kind != CONSTANT_STR)
            return false;
        add_listed_fields(in, fields, &seen, text->text.data);
    }
    return fields->count && elements_are_exact(parts);
}

Value builtin_namedtuple(Interpreter *in, const Call *call)
{
    const Argument *names = call_argument(call, 1, "field_names");
    const Argument *given = call_argument(call, SIZE_MAX, "defaults");
    ElementVec defaults = given ? iterate(in, given->value, call->at) : (ElementVec){0};
    ParameterVec fields = {0};
    if (!names || !list_fields(in, &fields, names->value, call->at) ||
        !elements_are_exact(defaults) || defaults.count > fields.count)
        return call_unfollowed(in, in->unknown, call);
    ClassInfo *cls = class_new(in, intern_string(in->comp, "collections.namedtuple"));
    VEC_PUSH(in->arena, &cls->view.mro, &cls->view);
    cls->record = RECORD_NAMED_TUPLE;
    cls->payload = ATOM_SEQUENCE;
    cls->fields = (Signature){fields.items, fields.count, fields.count};
    cls->members = object_new(in);
    for (size_t i = 0; i < defaults.count; i++)
        entry_store(in, cls->members,
                    (Entry){.key = fields.items[fields.count - defaults.count + i].name,
                            .cell.value = defaults.items[i].value},
                    true);
    return value_of(cls->atom);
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
        if (ancestor->view.definition.node)
            add_annotated_fields(in, &fields, &seen, ancestor->view.definition.node);
        else
            VEC_EACH (Parameter, field, &ancestor->fields)
                add_field(in, &fields, &seen, field->name);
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
        if (value_holds_focus(in, classes))
            reach_attribute(in->reach, field->key);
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
