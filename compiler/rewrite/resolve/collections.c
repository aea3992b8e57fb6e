/* The methods of lists and dicts. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    MAX_COPY_DEPTH = 4,
};

typedef Value Method(Interpreter *in, const Atom *self, const Call *call, bool certain);

typedef struct {
    const char *name;
    Method *call;
} MethodRow;

static void update_from_pairs(Interpreter *in, Object *dict, const Atom *source, Origin at,
                              bool certain)
{
    ElementVec pairs = iterate(in, value_of(source), at);
    VEC_EACH (Element, pair, &pairs) {
        VALUE_EACH (atom, pair->value) {
            ElementVec parts = iterate(in, value_of(atom), at);
            Element key = {.value = elements_join(in, parts)};
            Element value = key;
            if (parts.count == 2 && elements_are_exact(parts)) {
                key = parts.items[0];
                value = parts.items[1];
            }
            bool sure =
                certain && !pair->optional && pair->value.count == 1 && key.value.count == 1;
            VALUE_EACH (name, key.value) {
                Entry entry = {.key = atom_key(in, name),
                               .prefix = name->kind == ATOM_DATA ? name->name : NULL,
                               .key_value = value_of(name),
                               .cell.value = value.value,
                               .written = value.written,
                               .repeated = pair->repeated && !atom_key(in, name)};
                entry_store(in, dict, entry, sure);
            }
        }
    }
}

void dict_update(Interpreter *in, Object *dict, Value source, Origin at, bool certain)
{
    certain = certain && source.count == 1;
    VALUE_EACH (atom, source) {
        const Atom *from = atom;
        if (atom->kind == ATOM_INSTANCE && atom->object->payload)
            from = atom->object->payload;
        if (from->kind == ATOM_DICT || (container_traits(from) & API_LAYER_DICT))
            entries_copy(in, dict, from->object, certain);
        else if (from->kind == ATOM_SEQUENCE)
            update_from_pairs(in, dict, from, at, certain);
        else if (from->kind != ATOM_CONSTANT)
            entries_store(in, dict, in->text, part_of_opaque(in, from), NOWHERE, false);
    }
}

void dict_fill(Interpreter *in, Object *dict, const Call *call, bool certain)
{
    VEC_EACH (Argument, argument, &call->arguments) {
        if (argument_is_positional(argument)) {
            dict_update(in, dict, argument->value, call->at, certain && !argument->optional);
        } else {
            Entry entry = {
                .key = argument->name, .cell.value = argument->value, .written = argument->written};
            entry_store(in, dict, entry, certain && !argument->optional);
        }
    }
}

static Value copy_value(Interpreter *in, Value value, unsigned depth, Origin at);
static const Atom *copy_of(Interpreter *in, const Atom *atom, unsigned depth, Origin at);

static void copy_contents(Interpreter *in, Object *to, Object *from, unsigned depth, Origin at)
{
    object_extend(in, to, from->elements, true);
    entries_copy(in, to, from, true);
    if (from->payload)
        to->payload = copy_of(in, from->payload, depth ? depth : 1, at);
    if (!depth)
        return;
    VEC_EACH (Element, element, &to->elements)
        element->value = copy_value(in, element->value, depth, at);
    for (size_t i = 0; to->table && i < to->table->entries.count; i++) {
        Cell *cell = &to->table->entries.items[i]->cell;
        cell->value = copy_value(in, cell->value, depth, at);
    }
}

static const Atom *copy_of(Interpreter *in, const Atom *atom, unsigned depth, Origin at)
{
    Atom *copy = atom_copy(in, atom);
    copy->object = object_new(in);
    copy->object->context = atom->object->context;
    copy_contents(in, copy->object, atom->object, depth - 1, at);
    return copy;
}

/* `depth` counts the levels to copy. A layer's copy was built by the same source, so it is the same
 * atom. */
static Value copy_atom(Interpreter *in, const Atom *atom, unsigned depth, Origin at)
{
    if (atom_is_layer(atom)) {
        note_use(in, atom, (Use){.kind = USE_COPY, .at = at});
        return value_of(atom);
    }
    if (atom->kind != ATOM_SEQUENCE && atom->kind != ATOM_DICT && atom->kind != ATOM_INSTANCE)
        return value_of(atom);
    if (must_economise(in) && !value_holds_layers(value_of(atom)))
        return in->data;
    return value_of(copy_of(in, atom, depth, at));
}

static Value copy_value(Interpreter *in, Value value, unsigned depth, Origin at)
{
    size_t start = gather_begin(in);
    VALUE_EACH (atom, value)
        gather(in, copy_atom(in, atom, depth, at));
    return gather_end(in, start);
}

Value value_copy(Interpreter *in, Value value, bool deep, Origin at)
{
    return copy_value(in, value, deep ? MAX_COPY_DEPTH : 1, at);
}

static Value copy_method(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    (void)certain;
    return value_copy(in, value_of(self), false, call->at);
}

static Value dict_get(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    (void)certain;
    Value key = call_value_at(call, 0);
    note_uses(in, key, (Use){.kind = USE_COMPARE, .at = call->at});
    size_t start = gather_begin(in);
    if (entries_gather(in, self->object, key) & TRUTH_FALSE)
        gather(in, call_argument(call, 1, NULL) ? call_value_at(call, 1) : in->none);
    return gather_end(in, start);
}

static Value dict_pop(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    Value key = call_value_at(call, 0);
    size_t start = gather_begin(in);
    if (entries_gather(in, self->object, key) & TRUTH_FALSE)
        gather(in, call_value_at(call, 1));
    Value value = gather_end(in, start);
    entries_remove(in, self->object, key, certain);
    return value;
}

