/* Expressions: a row for each kind, and the small ones themselves. */
#include "compiler/rewrite/resolve/interpreter.h"

typedef Value Evaluator(Interpreter *in, const AstNode *node);

static Value evaluate_constant(Interpreter *in, const AstNode *node)
{
    if (node->constant.kind == CONSTANT_NONE)
        return in->none;
    if (node->constant.kind == CONSTANT_BOOL)
        return node->constant.integer ? in->yes : in->no;
    if (node->constant.kind == CONSTANT_INT && node->constant.integer < SMALL_INTEGERS)
        return value_from_integer(in, node->constant.integer);
    void **note = &in->at.module->notes[node->index];
    if (!*note)
        *note = (void *)value_from_constant(in, &node->constant).items[0];
    return value_of(*note);
}

static Value evaluate_name(Interpreter *in, const AstNode *node)
{
    return name_at(in, variable_load(in, node), origin_of(in, node), false);
}

static Value evaluate_named_expr(Interpreter *in, const AstNode *node)
{
    Value value = evaluate(in, node->named_expr.value);
    variable_store(in, node->named_expr.target, value);
    return value;
}

static Value evaluate_bin_op(Interpreter *in, const AstNode *node)
{
    Value left = evaluate(in, node->bin_op.left);
    Value right = evaluate(in, node->bin_op.right);
    return apply_operator(in, node->bin_op.op, left, right, origin_of(in, node));
}

static Value evaluate_sequence(Interpreter *in, const AstNode *node)
{
    Form form = FORM_ANY;
    if (node->kind != AST_SET)
        form = node->kind == AST_LIST ? FORM_LIST : FORM_TUPLE;
    const Atom *sequence = sequence_new(in, form, node->sequence.items.count);
    AST_EACH (item, node->sequence.items) {
        Origin at = origin_of(in, item);
        if (item->kind == AST_STARRED) {
            ElementVec spread = iterate(in, evaluate(in, item->wrapper.value), at);
            object_extend(in, sequence->object, spread, true);
        } else {
            Element element = {
                .value = evaluate(in, item), .unordered = node->kind == AST_SET, .written = at};
            VEC_PUSH(in->arena, &sequence->object->elements, element);
        }
    }
    return value_of(sequence);
}

static Value evaluate_dict(Interpreter *in, const AstNode *node)
{
    const Atom *dict = dict_new(in);
    for (size_t i = 0; i < node->dict.values.count; i++) {
        const AstNode *key_node = node->dict.keys.items[i];
        Value key = key_node ? evaluate(in, key_node) : NO_VALUE;
        Origin written = origin_of(in, node->dict.values.items[i]);
        Value value = evaluate(in, written.node);
        if (key_node) {
            note_uses(in, key, (Use){.kind = USE_COMPARE, .at = origin_of(in, key_node)});
            entries_store(in, dict->object, key, value, written, true);
        } else {
            dict_update(in, dict->object, value, written, true);
        }
    }
    return value_of(dict);
}

/* A generator is run to its end when it is called, and gives the list of what it yields. */
static Value evaluate_yield(Interpreter *in, const AstNode *node)
{
    const AstNode *operand = node->wrapper.value;
    Element element = {.value = operand ? evaluate(in, operand) : in->none};
    const Atom *yielded = in->at.frame->function->yielded;
    if (!yielded || !operand)
        return in->unknown;
    element.written = origin_of(in, operand);
    if (node->kind == AST_YIELD_FROM)
        object_extend(in, yielded->object, iterate(in, element.value, element.written), true);
    else
        object_append(in, yielded->object, element, true);
    return in->unknown;
}

static Value evaluate_operand(Interpreter *in, const AstNode *node)
{
    return evaluate(in, node->wrapper.value);
}

static Value evaluate_parts(Interpreter *in, const AstNode *node)
{
    AST_EACH_CHILD (child, node)
        evaluate(in, child);
    return in->data;
}

static Value evaluate_opaque(Interpreter *in, const AstNode *node)
{
    AST_EACH_CHILD (child, node)
        note_escape(in, evaluate(in, child), in->unknown, origin_of(in, node));
    return in->unknown;
}

static Evaluator *const evaluators[AST_KIND_COUNT] = {
    [AST_BOOL_OP] = evaluate_bool_op,
    [AST_NAMED_EXPR] = evaluate_named_expr,
    [AST_BIN_OP] = evaluate_bin_op,
    [AST_UNARY_OP] = evaluate_unary_op,
    [AST_LAMBDA] = evaluate_lambda,
    [AST_IF_EXP] = evaluate_if_exp,
    [AST_DICT] = evaluate_dict,
    [AST_SET] = evaluate_sequence,
    [AST_LIST_COMP] = evaluate_comprehension,
    [AST_SET_COMP] = evaluate_comprehension,
    [AST_DICT_COMP] = evaluate_comprehension,
    [AST_GENERATOR_EXP] = evaluate_comprehension,
    [AST_AWAIT] = evaluate_operand,
    [AST_YIELD] = evaluate_yield,
    [AST_YIELD_FROM] = evaluate_yield,
    [AST_COMPARE] = evaluate_compare,
    [AST_CALL] = evaluate_call,
    [AST_FORMATTED_VALUE] = evaluate_parts,
    [AST_INTERPOLATION] = evaluate_parts,
    [AST_JOINED_STR] = evaluate_joined_str,
    [AST_TEMPLATE_STR] = evaluate_parts,
    [AST_CONSTANT] = evaluate_constant,
    [AST_ATTRIBUTE] = evaluate_attribute,
    [AST_SUBSCRIPT] = evaluate_subscript,
    [AST_STARRED] = evaluate_operand,
    [AST_NAME] = evaluate_name,
    [AST_LIST] = evaluate_sequence,
    [AST_TUPLE] = evaluate_sequence,
    [AST_SLICE] = evaluate_parts,
};

Value evaluate(Interpreter *in, const AstNode *node)
{
    Evaluator *evaluator = evaluators[node->kind];
    spend(in, 1);
    in->nesting++;
    Value value = evaluator ? evaluator(in, node) : evaluate_opaque(in, node);
    in->nesting--;
    return value;
}

Value evaluate_branch(Interpreter *in, const AstNode *node)
{
    in->at.module->flags[node->index] |= NODE_VISITED;
    return evaluate(in, node);
}
