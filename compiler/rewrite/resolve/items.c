/* Iteration and subscripts. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <ctype.h>

enum {
    MAX_ALTERNATIVE_ITEMS = 16,
    MAX_LETTERS = 4,
    MAX_SEPARATE_SEQUENCES = 4,
    MAX_SPLIT_KEYS = 64,
};

static ElementVec any_number_of(Interpreter *in, Value item)
{
    Element *element = ARENA_NEW(in->arena, Element);
    *element = (Element){.value = item, .optional = true, .repeated = true};
    return (ElementVec){element, 1, 1};
}

ElementVec dict_view(Interpreter *in, Object *dict, DictView view)
{
    ElementVec elements = {0};
    registry_fill(in, dict);
    dict->surveyed = in->clock;
    elements.capacity = dict->table ? dict->table->entries.count : 0;
    elements.items = ARENA_ARRAY(in->arena, Element, elements.capacity);
    for (size_t i = 0; dict->table && i < dict->table->entries.count; i++) {
        Entry *entry = dict->table->entries.items[i];
        Value value = cell_read(in, &entry->cell);
        in->result.work++;
        if (!value.count)
            continue;
        if (view == VIEW_ITEMS && out_of_work(in))
            value = value_join(in, value, in->unknown);
        else if (view == VIEW_ITEMS)
            value = tuple_of(in, (Value[]){entry_key_value(in, dict->table, entry), value}, 2);
        else if (view == VIEW_KEYS)
            value = entry_key_value(in, dict->table, entry);
        if (view == VIEW_ITEMS && !out_of_work(in))
            value.items[0]->object->elements.items[1].written = entry->written;
        VEC_PUSH(in->arena, &elements,
                 (Element){.value = value,
                           .optional = entry->optional,
                           .repeated = entry->repeated,
                           .written = view == VIEW_VALUES ? entry->written : NOWHERE});
    }
    return elements;
}

/* A short word may spell the order of layers: `for kind in "NDA"`. */
static ElementVec letters_of(Interpreter *in, Str text)
{
    ElementVec letters = {0};
    for (size_t i = 0; i < text.length; i++) {
        if (text.length > MAX_LETTERS || !isascii((unsigned char)text.data[i]))
            return any_number_of(in, in->text);
        VEC_PUSH(in->arena, &letters,
                 (Element){.value = value_from_text(in, str_slice(text, i, i + 1))});
    }
    return letters;
}

static ElementVec iterate_atom(Interpreter *in, const Atom *atom, Origin at);

static ElementVec iterate_instance(Interpreter *in, const Atom *instance, Origin at)
{
    Object *object = instance->object;
    unsigned traits = container_traits(instance);
    if (traits) {
        note_use(in, instance, (Use){.kind = USE_ITERATE, .at = at});
        object->surveyed = in->clock;
        return traits & API_LAYER_DICT ? dict_view(in, object, VIEW_KEYS) : object->elements;
    }
    if (object->payload)
        return iterate_atom(in, object->payload, at);
    Value method = special_method(in, instance, in->names.iter);
    if (method.count) {
        Value iterator = call_implied(in, method, at, NULL, 0);
        if (!value_has(iterator, ATOM_INSTANCE))
            return iterate(in, iterator, at);
    }
    note_escape(in, value_of(instance), in->unknown, at);
    return any_number_of(in, in->unknown);
}

static ElementVec iterate_atom(Interpreter *in, const Atom *atom, Origin at)
{
    switch (atom->kind) {
    case ATOM_SEQUENCE:
        registry_fill(in, atom->object);
        atom->object->surveyed = in->clock;
        return atom->object->elements;
    case ATOM_DICT:
        return dict_view(in, atom->object, VIEW_KEYS);
    case ATOM_INSTANCE:
        return iterate_instance(in, atom, at);
    case ATOM_MEMBER:
        return any_number_of(in, item_load(in, value_of(atom), in->number, at));
    case ATOM_CLASS:
        return any_number_of(in, enum_members(in, atom->cls, in->text));
    case ATOM_CONSTANT:
        return atom_is_constant(atom, CONSTANT_STR) ? letters_of(in, atom->constant->text)
                                                    : (ElementVec){0};
    default:
        return any_number_of(in, part_of_opaque(in, atom));
    }
}

