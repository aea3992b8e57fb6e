/* Statements: a row and a small function for each kind. */
#include "compiler/rewrite/resolve/interpreter.h"

typedef Flow Executor(Interpreter *in, const AstNode *node);

void note_pruned(Interpreter *in, const AstNode *node)
{
    uint8_t *flags = &in->at.module->flags[node->index];
    Definition *definition = in->at.frame->function->definition;
    if (definition && !(*flags & (NODE_VISITED | NODE_PRUNED))) {
        *flags |= NODE_PRUNED;
        VEC_PUSH(in->arena, &definition->pruned, node);
    }
}

static size_t starred_position(AstList targets)
{
    size_t position = 0;
    while (position < targets.count && targets.items[position]->kind != AST_STARRED)
        position++;
    return position;
}

static void unpack_loosely(Interpreter *in, AstList targets, ElementVec elements)
{
    Value any = elements_join(in, elements);
    AST_EACH (target, targets) {
        if (target->kind == AST_STARRED)
            assign_target(in, target->wrapper.value, sequence_repeating(in, any), NOWHERE);
        else
            assign_target(in, target, any, NOWHERE);
    }
}

/* Tuples of another length would raise, so they need not blur the ones that fit. */
static Value fitting_length(Interpreter *in, Value value, size_t length)
{
    size_t start = gather_begin(in);
    VALUE_EACH (atom, value)
        if (atom->kind != ATOM_SEQUENCE || atom->object->elements.count == length ||
            !elements_are_exact(atom->object->elements))
            gather(in, value_of(atom));
    return gather_end(in, start);
}

static void unpack(Interpreter *in, const AstNode *pattern, Value value)
{
    AstList targets = pattern->sequence.items;
    size_t star = starred_position(targets);
    if (star == targets.count && value.count > 1)
        value = fitting_length(in, value, targets.count);
    ElementVec elements = iterate_fixed(in, value, origin_of(in, pattern));
    bool fits = star < targets.count ? elements.count + 1 >= targets.count
                                     : elements.count == targets.count;
    if (!fits || !elements_are_exact(elements)) {
        unpack_loosely(in, targets, elements);
        return;
    }
    size_t rest = elements.count + 1 - targets.count;
    for (size_t i = 0; i < targets.count; i++) {
        if (i == star) {
            ElementVec taken = {rest ? elements.items + star : NULL, rest, rest};
            assign_target(in, targets.items[i]->wrapper.value, sequence_from(in, FORM_LIST, taken),
                          NOWHERE);
        } else {
            const Element *element = &elements.items[i < star ? i : i + rest - 1];
            assign_target(in, targets.items[i], element->value, element->written);
        }
    }
}

void assign_target(Interpreter *in, const AstNode *target, Value value, Origin written)
{
    switch (target->kind) {
    case AST_NAME:
        variable_store(in, target, value);
        break;
    case AST_ATTRIBUTE:
        attribute_store_named(in, evaluate(in, target->attribute.value), target->attribute.attr,
                              value, origin_of(in, target), written);
        break;
    case AST_SUBSCRIPT:
        item_store(in, target, value, written);
        break;
    case AST_TUPLE:
    case AST_LIST:
        unpack(in, target, value);
        break;
    default:
        break;
    }
}

static Flow execute_assign(Interpreter *in, const AstNode *node)
{
    Value value = evaluate(in, node->assign.value);
    AST_EACH (target, node->assign.targets)
        assign_target(in, target, value, origin_of(in, node->assign.value));
    return FLOW_NEXT;
}

static Flow execute_ann_assign(Interpreter *in, const AstNode *node)
{
    const AstNode *value = node->ann_assign.value;
    if (value)
        assign_target(in, node->ann_assign.target, evaluate(in, value), origin_of(in, value));
    return FLOW_NEXT;
}

/* `layers += [...]` and `options |= {...}` change the object itself. */
static bool update_in_place(Interpreter *in, const AstNode *node, const Atom *left, Value right,
                            bool certain)
{
    Origin at = origin_of(in, node->aug_assign.value);
    if (node->aug_assign.op == OP_BIT_OR && left->kind == ATOM_DICT) {
        dict_update(in, left->object, right, at, certain);
        return true;
    }
    if (node->aug_assign.op != OP_ADD)
        return false;
    if (left->kind == ATOM_SEQUENCE && left->form == FORM_LIST) {
        object_extend(in, left->object, iterate(in, right, at), certain);
        return true;
    }
    if (!container_traits(left))
        return false;
    ElementVec added = iterate(in, right, at);
    VEC_EACH (Element, element, &added)
        container_add(in, left, *element, certain);
    return true;
}

