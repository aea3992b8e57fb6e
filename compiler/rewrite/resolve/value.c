/* Sets of atoms. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <inttypes.h>
#include <string.h>

enum {
    MAX_NUMBERS = 12, /* a set with more says "some number" */
    MAX_TEXTS = 64,   /* likewise */
    MAX_TEXT_LENGTH = 256,
    MAX_IDLE_SET = 16,
    MAX_SET_WITHOUT_WORK = 256,
    TRACKING_DEPTH = 3,
    TRACKING_WIDTH = 64,
};

Atom *atom_new(Interpreter *in, AtomKind kind)
{
    spend(in, 1);
    Atom *atom = ARENA_NEW(in->arena, Atom);
    atom->kind = kind;
    atom->self = atom;
    atom->serial = (uint32_t)in->result.work;
    return atom;
}

Atom *atom_copy(Interpreter *in, const Atom *atom)
{
    spend(in, 1);
    Atom *copy = ARENA_NEW(in->arena, Atom);
    *copy = *atom;
    copy->self = copy;
    copy->mark = 0;
    copy->serial = (uint32_t)in->result.work;
    copy->is_general = false;
    return copy;
}

Value value_from_constant(Interpreter *in, const AstConstant *constant)
{
    Atom *atom = atom_new(in, ATOM_CONSTANT);
    atom->constant = constant;
    atom->is_hint = constant->kind == CONSTANT_STR && text_spells_focus(in, constant->text);
    return value_of(atom);
}

static Value computed_constant(Interpreter *in, AstConstant constant)
{
    AstConstant *kept = ARENA_NEW(in->arena, AstConstant);
    *kept = constant;
    return value_from_constant(in, kept);
}

Value value_from_integer(Interpreter *in, int64_t integer)
{
    AstConstant constant = {.kind = CONSTANT_INT, .integer = integer};
    if (integer < 0 || integer >= SMALL_INTEGERS)
        return computed_constant(in, constant);
    if (!in->small_integers[integer].count)
        in->small_integers[integer] = computed_constant(in, constant);
    return in->small_integers[integer];
}

Value value_from_real(Interpreter *in, double real)
{
    return computed_constant(in, (AstConstant){.kind = CONSTANT_FLOAT, .real = real});
}

Value value_from_text(Interpreter *in, Str text)
{
    if (text.length > MAX_TEXT_LENGTH)
        return in->text;
    Str kept = {str_copy(in->arena, text), text.length};
    return computed_constant(in, (AstConstant){.kind = CONSTANT_STR, .text = kept});
}

static Atom *data_new(Interpreter *in, Form form)
{
    Atom *atom = atom_new(in, ATOM_DATA);
    atom->form = form;
    return atom;
}

Value value_from_prefix(Interpreter *in, Str prefix)
{
    if (!prefix.length || prefix.length > MAX_TEXT_LENGTH)
        return in->text;
    Name name = intern(in->comp, prefix);
    Atom *atom = map_get_pointer(&in->prefixes, name);
    if (!atom) {
        atom = data_new(in, FORM_TEXT);
        atom->name = name;
        map_put_pointer(in->arena, &in->prefixes, name, atom);
    }
    return value_of(atom);
}

Value value_from_truth(const Interpreter *in, Truth truth)
{
    if (truth == TRUTH_TRUE)
        return in->yes;
    return truth == TRUTH_FALSE ? in->no : in->boolean;
}

void values_start(Interpreter *in)
{
    in->unknown = value_of(atom_new(in, ATOM_UNKNOWN));
    in->any_module = value_of(atom_new(in, ATOM_UNKNOWN));
    in->own_module = value_of(atom_new(in, ATOM_UNKNOWN));
    in->external = value_of(atom_new(in, ATOM_EXTERNAL));
    in->data = value_of(data_new(in, FORM_ANY));
    in->number = value_of(data_new(in, FORM_NUMBER));
    in->text = value_of(data_new(in, FORM_TEXT));
    in->none = computed_constant(in, (AstConstant){.kind = CONSTANT_NONE});
    in->yes = computed_constant(in, (AstConstant){.kind = CONSTANT_BOOL, .integer = 1});
    in->no = computed_constant(in, (AstConstant){.kind = CONSTANT_BOOL});
    in->boolean = value_join(in, in->no, in->yes);
}

bool atom_is_opaque(const Atom *atom)
{
    return atom->kind == ATOM_UNKNOWN || atom->kind == ATOM_EXTERNAL || atom->kind == ATOM_DATA;
}

bool atom_is_constant(const Atom *atom, ConstantKind kind)
{
    return atom->kind == ATOM_CONSTANT && atom->constant->kind == kind;
}

