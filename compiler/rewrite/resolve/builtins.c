/* Python's built-in functions. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    MAX_ZIPPED = 8,
    MAX_MAPPED = 32,
};

static Value gives_number(Interpreter *in, const Call *call)
{
    (void)call;
    return in->number;
}

static Value gives_data(Interpreter *in, const Call *call)
{
    (void)call;
    return in->data;
}

static Value gives_text(Interpreter *in, const Call *call)
{
    (void)call;
    return in->text;
}

static Value gives_boolean(Interpreter *in, const Call *call)
{
    (void)call;
    return in->boolean;
}

static Value builtin_unfollowed(Interpreter *in, const Call *call)
{
    return call_unfollowed(in, in->unknown, call);
}

static ElementVec iterate_argument(Interpreter *in, const Call *call, size_t position)
{
    return iterate(in, call_value_at(call, position), call->at);
}

static Value builtin_int(Interpreter *in, const Call *call)
{
    Value value = call_value_at(call, 0);
    return value.count == 1 && atom_is_constant(value.items[0], CONSTANT_INT) ? value : in->number;
}

static Value builtin_str(Interpreter *in, const Call *call)
{
    return text_of(in, call_value_at(call, 0));
}

static Value builtin_bool(Interpreter *in, const Call *call)
{
    return value_from_truth(in, value_truth(in, call_value_at(call, 0)));
}

static Value builtin_len(Interpreter *in, const Call *call)
{
    Value value = call_value_at(call, 0);
    VALUE_EACH (atom, value)
        if (container_traits(atom))
            note_use(in, atom, (Use){.kind = USE_ITERATE, .at = call->at});
    if (value.count != 1 || value.items[0]->kind != ATOM_SEQUENCE)
        return in->number;
    Object *object = value.items[0]->object;
    in->result.work += object->elements.count / 8;
    bool may_grow =
        in->at.loop && value.items[0]->form != FORM_TUPLE && object->born < in->at.loop->start;
    if (may_grow || !elements_are_exact(object->elements))
        return in->number;
    return value_from_integer(in, (int64_t)object->elements.count);
}

static Value builtin_range(Interpreter *in, const Call *call)
{
    (void)call;
    return sequence_repeating(in, in->number);
}

Value builtin_list(Interpreter *in, const Call *call)
{
    return sequence_from(in, FORM_LIST, iterate_argument(in, call, 0));
}

static Value builtin_tuple(Interpreter *in, const Call *call)
{
    return sequence_from(in, FORM_TUPLE, iterate_argument(in, call, 0));
}

static Value builtin_iter(Interpreter *in, const Call *call)
{
    return sequence_repeating(in, elements_join(in, iterate_argument(in, call, 0)));
}

static Value builtin_next(Interpreter *in, const Call *call)
{
    return value_join(in, elements_join(in, iterate_argument(in, call, 0)), call_value_at(call, 1));
}

static Value shuffled(Interpreter *in, const Call *call, size_t position, Form form)
{
    Value result = sequence_from(in, form, iterate_argument(in, call, position));
    object_disorder(in, result.items[0]->object);
    return result;
}

static Value builtin_set(Interpreter *in, const Call *call)
{
    return shuffled(in, call, 0, FORM_ANY);
}

static Value builtin_sorted(Interpreter *in, const Call *call)
{
    return shuffled(in, call, 0, FORM_LIST);
}

static Value builtin_filter(Interpreter *in, const Call *call)
{
    Value kept = shuffled(in, call, 1, FORM_ANY);
    Value item = elements_join(in, kept.items[0]->object->elements);
    call_implied(in, call_value_at(call, 0), call->at, &item, 1);
    return kept;
}

static Value builtin_reversed(Interpreter *in, const Call *call)
{
    Value result = sequence_from(in, FORM_ANY, iterate_argument(in, call, 0));
    elements_reverse(result.items[0]->object->elements);
    return result;
}

static Value builtin_extreme(Interpreter *in, const Call *call)
{
    if (!arguments_are_tracked(&call->arguments))
        return in->number;
    ElementVec given = call_positionals(in, call);
    return elements_join(in, given.count == 1 ? iterate_argument(in, call, 0) : given);
}

/* `sum(lists, [])` */
static Value builtin_sum(Interpreter *in, const Call *call)
{
    if (!value_has(call_value_at(call, 1), ATOM_SEQUENCE))
        return in->number;
    Value lists = elements_join(in, iterate_argument(in, call, 0));
    lists = value_join(in, lists, call_value_at(call, 1));
    return sequence_repeating(in, elements_join(in, iterate(in, lists, call->at)));
}