static Flow execute_aug_assign(Interpreter *in, const AstNode *node)
{
    const AstNode *target = node->aug_assign.target;
    Value left = merge_sequences(in, evaluate(in, target), FORM_TUPLE, origin_of(in, target));
    Value right = evaluate(in, node->aug_assign.value);
    size_t start = gather_begin(in);
    bool rebinds = false;
    VALUE_EACH (atom, left) {
        Value result = value_of(atom);
        if (!update_in_place(in, node, atom, right, left.count == 1)) {
            result = apply_operator(in, node->aug_assign.op, result, right, origin_of(in, node));
            rebinds = true;
        }
        gather(in, result);
    }
    Value result = gather_end(in, start);
    if (rebinds)
        assign_target(in, target, result, NOWHERE);
    return FLOW_NEXT;
}

static void delete_target(Interpreter *in, const AstNode *target)
{
    if (target->kind == AST_SUBSCRIPT) {
        item_delete(in, target);
    } else if (target->kind == AST_ATTRIBUTE) {
        attribute_store_named(in, evaluate(in, target->attribute.value), target->attribute.attr,
                              NO_VALUE, origin_of(in, target), NOWHERE);
    } else if (target->kind != AST_NAME) {
        AST_EACH_CHILD (child, target)
            delete_target(in, child);
    }
}

static Flow execute_delete(Interpreter *in, const AstNode *node)
{
    AST_EACH (target, node->assign.targets)
        delete_target(in, target);
    return FLOW_NEXT;
}

static Flow execute_return(Interpreter *in, const AstNode *node)
{
    Value value = node->wrapper.value ? evaluate(in, node->wrapper.value) : in->none;
    Frame *frame = in->at.frame;
    frame->result = value_join(in, frame->result, value);
    frame->jumps++;
    frame->returns++;
    frame_note_exit(in);
    return FLOW_RETURN;
}

static Flow execute_raise(Interpreter *in, const AstNode *node)
{
    AST_EACH_CHILD (child, node)
        evaluate(in, child);
    return FLOW_RAISE;
}

static Flow execute_jump(Interpreter *in, const AstNode *node)
{
    jump_record(in);
    return node->kind == AST_BREAK ? FLOW_BREAK : FLOW_CONTINUE;
}

static Flow either_flow(Flow first, Flow second)
{
    return first < second ? first : second;
}

static bool is_type_checking(const AstNode *test)
{
    return ast_is_name(test, "TYPE_CHECKING") ||
           (test->kind == AST_ATTRIBUTE && string_equal(test->attribute.attr, "TYPE_CHECKING"));
}

static Flow execute_if(Interpreter *in, const AstNode *node)
{
    const AstNode *test = node->branch.test;
    if (in->at.frame == in->at.module->frame && is_type_checking(test)) {
        VEC_PUSH(in->arena, &in->at.module->deferred, node);
        return execute_block(in, node->branch.orelse);
    }
    if (is_main_block(node))
        return FLOW_NEXT;
    Truth truth = evaluate_test(in, test);
    if (truth != TRUTH_EITHER) {
        AstList skipped = truth == TRUTH_TRUE ? node->branch.orelse : node->branch.body;
        if (skipped.count)
            note_pruned(in, skipped.items[0]);
        return execute_block(in, truth == TRUTH_TRUE ? node->branch.body : node->branch.orelse);
    }
    Fork fork = fork_begin(in);
    assume(in, test, true);
    Flow first = execute_block(in, node->branch.body);
    fork_switch(in, &fork);
    assume(in, test, false);
    Flow second = execute_block(in, node->branch.orelse);
    fork_join(in, &fork, first == FLOW_NEXT, second == FLOW_NEXT);
    return either_flow(first, second);
}

static Flow execute_assert(Interpreter *in, const AstNode *node)
{
    Truth truth = value_truth(in, evaluate(in, node->assertion.test));
    if (node->assertion.msg)
        evaluate(in, node->assertion.msg);
    if (truth == TRUTH_EITHER)
        assume(in, node->assertion.test, true);
    return FLOW_NEXT;
}

static Flow execute_with(Interpreter *in, const AstNode *node)
{
    AST_EACH (item, node->with.items) {
        Value manager = evaluate(in, item->with_item.context_expr);
        if (item->with_item.optional_vars)
            assign_target(in, item->with_item.optional_vars, value_join(in, manager, in->unknown),
                          NOWHERE);
    }
    Flow flow = execute_block(in, node->with.body);
    return flow == FLOW_RAISE ? FLOW_NEXT : flow; /* the manager may swallow it */
}

static Flow execute_maybe(Interpreter *in, AstList block)
{
    Fork fork = fork_begin(in);
    Flow flow = execute_block(in, block);
    fork_merge(in, &fork);
    return flow;
}

