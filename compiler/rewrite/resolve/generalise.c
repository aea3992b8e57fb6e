/* A zoo builds one block in a thousand shapes. Once a class or a builder has cost much, its calls
 * are told apart only by what can bear on the focus: the classes, functions and layers that they
 * pass. All else becomes "some data", which stands for every shape at once:
 *
 *     Block(64, stride=2, act=partial(nn.ELU, alpha=0.5))
 *     Block(*DATA, act=partial(nn.ELU, alpha=DATA), **DATA) */
#include "compiler/rewrite/resolve/interpreter.h"
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEPTH = 6,
    MAX_ROW = 8,
};

static Value general_value(Interpreter *in, Value value, unsigned depth);

/* Whether a layer overwrites its input decides whether it may be edited. */
static bool must_stay_exact(Name name)
{
    return string_equal(name, framework_torch.inplace_param);
}

static bool is_data(const Interpreter *in, Value value)
{
    return value_is_same(value, in->data);
}

/* The first atom with these contents stands for all, so that sets of them stay small. */
static const Atom *canonical(Interpreter *in, Atom *atom)
{
    Str key = atom_contents_key(in, atom);
    const Atom *first = key.length ? map_get(&in->general_atoms, key) : atom;
    if (first)
        return first;
    map_put(in->arena, &in->general_atoms, (Str){str_copy(in->arena, key), key.length}, atom);
    atom->is_general = true;
    if (atom->kind != ATOM_PARTIAL)
        atom->object->sealed = true;
    return atom;
}

static const Atom *general_partial(Interpreter *in, const Atom *atom, unsigned depth)
{
    const Atom *known = map_get_pointer(&in->generalised, atom);
    if (known)
        return known;
    Partial *partial = ARENA_NEW(in->arena, Partial);
    *partial = *atom->partial;
    partial->callee = general_value(in, value_of(partial->callee), depth).items[0];
    partial->arguments = arguments_copy(in, &partial->arguments);
    VEC_EACH (Argument, argument, &partial->arguments)
        if (!must_stay_exact(argument->name))
            argument->value = general_value(in, argument->value, depth);
    Atom *copy = atom_copy(in, atom);
    copy->partial = partial;
    known = is_data(in, value_of(partial->callee)) ? partial->callee : canonical(in, copy);
    map_put_pointer(in->arena, &in->generalised, atom, (void *)known);
    return known;
}

/* A short tuple may be a row whose columns go different ways, and layers may run in a list's order.
 */
static bool must_keep_order(const Atom *sequence)
{
    ElementVec elements = sequence->object->elements;
    VEC_EACH (const Element, element, &elements)
        if (value_has(element->value, ATOM_INSTANCE) && value_holds_layers(element->value))
            return true;
    return sequence->form == FORM_TUPLE && elements.count <= MAX_ROW;
}

/* These two return false if nothing but data is left. */
static bool copy_elements(Interpreter *in, Object *to, const Atom *from, unsigned depth)
{
    ElementVec elements = from->object->elements;
    Element all = {.optional = true, .repeated = true};
    if (elements.count && !must_keep_order(from)) {
        all.value = elements_join(in, elements);
        elements = (ElementVec){&all, 1, 1};
    }
    bool has_more = false;
    VEC_EACH (const Element, element, &elements) {
        Element general = *element;
        general.value = general_value(in, element->value, depth);
        has_more |= !is_data(in, general.value);
        VEC_PUSH(in->arena, &to->elements, general);
    }
    return has_more;
}

static bool copy_entries(Interpreter *in, Object *to, const Atom *from, unsigned depth)
{
    const Table *table = from->object->table;
    bool has_more = false;
    if (from->kind == ATOM_DICT)
        entries_store(in, to, in->text, in->data, NOWHERE, false);
    for (size_t i = 0; table && i < table->entries.count; i++) {
        Entry entry = *table->entries.items[i];
        entry.cell.value = cell_read(in, &table->entries.items[i]->cell);
        if (!must_stay_exact(entry.key))
            entry.cell.value = general_value(in, entry.cell.value, depth);
        bool is_more = entry.cell.value.count && !is_data(in, entry.cell.value);
        has_more |= is_more;
        if (is_more || from->kind != ATOM_DICT)
            entry_store(in, to, entry, true);
    }
    return has_more;
}

static const Atom *general_collection(Interpreter *in, const Atom *atom, unsigned depth)
{
    Atom *copy = atom_copy(in, atom);
    copy->object = object_new(in);
    copy->object->context = atom->object->context;
    bool has_more = copy_elements(in, copy->object, atom, depth);
    has_more |= copy_entries(in, copy->object, atom, depth);
    return has_more ? canonical(in, copy) : in->data.items[0];
}

/* Only a dataclass or the like is known by its fields alone. */
static bool is_record(const Interpreter *in, const Atom *instance)
{
    const ClassInfo *cls = class_info(class_of(instance));
    return !atom_is_layer(instance) && !cls->is_in_focus && !instance->object->payload &&
           (!cls->members || record_has_generated_constructor(in, cls));
}