Value builtin_dict(Interpreter *in, const Call *call)
{
    const Atom *dict = dict_new(in);
    dict_fill(in, dict->object, call, true);
    return value_of(dict);
}

static Value row_of(Interpreter *in, const Element *cells, size_t count)
{
    return sequence_from(in, FORM_TUPLE, (ElementVec){(Element *)cells, count, count});
}

static Element plain(const Element *element)
{
    return (Element){.value = element->value, .written = element->written};
}

static Value builtin_enumerate(Interpreter *in, const Call *call)
{
    ElementVec elements = iterate_argument(in, call, 0);
    const Argument *start = call_argument(call, 1, "start");
    Value index = start ? start->value : value_from_integer(in, 0);
    Element all = {.optional = true, .repeated = true};
    if (elements.count > MAX_MAPPED) {
        all.value = elements_join(in, elements);
        elements = (ElementVec){&all, 1, 1};
    }
    if (!elements_are_exact(elements))
        index = in->number;
    const Atom *pairs = sequence_new(in, FORM_ANY, elements.count);
    VEC_EACH (Element, element, &elements) {
        Element pair = *element;
        pair.value = row_of(in, (Element[]){{.value = index}, plain(element)}, 2);
        pair.written = NOWHERE;
        VEC_PUSH(in->arena, &pairs->object->elements, pair);
        index = apply_operator(in, OP_ADD, index, value_from_integer(in, 1), call->at);
    }
    return value_of(pairs);
}

/* The rows of the exact columns stay apart; any other column gives each row all that it holds. */
static ElementVec zip_rows(Interpreter *in, const ElementVec *columns, size_t width)
{
    size_t length = SIZE_MAX;
    bool all_exact = true;
    bool exact[MAX_ZIPPED];
    Element row[MAX_ZIPPED];
    for (size_t i = 0; i < width; i++) {
        exact[i] = columns[i].count <= MAX_MAPPED && elements_are_exact(columns[i]);
        all_exact &= exact[i];
        if (exact[i] && columns[i].count < length)
            length = columns[i].count;
        row[i] = (Element){.value = exact[i] ? NO_VALUE : elements_join(in, columns[i])};
    }
    ElementVec rows = {0};
    for (size_t at = 0; at < (length == SIZE_MAX ? 1 : length); at++) {
        for (size_t i = 0; i < width; i++)
            if (exact[i])
                row[i] = plain(&columns[i].items[at]);
        VEC_PUSH(in->arena, &rows,
                 (Element){.value = row_of(in, row, width),
                           .optional = !all_exact,
                           .repeated = length == SIZE_MAX});
    }
    return rows;
}

static ElementVec zip(Interpreter *in, ElementVec iterables, Origin at)
{
    if (iterables.count > MAX_ZIPPED || !elements_are_exact(iterables)) {
        Value any = elements_join(in, iterate(in, elements_join(in, iterables), at));
        return sequence_repeating(in, sequence_repeating(in, any)).items[0]->object->elements;
    }
    ElementVec columns[MAX_ZIPPED];
    for (size_t i = 0; i < iterables.count; i++)
        columns[i] = iterate(in, iterables.items[i].value, at);
    return zip_rows(in, columns, iterables.count);
}

static Value builtin_zip(Interpreter *in, const Call *call)
{
    return sequence_from(in, FORM_ANY, zip(in, call_positionals(in, call), call->at));
}

static Value builtin_map(Interpreter *in, const Call *call)
{
    Call rest = call_without_first(call);
    ElementVec rows = zip(in, call_positionals(in, &rest), call->at);
    VEC_EACH (Element, row, &rows) {
        Call each = {.at = call->at};
        ElementVec given = iterate(in, row->value, call->at);
        VEC_EACH (Element, item, &given)
            VEC_PUSH(in->arena, &each.arguments,
                     (Argument){.value = item->value, .optional = item->optional});
        row->value = call_value(in, call_value_at(call, 0), &each);
    }
    return sequence_from(in, FORM_ANY, rows);
}