/* Tuples of one length, as the rows of a table are, keep their columns apart. */
static bool has_columns(Value value, size_t *length)
{
    bool found = false;
    VALUE_EACH (atom, value) {
        if (atom_is_opaque(atom) || atom->kind == ATOM_CONSTANT)
            continue;
        if (atom->kind != ATOM_SEQUENCE || !elements_are_exact(atom->object->elements) ||
            (found && atom->object->elements.count != *length))
            return false;
        VEC_EACH (Element, element, &atom->object->elements)
            if (atom->form != FORM_TUPLE && value_has(element->value, ATOM_INSTANCE))
                return false;
        *length = atom->object->elements.count;
        found = true;
    }
    return found;
}

static ElementVec join_columns(Interpreter *in, Value value, size_t length)
{
    spend(in, length);
    ElementVec columns = {ARENA_ARRAY(in->arena, Element, length), length, length};
    for (size_t i = 0; i < length; i++) {
        size_t start = gather_begin(in);
        VALUE_EACH (atom, value) {
            if (atom->kind == ATOM_SEQUENCE) {
                atom->object->surveyed = in->clock;
                gather(in, atom->object->elements.items[i].value);
            } else {
                gather(in, part_of_opaque(in, atom));
            }
        }
        columns.items[i].value = gather_end(in, start);
    }
    return columns;
}

ElementVec iterate_fixed(Interpreter *in, Value iterable, Origin at)
{
    size_t length = 0;
    if (iterable.count > 1 && has_columns(iterable, &length))
        return join_columns(in, iterable, length);
    return iterate(in, iterable, at);
}

ElementVec iterate(Interpreter *in, Value iterable, Origin at)
{
    if (iterable.count == 1)
        return iterate_atom(in, iterable.items[0], at);
    size_t length = 0;
    bool all_sequences = true;
    VALUE_EACH (atom, iterable)
        all_sequences &= atom->kind == ATOM_SEQUENCE;
    if (all_sequences && has_columns(iterable, &length) && length)
        return join_columns(in, iterable, length);
    ElementVec all = {0};
    VALUE_EACH (atom, iterable) {
        ElementVec some = iterate_atom(in, atom, at);
        spend(in, some.count);
        VEC_EACH (Element, element, &some) {
            VEC_PUSH(in->arena, &all, *element);
            all.items[all.count - 1].optional = true;
        }
    }
    /* `outputs += (x,)` under a test would double the list each time. */
    Value any = all.count > MAX_ALTERNATIVE_ITEMS ? elements_join(in, all) : NO_VALUE;
    return any.count && !value_holds_layers(any) ? any_number_of(in, any) : all;
}

Value merge_sequences(Interpreter *in, Value value, Form form, Origin at)
{
    if (value.count <= MAX_SEPARATE_SEQUENCES)
        return value;
    size_t start = gather_begin(in);
    VALUE_EACH (atom, value)
        if (atom->form == form)
            gather(in, value_of(atom));
    Value sequences = gather_end(in, start);
    if (sequences.count <= MAX_SEPARATE_SEQUENCES)
        return value;
    gather(in, sequence_from(in, form, iterate(in, sequences, at)));
    VALUE_EACH (atom, value)
        if (atom->form != form)
            gather(in, value_of(atom));
    return gather_end(in, start);
}

/* The elements that may stand `index` places from the front, or from the back if it is negative. */
static void gather_position(Interpreter *in, ElementVec elements, int64_t index)
{
    uint64_t wanted = index < 0 ? (uint64_t) - (index + 1) : (uint64_t)index;
    size_t fewest = 0;
    size_t most = 0;
    bool loose = false;
    spend(in, elements.count / 8);
    VEC_EACH (Element, element, &elements)
        loose |= element->unordered;
    for (size_t i = 0; i < elements.count && (loose || fewest <= wanted); i++) {
        size_t position = index < 0 ? elements.count - 1 - i : i;
        const Element *element = &elements.items[position];
        if (element->repeated)
            most = SIZE_MAX / 2;
        if (loose || most >= wanted)
            gather(in, element->value);
        fewest += !element->optional && !element->repeated;
        most++;
    }
}

static void gather_elements(Interpreter *in, Object *object, Value index)
{
    registry_fill(in, object);
    object->surveyed = in->clock;
    VALUE_EACH (position, index) {
        if (atom_is_constant(position, CONSTANT_INT)) {
            gather_position(in, object->elements, position->constant->integer);
        } else {
            spend(in, object->elements.count / 8);
            VEC_EACH (Element, element, &object->elements)
                gather(in, element->value);
            return;
        }
    }
}

