/* Comparisons and type tests. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    MAX_PAIRS = 4096,
    MAX_TUPLE_DEPTH = 4,
};

static Truth truth_of(bool holds)
{
    return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

static Truth negation(Truth truth)
{
    return truth == TRUTH_EITHER ? truth : truth ^ TRUTH_EITHER;
}

static bool as_real(const Atom *atom, double *real)
{
    if (!atom_is_number(atom) && !atom_is_constant(atom, CONSTANT_BOOL))
        return false;
    const AstConstant *constant = atom->constant;
    *real = constant->kind == CONSTANT_FLOAT ? constant->real : (double)constant->integer;
    return true;
}

/* A name from a library that has no table may stand for anything. */
static bool is_undescribed(const Atom *atom)
{
    if (atom->kind == ATOM_FOREIGN)
        return !atom->symbol || atom->symbol->kind == API_OTHER;
    if (atom->kind == ATOM_CLASS)
        return !atom->cls->symbol && !atom->cls->definition.node;
    return atom->kind == ATOM_UNKNOWN || atom->kind == ATOM_EXTERNAL || atom->kind == ATOM_METHOD;
}

static Truth data_equals(const Atom *data, const Atom *other)
{
    if (atom_is_constant(other, CONSTANT_NONE))
        return data->form == FORM_ANY ? TRUTH_EITHER : TRUTH_FALSE;
    if (data->name && atom_is_constant(other, CONSTANT_STR) &&
        !str_starts_with(other->constant->text, data->name))
        return TRUTH_FALSE;
    /* Generalised data may stand for a class, though never for the focus. */
    bool differs = other->kind == ATOM_CLASS && (data->form != FORM_ANY || atom_is_in_focus(other));
    return differs ? TRUTH_FALSE : TRUTH_EITHER;
}

static Truth constants_equal(const Atom *left, const Atom *right)
{
    double first;
    double second;
    if (left->constant->kind != right->constant->kind && as_real(left, &first) &&
        as_real(right, &second))
        return truth_of(first == second);
    return truth_of(constants_are_same(left->constant, right->constant));
}

Truth atoms_equal(const Atom *left, const Atom *right)
{
    if (left->kind == ATOM_CLASS && right->kind == ATOM_CLASS &&
        (left->cls->definition.node || right->cls->definition.node))
        return truth_of(left->cls == right->cls);
    if (is_undescribed(left) || is_undescribed(right))
        return TRUTH_EITHER;
    if (left->kind == ATOM_DATA || right->kind == ATOM_DATA)
        return left->kind == ATOM_DATA ? data_equals(left, right) : data_equals(right, left);
    if (atom_is_constant(left, CONSTANT_NONE) || atom_is_constant(right, CONSTANT_NONE))
        return truth_of(left->kind == right->kind && left->constant->kind == right->constant->kind);
    if (left->kind != right->kind) {
        bool may_define_equality = left->kind == ATOM_INSTANCE || right->kind == ATOM_INSTANCE ||
                                   left->kind == ATOM_MEMBER || right->kind == ATOM_MEMBER;
        return may_define_equality ? TRUTH_EITHER : TRUTH_FALSE;
    }
    switch (left->kind) {
    case ATOM_CONSTANT:
        return constants_equal(left, right);
    case ATOM_CLASS:
        return truth_of(left->cls == right->cls);
    case ATOM_FOREIGN:
    case ATOM_BUILTIN:
        return truth_of(left->name == right->name);
    default:
        return TRUTH_EITHER;
    }
}

static Truth atoms_order(AstOperator op, const Atom *left, const Atom *right)
{
    double first;
    double second;
    if (!as_real(left, &first) || !as_real(right, &second))
        return TRUTH_EITHER;
    if (op == OP_LT || op == OP_GT_E)
        return truth_of((first < second) == (op == OP_LT));
    return truth_of((first > second) == (op == OP_GT));
}

static Truth atoms_identical(const Atom *left, const Atom *right)
{
    Truth equal = atoms_equal(left, right);
    if (equal != TRUTH_TRUE || left->kind != ATOM_CONSTANT)
        return equal;
    if (left->constant->kind != right->constant->kind)
        return TRUTH_FALSE;
    return equal;
}

