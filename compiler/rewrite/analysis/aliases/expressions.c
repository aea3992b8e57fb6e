/* What each expression shares memory with. A collection shares with its items. */
#include "compiler/rewrite/analysis/aliases/call_aliases.h"
#include "compiler/rewrite/analysis/aliases/in_place.h"
#include "compiler/rewrite/analysis/aliases/walk.h"
#include "compiler/rewrite/analysis/reads.h"

enum {
    MAX_NESTED_GENERATORS = 8, /* further ones of a comprehension share the turns of the last */
};

static bool is_display(const AstNode *node)
{
    return node->kind == AST_LIST || node->kind == AST_TUPLE || node->kind == AST_LIST_COMP;
}

/* What a name's variable is bound to, if it is bound once; any other node is its own value. */
static const AstNode *only_value(const AliasWalk *walk, const AstNode *node)
{
    const Variable *variable =
        node->kind == AST_NAME ? scopes_variable(walk->function.module->scopes, node) : NULL;
    const AstNode *binding = variable && variable->definitions.count == 1
                                 ? variable->definitions.items[0]->parent
                                 : NULL;
    return binding && binding->kind == AST_ASSIGN ? binding->assign.value : node;
}

static bool is_sequence(const AliasWalk *walk, const AstNode *node)
{
    return is_display(only_value(walk, node));
}

static bool is_part(const AstNode *node)
{
    return node->kind == AST_ATTRIBUTE || node->kind == AST_SUBSCRIPT;
}

static const AstNode *whole_of(const AstNode *part)
{
    while (is_part(part))
        part = part->first_child;
    return part;
}

/* `x[:, 0]` is a view of a tensor, while `x[0]` may be one of several tensors. */
static bool is_sliced(const AstNode *subscript)
{
    AstKind kind = subscript->subscript.slice->kind;
    return kind == AST_SLICE || kind == AST_TUPLE;
}

static Sharers walk_part(AliasWalk *walk, const AstNode *part)
{
    Sharers value = walk_expression(walk, part->first_child);
    if (part->kind == AST_ATTRIBUTE)
        return api_attribute_is_view(walk->analysis->rewrite->framework, part->attribute.attr)
                   ? value
                   : walk_guess(walk, value);
    Slot whole = walk_hold(walk, value);
    walk_expression(walk, part->subscript.slice);
    value = walk_release(walk, whole, part);
    return is_sliced(part) ? value : walk_guess(walk, value);
}

/* The children are read once all have run, so `x + relu(x)` notices what happened to `x`. */
static Sharers walk_operands(AliasWalk *walk, const AstNode *node)
{
    Sharers first = node->first_child ? walk_expression(walk, node->first_child) : 0;
    if (!node->first_child || !node->first_child->next_sibling)
        return first;
    Slot all = walk_hold(walk, first);
    for (const AstNode *child = node->first_child->next_sibling; child; child = child->next_sibling)
        walk_collect(walk, all, walk_expression(walk, child));
    return walk_release(walk, all, node);
}

/* As in `[None] * n`. */
static bool is_placeholder(const AstNode *sequence)
{
    return sequence->kind == AST_LIST && sequence->sequence.items.count == 1 &&
           sequence->first_child->kind == AST_CONSTANT;
}

static bool is_taken_apart(const AstNode *node)
{
    const AstNode *parent = node->parent;
    return (parent->kind == AST_SUBSCRIPT && parent->first_child == node && !is_sliced(parent)) ||
           (parent->kind == AST_FOR && parent->for_loop.iter == node) ||
           (parent->kind == AST_COMPREHENSION && parent->generator.iter == node) ||
           (parent->kind == AST_ASSIGN && parent->first_child->kind == AST_TUPLE) ||
           parent->kind == AST_STARRED;
}

/* A sum whose items are taken out may be one of lists. */
static bool may_join_sequences(const AliasWalk *walk, const AstNode *sum)
{
    if (sum->bin_op.op != OP_ADD)
        return false;
    const Variable *variable = assigned_variable(walk->function.module, sum);
    if (!variable || variable->definitions.count > 1)
        return is_taken_apart(sum);
    VEC_EACH (const AstNode *const, use, &variable->uses) {
        if (is_taken_apart(*use))
            return true;
    }
    return false;
}