static Value builtin_isinstance(Interpreter *in, const Call *call)
{
    Value subject = call_value_at(call, 0);
    Value classes = tested_classes(in, call_value_at(call, 1));
    note_uses(in, classes, (Use){.kind = USE_TYPE_TEST, .at = call->at, .other = subject});
    note_uses(in, subject, (Use){.kind = USE_TYPE_TEST, .at = call->at, .other = classes});
    bool is_decided = call_value_at(call, 1).count == 1;
    if (call->record)
        call->record->tested_classes = is_decided ? classes : NO_VALUE;
    unsigned truth = is_decided ? 0 : TRUTH_EITHER;
    for (size_t i = 0; i < subject.count && truth != TRUTH_EITHER; i++)
        truth |= atom_is_instance(subject.items[i], classes);
    return value_from_truth(in, (Truth)truth);
}

static Value builtin_issubclass(Interpreter *in, const Call *call)
{
    Value subject = call_value_at(call, 0);
    Value classes = tested_classes(in, call_value_at(call, 1));
    note_uses(in, classes, (Use){.kind = USE_TYPE_TEST, .at = call->at, .other = subject});
    note_uses(in, subject, (Use){.kind = USE_COMPARE, .at = call->at, .other = classes});
    return in->boolean;
}

static Value builtin_callable(Interpreter *in, const Call *call)
{
    unsigned truth = 0;
    Value subject = call_value_at(call, 0);
    VALUE_EACH (atom, subject)
        truth |= atom_is_callable(atom);
    return value_from_truth(in, (Truth)truth);
}

static Value builtin_type(Interpreter *in, const Call *call)
{
    if (call->arguments.count != 1)
        return builtin_unfollowed(in, call);
    Value subject = call_value_at(call, 0);
    note_uses(in, subject, (Use){.kind = USE_READ, .at = call->at, .name = in->names.dunder_class});
    return classes_of(in, subject, call->at);
}

static Value builtin_getattr(Interpreter *in, const Call *call)
{
    Truth found;
    Value value = attribute_load_computed(in, call_value_at(call, 0), call_value_at(call, 1),
                                          call->at, &found);
    return found & TRUTH_FALSE ? value_join(in, value, call_value_at(call, 2)) : value;
}

static Value builtin_hasattr(Interpreter *in, const Call *call)
{
    Value holder = call_value_at(call, 0);
    Value name = call_value_at(call, 1);
    if (!value_constant(name) || (holder.count && atom_is_namespace(holder.items[0])))
        return in->boolean;
    Truth found;
    attribute_load_computed(in, holder, name, call->at, &found);
    return value_from_truth(in, found);
}

static Value builtin_setattr(Interpreter *in, const Call *call)
{
    const Argument *stored = call_argument(call, 2, NULL);
    attribute_store(in, call_value_at(call, 0), call_value_at(call, 1),
                    stored ? stored->value : NO_VALUE, call->at,
                    stored ? stored->written : NOWHERE);
    return in->none;
}

static Value builtin_globals(Interpreter *in, const Call *call)
{
    (void)call;
    return value_of(in->at.module->atom);
}

static Value builtin_vars(Interpreter *in, const Call *call)
{
    if (call->arguments.count)
        return attribute_load(in, call_value_at(call, 0), in->names.dunder_dict, call->at);
    const Frame *frame = in->at.frame;
    if (frame == in->at.module->frame)
        return builtin_globals(in, call);
    const Atom *locals = dict_new(in);
    in->result.work += frame->scope->variables.count;
    MAP_EACH (entry, &frame->scope->variables) {
        const Variable *variable = entry->value;
        Entry local = {.key = variable->name, .cell.value = frame->cells[variable->index].value};
        if (local.cell.value.count)
            entry_store(in, locals->object, local, true);
    }
    return value_of(locals);
}

static Value builtin_super(Interpreter *in, const Call *call)
{
    const Frame *frame = in->at.frame->function;
    while (frame && !(frame->definition && frame->definition->cls))
        frame = frame->parent;
    Atom *super = atom_new(in, ATOM_SUPER);
    Value named = call_value_at(call, 0);
    if (named.count == 1 && named.items[0]->kind == ATOM_CLASS) {
        super->cls = named.items[0]->cls;
        super->receiver = call_value_at(call, 1);
    } else if (frame && frame->definition->signature.count) {
        super->cls = &frame->definition->cls->view;
        super->receiver = frame->cells[frame->definition->signature.items[0].variable].value;
    }
    return super->cls ? value_of(super) : in->unknown;
}