/* The body may stop anywhere, so each of its assignments may or may not be seen afterwards. */
static Flow execute_guarded(Interpreter *in, AstList block)
{
    Fork fork = fork_begin(in);
    JumpTarget stops = {.trail_mark = in->trail.count, .taken = true};
    Flow flow = execute_block(in, block);
    jumps_land(in, &stops);
    fork_merge(in, &fork);
    return flow;
}

static Flow execute_try(Interpreter *in, const AstNode *node)
{
    AstList body = node->try_block.body;
    Flow flow =
        node->try_block.handlers.count ? execute_guarded(in, body) : execute_block(in, body);
    if (flow == FLOW_NEXT)
        flow = execute_maybe(in, node->try_block.orelse);
    AST_EACH (handler, node->try_block.handlers) {
        if (handler->handler.type)
            evaluate(in, handler->handler.type);
        if (handler->handler.name)
            variable_store(in, handler, in->unknown);
        flow = either_flow(flow, execute_maybe(in, handler->handler.body));
    }
    Flow last = execute_block(in, node->try_block.finalbody);
    return last == FLOW_NEXT ? flow : last;
}

static Truth match_value(Interpreter *in, const AstNode *pattern, Value subject)
{
    Value wanted = pattern->kind == AST_MATCH_VALUE ? evaluate(in, pattern->wrapper.value)
                                                    : value_from_constant(in, &pattern->constant);
    note_uses(in, wanted,
              (Use){.kind = USE_COMPARE, .at = origin_of(in, pattern), .other = subject});
    note_uses(in, subject,
              (Use){.kind = USE_COMPARE, .at = origin_of(in, pattern), .other = wanted});
    unsigned truth = 0;
    VALUE_EACH (atom, subject)
        truth |= wanted.count == 1 ? atoms_equal(atom, wanted.items[0]) : TRUTH_EITHER;
    return truth ? (Truth)truth : TRUTH_EITHER;
}

static Truth match_pattern(Interpreter *in, const AstNode *pattern, Value subject);

static Truth match_alternatives(Interpreter *in, const AstNode *pattern, Value subject)
{
    unsigned possible = 0;
    unsigned may_fail = TRUTH_FALSE;
    AST_EACH (alternative, pattern->pattern.patterns) {
        Truth truth = match_pattern(in, alternative, subject);
        possible |= truth & TRUTH_TRUE;
        may_fail &= truth;
    }
    return (Truth)(possible | may_fail);
}

/* The parts of a sequence, mapping or class pattern get anything that the subject holds. */
static Truth match_parts(Interpreter *in, const AstNode *pattern, Value subject)
{
    Origin at = origin_of(in, pattern);
    Value parts = in->unknown;
    if (pattern->kind == AST_MATCH_CLASS) {
        Value classes = evaluate(in, pattern->match_class.cls);
        note_uses(in, classes, (Use){.kind = USE_TYPE_TEST, .at = at, .other = subject});
        note_uses(in, subject, (Use){.kind = USE_TYPE_TEST, .at = at, .other = classes});
    } else {
        parts = item_load(in, subject, in->unknown, at);
    }
    if (pattern->kind == AST_MATCH_MAPPING && pattern->pattern.name)
        variable_store(in, pattern, subject);
    AST_EACH_CHILD (child, pattern)
        if (!ast_is_expression(child))
            match_pattern(in, child, parts);
    return TRUTH_EITHER;
}

static Truth match_pattern(Interpreter *in, const AstNode *pattern, Value subject)
{
    switch (pattern->kind) {
    case AST_MATCH_VALUE:
    case AST_MATCH_SINGLETON:
        return match_value(in, pattern, subject);
    case AST_MATCH_OR:
        return match_alternatives(in, pattern, subject);
    case AST_MATCH_STAR:
        variable_store(in, pattern, sequence_repeating(in, subject));
        return TRUTH_TRUE;
    case AST_MATCH_AS:
        variable_store(in, pattern, subject);
        return pattern->pattern.pattern ? match_pattern(in, pattern->pattern.pattern, subject)
                                        : TRUTH_TRUE;
    default:
        return match_parts(in, pattern, subject);
    }
}