bool atom_is_number(const Atom *atom)
{
    return atom_is_constant(atom, CONSTANT_INT) || atom_is_constant(atom, CONSTANT_FLOAT);
}

bool atom_is_layer(const Atom *atom)
{
    if (atom->kind != ATOM_INSTANCE)
        return false;
    const Class *cls = class_of(atom);
    return cls->framework_base || cls->has_unknown_base;
}

bool atom_is_submitted_network(const Atom *atom)
{
    return atom_is_layer(atom) && class_of(atom)->definition.node;
}

bool constants_are_same(const AstConstant *left, const AstConstant *right)
{
    if (left->kind != right->kind)
        return false;
    switch (left->kind) {
    case CONSTANT_BOOL:
    case CONSTANT_INT:
        return left->integer == right->integer;
    case CONSTANT_FLOAT:
    case CONSTANT_IMAGINARY:
        return left->real == right->real;
    case CONSTANT_NONE:
    case CONSTANT_ELLIPSIS:
        return true;
    default:
        return str_equal(left->text, right->text);
    }
}

Value part_of_opaque(Interpreter *in, const Atom *atom)
{
    if (atom->kind == ATOM_FOREIGN || (atom->kind == ATOM_CLASS && !atom->cls->definition.node))
        return result_of_foreign(in, atom);
    if (atom->kind == ATOM_EXTERNAL)
        return in->external;
    return atom->kind == ATOM_DATA || atom->kind == ATOM_CONSTANT ? in->data : in->unknown;
}

/* No attribute's name starts with a control character, so these cannot pass for one. */
static Name key_of_constant(Interpreter *in, const AstConstant *constant)
{
    switch (constant->kind) {
    case CONSTANT_STR:
        return intern(in->comp, constant->text);
    case CONSTANT_BOOL:
    case CONSTANT_INT:
        return intern_string(in->comp, string_format(in->arena, "\1%" PRId64, constant->integer));
    case CONSTANT_NONE:
        return intern_string(in->comp, "\1None");
    default:
        return NULL;
    }
}

Name atom_key(Interpreter *in, const Atom *atom)
{
    if (atom->kind == ATOM_CLASS)
        return atom->cls->name;
    if (atom->kind != ATOM_CONSTANT)
        return NULL;
    if (!atom->name)
        ((Atom *)atom)->name = key_of_constant(in, atom->constant);
    return atom->name;
}

/* The distinct constants of a set that is being made. */
typedef struct {
    const AstConstant *seen[MAX_NUMBERS + MAX_TEXTS + 4];
    size_t count;
    size_t numbers;
    size_t texts;
    bool any_number;
} Constants;

static bool counts_as_text(const Atom *atom)
{
    ConstantKind kind = atom->constant->kind;
    return !atom_is_number(atom) && kind != CONSTANT_NONE && kind != CONSTANT_BOOL &&
           kind != CONSTANT_ELLIPSIS;
}

static bool admit_constant(Constants *constants, const Atom *atom)
{
    for (size_t i = 0; i < constants->count; i++)
        if (constants_are_same(constants->seen[i], atom->constant))
            return false;
    if (atom_is_number(atom) && ++constants->numbers > MAX_NUMBERS)
        return false;
    if (counts_as_text(atom) && ++constants->texts > MAX_TEXTS)
        return false;
    constants->seen[constants->count++] = atom->constant;
    return true;
}

/* Replaces the kinds of constant that are too many by "some number" or "some text". One of them
 * was dropped for each such kind, so there is room. */
static size_t widen_constants(Interpreter *in, const Atom **atoms, size_t count,
                              const Constants *constants)
{
    bool numbers = constants->numbers > MAX_NUMBERS || constants->any_number;
    bool texts = constants->texts > MAX_TEXTS;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const Atom *atom = atoms[i];
        bool dropped = atom->kind == ATOM_CONSTANT &&
                       ((numbers && atom_is_number(atom)) || (texts && counts_as_text(atom)));
        if (!dropped)
            atoms[kept++] = atom;
    }
    if (numbers && !constants->any_number)
        atoms[kept++] = in->number.items[0];
    if (texts && in->text.items[0]->mark != in->mark)
        atoms[kept++] = in->text.items[0];
    return kept;
}

static size_t drop_repeats(Interpreter *in, const Atom **atoms, size_t count)
{
    Constants constants;
    constants.count = constants.numbers = constants.texts = 0;
    uint32_t mark = ++in->mark;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        Atom *atom = (Atom *)atoms[i];
        if (atom->mark == mark)
            continue;
        atom->mark = mark;
        if (atom->kind != ATOM_CONSTANT || admit_constant(&constants, atom))
            atoms[kept++] = atom;
    }
    constants.any_number = in->number.items[0]->mark == mark;
    if (constants.numbers > (constants.any_number ? 0 : MAX_NUMBERS) || constants.texts > MAX_TEXTS)
        return widen_constants(in, atoms, kept, &constants);
    return kept;
}

