#include "compiler/udf/assigned.h"
#include <string.h>

/* The variables that certainly have a value; NULL where control never arrives. A variable that is
 * ever unbound again is never in the set, so the set only grows along a path, and a loop needs no
 * second look. */
typedef uint64_t *State;

typedef struct {
    const Program *program;
    uint8_t *marks;
    Map bits; /* Variable to its position */
    size_t words;
    State state;
    State *at_breaks; /* of the innermost loop */
} Flow;

static void visit(Flow *flow, const AstNode *node);

static State copy(const Flow *flow, const uint64_t *state)
{
    if (!state)
        return NULL;
    State result = ARENA_ARRAY(flow->program->comp->arena, uint64_t, flow->words);
    memcpy(result, state, flow->words * sizeof *state);
    return result;
}

/* Where two paths meet. Both arguments are consumed. */
static State meet(const Flow *flow, State left, State right)
{
    if (!left || !right)
        return left ? left : right;
    for (size_t i = 0; i < flow->words; i++)
        left[i] &= right[i];
    return left;
}

static const size_t *bit_of(const Flow *flow, const AstNode *node)
{
    const Variable *variable = scopes_variable(flow->program->scopes, node);
    return variable ? map_get_pointer(&flow->bits, variable) : NULL;
}

static void bind_variable(Flow *flow, const AstNode *node)
{
    const size_t *bit = bit_of(flow, node);
    if (bit && *bit && flow->state)
        flow->state[*bit / 64] |= UINT64_C(1) << (*bit % 64);
}

static void read_variable(Flow *flow, const AstNode *name)
{
    const size_t *bit = bit_of(flow, name);
    if (!bit || !flow->state || !(flow->state[*bit / 64] >> (*bit % 64) & 1))
        flow->marks[name->index] |= FLOW_MAY_BE_UNBOUND;
}

static void visit_optional(Flow *flow, const AstNode *node)
{
    if (node)
        visit(flow, node);
}

static void visit_all(Flow *flow, AstList nodes)
{
    AST_EACH (node, nodes)
        visit_optional(flow, node);
}

/* Visits `nodes` from `start`, and returns the state after them. */
static State branch(Flow *flow, const uint64_t *start, AstList nodes)
{
    flow->state = copy(flow, start);
    visit_all(flow, nodes);
    return flow->state;
}

static State branch_one(Flow *flow, const uint64_t *start, const AstNode *node)
{
    flow->state = copy(flow, start);
    visit_optional(flow, node);
    return flow->state;
}

/* Only the first `certain` of the nodes are always evaluated. */
static void visit_short_circuit(Flow *flow, AstList nodes, size_t certain)
{
    visit_all(flow, (AstList){nodes.items, certain});
    State after = flow->state;
    branch(flow, after, (AstList){nodes.items + certain, nodes.count - certain});
    flow->state = after;
}

static bool is_always_true(const AstNode *test)
{
    return (ast_is_constant(test, CONSTANT_BOOL) || ast_is_constant(test, CONSTANT_INT)) &&
           test->constant.integer;
}

static void visit_loop(Flow *flow, const AstNode *node)
{
    bool is_for = node->kind == AST_FOR;
    visit(flow, is_for ? node->for_loop.iter : node->branch.test);
    State entry = flow->state;
    State at_breaks = NULL;
    State *outer = flow->at_breaks;
    flow->at_breaks = &at_breaks;
    branch_one(flow, entry, is_for ? node->for_loop.target : NULL);
    visit_all(flow, is_for ? node->for_loop.body : node->branch.body);
    flow->at_breaks = outer;
    State exhausted = !is_for && is_always_true(node->branch.test) ? NULL : entry;
    State after = branch(flow, exhausted, is_for ? node->for_loop.orelse : node->branch.orelse);
    flow->state = meet(flow, after, at_breaks);
}

