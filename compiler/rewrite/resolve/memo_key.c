/* Two networks of one class with equal arguments hold the same layers, so the constructor is run
 * for the first alone. That keeps the work near the size of the source, where the number of live
 * instances is exponential in it. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    MAX_DISTINCT_NUMBERS = 6,
    MAX_KEY_ATOMS = 400,
    COST_PER_KEY_ATOM = 64, /* a longer key pays for a class that has cost more */
    MAX_KEY_DEPTH = 6,
};

typedef struct {
    const AstConstant *items[MAX_DISTINCT_NUMBERS];
    size_t count;
} NumbersSeen;

typedef struct {
    Buffer *out;
    size_t allowance;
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
static bool write_object(Interpreter *in, KeyWriter *writer, Object *object, unsigned depth)
{
    write_word(writer, object->elements.count);
    VEC_EACH (Element, element, &object->elements) {
        write_word(writer, (uintptr_t)element->written.node | element->optional |
                               (uintptr_t)element->repeated << 1 |
                               (uintptr_t)element->unordered << 2);
        if (!write_value(in, writer, element->value, depth))
            return false;
    }
    for (size_t i = 0; object->table && i < object->table->entries.count; i++) {
        Entry *entry = object->table->entries.items[i];
        write_word(writer, (uintptr_t)(entry->key ? entry->key : entry->prefix));
        write_word(writer, (uintptr_t)entry->written.node | entry->optional);
        if (!write_value(in, writer, cell_read(in, &entry->cell), depth))
            return false;
    }
    return !object->payload || write_value(in, writer, value_of(object->payload), depth);
}

static bool write_partial(Interpreter *in, KeyWriter *writer, const Partial *partial,
                          unsigned depth)
{
    write_word(writer, (uintptr_t)partial->call.node);
    VEC_EACH (Argument, argument, &partial->arguments) {
        write_word(writer, (uintptr_t)argument->name);
        write_word(writer, (uintptr_t)argument->written.node | argument->optional);
        if (!write_value(in, writer, argument->value, depth))
            return false;
    }
    return write_value(in, writer, value_of(partial->callee), depth);
}

static bool write_atom(Interpreter *in, KeyWriter *writer, const Atom *atom, unsigned depth)
{
    buffer_putc(writer->out, (char)(atom->kind << 3 | atom->form));
    if (atom->kind == ATOM_CONSTANT && !atom_is_constant(atom, CONSTANT_STR) &&
        atom->constant->kind != CONSTANT_BYTES && atom->constant->kind != CONSTANT_BIG_INT) {
        write_constant(writer, atom->constant);
    } else if (atom_is_constant(atom, CONSTANT_STR)) {
        buffer_putc(writer->out, (char)CONSTANT_STR);
        write_word(writer, (uintptr_t)atom_key(in, atom));
    } else if (atom->kind == ATOM_PARTIAL) {
        return write_partial(in, writer, atom->partial, depth);
    } else if (atom->kind == ATOM_SEQUENCE || atom->kind == ATOM_DICT) {
        return write_object(in, writer, atom->object, depth);
    } else if (atom->kind == ATOM_INSTANCE && !atom_is_layer(atom)) {
        write_word(writer, (uintptr_t)class_of(atom));
        return write_object(in, writer, atom->object, depth);
    } else {
        buffer_putc(writer->out, '@');
        write_word(writer, (uintptr_t)atom);
    }
    return true;
}

static bool write_value(Interpreter *in, KeyWriter *writer, Value value, unsigned depth)
{
    if (!depth || value.count >= writer->allowance)
        return false;
    writer->allowance -= value.count + 1;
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

static bool is_list_of_numbers(const Atom *atom)
{
    if (atom->kind != ATOM_SEQUENCE || value_is_tracked(value_of(atom)))
        return false;
    VEC_EACH (Element, element, &atom->object->elements)
        VALUE_EACH (item, element->value)
            if (atom_is_constant(item, CONSTANT_STR))
                return false;
    return true;
}

/* A block that takes any norm and any activation is costly, and a zoo builds it in a thousand
 * shapes. Once it has cost much, it is told apart only by what may choose its layers. */
static Value coarsen_argument(Interpreter *in, Value value)
{
    bool is_external = value_has(value, ATOM_EXTERNAL);
    Value rest = is_external ? in->external : NO_VALUE;
    size_t start = gather_begin(in);
    VALUE_EACH (atom, value) {
        bool is_number = atom_is_number(atom) || atom == in->number.items[0];
        bool is_size = is_number || atom == in->data.items[0] || is_list_of_numbers(atom);
        if (is_size && !is_external)
            rest = is_number && !value_is_same(rest, in->data) ? in->number : in->data;
        else if (!is_size && !(is_external && atom->kind == ATOM_CONSTANT) &&
                 atom->kind != ATOM_EXTERNAL)
            gather(in, value_of(atom));
    }
    gather(in, rest);
    return gather_end(in, start);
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
    bool fits = in->modules_ran; /* until then, the globals that it reads may change */
    bool is_copied = false;
    in->key.length = 0;
    write_word(&writer, (uintptr_t)cls);
    for (size_t i = 0; i < named->count; i++) {
        const Argument *argument = &named->items[i];
        Value value = argument->value;
        if (is_costly(in, cls->cost))
            value = coarsen_argument(in, value);
        else if (argument->name)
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
            write_word(&writer, (uintptr_t)argument->written.node);
        fits = fits && write_value(in, &writer, value, MAX_KEY_DEPTH);
    }
    in->result.work += (allowance - writer.allowance) / 4;
    return fits ? (Str){in->key.data, in->key.length} : STR("");
}

Str call_key(Interpreter *in, const Atom *function, const Arguments *arguments)
{
    KeyWriter writer = {&in->key, MAX_KEY_ATOMS};
    bool fits = true;
    in->key.length = 0;
    write_word(&writer, (uintptr_t)function->function);
    VEC_EACH (Argument, argument, arguments) {
        write_word(&writer, (uintptr_t)argument->name);
        buffer_putc(&in->key, (char)(argument->optional | argument->repeated << 1));
        fits = fits && write_value(in, &writer, argument->value, MAX_KEY_DEPTH);
    }
    in->result.work += (MAX_KEY_ATOMS - writer.allowance) / 4;
    return fits ? (Str){in->key.data, in->key.length} : STR("");
}