static Value dict_setdefault(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    Value key = call_value_at(call, 0);
    const Argument *fallback = call_argument(call, 1, NULL);
    size_t start = gather_begin(in);
    Truth found = entries_gather(in, self->object, key);
    if (found & TRUTH_FALSE)
        gather(in, fallback ? fallback->value : in->none);
    Value value = gather_end(in, start);
    Origin written = fallback && found == TRUTH_FALSE ? fallback->written : NOWHERE;
    if (found != TRUTH_TRUE)
        entries_store(in, self->object, key, value, written, certain);
    return value;
}

static Value dict_update_method(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    dict_fill(in, self->object, call, certain);
    return in->none;
}

static Value view_of(Interpreter *in, const Atom *dict, DictView view)
{
    const Atom *sequence = sequence_new(in, FORM_ANY, 0);
    sequence->object->elements = dict_view(in, dict->object, view);
    return value_of(sequence);
}

static Value dict_keys(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    (void)call, (void)certain;
    return view_of(in, self, VIEW_KEYS);
}

static Value dict_values(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    (void)call, (void)certain;
    return view_of(in, self, VIEW_VALUES);
}

static Value dict_items(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    (void)call, (void)certain;
    return view_of(in, self, VIEW_ITEMS);
}

static Value dict_popitem(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    (void)call, (void)certain;
    Value any = elements_join(in, dict_view(in, self->object, VIEW_ITEMS));
    entries_remove(in, self->object, in->text, false);
    return any;
}

static Value get_item(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    (void)certain;
    return item_load(in, value_of(self), call_value_at(call, 0), call->at);
}

static Value set_item(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    Element stored = {.value = call_value_at(call, 1)};
    item_store_in(in, self, call_value_at(call, 0), stored, call->at, certain);
    return in->none;
}

static Element element_from(const Call *call, size_t position)
{
    const Argument *argument = call_argument(call, position, NULL);
    return argument ? (Element){.value = argument->value, .written = argument->written}
                    : (Element){0};
}

static Value list_append(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    object_append(in, self->object, element_from(call, 0), certain);
    return in->none;
}

static Value list_extend(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    object_extend(in, self->object, iterate(in, call_value_at(call, 0), call->at), certain);
    return in->none;
}

static Value list_insert(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    ElementVec *elements = &self->object->elements;
    const AstConstant *index = value_constant(call_value_at(call, 0));
    in->result.work += elements->count / 8;
    bool is_known = index && index->kind == CONSTANT_INT && index->integer >= 0 &&
                    (size_t)index->integer <= elements->count && !out_of_work(in) &&
                    elements_are_exact((ElementVec){elements->items, (size_t)index->integer, 0});
    Element inserted = element_from(call, 1);
    inserted.unordered = !is_known;
    elements->capacity = elements->count; /* a loop may be running over the old array */
    object_append(in, self->object, inserted, certain);
    if (is_known) {
        Element *place = elements->items + index->integer;
        inserted = elements->items[elements->count - 1];
        memmove(place + 1, place, (elements->count - 1 - (size_t)index->integer) * sizeof *place);
        *place = inserted;
    }
    return in->none;
}

static Value list_pop(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    Object *object = self->object;
    Value index = call->arguments.count ? call_value_at(call, 0) : value_from_integer(in, -1);
    Value item = item_load(in, value_of(self), index, call->at);
    const AstConstant *position = value_constant(index);
    bool is_known = certain && write_is_certain(in, object) && object->elements.count && position &&
                    position->kind == CONSTANT_INT && elements_are_exact(object->elements);
    if (is_known && (position->integer == 0 || position->integer == -1)) {
        loops_note_growth(in, object);
        object->elements.items += position->integer == 0;
        object->elements.capacity = --object->elements.count;
    } else {
        object_disorder(in, object);
    }
    return item;
}

static Value list_shuffle(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    (void)call, (void)certain;
    object_disorder(in, self->object);
    return in->none;
}

static Value search(Interpreter *in, const Atom *self, const Call *call, bool certain)
{
    (void)certain;
    note_uses(in, call_value_at(call, 0),
              (Use){.kind = USE_COMPARE, .at = call->at, .other = value_of(self)});
    return in->number;
}

static const MethodRow dict_methods[] = {
    {"get", dict_get},
    {"pop", dict_pop},
    {"setdefault", dict_setdefault},
    {"update", dict_update_method},
    {"__init__", dict_update_method},
    {"keys", dict_keys},
    {"values", dict_values},
    {"items", dict_items},
    {"popitem", dict_popitem},
    {"clear", dict_popitem},
    {"copy", copy_method},
    {"__getitem__", get_item},
    {"__setitem__", set_item},
    {0},
};

/* Sets and deques too. */
static const MethodRow list_methods[] = {
    {"append", list_append},   {"add", list_append},      {"extend", list_extend},
    {"update", list_extend},   {"__init__", list_extend}, {"insert", list_insert},
    {"pop", list_pop},         {"remove", list_shuffle},  {"discard", list_shuffle},
    {"clear", list_shuffle},   {"sort", list_shuffle},    {"reverse", list_shuffle},
    {"copy", copy_method},     {"index", search},         {"count", search},
    {"__getitem__", get_item}, {"__setitem__", set_item}, {0},
};

Value call_collection_method(Interpreter *in, const Atom *self, Name method, const Call *call,
                             bool certain)
{
    const MethodRow *row = self->kind == ATOM_SEQUENCE ? list_methods : dict_methods;
    while (row->name && !string_equal(row->name, method))
        row++;
    if (row->name)
        return row->call(in, self, call, certain);
    note_escape(in, value_of(self), in->unknown, call->at);
    return call_unfollowed(in, in->unknown, call);
}