static void visit_try(Flow *flow, const AstNode *node)
{
    State entry = flow->state;
    branch(flow, entry, node->try_block.body);
    visit_all(flow, node->try_block.orelse);
    State after = flow->state;
    AST_EACH (handler, node->try_block.handlers) {
        branch_one(flow, entry, handler->handler.type);
        visit_all(flow, handler->handler.body);
        after = meet(flow, after, flow->state);
    }
    State finished = branch(flow, entry, node->try_block.finalbody);
    for (size_t i = 0; after && finished && i < flow->words; i++)
        after[i] |= finished[i];
    flow->state = finished ? after : NULL;
}

/* A context manager may swallow an exception from anywhere after it was entered. */
static void visit_with(Flow *flow, const AstNode *node)
{
    visit(flow, node->with.items.items[0]);
    State entered = flow->state;
    branch(flow, entered, (AstList){node->with.items.items + 1, node->with.items.count - 1});
    visit_all(flow, node->with.body);
    flow->state = entered;
}

static void visit_comprehension(Flow *flow, const AstNode *node)
{
    const AstNode *first = node->comp.generators.items[0];
    visit(flow, first->generator.iter);
    State after = flow->state;
    flow->state = copy(flow, after);
    AST_EACH (generator, node->comp.generators) {
        if (generator != first)
            visit(flow, generator->generator.iter);
        visit(flow, generator->generator.target);
        visit_all(flow, generator->generator.ifs);
    }
    visit_optional(flow, node->comp.key);
    visit(flow, node->comp.value);
    flow->state = after;
}

/* What is bound when a function is created is still bound whenever it is called. */
static void visit_function(Flow *flow, const AstNode *node)
{
    bool is_def = node->kind != AST_LAMBDA;
    const AstNode *args = is_def ? node->function.args : node->lambda.args;
    if (is_def)
        visit_all(flow, node->function.decorators);
    visit_all(flow, args->arguments.defaults);
    visit_all(flow, args->arguments.kw_defaults);
    if (is_def && !node->function.decorators.count)
        bind_variable(flow, node);
    State after = flow->state;
    State *outer = flow->at_breaks;
    flow->at_breaks = NULL;
    flow->state = copy(flow, after);
    AST_EACH_CHILD (child, args)
        if (child->kind == AST_ARG)
            bind_variable(flow, child);
    if (is_def)
        visit_all(flow, node->function.body);
    else
        visit(flow, node->lambda.body);
    if (flow->state)
        flow->marks[node->index] |= FLOW_FALLS_OFF_END;
    flow->at_breaks = outer;
    flow->state = after;
    if (is_def)
        bind_variable(flow, node);
}

static void visit_choice(Flow *flow, const AstNode *node)
{
    bool is_statement = node->kind == AST_IF;
    visit(flow, is_statement ? node->branch.test : node->if_exp.test);
    State entry = flow->state;
    State taken = is_statement ? branch(flow, entry, node->branch.body)
                               : branch_one(flow, entry, node->if_exp.body);
    State other = is_statement ? branch(flow, entry, node->branch.orelse)
                               : branch_one(flow, entry, node->if_exp.orelse);
    flow->state = meet(flow, taken, other);
}

static void visit_assignment(Flow *flow, const AstNode *node)
{
    if (node->kind == AST_ASSIGN) {
        visit(flow, node->assign.value);
        visit_all(flow, node->assign.targets);
    } else if (node->kind == AST_NAMED_EXPR) {
        visit(flow, node->named_expr.value);
        visit(flow, node->named_expr.target);
    } else if (node->kind == AST_ANN_ASSIGN && node->ann_assign.value) {
        visit(flow, node->ann_assign.value);
        visit(flow, node->ann_assign.target);
    } else if (node->kind == AST_AUG_ASSIGN) {
        const AstNode *target = node->aug_assign.target;
        if (target->kind == AST_NAME)
            read_variable(flow, target);
        visit(flow, target);
        visit(flow, node->aug_assign.value);
    }
}

static void visit_children(Flow *flow, const AstNode *node)
{
    AST_EACH_CHILD (child, node)
        visit(flow, child);
}