/* An object of a submitted class has operators of its own, which may do anything. */
static bool is_own_object(const AliasWalk *walk, const AstNode *operand)
{
    const AstNode *value = only_value(walk, operand);
    const Resolution *resolution = walk->analysis->resolution;
    VALUE_EACH (callee, value->kind == AST_CALL
                            ? resolve_call(resolution, walk->function.module, value)->callees
                            : (Value){0}) {
        if (callee->kind == ATOM_CLASS && callee->cls->definition.node)
            return true;
    }
    return false;
}

/* Arithmetic makes a new tensor, but joining or repeating sequences keeps their items. */
static Sharers walk_binary(AliasWalk *walk, const AstNode *node)
{
    Sharers value = walk_operands(walk, node);
    const AstNode *left = node->bin_op.left;
    const AstNode *sequence = is_sequence(walk, left) ? left : node->bin_op.right;
    if (is_sequence(walk, sequence))
        return node->bin_op.op == OP_MULT && !is_placeholder(sequence) ? value | SHARES_ITSELF
                                                                       : value;
    if (walk->certainty == ALIAS_SURE)
        return 0;
    if (!is_own_object(walk, left) && !is_own_object(walk, node->bin_op.right))
        return may_join_sequences(walk, node) ? value : 0;
    walk_keep(walk, value);
    return value | SHARES_KEPT;
}

static Sharers walk_choice(AliasWalk *walk, const AstNode *choice)
{
    walk_expression(walk, choice->if_exp.test);
    Slot result = walk_hold(walk, 0);
    walk_fork(walk, true);
    walk_add(walk, result, walk_expression(walk, choice->if_exp.body));
    walk_switch(walk);
    walk_add(walk, result, walk_expression(walk, choice->if_exp.orelse));
    walk_merge(walk);
    return walk_release(walk, result, NULL);
}

static void walk_generator(AliasWalk *walk, const AstNode *comprehension, size_t index,
                           Slot result);

static void bind_item(AliasWalk *walk, const AstNode *generator, Sharers item)
{
    walk_assign(walk, generator->generator.target, item);
    AST_EACH (test, generator->generator.ifs)
        walk_expression(walk, test);
}

/* What a comprehension does for each item of the generators before `index`. */
static void walk_turn(AliasWalk *walk, const AstNode *comprehension, size_t index, Slot result)
{
    AstList generators = comprehension->comp.generators;
    if (index < generators.count && index < MAX_NESTED_GENERATORS) {
        walk_generator(walk, comprehension, index, result);
        return;
    }
    for (; index < generators.count; index++) {
        const AstNode *generator = generators.items[index];
        bind_item(walk, generator, walk_expression(walk, generator->generator.iter));
    }
    if (comprehension->comp.key)
        walk_expression(walk, comprehension->comp.key);
    walk_collect(walk, result, walk_expression(walk, comprehension->comp.value));
}

static void walk_generator(AliasWalk *walk, const AstNode *comprehension, size_t index, Slot result)
{
    const AstNode *generator = comprehension->comp.generators.items[index];
    const AstNode *source = generator->generator.iter;
    Sharers iterable = walk_expression(walk, source);
    Slot items = walk_hold(walk, iterable);
    walk->analysis->alias_depth++;
    for (Turns turns = walk_enter_loop(walk); walk_next_turn(walk, &turns);) {
        bind_item(walk, generator, walk_next_item(walk, source, items, iterable));
        walk_turn(walk, comprehension, index + 1, result);
    }
    walk->loop_depth--;
    walk->analysis->alias_depth--;
    walk_release(walk, items, NULL);
}

static Sharers walk_comprehension(AliasWalk *walk, const AstNode *comprehension)
{
    Slot result = walk_hold(walk, 0);
    walk_generator(walk, comprehension, 0, result);
    return walk_release(walk, result, comprehension);
}

Sharers walk_closure(AliasWalk *walk, const AstNode *function)
{
    Sharers captured = 0;
    for (const AstNode *node = function; node; node = ast_next(node, function)) {
        if (node->kind == AST_NAME && !reads_only_metadata(node))
            captured |= walk_read(walk, node);
    }
    return captured & ~(Sharers)SHARES_OUTER;
}

/* ---- Stores ---- */

/* `xs[i] = f(xs[i])` takes out the item that it may put in. */
static bool is_updated(const AstNode *holder)
{
    const AstNode *statement = holder->parent;
    if (statement->kind != AST_ASSIGN || statement->first_child != holder)
        return false;
    const AstNode *source = statement->assign.value;
    for (const AstNode *node = source; node; node = ast_next(node, source)) {
        if (ast_equal(node, holder))
            return true;
    }
    return false;
}