/* `likely` is returned in place of an equal set, which saves a copy and keeps it recognisable. */
static Value finish_set(Interpreter *in, size_t start, Value likely)
{
    size_t count = in->gathered.count - start;
    if (!count)
        return NO_VALUE;
    const Atom **atoms = in->gathered.items + start;
    in->gathered.count = start;
    spend(in, count / 4);
    if (count > 1)
        count = drop_repeats(in, atoms, count);
    if (count == 1)
        return value_of(atoms[0]);
    if (value_is_same((Value){atoms, count}, likely))
        return likely;
    const Atom **kept = ARENA_ARRAY(in->arena, const Atom *, count);
    memcpy((void *)kept, (const void *)atoms, count * sizeof *kept);
    return (Value){kept, count};
}

Value gather_end(Interpreter *in, size_t start)
{
    if (in->gathered.count == start + 1)
        return value_of(in->gathered.items[--in->gathered.count]);
    return finish_set(in, start, NO_VALUE);
}

static bool holds_only_data(Value value)
{
    return !value_has(value, ATOM_UNKNOWN) && !value_is_tracked(value);
}

Value value_join(Interpreter *in, Value left, Value right)
{
    if (!right.count || (left.items == right.items && left.count == right.count))
        return left;
    if (!left.count)
        return right;
    if (left.count + right.count > MAX_IDLE_SET && is_idling(in) && holds_only_data(left) &&
        holds_only_data(right))
        return in->data;
    if (left.count + right.count > MAX_SET_WITHOUT_WORK && out_of_work(in)) {
        note_gap(in, (Gap){.kind = GAP_BUDGET, .at = in->at.run->view.function});
        return in->unknown;
    }
    size_t start = gather_begin(in);
    gather(in, left);
    gather(in, right);
    return finish_set(in, start, left);
}

Value value_widen_numbers(Interpreter *in, Value value)
{
    VALUE_EACH (atom, value)
        if (atom_is_number(atom))
            return value_join(in, value, in->number);
    return value;
}

bool value_has(Value value, AtomKind kind)
{
    VALUE_EACH (atom, value)
        if (atom->kind == kind)
            return true;
    return false;
}

bool value_is_same(Value left, Value right)
{
    if (left.count != right.count)
        return false;
    for (size_t i = 0; left.items != right.items && i < left.count; i++)
        if (left.items[i] != right.items[i])
            return false;
    return true;
}

static bool tracks(Value value, unsigned depth, size_t *allowance);

static bool object_tracks(const Object *object, unsigned depth, size_t *allowance)
{
    VEC_EACH (Element, element, &object->elements)
        if (tracks(element->value, depth, allowance))
            return true;
    for (size_t i = 0; object->table && i < object->table->entries.count; i++)
        if (tracks(object->table->entries.items[i]->cell.value, depth, allowance))
            return true;
    return false;
}

/* What is too deep or too long to search is taken to hold something. */
static bool tracks(Value value, unsigned depth, size_t *allowance)
{
    VALUE_EACH (atom, value) {
        if (!*allowance)
            return true;
        --*allowance;
        switch (atom->kind) {
        case ATOM_PARTIAL:
        case ATOM_FUNCTION:
        case ATOM_MEMBER:
            return true;
        case ATOM_CLASS:
        case ATOM_FOREIGN:
            if (atom->symbol ? atom->symbol->kind >= API_LAYER && atom->symbol->kind <= API_METHOD
                             : atom->kind == ATOM_CLASS)
                return true;
            break;
        case ATOM_INSTANCE:
            if (class_info(class_of(atom))->record != RECORD_ENUM || !depth ||
                object_tracks(atom->object, depth - 1, allowance))
                return true;
            break;
        case ATOM_SEQUENCE:
        case ATOM_DICT:
            if (!depth || object_tracks(atom->object, depth - 1, allowance))
                return true;
            break;
        default:
            break;
        }
    }
    return false;
}

bool value_is_tracked(Value value)
{
    if (value.count == 1 && value.items[0]->kind <= ATOM_CONSTANT)
        return false;
    size_t allowance = value.count + ((size_t)TRACKING_WIDTH * TRACKING_DEPTH);
    return tracks(value, TRACKING_DEPTH, &allowance);
}

const AstConstant *value_constant(Value value)
{
    return value.count == 1 && value.items[0]->kind == ATOM_CONSTANT ? value.items[0]->constant
                                                                     : NULL;
}

const Atom *atom_unwrapped(const Atom *atom)
{
    while (atom->kind == ATOM_PARTIAL)
        atom = atom->partial->callee;
    return atom;
}