static Truth sequence_contains(Interpreter *in, Object *sequence, const Atom *item)
{
    Truth truth = TRUTH_FALSE;
    in->result.work += sequence->elements.count / 4;
    VEC_EACH (Element, element, &sequence->elements) {
        VALUE_EACH (atom, element->value) {
            Truth equal = atoms_equal(atom, item);
            if (equal == TRUTH_TRUE && element->value.count == 1 && !element->optional)
                return TRUTH_TRUE;
            if (equal & TRUTH_TRUE)
                truth = TRUTH_EITHER;
        }
    }
    sequence->surveyed = in->clock;
    return truth;
}

Truth atom_contains(Interpreter *in, const Atom *holder, const Atom *item)
{
    if (holder->kind == ATOM_SEQUENCE || holder->kind == ATOM_DICT)
        registry_fill(in, holder->object);
    if (holder->kind == ATOM_SEQUENCE && !out_of_work(in))
        return sequence_contains(in, holder->object, item);
    if (holder->kind == ATOM_DICT && atom_key(in, item)) {
        size_t start = gather_begin(in);
        Truth found = entries_gather(in, holder->object, value_of(item));
        in->gathered.count = start;
        return found;
    }
    if (atom_is_constant(holder, CONSTANT_STR) && atom_is_constant(item, CONSTANT_STR))
        return truth_of(strstr(holder->constant->text.data, item->constant->text.data));
    return TRUTH_EITHER;
}

static Truth compare_atoms(Interpreter *in, AstOperator op, const Atom *left, const Atom *right)
{
    switch (op) {
    case OP_EQ:
        return atoms_equal(left, right);
    case OP_NOT_EQ:
        return negation(atoms_equal(left, right));
    case OP_IS:
        return atoms_identical(left, right);
    case OP_IS_NOT:
        return negation(atoms_identical(left, right));
    case OP_IN:
        return atom_contains(in, right, left);
    case OP_NOT_IN:
        return negation(atom_contains(in, right, left));
    default:
        return atoms_order(op, left, right);
    }
}

static Truth compare_values(Interpreter *in, AstOperator op, Value left, Value right)
{
    if (left.count * right.count > MAX_PAIRS)
        return TRUTH_EITHER;
    unsigned truth = 0;
    for (size_t i = 0; i < left.count && truth != TRUTH_EITHER; i++)
        VALUE_EACH (atom, right)
            truth |= compare_atoms(in, op, left.items[i], atom);
    return truth ? (Truth)truth : TRUTH_EITHER;
}

/* No edit changes the outcome of a comparison with None or another constant. */
static void note_comparison(Interpreter *in, AstOperator op, Value left, Value right, Origin at)
{
    if (value_constant(left) || value_constant(right))
        return;
    if (op == OP_IN || op == OP_NOT_IN)
        right = tested_classes(in, right);
    note_uses(in, left, (Use){.kind = USE_COMPARE, .at = at, .other = right});
    note_uses(in, right, (Use){.kind = USE_COMPARE, .at = at, .other = left});
}

Value evaluate_compare(Interpreter *in, const AstNode *node)
{
    Value left = evaluate(in, node->compare.left);
    unsigned may_hold = TRUTH_TRUE;
    unsigned may_fail = 0;
    for (size_t i = 0; i < node->compare.ops.count; i++) {
        AstOperator op = node->compare.ops.items[i];
        Value right = evaluate(in, node->compare.comparators.items[i]);
        note_comparison(in, op, left, right, origin_of(in, node));
        Truth truth = compare_values(in, op, left, right);
        may_hold &= truth;
        may_fail |= truth & TRUTH_FALSE;
        left = right;
    }
    return value_from_truth(in, (Truth)(may_hold | may_fail));
}

static void gather_classes(Interpreter *in, Value value, unsigned depth)
{
    VALUE_EACH (atom, value) {
        if (atom->kind != ATOM_SEQUENCE) {
            gather(in, value_of(atom));
        } else if (!depth || out_of_work(in)) {
            gather(in, in->unknown);
        } else {
            in->result.work += atom->object->elements.count;
            VEC_EACH (Element, element, &atom->object->elements)
                gather_classes(in, element->value, depth - 1);
        }
    }
}

