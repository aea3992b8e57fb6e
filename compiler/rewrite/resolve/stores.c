/* Writing attributes. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    MAX_CROSSED = 16,
};

/* In PyTorch, a layer that a Sequential is given as an attribute becomes its next step. */
static bool becomes_step(const Atom *holder, const Entry *entry)
{
    if (!(container_traits(holder) & API_SEQUENTIAL) ||
        class_of(holder)->framework_base->framework != &framework_torch)
        return false;
    VALUE_EACH (atom, entry->cell.value)
        if (atom_is_layer(atom))
            return true;
    return false;
}

static void store_in_instance(Interpreter *in, const Atom *holder, Entry entry, Origin at,
                              bool certain)
{
    if (!is_through_self(in, at))
        note_use(in, holder, (Use){.kind = USE_WRITE, .at = at, .name = entry.key});
    if (becomes_step(holder, &entry)) {
        Element step = {
            .value = entry.cell.value, .key = entry.key, .named = true, .written = entry.written};
        /* A name that is used again replaces the child, where that stands. */
        step.unordered = entry.key && entry_find(holder->object, entry.key);
        container_add(in, holder, step, certain);
    }
    place_layers(in, entry.cell.value,
                 (Placement){PLACED_IN_ATTRIBUTE, holder->construction, entry.key, 0, at});
    entry_store(in, holder->object, entry, certain && entry.cell.value.count);
}

static void store_in(Interpreter *in, Value holder, Entry entry, Origin at, bool certain)
{
    /* In a method of many instances, each would get what all the others hold. */
    if (holder.count > MAX_CROSSED && entry.cell.value.count > MAX_CROSSED) {
        note_escape(in, entry.cell.value, in->unknown, at);
        entry.cell.value = in->unknown;
    }
    VALUE_EACH (atom, holder) {
        if (atom->kind == ATOM_INSTANCE) {
            store_in_instance(in, atom, entry, at, certain && holder.count == 1);
        } else if (atom->kind == ATOM_CLASS && atom->cls->definition.node) {
            entry_store(in, class_info(atom->cls)->members, entry, certain && holder.count == 1);
        } else if (atom->kind == ATOM_MODULE && entry.key) {
            module_store(in, module_info(atom->module), entry.key, entry.cell.value);
        } else if (atom->kind != ATOM_CONSTANT) {
            note_use(in, atom, (Use){.kind = USE_WRITE, .at = at, .name = entry.key});
            note_escape(in, entry.cell.value, value_of(atom), at);
        }
    }
}

void attribute_store_named(Interpreter *in, Value holder, Name name, Value value, Origin at,
                           Origin written)
{
    store_in(in, holder, (Entry){.key = name, .cell.value = value, .written = written}, at, true);
}

void attribute_store_if(Interpreter *in, const Atom *holder, Name name, Element stored, Origin at,
                        bool certain)
{
    Entry entry = {.key = name, .cell.value = stored.value, .written = stored.written};
    store_in(in, value_of(holder), entry, at, certain);
}

void attribute_store(Interpreter *in, Value holder, Value name, Value value, Origin at,
                     Origin written)
{
    VALUE_EACH (text, name) {
        Entry entry = {.key = atom_is_constant(text, CONSTANT_STR) ? atom_key(in, text) : NULL,
                       .prefix = text->kind == ATOM_DATA ? text->name : NULL,
                       .key_value = value_of(text),
                       .cell.value = value,
                       .written = written};
        store_in(in, holder, entry, at, name.count == 1);
    }
}