/* Each network that picks its activation by name would build all the others too. */
static bool is_needless_key(Interpreter *in, Object *dict, Value method, Value key)
{
    if (!focus_has_only_layers(in->focus) ||
        !is_costly(in, method.items[0]->function->definition->cost))
        return false;
    size_t start = gather_begin(in);
    entries_gather(in, dict, key);
    return !value_holds_focus(in, gather_end(in, start));
}

/* A table with its own __getitem__ is asked once per key, so that a class and the arguments that
 * stand beside it stay together. */
static Value call_getitem(Interpreter *in, const Atom *instance, Value method, Value index,
                          Origin at)
{
    const Atom *payload = instance->object->payload;
    bool is_known = true;
    VALUE_EACH (key, index)
        is_known &= atom_key(in, key) != NULL;
    const Table *table = payload && payload->kind == ATOM_DICT ? payload->object->table : NULL;
    if (is_known || !table || table->entries.count > MAX_SPLIT_KEYS)
        return call_implied(in, method, at, &index, 1);
    size_t start = gather_begin(in);
    ElementVec keys = dict_view(in, payload->object, VIEW_KEYS);
    VEC_EACH (Element, key, &keys)
        gather(in, is_needless_key(in, payload->object, method, key->value)
                       ? in->data
                       : call_implied(in, method, at, &key->value, 1));
    return gather_end(in, start);
}

static void gather_from_instance(Interpreter *in, const Atom *instance, Value index, Origin at)
{
    unsigned traits = container_traits(instance);
    Value method = special_method(in, instance, in->names.getitem);
    if (traits)
        note_use(in, instance, (Use){.kind = USE_INDEX, .at = at, .other = index});
    if (method.count)
        gather(in, call_getitem(in, instance, method, index, at));
    else if (instance->object->payload)
        gather(in, item_load(in, value_of(instance->object->payload), index, at));
    else if (traits & API_LAYER_DICT)
        entries_gather(in, instance->object, index);
    else if (traits)
        gather_elements(in, instance->object, index);
    else if (class_of(instance)->has_unknown_base)
        gather(in, in->unknown);
    else if (class_of(instance)->symbol &&
             str_starts_with(str_from(class_of(instance)->short_name), "Parameter"))
        gather(in, in->data);
}

/* `sys.modules[...]` */
static Value loaded_module(Interpreter *in, Value name, Origin at)
{
    bool is_this =
        at.node->kind == AST_SUBSCRIPT && ast_is_name(at.node->subscript.slice, "__name__");
    return is_this ? value_of(in->at.module->atom) : import_by_name(in, name);
}

static void gather_item(Interpreter *in, const Atom *holder, Value index, Origin at)
{
    Truth found;
    if (holder->kind == ATOM_SEQUENCE) {
        gather_elements(in, holder->object, index);
    } else if (holder->kind == ATOM_DICT) {
        note_uses(in, index, (Use){.kind = USE_COMPARE, .at = at});
        entries_gather(in, holder->object, index);
    } else if (holder->kind == ATOM_INSTANCE) {
        gather_from_instance(in, holder, index, at);
    } else if (holder->kind == ATOM_MEMBER) {
        Atom *child = atom_copy(in, holder);
        child->cls = NULL;
        gather(in, value_of(holder->cls ? child : holder));
    } else if (atom_is_namespace(holder)) { /* `globals()[name]`, `nn.__dict__[name]` */
        gather(in, attribute_load_computed(in, value_of(holder), index, at, &found));
    } else if (holder->kind == ATOM_FOREIGN && string_equal(holder->name, "sys.modules")) {
        gather(in, loaded_module(in, index, at));
    } else if (holder->kind == ATOM_CLASS && holder->cls->definition.node) {
        bool is_enum = class_info(holder->cls)->record == RECORD_ENUM;
        gather(in, is_enum ? enum_members(in, holder->cls, index) : value_of(holder));
    } else if (!atom_is_constant(holder, CONSTANT_NONE)) {
        gather(in, part_of_opaque(in, holder));
    }
}