Value tested_classes(Interpreter *in, Value value)
{
    size_t start = gather_begin(in);
    gather_classes(in, value, MAX_TUPLE_DEPTH);
    return gather_end(in, start);
}

/* The built-in and abstract types that an atom is an instance of, between spaces; NULL if that is
 * not known. */
static const char *builtin_types_of(const Atom *atom)
{
    static const char *const of_constants[] = {
        [CONSTANT_NONE] = " ",
        [CONSTANT_BOOL] = " bool int Number Integral Real ",
        [CONSTANT_INT] = " int Number Integral Real ",
        [CONSTANT_FLOAT] = " float Number Real ",
        [CONSTANT_STR] = " str Sequence Iterable ",
        [CONSTANT_BYTES] = NULL,
    };
    switch (atom->kind) {
    case ATOM_CONSTANT:
        return of_constants[atom->constant->kind];
    case ATOM_DATA:
        return atom->form == FORM_TEXT ? of_constants[CONSTANT_STR] : NULL;
    case ATOM_SEQUENCE:
        if (atom->form == FORM_ANY)
            return NULL;
        return atom->form == FORM_LIST ? " list List Sequence Iterable "
                                       : " tuple Tuple Sequence Iterable ";
    case ATOM_DICT:
        return " dict Dict Mapping Iterable ";
    case ATOM_CLASS:
        return is_undescribed(atom) ? NULL : " type Callable ";
    case ATOM_PARTIAL:
        return " partial Callable ";
    case ATOM_FUNCTION:
        return atom->receiver.count ? " Callable " : " FunctionType Callable ";
    case ATOM_INSTANCE:
        return class_of(atom)->is_network && !container_traits(atom) ? " Callable " : NULL;
    default:
        return NULL;
    }
}

static bool lists_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static Truth is_of_standard_type(const Atom *atom, const char *qualified)
{
    static const char described[] = " bool int float str list tuple dict type partial Number "
                                    "Integral Real List Tuple Dict Sequence Mapping Iterable "
                                    "Callable FunctionType ";
    static const char packages[] = " types typing collections numbers functools ";
    const char *dot = strrchr(qualified, '.');
    const char *name = dot ? dot + 1 : qualified;
    char package[16] = {0};
    size_t length = strcspn(qualified, ".");
    memcpy(package, qualified, length < sizeof package ? length : sizeof package - 1);
    const char *types = builtin_types_of(atom);
    if (atom->kind == ATOM_CLASS && lists_word(" partial FunctionType ", name))
        return TRUTH_FALSE; /* so a library's capitalised name is taken at its word */
    if (!types || !*name || !lists_word(described, name) ||
        (dot && (!*package || !lists_word(packages, package))))
        return TRUTH_EITHER;
    return truth_of(lists_word(types, name));
}

static Truth is_of_type(const Atom *atom, const Atom *type)
{
    if (type->kind == ATOM_BUILTIN || type->kind == ATOM_FOREIGN)
        return is_of_standard_type(atom, type->name);
    if (type->kind != ATOM_CLASS)
        return TRUTH_EITHER;
    if (atom->kind == ATOM_INSTANCE && class_derives_from(class_of(atom), type->cls))
        return TRUTH_TRUE;
    if (is_undescribed(type))
        return is_of_standard_type(atom, type->cls->name);
    if (atom->kind == ATOM_INSTANCE)
        return class_of(atom)->has_unknown_base ? TRUTH_EITHER : TRUTH_FALSE;
    if (atom->kind == ATOM_DATA)
        return type->cls->is_network ? TRUTH_FALSE : TRUTH_EITHER;
    return is_undescribed(atom) || atom->kind == ATOM_MEMBER ? TRUTH_EITHER : TRUTH_FALSE;
}

/* `classes` are all tested, as the items of a tuple are. */
Truth atom_is_instance(const Atom *atom, Value classes)
{
    Truth truth = TRUTH_FALSE;
    VALUE_EACH (type, classes) {
        Truth fits = is_of_type(atom, type);
        if (fits == TRUTH_TRUE)
            return fits;
        if (fits == TRUTH_EITHER)
            truth = fits;
    }
    return truth;
}

Truth atom_is_callable(const Atom *atom)
{

    const char *types = builtin_types_of(atom);
    return types ? truth_of(lists_word(types, "Callable")) : TRUTH_EITHER;
}