static Value rebind(Interpreter *in, const Call *call, Binding binding)
{
    size_t start = gather_begin(in);
    Value given = call_value_at(call, 0);
    VALUE_EACH (atom, given) {
        if (atom->kind != ATOM_FUNCTION) {
            gather(in, value_of(atom));
            continue;
        }
        Atom *copy = atom_copy(in, atom);
        copy->function = ARENA_NEW(in->arena, Function);
        *copy->function = *atom->function;
        copy->function->binding = binding;
        gather(in, value_of(copy));
    }
    return gather_end(in, start);
}

static Value builtin_staticmethod(Interpreter *in, const Call *call)
{
    return rebind(in, call, BINDS_NOTHING);
}

static Value builtin_classmethod(Interpreter *in, const Call *call)
{
    return rebind(in, call, BINDS_CLASS);
}

Value builtin_property(Interpreter *in, const Call *call)
{
    return rebind(in, call, BINDS_PROPERTY);
}

static const struct {
    const char *name;
    Builtin *model;
} builtins[] = {
    {"__import__", builtin_import},
    {"abs", gives_number},
    {"all", gives_boolean},
    {"any", gives_boolean},
    {"ascii", gives_text},
    {"bin", gives_text},
    {"bool", builtin_bool},
    {"bytearray", gives_data},
    {"bytes", gives_data},
    {"callable", builtin_callable},
    {"chr", gives_text},
    {"classmethod", builtin_classmethod},
    {"compile", gives_data},
    {"complex", gives_number},
    {"delattr", builtin_setattr},
    {"dict", builtin_dict},
    {"dir", gives_data},
    {"divmod", gives_number},
    {"enumerate", builtin_enumerate},
    {"eval", builtin_eval},
    {"exec", builtin_unfollowed},
    {"filter", builtin_filter},
    {"float", gives_number},
    {"format", gives_text},
    {"frozenset", builtin_set},
    {"getattr", builtin_getattr},
    {"globals", builtin_globals},
    {"hasattr", builtin_hasattr},
    {"hash", gives_number},
    {"hex", gives_text},
    {"id", gives_number},
    {"input", gives_text},
    {"int", builtin_int},
    {"isinstance", builtin_isinstance},
    {"issubclass", builtin_issubclass},
    {"iter", builtin_iter},
    {"len", builtin_len},
    {"list", builtin_list},
    {"locals", builtin_vars},
    {"map", builtin_map},
    {"max", builtin_extreme},
    {"memoryview", gives_data},
    {"min", builtin_extreme},
    {"next", builtin_next},
    {"object", builtin_unfollowed},
    {"oct", gives_text},
    {"open", gives_data},
    {"ord", gives_number},
    {"pow", gives_number},
    {"print", gives_data},
    {"property", builtin_property},
    {"range", builtin_range},
    {"repr", gives_text},
    {"reversed", builtin_reversed},
    {"round", gives_number},
    {"set", builtin_set},
    {"setattr", builtin_setattr},
    {"slice", gives_data},
    {"sorted", builtin_sorted},
    {"staticmethod", builtin_staticmethod},
    {"str", builtin_str},
    {"sum", builtin_sum},
    {"super", builtin_super},
    {"tuple", builtin_tuple},
    {"type", builtin_type},
    {"vars", builtin_vars},
    {"zip", builtin_zip},
};

static Builtin *builtin_model(Name name)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (strcmp(builtins[i].name, name) == 0)
            return builtins[i].model;
    Str text = str_from(name);
    bool is_exception = str_ends_with(text, "Error") || str_ends_with(text, "Warning") ||
                        str_ends_with(text, "Exception") || str_is(text, "StopIteration");
    return is_exception ? gives_data : NULL;
}

const Atom *builtin_named(Interpreter *in, Name name)
{
    Atom *atom = map_get_pointer(&in->builtins, name);
    Builtin *model = atom ? NULL : builtin_model(name);
    if (model) {
        atom = atom_new(in, ATOM_BUILTIN);
        atom->name = name;
        atom->library = ARENA_NEW(in->arena, Library);
        atom->library->model = model;
        map_put_pointer(in->arena, &in->builtins, name, atom);
    }
    return atom;
}
