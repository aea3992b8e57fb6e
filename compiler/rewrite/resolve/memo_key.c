/* Two networks of one class with equal arguments hold the same layers, so the constructor is run
 * for the first alone. That keeps the work near the size of the source, where the number of live
 * instances is exponential in it. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DISTINCT_NUMBERS = 6,
    MAX_KEY_ATOMS = 400,
    COST_PER_KEY_ATOM = 64, /* a longer key pays for a class that has cost more */
    MAX_KEY_DEPTH = 6,
    MAX_SORTED = 64,
};

typedef struct {
    const AstConstant *items[MAX_DISTINCT_NUMBERS];
    size_t count;
} NumbersSeen;

typedef struct {
    Buffer *out;
    size_t allowance;
    bool is_for_summary;
} KeyWriter;

static void write_word(KeyWriter *writer, uintptr_t word)
{
    buffer_append(writer->out, (Str){(const char *)&word, sizeof word});
}

static void write_constant(KeyWriter *writer, const AstConstant *constant)
{
    buffer_putc(writer->out, (char)constant->kind);
    if (constant->kind == CONSTANT_INT || constant->kind == CONSTANT_BOOL)
        write_word(writer, (uintptr_t)constant->integer);
    else if (constant->kind == CONSTANT_FLOAT || constant->kind == CONSTANT_IMAGINARY)
        buffer_append(writer->out, (Str){(const char *)&constant->real, sizeof constant->real});
}

static bool write_value(Interpreter *in, KeyWriter *writer, Value value, unsigned depth);

/* Where an item was written is part of the key: an edit may have to change it there. */
static uintptr_t place_of(const Interpreter *in, Origin written, Value value)
{
    bool may_be_edited = in->focus->tests_arguments || value_has(value, ATOM_INSTANCE);
    return may_be_edited && !value_is_same(value, in->data) ? (uintptr_t)written.node : 0;
}

static bool write_object(Interpreter *in, KeyWriter *writer, Object *object, unsigned depth)
{
    write_word(writer, object->elements.count);
    VEC_EACH (Element, element, &object->elements) {
        write_word(writer, place_of(in, element->written, element->value) | element->optional |
                               (uintptr_t)element->repeated << 1 |
                               (uintptr_t)element->unordered << 2);
        if (!write_value(in, writer, element->value, depth))
            return false;
    }
    for (size_t i = 0; object->table && i < object->table->entries.count; i++) {
        Entry *entry = object->table->entries.items[i];
        write_word(writer, (uintptr_t)(entry->key ? entry->key : entry->prefix));
        write_word(writer, place_of(in, entry->written, entry->cell.value) | entry->optional);
        if (!write_value(in, writer, cell_read(in, &entry->cell), depth))
            return false;
    }
    return !object->payload || write_value(in, writer, value_of(object->payload), depth);
}

static bool write_partial(Interpreter *in, KeyWriter *writer, const Partial *partial,
                          unsigned depth)
{
    bool is_in_focus = atom_is_in_focus(partial->callee);
    write_word(writer, is_in_focus ? (uintptr_t)partial->call.node : 0);
    VEC_EACH (Argument, argument, &partial->arguments) {
        write_word(writer, (uintptr_t)argument->name);
        write_word(writer,
                   (is_in_focus ? (uintptr_t)argument->written.node : 0) | argument->optional);
        if (!write_value(in, writer, argument->value, depth))
            return false;
    }
    return write_value(in, writer, value_of(partial->callee), depth);
}

/* Where a class was named matters only to a rule on that class. */
static const void *identity_of(const Atom *atom)
{
    if (atom_is_in_focus(atom))
        return atom;
    if (atom->kind == ATOM_CLASS)
        return atom->cls;
    return atom->kind == ATOM_FOREIGN ? (const void *)atom->library : atom;
}

static bool write_atom(Interpreter *in, KeyWriter *writer, const Atom *atom, unsigned depth)
{
    buffer_putc(writer->out, (char)(atom->kind << 3 | atom->form));
    if (atom->is_general) {
        write_word(writer, (uintptr_t)atom);
    } else if (atom->kind == ATOM_CONSTANT && !atom_is_constant(atom, CONSTANT_STR) &&
               atom->constant->kind != CONSTANT_BYTES && atom->constant->kind != CONSTANT_BIG_INT) {
        write_constant(writer, atom->constant);
    } else if (atom_is_constant(atom, CONSTANT_STR)) {
        buffer_putc(writer->out, (char)CONSTANT_STR);
        write_word(writer, (uintptr_t)atom_key(in, atom));
    } else if (atom->kind == ATOM_DATA) {
        write_word(writer, (uintptr_t)atom->name);
    } else if (atom->kind == ATOM_PARTIAL) {
        return write_partial(in, writer, atom->partial, depth);
    } else if (atom->kind == ATOM_SEQUENCE || atom->kind == ATOM_DICT) {
        return write_object(in, writer, atom->object, depth);
    } else if (atom->kind == ATOM_INSTANCE && !atom_is_layer(atom)) {
        write_word(writer, (uintptr_t)class_of(atom));
        if (writer->is_for_summary && !value_holds_makers(value_of(atom)))
            return true;
        return write_object(in, writer, atom->object, depth);
    } else {
        buffer_putc(writer->out, '@');
        write_word(writer, (uintptr_t)identity_of(atom));
    }
    return true;
}