/* Makes the value a part of what `holder` gives. */
static void put_into(AliasWalk *walk, const AstNode *holder, Sharers value)
{
    const AstNode *whole = whole_of(holder);
    Slot slot = whole->kind == AST_NAME ? walk_slot_of(walk, whole) : NO_SLOT;
    const Variable *variable = slot ? walk->owners[slot] : NULL;
    if (value & slot_bit(slot) && !is_updated(holder))
        value |= SHARES_ITSELF;
    /* The holder may have other names. */
    Sharers holders = slot_bit(slot) | walk_guess(walk, walk->now.sharers[slot]);
    for (Slot each; (each = slots_take(&holders));)
        walk_add(walk, each, value);
    if (!variable || variable->definitions.items[0]->kind == AST_ARG)
        walk_keep(walk, value);
}

/* A slice gets a copy of the numbers. */
static Sharers store_part(AliasWalk *walk, const AstNode *part, Sharers value)
{
    Slot held = walk_hold(walk, value);
    if (part->kind == AST_ATTRIBUTE) {
        put_into(walk, part, walk_held(walk, held));
    } else {
        walk_expression(walk, part->subscript.slice);
        if (!is_sliced(part))
            put_into(walk, part, walk_guess(walk, walk_held(walk, held)));
    }
    return walk_release(walk, held, NULL);
}

static Sharers unpack(AliasWalk *walk, const AstNode *targets, Sharers value)
{
    value = walk_guess(walk, value);
    Slot whole = walk_hold(walk, value);
    AST_EACH_CHILD (target, targets) {
        Sharers item = walk_held(walk, whole);
        walk_assign(walk, target, value & SHARES_ITSELF ? item : item & value);
    }
    return walk_release(walk, whole, NULL);
}

Sharers walk_assign(AliasWalk *walk, const AstNode *target, Sharers value)
{
    switch (target->kind) {
    case AST_NAME:
        return walk_bind(walk, target, value);
    case AST_STARRED:
        return walk_assign(walk, target->wrapper.value, value);
    case AST_ATTRIBUTE:
    case AST_SUBSCRIPT:
        return store_part(walk, target, value);
    default:
        return unpack(walk, target, value);
    }
}

/* ---- Calls ---- */

/* `xs[i] = relu(xs[i])` leaves the result where the input was. */
static bool is_stored_back(const AstNode *operation, const AstNode *operand)
{
    const AstNode *parent = operation->parent;
    return operation->kind == AST_AUG_ASSIGN ||
           (is_part(operand) && parent->kind == AST_ASSIGN && parent->assign.value == operation &&
            ast_equal(parent->first_child, operand));
}

/* Notes who would notice if the operation overwrote the operand, which `slot` holds. */
static void suppose_overwritten(AliasWalk *walk, const AstNode *operation, const AstNode *operand,
                                Slot slot)
{
    Sharers sharers = walk_held(walk, slot) & ~slot_bit(slot);
    if (is_stored_back(operation, operand))
        sharers &= ~(slot_bit(walk_slot_of(walk, whole_of(operand))) | SHARES_OUTER);
    if (!sharers)
        return;
    Overwrite *overwrite = map_get_pointer(&walk->found->overwrites, operand);
    if (!overwrite) {
        overwrite = ARENA_NEW(walk->arena, Overwrite);
        map_put_pointer(walk->arena, &walk->found->overwrites, operand, overwrite);
    }
    overwrite->parameters |= sharers & SHARES_PARAMETERS;
    overwrite->is_repeated |= walk_guess(walk, sharers & SHARES_ITSELF) != 0;
    if (!overwrite->observer && sharers & (SHARES_KEPT | SHARES_OUTER))
        overwrite->observer = operand;
    if (!overwrite->observer)
        sharing_overwrite(walk->arena, &walk->now, sharers, overwrite);
}

void walk_augment(AliasWalk *walk, const AstNode *statement)
{
    const AstNode *target = statement->aug_assign.target;
    Slot held = walk_hold(walk, walk_expression(walk, target));
    Sharers value = walk_expression(walk, statement->aug_assign.value);
    if (is_sequence(walk, statement->aug_assign.value))
        put_into(walk, target, value);
    suppose_overwritten(walk, statement, target, held);
    walk_release(walk, held, target);
}

