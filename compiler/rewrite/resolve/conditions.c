/* Which way a test goes, and what each way says of the variables in it. After
 * `if norm is None: norm = nn.BatchNorm2d`, `norm` is no longer None. */
#include "compiler/rewrite/resolve/interpreter.h"

static Truth truth_of(bool holds)
{
    return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

static Truth constant_truth(const AstConstant *constant)
{
    switch (constant->kind) {
    case CONSTANT_NONE:
        return TRUTH_FALSE;
    case CONSTANT_BOOL:
    case CONSTANT_INT:
        return truth_of(constant->integer != 0);
    case CONSTANT_FLOAT:
    case CONSTANT_IMAGINARY:
        return truth_of(constant->real != 0);
    case CONSTANT_ELLIPSIS:
        return TRUTH_TRUE;
    default:
        return truth_of(constant->text.length != 0);
    }
}

static Truth collection_truth(Interpreter *in, Object *object)
{
    Truth truth = TRUTH_FALSE;
    registry_fill(in, object);
    VEC_EACH (Element, element, &object->elements) {
        if (!element->optional && !element->repeated)
            return TRUTH_TRUE;
        truth = TRUTH_EITHER;
    }
    for (size_t i = 0; object->table && i < object->table->entries.count; i++) {
        if (!object->table->entries.items[i]->optional)
            return TRUTH_TRUE;
        truth = TRUTH_EITHER;
    }
    object->surveyed = in->clock;
    return truth;
}

static Truth instance_truth(const Interpreter *in, const Atom *instance)
{
    const Class *cls = class_of(instance);
    bool may_be_empty = container_traits(instance) || instance->object->payload ||
                        cls->has_unknown_base || class_member(cls, in->names.len, NULL) ||
                        class_member(cls, in->names.truth, NULL);
    return may_be_empty ? TRUTH_EITHER : TRUTH_TRUE;
}

Truth atom_truth(Interpreter *in, const Atom *atom)
{
    switch (atom->kind) {
    case ATOM_CONSTANT:
        return constant_truth(atom->constant);
    case ATOM_SEQUENCE:
    case ATOM_DICT:
        return collection_truth(in, atom->object);
    case ATOM_INSTANCE:
        return instance_truth(in, atom);
    case ATOM_FOREIGN:
        return atom->symbol && atom->symbol->kind != API_OTHER ? TRUTH_TRUE : TRUTH_EITHER;
    case ATOM_CLASS:
        return atom->cls->symbol || atom->cls->definition.node ? TRUTH_TRUE : TRUTH_EITHER;
    case ATOM_MODULE:
    case ATOM_BUILTIN:
    case ATOM_PARTIAL:
    case ATOM_FUNCTION:
        return TRUTH_TRUE;
    default:
        return TRUTH_EITHER;
    }
}

Truth value_truth(Interpreter *in, Value value)
{
    unsigned truth = 0;
    for (size_t i = 0; i < value.count && truth != TRUTH_EITHER; i++)
        truth |= atom_truth(in, value.items[i]);
    return truth ? (Truth)truth : TRUTH_EITHER;
}

static Value keep_by_truth(Interpreter *in, Value value, Truth wanted)
{
    size_t start = gather_begin(in);
    VALUE_EACH (atom, value)
        if (atom_truth(in, atom) & wanted)
            gather(in, value_of(atom));
    return gather_end(in, start);
}

/* Also gives the truth of the whole, which the value alone does not keep: `unknown and False`. */
static Value short_circuit(Interpreter *in, const AstNode *node, Truth *whole)
{
    Truth goes_on = node->bool_op.op == OP_AND ? TRUTH_TRUE : TRUTH_FALSE;
    Truth stops = goes_on ^ TRUTH_EITHER;
    AstList operands = node->bool_op.values;
    Value result = NO_VALUE;
    unsigned truths = 0;
    Fork fork = {0};
    bool forked = false;
    for (size_t i = 0; i < operands.count; i++) {
        Value value = evaluate_branch(in, operands.items[i]);
        Truth truth = value_truth(in, value);
        bool last = i + 1 == operands.count;
        truths |= last ? truth : truth & stops;
        result = value_join(in, result, last ? value : keep_by_truth(in, value, stops));
        if (last)
            break;
        if (truth == stops && !in->at.frame->function->exhaustive) {
            note_pruned(in, operands.items[i + 1]);
            break;
        }
        if (truth != goes_on && !forked) {
            fork = fork_begin(in);
            forked = true;
        }
        if (forked)
            assume(in, operands.items[i], goes_on == TRUTH_TRUE);
    }
    if (forked)
        fork_merge(in, &fork);
    *whole = (Truth)truths;
    return result;
}

Value evaluate_bool_op(Interpreter *in, const AstNode *node)
{
    Truth whole;
    return short_circuit(in, node, &whole);
}

Truth evaluate_test(Interpreter *in, const AstNode *test)
{
    Truth truth;
    if (test->kind == AST_BOOL_OP)
        short_circuit(in, test, &truth);
    else
        truth = value_truth(in, evaluate(in, test));
    return in->at.frame->function->exhaustive ? TRUTH_EITHER : truth;
}

Value evaluate_if_exp(Interpreter *in, const AstNode *node)
{
    Truth truth = evaluate_test(in, node->if_exp.test);
    if (truth != TRUTH_EITHER) {
        note_pruned(in, truth == TRUTH_TRUE ? node->if_exp.orelse : node->if_exp.body);
        return evaluate_branch(in, truth == TRUTH_TRUE ? node->if_exp.body : node->if_exp.orelse);
    }
    Fork fork = fork_begin(in);
    assume(in, node->if_exp.test, true);
    Value first = evaluate_branch(in, node->if_exp.body);
    fork_switch(in, &fork);
    assume(in, node->if_exp.test, false);
    Value second = evaluate_branch(in, node->if_exp.orelse);
    fork_join(in, &fork, true, true);
    return value_join(in, first, second);
}

/* `norm in FUSED_NORMS` */
static void assume_membership(Interpreter *in, const AstNode *test, bool is_member)
{
    const AstNode *name = test->compare.comparators.items[0];
    Cell *cell = name->kind == AST_NAME ? variable_to_narrow(in, test->compare.left) : NULL;
    Value holder = cell && cell->value.count > 1 ? variable_load(in, name) : NO_VALUE;
    if (holder.count != 1)
        return;
    size_t start = gather_begin(in);
    VALUE_EACH (atom, cell->value)
        if (atom_contains(in, holder.items[0], atom) & truth_of(is_member))
            gather(in, value_of(atom));
    cell_narrow(in, cell, gather_end(in, start));
}

/* `name is None`, `name == "relu"` and their negations. */
static void assume_comparison(Interpreter *in, const AstNode *test, bool outcome)
{
    const AstNode *other = test->compare.comparators.items[0];
    AstOperator op = test->compare.ops.items[0];
    if (test->compare.ops.count == 1 && (op == OP_IN || op == OP_NOT_IN))
        assume_membership(in, test, outcome == (op == OP_IN));
    bool negated = op == OP_IS_NOT || op == OP_NOT_EQ;
    if (test->compare.ops.count != 1 || other->kind != AST_CONSTANT ||
        (!negated && op != OP_IS && op != OP_EQ))
        return;
    Cell *cell = variable_to_narrow(in, test->compare.left);
    if (!cell)
        return;
    const Atom *constant = evaluate(in, other).items[0];
    bool equal = outcome != negated;
    bool is_exact =
        atom_is_constant(constant, CONSTANT_NONE) || atom_is_constant(constant, CONSTANT_STR);
    if (!equal && (op == OP_IS || op == OP_IS_NOT) && !is_exact)
        return; /* `1 is not True`, though they are equal */
    size_t start = gather_begin(in);
    VALUE_EACH (atom, cell->value)
        if (atoms_equal(atom, constant) & truth_of(equal))
            gather(in, value_of(equal && is_exact && atom_is_opaque(atom) ? constant : atom));
    cell_narrow(in, cell, gather_end(in, start));
}

/* A member that passes a type test is known to be of one of its classes. */
static void gather_as_instance(Interpreter *in, const Atom *atom, Value classes)
{
    if (atom->kind != ATOM_MEMBER || atom->cls) {
        gather(in, value_of(atom));
        return;
    }
    VALUE_EACH (cls, classes) {
        Atom *member = atom_copy(in, atom);
        member->cls = cls->kind == ATOM_CLASS ? cls->cls : NULL;
        gather(in, value_of(member));
    }
}

static void assume_call(Interpreter *in, const AstNode *test, bool outcome)
{
    const CallRecord *record = in->at.module->notes[test->index];
    Cell *cell = test->call.args.count ? variable_to_narrow(in, test->call.args.items[0]) : NULL;
    bool asks_callable = ast_is_name(test->call.func, "callable");
    if (!cell || !record || (!record->tested_classes.count && !asks_callable))
        return;
    size_t start = gather_begin(in);
    VALUE_EACH (atom, cell->value) {
        Truth truth =
            asks_callable ? atom_is_callable(atom) : atom_is_instance(atom, record->tested_classes);
        if (!(truth & truth_of(outcome)))
            continue;
        if (outcome && !asks_callable)
            gather_as_instance(in, atom, record->tested_classes);
        else
            gather(in, value_of(atom));
    }
    cell_narrow(in, cell, gather_end(in, start));
}

void assume(Interpreter *in, const AstNode *test, bool outcome)
{
    if (test->kind == AST_UNARY_OP && test->unary_op.op == OP_NOT) {
        assume(in, test->unary_op.operand, !outcome);
    } else if (test->kind == AST_BOOL_OP && outcome == (test->bool_op.op == OP_AND)) {
        AST_EACH (operand, test->bool_op.values)
            assume(in, operand, outcome);
    } else if (test->kind == AST_COMPARE) {
        assume_comparison(in, test, outcome);
    } else if (test->kind == AST_CALL) {
        assume_call(in, test, outcome);
    } else {
        Cell *cell = variable_to_narrow(in, test);
        if (cell && cell->value.count > 1)
            cell_narrow(in, cell, keep_by_truth(in, cell->value, truth_of(outcome)));
    }
}
