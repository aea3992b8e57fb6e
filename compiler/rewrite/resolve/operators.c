/* Arithmetic is folded only on single constants; lists, dicts and strings are followed. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <math.h>

enum {
    MAX_FOLDED = 1 << 30, /* so that no product overflows */
    MAX_REPETITION = 16,
};

static Value fold_integers(Interpreter *in, AstOperator op, int64_t left, int64_t right)
{
    switch (op) {
    case OP_ADD:
        return value_from_integer(in, left + right);
    case OP_SUB:
        return value_from_integer(in, left - right);
    case OP_MULT:
        return value_from_integer(in, left * right);
    case OP_FLOOR_DIV:
        return left >= 0 && right > 0 ? value_from_integer(in, left / right) : in->number;
    case OP_MOD:
        return left >= 0 && right > 0 ? value_from_integer(in, left % right) : in->number;
    case OP_DIV:
        return right ? value_from_real(in, (double)left / (double)right) : in->number;
    default:
        return in->number;
    }
}

static Value fold_reals(Interpreter *in, AstOperator op, double left, double right)
{
    switch (op) {
    case OP_ADD:
        return value_from_real(in, left + right);
    case OP_SUB:
        return value_from_real(in, left - right);
    case OP_MULT:
        return value_from_real(in, left * right);
    case OP_DIV:
        return right != 0 ? value_from_real(in, left / right) : in->number;
    default:
        return in->number;
    }
}

static double real_of(const AstConstant *number)
{
    return number->kind == CONSTANT_FLOAT ? number->real : (double)number->integer;
}

static Value fold(Interpreter *in, AstOperator op, const AstConstant *left,
                  const AstConstant *right)
{
    if (!(fabs(real_of(left)) < MAX_FOLDED && fabs(real_of(right)) < MAX_FOLDED))
        return in->number;
    if (left->kind == CONSTANT_INT && right->kind == CONSTANT_INT)
        return fold_integers(in, op, left->integer, right->integer);
    return fold_reals(in, op, real_of(left), real_of(right));
}

static const Atom *first_sequence(Value value)
{
    VALUE_EACH (atom, value)
        if (atom->kind == ATOM_SEQUENCE || container_traits(atom))
            return atom;
    return NULL;
}

static bool has_sequential(Value value)
{
    VALUE_EACH (atom, value)
        if (container_traits(atom) & API_SEQUENTIAL)
            return true;
    return false;
}

static Value concatenate(Interpreter *in, Form form, Value left, Value right, Origin at)
{
    Value sum = sequence_from(in, form, iterate(in, left, at));
    object_extend(in, sum.items[0]->object, iterate(in, right, at), true);
    return sum;
}

static Value repeat(Interpreter *in, Form form, Value sequence, Value times, Origin at)
{
    ElementVec elements = iterate(in, sequence, at);
    const AstConstant *count = value_constant(times);
    bool is_short = count && count->kind == CONSTANT_INT && count->integer <= MAX_REPETITION &&
                    elements.count <= MAX_REPETITION;
    const Atom *product = sequence_new(in, form, 0);
    for (int64_t i = 0; i < (is_short ? count->integer : 1); i++)
        object_extend(in, product->object, elements, true);
    VEC_EACH (Element, element, &product->object->elements) {
        element->optional |= !is_short;
        element->repeated |= !is_short;
    }
    return value_of(product);
}

static bool has_text(Value value)
{
    VALUE_EACH (atom, value)
        if (atom_is_constant(atom, CONSTANT_STR) ||
            (atom->kind == ATOM_DATA && atom->form == FORM_TEXT))
            return true;
    return false;
}

static Value apply_to_text(Interpreter *in, AstOperator op, Value left, Value right, Origin at)
{
    if (op == OP_ADD)
        return text_concatenate(in, left, right);
    if (op != OP_MOD || left.count != 1)
        return in->data;
    Element only = {.value = right};
    bool is_tuple = value_has(right, ATOM_SEQUENCE);
    return text_interpolate(in, left.items[0], '%',
                            is_tuple ? iterate(in, right, at) : (ElementVec){&only, 1, 1});
}

static Value apply_to_sequence(Interpreter *in, AstOperator op, Value left, Value right, Origin at)
{
    const Atom *on_left = first_sequence(left);
    const Atom *sequence = on_left ? on_left : first_sequence(right);
    if (!sequence)
        return NO_VALUE;
    Value result = op == OP_MULT ? repeat(in, sequence->form, on_left ? left : right,
                                          on_left ? right : left, at)
                                 : concatenate(in, sequence->form, left, right, at);
    if (op != OP_ADD && op != OP_MULT)
        object_disorder(in, result.items[0]->object);
    if (has_sequential(left) || has_sequential(right))
        VEC_PUSH(in->arena, &in->result.joins, result.items[0]);
    return result;
}

static bool may_be_scalar(Value value)
{
    VALUE_EACH (atom, value)
        if (atom->kind != ATOM_SEQUENCE)
            return true;
    return false;
}

Value apply_operator(Interpreter *in, AstOperator op, Value left, Value right, Origin at)
{
    if (left.count == 1 && right.count == 1 && atom_is_number(left.items[0]) &&
        atom_is_number(right.items[0]))
        return fold(in, op, left.items[0]->constant, right.items[0]->constant);
    if (has_text(left) || (op == OP_ADD && has_text(right)))
        return apply_to_text(in, op, left, right, at);
    if (op == OP_BIT_OR && (value_has(left, ATOM_DICT) || value_has(right, ATOM_DICT))) {
        const Atom *merged = dict_new(in);
        dict_update(in, merged->object, left, at, true);
        dict_update(in, merged->object, right, at, true);
        return value_of(merged);
    }
    if (op == OP_BIT_OR && (value_has(left, ATOM_CLASS) || value_has(right, ATOM_CLASS)))
        return tuple_of(in, (Value[]){left, right}, 2); /* a union, as isinstance takes it */
    Value sequence = apply_to_sequence(in, op, left, right, at);
    if (sequence.count && !(may_be_scalar(left) && may_be_scalar(right)))
        return sequence;
    return value_join(in, sequence, in->number);
}

Value evaluate_unary_op(Interpreter *in, const AstNode *node)
{
    if (node->unary_op.op == OP_NOT) {
        Truth truth = evaluate_test(in, node->unary_op.operand);
        return value_from_truth(in, truth == TRUTH_EITHER ? truth : truth ^ TRUTH_EITHER);
    }
    Value operand = evaluate(in, node->unary_op.operand);
    if (operand.count != 1 || !atom_is_number(operand.items[0]) || node->unary_op.op == OP_INVERT)
        return in->number;
    const AstConstant *number = operand.items[0]->constant;
    if (node->unary_op.op == OP_UADD)
        return operand;
    return number->kind == CONSTANT_INT ? value_from_integer(in, -number->integer)
                                        : value_from_real(in, -number->real);
}