/* A call's receiver and arguments, each in the place that it has in an OperandSet. */
typedef struct {
    Slot slots[OPERAND_LIMIT];
    OperandSet held;
} Operands;

static void hold_operands(AliasWalk *walk, const AstNode *call, Operands *operands)
{
    size_t index = 0;
    AST_EACH_CHILD (child, call) {
        Sharers value = walk_expression(walk, call_operand(child));
        size_t place = operand_place(index++);
        if (operands->held & 1U << place) {
            walk_collect(walk, operands->slots[place], value);
        } else if (value) {
            operands->slots[place] = walk_hold(walk, value);
            operands->held |= 1U << place;
        }
    }
}

/* Taken as one collection: `zip(xs, xs[1:])` gives some tensors twice. */
static Sharers operands_among(const AliasWalk *walk, const Operands *operands, OperandSet set)
{
    Sharers value = 0;
    for (size_t place = 0; place < OPERAND_LIMIT; place++) {
        if (!(set & operands->held & 1U << place))
            continue;
        Slot slot = operands->slots[place];
        value |= walk_held(walk, slot) | (value & slot_bit(slot) ? SHARES_ITSELF : 0);
    }
    return value;
}

static Sharers walk_call(AliasWalk *walk, const AstNode *call)
{
    Operands operands = {0};
    hold_operands(walk, call, &operands);
    size_t index = 0;
    AST_EACH_CHILD (child, call) {
        size_t place = operand_place(index++);
        if (operands.held & 1U << place)
            suppose_overwritten(walk, call, call_operand(child), operands.slots[place]);
    }
    CallAliases summary =
        aliases_of_call(walk->analysis, (Origin){walk->function.module, call}, walk->certainty);
    if (call_collects(call))
        put_into(walk, call->call.func, operands_among(walk, &operands, ALL_ARGUMENTS));
    walk_keep(walk, operands_among(walk, &operands, summary.kept));
    Sharers result = operands_among(walk, &operands, summary.returned) | summary.marks;
    for (size_t place = 0; place < OPERAND_LIMIT; place++) {
        if (operands.held & 1U << place)
            walk_release(walk, operands.slots[place], call);
    }
    return result & (walk->taken | SHARES_MARKS);
}

static void walk_yield(AliasWalk *walk, const AstNode *node)
{
    Sharers value = walk_operands(walk, node);
    if (walk->yielded == NO_SLOT)
        walk->yielded = walk_hold(walk, 0);
    walk_collect(walk, walk->yielded, value);
    walk->found->returned |= (value | walk_held(walk, walk->yielded)) & SHARES_MARKS;
}

static Sharers walk_by_kind(AliasWalk *walk, const AstNode *node)
{
    switch (node->kind) {
    case AST_NAME:
        return reads_only_metadata(node) ? 0 : walk_read(walk, node);
    case AST_ATTRIBUTE:
    case AST_SUBSCRIPT: {
        Sharers value = walk_part(walk, node);
        return reads_only_metadata(node) ? 0 : value;
    }
    case AST_CALL:
        return walk_call(walk, node);
    case AST_IF_EXP:
        return walk_choice(walk, node);
    case AST_NAMED_EXPR:
        return walk_bind(walk, node->named_expr.target,
                         walk_expression(walk, node->named_expr.value));
    case AST_LAMBDA:
        return walk_closure(walk, node);
    case AST_LIST_COMP:
    case AST_SET_COMP:
    case AST_DICT_COMP:
    case AST_GENERATOR_EXP:
        return walk_comprehension(walk, node);
    case AST_YIELD:
    case AST_YIELD_FROM:
        walk_yield(walk, node);
        return 0;
    case AST_BIN_OP:
        return walk_binary(walk, node);
    case AST_LIST:
    case AST_TUPLE:
    case AST_SET:
    case AST_DICT:
    case AST_BOOL_OP:
    case AST_STARRED:
    case AST_AWAIT:
        return walk_operands(walk, node);
    default:
        walk_operands(walk, node);
        return 0;
    }
}

Sharers walk_expression(AliasWalk *walk, const AstNode *expression)
{
    walk->analysis->alias_depth++;
    Sharers value = walk_by_kind(walk, expression);
    walk->analysis->alias_depth--;
    return value;
}