static void visit_assert(Flow *flow, const AstNode *node)
{
    visit(flow, node->assertion.test);
    State passed = flow->state;
    branch_one(flow, passed, node->assertion.msg);
    flow->state = passed;
}

static void visit_dict(Flow *flow, const AstNode *node)
{
    for (size_t i = 0; i < node->dict.values.count; i++) {
        visit_optional(flow, node->dict.keys.items[i]);
        visit(flow, node->dict.values.items[i]);
    }
}

static void visit(Flow *flow, const AstNode *node)
{
    if (!flow->state && ast_is_statement(node))
        flow->marks[node->index] |= FLOW_UNREACHABLE;
    switch (node->kind) {
    case AST_NAME:
        if (node->context == CONTEXT_STORE)
            bind_variable(flow, node);
        else
            read_variable(flow, node);
        break;
    case AST_ALIAS:
        bind_variable(flow, node);
        break;
    case AST_ASSIGN:
    case AST_NAMED_EXPR:
    case AST_ANN_ASSIGN:
    case AST_AUG_ASSIGN:
        visit_assignment(flow, node);
        break;
    case AST_IF:
    case AST_IF_EXP:
        visit_choice(flow, node);
        break;
    case AST_FOR:
    case AST_WHILE:
        visit_loop(flow, node);
        break;
    case AST_TRY:
        visit_try(flow, node);
        break;
    case AST_WITH:
        visit_with(flow, node);
        break;
    case AST_ASSERT:
        visit_assert(flow, node);
        break;
    case AST_DICT:
        visit_dict(flow, node);
        break;
    case AST_BOOL_OP:
        visit_short_circuit(flow, node->bool_op.values, 1);
        break;
    case AST_COMPARE:
        visit(flow, node->compare.left);
        visit_short_circuit(flow, node->compare.comparators, 1);
        break;
    case AST_FUNCTION_DEF:
    case AST_LAMBDA:
        visit_function(flow, node);
        break;
    case AST_BREAK:
        if (flow->at_breaks)
            *flow->at_breaks = meet(flow, *flow->at_breaks, flow->state);
        flow->state = NULL;
        break;
    case AST_CONTINUE:
    case AST_RETURN:
    case AST_RAISE:
        visit_children(flow, node);
        flow->state = NULL;
        break;
    default:
        if (ast_is_comprehension(node))
            visit_comprehension(flow, node);
        else
            visit_children(flow, node);
    }
}

static bool is_ever_unbound(const Variable *variable)
{
    VEC_EACH (const AstNode *, definition, &variable->definitions)
        if ((*definition)->kind == AST_EXCEPT_HANDLER ||
            ((*definition)->kind == AST_NAME && (*definition)->context == CONTEXT_DEL))
            return true;
    return false;
}

/* Position 0 is never set, and belongs to every variable that can lose its value. */
static void number_variables(Flow *flow, const AstNode *root)
{
    Arena *arena = flow->program->comp->arena;
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        const Variable *variable =
            node->kind == AST_NAME ? scopes_variable(flow->program->scopes, node) : NULL;
        if (!variable || variable->scope->kind == SCOPE_MODULE ||
            map_get_pointer(&flow->bits, variable))
            continue;
        size_t *bit = ARENA_NEW(arena, size_t);
        *bit = is_ever_unbound(variable) ? 0 : flow->bits.count + 1;
        map_put_pointer(arena, &flow->bits, variable, bit);
    }
    flow->words = (flow->bits.count + 1) / 64 + 1;
}

void assigned_analyse(const Program *program, const AstNode *root, uint8_t *marks)
{
    if (marks[root->index] & FLOW_ANALYSED)
        return;
    marks[root->index] |= FLOW_ANALYSED;
    Flow flow = {.program = program, .marks = marks};
    number_variables(&flow, root);
    flow.state = ARENA_ARRAY(program->comp->arena, uint64_t, flow.words);
    visit(&flow, root);
}