static const Atom *general_atom(Interpreter *in, const Atom *atom, unsigned depth)
{
    if (atom->is_general || atom->is_hint)
        return atom;
    switch (atom->kind) {
    case ATOM_UNKNOWN: /* beside a function of the focus, it makes a call undecided */
        return atom->name || !focus_has_only_layers(in->focus) ? atom : in->data.items[0];
    case ATOM_EXTERNAL:
    case ATOM_DATA:
    case ATOM_CONSTANT:
        return in->data.items[0];
    case ATOM_CLASS:
        if (atom_is_in_focus(atom))
            return atom;
        return is_bystanding_layer(in, atom) ? in->data.items[0] : class_info(atom->cls)->atom;
    case ATOM_PARTIAL:
        return depth && !atom_is_in_focus(atom) ? general_partial(in, atom, depth - 1) : atom;
    case ATOM_SEQUENCE:
    case ATOM_DICT:
        return depth && !atom->object->maker        ? general_collection(in, atom, depth - 1)
               : value_is_mere_data(value_of(atom)) ? in->data.items[0]
                                                    : atom;
    case ATOM_INSTANCE:
        return depth && is_record(in, atom) ? general_collection(in, atom, depth - 1) : atom;
    default:
        return atom;
    }
}

/* What is not known may be any data too. */
static Value general_value(Interpreter *in, Value value, unsigned depth)
{
    size_t start = gather_begin(in);
    VALUE_EACH (atom, value)
        gather(in, value_of(general_atom(in, atom, depth)));
    if (value_has(value, ATOM_UNKNOWN))
        gather(in, in->data);
    return gather_end(in, start);
}

/* A later one of the same name overrides a partial's. */
static void add_keyword(Interpreter *in, Arguments *keywords, Argument argument)
{
    VEC_EACH (Argument, earlier, keywords) {
        if (earlier->name != argument.name)
            continue;
        if (argument.optional)
            earlier->value = value_join(in, earlier->value, argument.value);
        else
            *earlier = argument;
        return;
    }
    VEC_PUSH(in->arena, keywords, argument);
}

static int compare_keywords(const void *left_item, const void *right_item)
{
    const Argument *left = left_item;
    const Argument *right = right_item;
    return strcmp(left->name ? left->name : "", right->name ? right->name : "");
}

/* What is left out is in the `*DATA, **DATA` at the end, which may land on any parameter. */
void arguments_generalise(Interpreter *in, const Arguments *given, Arguments *general)
{
    Argument room[INLINE_ARGUMENTS];
    Arguments keywords = {.items = room, .capacity = INLINE_ARGUMENTS};
    size_t needed = 0;
    VEC_EACH (const Argument, item, given) {
        Argument argument = *item;
        if (!must_stay_exact(argument.name))
            argument.value = general_value(in, argument.value, MAX_DEPTH);
        if (argument_is_positional(item))
            VEC_PUSH(in->arena, general, argument);
        else
            add_keyword(in, &keywords, argument);
        if (argument_is_positional(item) && !is_data(in, argument.value))
            needed = general->count;
    }
    general->count = needed;
    VEC_PUSH(in->arena, general, any_arguments(in->data, PASSED_BY_STAR));
    if (keywords.count > 1)
        qsort(keywords.items, keywords.count, sizeof(Argument), compare_keywords);
    VEC_EACH (const Argument, keyword, &keywords)
        if (!is_data(in, keyword->value))
            VEC_PUSH(in->arena, general, *keyword);
    VEC_PUSH(in->arena, general, any_arguments(in->data, PASSED_BY_DOUBLE_STAR));
}

static Value own_copy(Interpreter *in, Value value);

static const Atom *copy_collection(Interpreter *in, const Atom *shared)
{
    Atom *copy = atom_copy(in, shared);
    copy->is_general = false;
    copy->object = object_new(in);
    copy->object->context = shared->object->context;
    VEC_EACH (const Element, element, &shared->object->elements) {
        Element own = *element;
        own.value = own_copy(in, own.value);
        VEC_PUSH(in->arena, &copy->object->elements, own);
    }
    const Table *table = shared->object->table;
    for (size_t i = 0; table && i < table->entries.count; i++) {
        Entry own = *table->entries.items[i];
        own.cell.value = own_copy(in, own.cell.value);
        entry_store(in, copy->object, own, true);
    }
    copy->object->sealed = true; /* it stands for many, so no write replaces what it holds */
    return copy;
}

static Value own_copy(Interpreter *in, Value value)
{
    size_t start = gather_begin(in);
    VALUE_EACH (atom, value) {
        bool is_shared = atom->is_general && atom->kind != ATOM_PARTIAL;
        gather(in, value_of(is_shared ? copy_collection(in, atom) : atom));
    }
    return gather_end(in, start);
}

/* A run may write into what it is given, which the next run with these contents must not see. */
Call call_unshared(Interpreter *in, const Call *general)
{
    Call call = *general;
    call.arguments = arguments_copy(in, &general->arguments);
    VEC_EACH (Argument, argument, &call.arguments)
        argument->value = own_copy(in, argument->value);
    return call;
}