Value item_load(Interpreter *in, Value holder, Value index, Origin at)
{
    size_t start = gather_begin(in);
    VALUE_EACH (atom, holder)
        gather_item(in, atom, index, at);
    return gather_end(in, start);
}

typedef struct {
    bool is_known;
    bool reverses;
    bool has_step;
    int64_t lower;
    int64_t upper;
} Slice;

static bool evaluate_bound(Interpreter *in, const AstNode *node, int64_t *bound)
{
    const AstConstant *constant = node ? value_constant(evaluate(in, node)) : NULL;
    if (constant && constant->kind == CONSTANT_INT)
        *bound = constant->integer;
    return !node ||
           (constant && (constant->kind == CONSTANT_INT || constant->kind == CONSTANT_NONE));
}

static Slice evaluate_slice(Interpreter *in, const AstNode *node)
{
    Slice slice = {.upper = INT64_MAX};
    int64_t step = 1;
    slice.is_known = evaluate_bound(in, node->slice.lower, &slice.lower);
    slice.is_known &= evaluate_bound(in, node->slice.upper, &slice.upper);
    slice.has_step = !evaluate_bound(in, node->slice.step, &step) || step != 1;
    slice.reverses = step == -1 && !node->slice.lower && !node->slice.upper;
    return slice;
}

static size_t clamp_bound(int64_t bound, size_t count)
{
    if (bound < 0)
        bound += (int64_t)count;
    if (bound < 0)
        return 0;
    return (uint64_t)bound < count ? (size_t)bound : count;
}

void elements_reverse(ElementVec elements)
{
    for (size_t i = 0; i < elements.count / 2; i++) {
        Element first = elements.items[i];
        elements.items[i] = elements.items[elements.count - 1 - i];
        elements.items[elements.count - 1 - i] = first;
    }
}

/* A slice of a container is taken for a list of its children. */
static Value slice_of(Interpreter *in, const Atom *holder, Slice slice, Origin at)
{
    if (holder->kind == ATOM_MEMBER)
        return item_load(in, value_of(holder), in->number, at);
    if (holder->kind != ATOM_SEQUENCE && !container_traits(holder))
        return part_of_opaque(in, holder);
    note_use(in, holder, (Use){.kind = USE_INDEX, .at = at, .other = in->data});
    ElementVec elements = holder->object->elements;
    holder->object->surveyed = in->clock;
    bool is_exact = slice.is_known && !slice.has_step && elements_are_exact(elements);
    if (is_exact && elements.count) {
        size_t lower = clamp_bound(slice.lower, elements.count);
        size_t upper = clamp_bound(slice.upper, elements.count);
        elements = (ElementVec){elements.items + lower, upper > lower ? upper - lower : 0, 0};
    }
    Value part = sequence_from(in, holder->form, elements);
    Object *object = part.items[0]->object;
    /* Layers that are added together may be cut apart, so their order is given up. */
    if (slice.reverses)
        elements_reverse(object->elements);
    else if (slice.has_step || (!is_exact && holder->kind == ATOM_SEQUENCE))
        object_disorder(in, object);
    if (!is_exact && !slice.reverses)
        VEC_EACH (Element, element, &object->elements)
            element->optional = true;
    return part;
}

Value evaluate_subscript(Interpreter *in, const AstNode *node)
{
    Value holder = evaluate(in, node->subscript.value);
    Origin at = origin_of(in, node);
    if (node->subscript.slice->kind != AST_SLICE)
        return item_load(in, holder, evaluate(in, node->subscript.slice), at);
    Slice slice = evaluate_slice(in, node->subscript.slice);
    holder = merge_sequences(in, merge_sequences(in, holder, FORM_TUPLE, at), FORM_LIST, at);
    size_t start = gather_begin(in);
    VALUE_EACH (atom, holder)
        gather(in, slice_of(in, atom, slice, at));
    return gather_end(in, start);
}

/* The one element that a constant index means, or NULL. */
static Element *element_at(Object *object, Value index)
{
    const AstConstant *constant = value_constant(index);
    if (!constant || constant->kind != CONSTANT_INT || !elements_are_exact(object->elements))
        return NULL;
    int64_t position = constant->integer;
    if (position < 0)
        position += (int64_t)object->elements.count;
    bool fits = position >= 0 && (size_t)position < object->elements.count;
    return fits ? &object->elements.items[position] : NULL;
}