static Flow execute_match(Interpreter *in, const AstNode *node)
{
    Value subject = evaluate(in, node->match.subject);
    bool exhaustive = in->at.frame->exhaustive;
    bool falls_through = true;
    Flow flow = FLOW_RAISE;
    AST_EACH (arm, node->match.cases) {
        Fork fork = fork_begin(in);
        Truth truth = falls_through || exhaustive
                          ? match_pattern(in, arm->match_case.pattern, subject)
                          : TRUTH_FALSE;
        if ((truth & TRUTH_TRUE) || exhaustive) {
            if (arm->match_case.guard)
                evaluate(in, arm->match_case.guard);
            else if (truth == TRUTH_TRUE)
                falls_through = false;
            flow = either_flow(flow, execute_block(in, arm->match_case.body));
        } else {
            note_pruned(in, arm->match_case.body.items[0]);
        }
        fork_merge(in, &fork);
    }
    return falls_through ? FLOW_NEXT : flow;
}

static Flow execute_expression(Interpreter *in, const AstNode *node)
{
    if (node->wrapper.value->kind != AST_CONSTANT)
        evaluate(in, node->wrapper.value);
    return FLOW_NEXT;
}

/* A kind without a row changes nothing that the resolver follows. */
static Executor *const executors[AST_KIND_COUNT] = {
    [AST_FUNCTION_DEF] = execute_function_def,
    [AST_ASYNC_FUNCTION_DEF] = execute_function_def,
    [AST_CLASS_DEF] = execute_class_def,
    [AST_RETURN] = execute_return,
    [AST_DELETE] = execute_delete,
    [AST_ASSIGN] = execute_assign,
    [AST_AUG_ASSIGN] = execute_aug_assign,
    [AST_ANN_ASSIGN] = execute_ann_assign,
    [AST_FOR] = execute_for,
    [AST_ASYNC_FOR] = execute_for,
    [AST_WHILE] = execute_while,
    [AST_IF] = execute_if,
    [AST_WITH] = execute_with,
    [AST_ASYNC_WITH] = execute_with,
    [AST_MATCH] = execute_match,
    [AST_RAISE] = execute_raise,
    [AST_TRY] = execute_try,
    [AST_TRY_STAR] = execute_try,
    [AST_ASSERT] = execute_assert,
    [AST_IMPORT] = execute_import,
    [AST_IMPORT_FROM] = execute_import_from,
    [AST_EXPR] = execute_expression,
    [AST_BREAK] = execute_jump,
    [AST_CONTINUE] = execute_jump,
};

static bool may_leave_otherwise(const AstNode *statement)
{
    for (const AstNode *node = statement; node; node = ast_next(node, statement))
        if (node->kind == AST_RETURN || node->kind == AST_BREAK || node->kind == AST_CONTINUE ||
            node->kind == AST_YIELD || node->kind == AST_YIELD_FROM)
            return true;
    return false;
}

static bool may_be_caught(const AstNode *raise)
{
    const AstNode *node = raise;
    for (; node && !ast_is_function(node); node = node->parent)
        if (node->kind == AST_TRY || node->kind == AST_TRY_STAR || node->kind == AST_WITH)
            return true;
    return !node;
}

/* A call that gets past the last `return` of a block that ends in `raise` gives nothing. All that
 * is left for it to do is to word the message, which is worth following only once. */
static void mark_failure(Interpreter *in, AstList block)
{
    size_t first = block.count;
    if (may_be_caught(block.items[first - 1]))
        return;
    while (first > 0 && !may_leave_otherwise(block.items[first - 1]))
        first--;
    if (first < block.count)
        in->at.module->flags[block.items[first]->index] |= NODE_ONLY_FAILS;
}

static Maker *maker_new(Interpreter *in, const AstNode *statement)
{
    Maker *maker = ARENA_NEW(in->arena, Maker);
    maker->statement = origin_of(in, statement);
    return maker;
}

/* An exhaustive frame goes on past a `return` or `raise`, so that no statement is left unseen. */
Flow execute_block(Interpreter *in, AstList block)
{
    Flow flow = FLOW_NEXT;
    in->nesting++;
    AST_EACH (statement, block) {
        if (flow != FLOW_NEXT && !in->at.frame->exhaustive) {
            note_pruned(in, statement);
            break;
        }
        uint8_t *flags = &in->at.module->flags[statement->index];
        if ((*flags & NODE_ONLY_FAILS) && !in->at.frame->exhaustive) {
            flow = FLOW_RAISE;
            break;
        }
        if (statement->kind == AST_RAISE && !(*flags & NODE_VISITED))
            mark_failure(in, block);
        *flags |= NODE_VISITED;
        in->result.work++;
        if (!in->at.depth)
            idle_reset(in);
        if (in->at.frame == in->at.module->frame && !in->at.module->finished)
            in->at.maker = maker_new(in, statement);
        Executor *execute = executors[statement->kind];
        Flow next = execute ? execute(in, statement) : FLOW_NEXT;
        if (flow == FLOW_NEXT)
            flow = next;
    }
    in->nesting--;
    return flow;
}