/* By age, so that the order of a set does not tell it from another. */
static int compare_ages(const void *left_item, const void *right_item)
{
    uint32_t left = (*(const Atom *const *)left_item)->serial;
    uint32_t right = (*(const Atom *const *)right_item)->serial;
    return (left > right) - (left < right);
}

static bool write_value(Interpreter *in, KeyWriter *writer, Value value, unsigned depth)
{
    if (!depth || value.count >= writer->allowance)
        return false;
    writer->allowance -= value.count + 1;
    const Atom *sorted[MAX_SORTED];
    if (value.count > 1 && value.count <= MAX_SORTED) {
        memcpy((void *)sorted, (const void *)value.items, value.count * sizeof(Atom *));
        qsort((void *)sorted, value.count, sizeof(Atom *), compare_ages);
        value.items = sorted;
    }
    VALUE_EACH (atom, value)
        if (!write_atom(in, writer, atom, depth - 1))
            return false;
    buffer_putc(writer->out, ';');
    return true;
}

static bool is_familiar(NumbersSeen *seen, const AstConstant *number)
{
    for (size_t i = 0; i < seen->count; i++)
        if (constants_are_same(seen->items[i], number))
            return true;
    if (seen->count == MAX_DISTINCT_NUMBERS)
        return false;
    seen->items[seen->count++] = number;
    return true;
}

/* Widths take a hundred values in a zoo, and kernel sizes and strides a few. A parameter that has
 * had many numbers gets "some number" from then on. A rule that asks for one of its values could
 * not be decided at the site anyway. */
static Value widen_argument(Interpreter *in, ClassInfo *cls, Name parameter, Value value)
{
    VALUE_EACH (atom, value) {
        if (!atom_is_number(atom))
            continue;
        NumbersSeen *seen = map_get_pointer(&cls->numbers_seen, parameter);
        if (!seen) {
            seen = ARENA_NEW(in->arena, NumbersSeen);
            map_put_pointer(in->arena, &cls->numbers_seen, parameter, seen);
        }
        if (seen->count == MAX_DISTINCT_NUMBERS + 1 || !is_familiar(seen, atom->constant)) {
            seen->count = MAX_DISTINCT_NUMBERS + 1;
            return value_widen_numbers(in, value);
        }
    }
    return value;
}

static bool declares(const Signature *signature, Name name)
{
    for (size_t i = 0; name && i < signature->count; i++)
        if (signature->items[i].name == name)
            return signature->items[i].variable || signature->items[i].fallback;
    return false;
}

Str sharing_key(Interpreter *in, ClassInfo *cls, Arguments *given, const Arguments *named,
                const Signature *signature)
{
    size_t allowance = MAX_KEY_ATOMS + (cls->cost / COST_PER_KEY_ATOM);
    KeyWriter writer = {&in->key, allowance};
    bool fits = !in->at.maker; /* during an import, the globals that it reads may change */
    bool is_copied = false;
    in->key.length = 0;
    write_word(&writer, (uintptr_t)cls);
    for (size_t i = 0; i < named->count; i++) {
        const Argument *argument = &named->items[i];
        Value value = argument->value;
        if (argument->name)
            value = widen_argument(in, cls, argument->name, value);
        if (!value_is_same(value, argument->value)) {
            *given = is_copied ? *given : arguments_copy(in, given);
            is_copied = true;
            given->items[i].value = value;
        }
        write_word(&writer, (uintptr_t)argument->name);
        buffer_putc(&in->key, (char)(argument->optional | argument->repeated << 1 |
                                     argument_is_positional(argument) << 2));
        if (!declares(signature, argument->name)) /* it is forwarded, with where it was written */
            write_word(&writer, place_of(in, argument->written, value));
        fits = fits && write_value(in, &writer, value, MAX_KEY_DEPTH);
    }
    in->result.work += (allowance - writer.allowance) / 4;
    return fits ? (Str){in->key.data, in->key.length} : STR("");
}

Str call_key(Interpreter *in, const Atom *function, const Arguments *arguments)
{
    KeyWriter writer = {&in->key, MAX_KEY_ATOMS, .is_for_summary = true};
    bool fits = true;
    in->key.length = 0;
    write_word(&writer, (uintptr_t)function->function->definition);
    write_word(&writer, (uintptr_t)function->function->closure);
    VEC_EACH (Argument, argument, arguments) {
        write_word(&writer, (uintptr_t)argument->name);
        buffer_putc(&in->key, (char)(argument->optional | argument->repeated << 1));
        fits = fits && write_value(in, &writer, argument->value, MAX_KEY_DEPTH);
    }
    in->result.work += (MAX_KEY_ATOMS - writer.allowance) / 4;
    return fits ? (Str){in->key.data, in->key.length} : STR("");
}

Str atom_contents_key(Interpreter *in, const Atom *atom)
{
    KeyWriter writer = {&in->key, SIZE_MAX};
    in->key.length = 0;
    bool fits = write_atom(in, &writer, atom, MAX_KEY_DEPTH);
    return fits ? (Str){in->key.data, in->key.length} : STR("");
}