static void store_element(Interpreter *in, const Atom *holder, Value index, Element stored,
                          bool certain)
{
    Object *object = holder->object;
    in->result.work += object->elements.count / 8;
    Element *element = element_at(object, index);
    if (!element) {
        object_disorder(in, object);
        stored.unordered = true;
        if (holder->kind == ATOM_INSTANCE)
            container_add(in, holder, stored, false);
        else
            object_append(in, object, stored, false);
        return;
    }
    certain = certain && holder->kind == ATOM_SEQUENCE && write_is_certain(in, object);
    loops_note_growth(in, object);
    element->value = certain ? stored.value : value_join(in, element->value, stored.value);
    element->written = certain ? stored.written : NOWHERE;
    if (holder->kind == ATOM_INSTANCE)
        place_layers(in, stored.value,
                     (Placement){PLACED_IN_CONTAINER, holder->construction, element->key,
                                 (size_t)(element - object->elements.items), stored.written});
}

void item_store_in(Interpreter *in, const Atom *holder, Value index, Element stored, Origin at,
                   bool certain)
{
    unsigned traits = container_traits(holder);
    Value method = special_method(in, holder, in->names.setitem);
    if (traits)
        note_use(in, holder, (Use){.kind = USE_INDEX, .at = at, .other = index});
    if (method.count) {
        call_implied(in, method, at, (Value[]){index, stored.value}, 2);
    } else if (holder->kind == ATOM_INSTANCE && holder->object->payload) {
        item_store_in(in, holder->object->payload, index, stored, at, certain);
    } else if (holder->kind == ATOM_DICT) {
        note_uses(in, index, (Use){.kind = USE_COMPARE, .at = at});
        entries_store(in, holder->object, index, stored.value, stored.written, certain);
    } else if (traits & API_LAYER_DICT) {
        layer_add_named(in, holder, index, stored.value, stored.written, certain);
    } else if (traits || holder->kind == ATOM_SEQUENCE) {
        store_element(in, holder, index, stored, certain);
    } else {
        note_escape(in, stored.value, value_of(holder), at);
    }
}

static bool is_unpacked_as_keywords(const Variable *variable)
{
    VEC_EACH (const AstNode *const, use, &variable->uses)
        if ((*use)->parent->kind == AST_KEYWORD && !(*use)->parent->keyword.name)
            return true;
    return false;
}

/* `row["act"] = act` and then `Block(**row)` show that a row of mere data is a dict. It becomes
 * one, so that it can hold the class. */
static void reveal_dict(Interpreter *in, const AstNode *holder)
{
    Cell *cell = holder->kind == AST_NAME ? variable_to_narrow(in, holder) : NULL;
    if (!cell || !value_has(cell->value, ATOM_DATA) ||
        !is_unpacked_as_keywords(scopes_variable(in->at.module->view.scopes, holder)))
        return;
    const Atom *dict = dict_new(in);
    entries_store(in, dict->object, in->text, in->data, NOWHERE, false);
    size_t start = gather_begin(in);
    VALUE_EACH (atom, cell->value)
        gather(in, value_of(atom->kind == ATOM_DATA ? dict : atom));
    cell_narrow(in, cell, gather_end(in, start));
}

void item_store(Interpreter *in, const AstNode *target, Value value, Origin written)
{
    reveal_dict(in, target->subscript.value);
    Value holder = evaluate(in, target->subscript.value);
    Value index = evaluate(in, target->subscript.slice);
    Element stored = {.value = value, .written = written};
    if (target->subscript.slice->kind == AST_SLICE)
        stored = (Element){.value = elements_join(in, iterate(in, value, origin_of(in, target))),
                           .repeated = true};
    VALUE_EACH (atom, holder)
        item_store_in(in, atom, index, stored, origin_of(in, target), holder.count == 1);
}

void item_delete(Interpreter *in, const AstNode *target)
{
    Value holder = evaluate(in, target->subscript.value);
    Value index = evaluate(in, target->subscript.slice);
    VALUE_EACH (atom, holder) {
        if (atom->kind == ATOM_DICT) {
            entries_remove(in, atom->object, index, holder.count == 1);
        } else if (atom->kind == ATOM_SEQUENCE || container_traits(atom)) {
            note_use(in, atom,
                     (Use){.kind = USE_INDEX, .at = origin_of(in, target), .other = index});
            object_disorder(in, atom->object);
        }
    }
}
