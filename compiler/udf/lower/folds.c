/* Recognises programs that only add their messages up, or only look for an extreme. The runtime
 * then folds messages as they are sent, and each inbox holds one or none. The loops stay as they
 * are: what is proved here is that some order of the messages gives the same result. */
#include "compiler/udf/lower/lowering.h"

typedef struct {
    Lowering *low;
    const Variable *message;
    Map copies; /* a Variable that the loop assigns before its step, to the value */
} Reader;

static const Variable *variable_of(const Reader *reader, const AstNode *node)
{
    return node->kind == AST_NAME ? scopes_variable(reader->low->program->scopes, node) : NULL;
}

/* What a name was given in this turn of the loop; any other node is itself. */
static const AstNode *through_copies(const Reader *reader, const AstNode *node)
{
    const Variable *variable = variable_of(reader, node);
    const AstNode *value = variable ? map_get_pointer(&reader->copies, variable) : NULL;
    return value ? through_copies(reader, value) : node;
}

static bool is_message(const Reader *reader, const AstNode *node)
{
    return variable_of(reader, through_copies(reader, node)) == reader->message;
}

static TypeKind message_kind(const Lowering *low)
{
    return low->messages.slot.type ? type_stored(low->messages.slot.type)->kind : TYPE_OBJECT;
}

static bool has_type(const Reader *reader, const AstNode *node, bool (*test)(const Type *))
{
    const Var *var = is_message(reader, node) ? NULL : find_local(reader->low, node);
    return var && test(var_type(var));
}

static bool has_fields(const Type *type)
{
    return type->kind == TYPE_PARAMETERS || type->record;
}

static bool is_sized(const Type *type)
{
    return type_is_container(type) || type->kind == TYPE_EDGES;
}

/* Of what can be least or greatest with no error: nothing in it may be None. */
static bool is_ordered(const Type *type)
{
    for (size_t i = 0; i < type->count; i++)
        if (!is_ordered(type->items[i]))
            return false;
    return type_has_equality(type) && type->kind != TYPE_NONE && type->kind != TYPE_OPTIONAL &&
           type->kind != TYPE_NUMBER;
}

/* A loop is folded only where its variable is as exact as a message. */
static bool holds_message(const Type *type)
{
    return type_is_numeric(type) || is_ordered(type->kind == TYPE_OPTIONAL ? type->items[0] : type);
}

static bool is_context(const Type *type)
{
    return type->kind == TYPE_CONTEXT;
}

/* Whether it is a field or a parameter, and so no property. */
static bool is_plain_attribute(const Reader *reader, const AstNode *node)
{
    const AstNode *owner = node->attribute.value;
    if (owner->kind == AST_ATTRIBUTE && string_equal(owner->attribute.attr, "params"))
        return has_type(reader, owner->attribute.value, is_context);
    if (!has_type(reader, owner, has_fields))
        return false;
    const RecordClass *record = var_type(find_local(reader->low, owner))->record;
    return !record || record_field_index(record, node->attribute.attr) < record->fields.count;
}

/* Whether it has no effect, and one value in every turn. `total` may be NULL. */
static bool is_factor(const Reader *reader, const AstNode *node, const AstNode *total)
{
    const Lowering *low = reader->low;
    node = through_copies(reader, node);
    if (node->kind == AST_BIN_OP)
        return is_factor(reader, node->bin_op.left, total) &&
               is_factor(reader, node->bin_op.right, total);
    if (node->kind == AST_CALL)
        return symbol_is_path(symbol_of(low->program, low->frame.root, node->call.func),
                              "builtins.len") &&
               node->call.args.count == 1 && has_type(reader, node->call.args.items[0], is_sized);
    if (node->kind == AST_CONSTANT)
        return node->constant.kind == CONSTANT_INT || node->constant.kind == CONSTANT_FLOAT;
    if (node->kind != AST_NAME && node->kind != AST_ATTRIBUTE)
        return false;
    const Symbol *symbol = symbol_of(low->program, low->frame.root, node);
    if (symbol->kind == SYMBOL_CONSTANT) {
        const Var *constant = used_constant(low, symbol);
        return is_factor(reader, symbol->node, total) ||
               (constant && type_is_numeric(var_type(constant)));
    }
    if (node->kind == AST_ATTRIBUTE)
        return is_plain_attribute(reader, node);
    return has_type(reader, node, type_is_numeric) && !(total && ast_equal(node, total));
}

/* Whether it is the message times a factor, so that its sum over the messages is that of their sum.
 */
static bool is_linear(const Reader *reader, const AstNode *node, const AstNode *total)
{
    node = through_copies(reader, node);
    if (node->kind == AST_UNARY_OP && node->unary_op.op == OP_USUB)
        return is_linear(reader, node->unary_op.operand, total);
    if (node->kind != AST_BIN_OP || (node->bin_op.op != OP_MULT && node->bin_op.op != OP_DIV))
        return is_message(reader, node);
    const AstNode *left = node->bin_op.left;
    const AstNode *right = node->bin_op.right;
    return (is_linear(reader, left, total) && is_factor(reader, right, total)) ||
           (node->bin_op.op == OP_MULT && is_factor(reader, left, total) &&
            is_linear(reader, right, total));
}

static bool is_vertex(const Type *type)
{
    return type->kind == TYPE_VERTEX;
}

/* The vertex in `vertex.METHOD(...)`, or NULL. */
static const AstNode *vertex_of_call(const Reader *reader, const AstNode *node, const char *method,
                                     size_t count)
{
    if (node->kind != AST_CALL || node->call.args.count != count || node->call.keywords.count)
        return NULL;
    const AstNode *callee = node->call.func;
    bool matches = callee->kind == AST_ATTRIBUTE && string_equal(callee->attribute.attr, method) &&
                   has_type(reader, callee->attribute.value, is_vertex);
    return matches ? callee->attribute.value : NULL;
}

/* The name in `name = ...`, or NULL. */
static const AstNode *assigned_name(const AstNode *statement)
{
    bool is_plain = statement->kind == AST_ASSIGN && statement->assign.targets.count == 1 &&
                    statement->assign.targets.items[0]->kind == AST_NAME;
    return is_plain ? statement->assign.targets.items[0] : NULL;
}

/* FOLD_MIN if the test is `message < best`, however it is spelled, and FOLD_MAX for `>`. */
static Fold wins_by(const Reader *reader, const AstNode *test, const AstNode **best)
{
    if (test->kind != AST_COMPARE || test->compare.ops.count != 1)
        return FOLD_NONE;
    AstOperator op = test->compare.ops.items[0];
    bool is_less = op == OP_LT || op == OP_LT_E;
    const AstNode *left = test->compare.left;
    const AstNode *right = test->compare.comparators.items[0];
    if ((!is_less && op != OP_GT && op != OP_GT_E) ||
        is_message(reader, left) == is_message(reader, right))
        return FOLD_NONE;
    *best = is_message(reader, left) ? right : left;
    return is_less == is_message(reader, left) ? FOLD_MIN : FOLD_MAX;
}

/* In `min(message, best)` a NaN replaces the best, where in `min(best, message)` it is skipped. */
static Fold keeping_nan(const Reader *reader, Fold fold)
{
    if (fold == FOLD_NONE || message_kind(reader->low) == TYPE_TUPLE)
        return FOLD_NONE;
    if (message_kind(reader->low) != TYPE_FLOAT)
        return fold;
    return fold == FOLD_MIN ? FOLD_MIN_NAN : FOLD_MAX_NAN;
}

static bool is_pair(const Reader *reader, const AstNode *message, const AstNode *other,
                    const AstNode *result)
{
    return is_message(reader, message) && ast_equal(other, result);
}

static Fold fold_of_call(const Reader *reader, const AstNode *call, const AstNode *result)
{
    const Lowering *low = reader->low;
    const Symbol *symbol = symbol_of(low->program, low->frame.root, call->call.func);
    Fold fold = symbol_is_path(symbol, "builtins.min")   ? FOLD_MIN
                : symbol_is_path(symbol, "builtins.max") ? FOLD_MAX
                                                         : FOLD_NONE;
    if (call->call.args.count != 2 || call->call.keywords.count)
        return FOLD_NONE;
    AstNode *const *args = call->call.args.items;
    if (is_pair(reader, args[0], args[1], result))
        return keeping_nan(reader, fold);
    return is_pair(reader, args[1], args[0], result) ? fold : FOLD_NONE;
}

static Fold fold_of_choice(const Reader *reader, const AstNode *choice, const AstNode *result)
{
    const AstNode *best = NULL;
    Fold fold = wins_by(reader, choice->if_exp.test, &best);
    if (fold == FOLD_NONE || !ast_equal(best, result))
        return FOLD_NONE;
    if (is_pair(reader, choice->if_exp.body, choice->if_exp.orelse, result))
        return fold;
    if (is_pair(reader, choice->if_exp.orelse, choice->if_exp.body, result))
        return keeping_nan(reader, fold == FOLD_MIN ? FOLD_MAX : FOLD_MIN);
    return FOLD_NONE;
}

static Fold fold_of_assignment(const Reader *reader, const AstNode *result, const AstNode *value)
{
    if (!has_type(reader, result, holds_message))
        return FOLD_NONE;
    if (value->kind == AST_CALL)
        return fold_of_call(reader, value, result);
    if (value->kind == AST_IF_EXP)
        return fold_of_choice(reader, value, result);
    if (value->kind != AST_BIN_OP || !has_type(reader, result, type_is_numeric))
        return FOLD_NONE;
    const AstNode *left = value->bin_op.left;
    const AstNode *right = value->bin_op.right;
    AstOperator op = value->bin_op.op;
    bool adds = ((op == OP_ADD || op == OP_SUB) && ast_equal(left, result) &&
                 is_linear(reader, right, result)) ||
                (op == OP_ADD && ast_equal(right, result) && is_linear(reader, left, result));
    return adds ? FOLD_SUM : FOLD_NONE;
}

/*     if message < best:        (or v.value())
 *         best = message        (or v.set_value(message))
 *         changed = True */
static Fold fold_of_if(const Reader *reader, const AstNode *branch)
{
    const AstNode *best = NULL;
    Fold fold = wins_by(reader, branch->branch.test, &best);
    if (fold == FOLD_NONE || branch->branch.orelse.count)
        return FOLD_NONE;
    const AstNode *best_of = vertex_of_call(reader, best, "value", 0);
    bool keeps_best = false;
    AST_EACH (statement, branch->branch.body) {
        const AstNode *name = assigned_name(statement);
        const AstNode *call = statement->kind == AST_EXPR ? statement->wrapper.value : NULL;
        const AstNode *vertex = call ? vertex_of_call(reader, call, "set_value", 1) : NULL;
        if (vertex && is_message(reader, call->call.args.items[0]))
            keeps_best = keeps_best || (best_of && ast_equal(best_of, vertex));
        else if (name && is_message(reader, statement->assign.value))
            keeps_best =
                keeps_best || (ast_equal(name, best) && has_type(reader, name, holds_message));
        else if (!name || statement->assign.value->kind != AST_CONSTANT || ast_equal(name, best) ||
                 is_message(reader, name))
            return FOLD_NONE;
    }
    return keeps_best ? fold : FOLD_NONE;
}

/* Whether a use reads only what a loop around it has just assigned, with no `loop` in between. */
static bool is_read_in_its_loop(const Reader *reader, const AstNode *use, const AstNode *loop)
{
    for (const AstNode *node = use; node->parent; node = node->parent) {
        const AstNode *holder = node->parent;
        if (holder->kind == AST_LAMBDA || holder->kind == AST_GENERATOR_EXP ||
            ast_is_function(holder))
            return false;
        if (holder->kind == AST_FOR && is_message(reader, holder->for_loop.target) &&
            ast_is_statement(node) && ast_block_of(node) == &holder->for_loop.body)
            return holder == loop || !node_is_within(loop, holder);
    }
    return false;
}

/* `share = 0.85 * m`, where nothing after the loop reads `share`. */
static bool add_copy(Reader *reader, const AstNode *statement)
{
    const AstNode *name = assigned_name(statement);
    const Variable *variable = name ? variable_of(reader, name) : NULL;
    if (!variable || variable->definitions.count != 1 || variable->captured)
        return false;
    VEC_EACH (const AstNode *, use, &variable->uses)
        if (!node_is_within(*use, statement->parent) ||
            (*use)->index < statement->next_sibling->index)
            return false;
    const AstNode *value = statement->assign.value;
    if (!is_linear(reader, value, NULL) && !is_factor(reader, value, NULL))
        return false;
    map_put_pointer(reader->low->arena, &reader->copies, variable, (void *)value);
    return true;
}

Fold fold_of_loop(Lowering *low, const AstNode *loop)
{
    const AstNode *target = loop->for_loop.target;
    const AstList *body = &loop->for_loop.body;
    if (target->kind != AST_NAME)
        return FOLD_NONE;
    Reader reader = {low, scopes_variable(low->program->scopes, target)};
    VEC_EACH (const AstNode *, use, &reader.message->uses)
        if (!is_read_in_its_loop(&reader, *use, loop))
            return FOLD_NONE;
    for (size_t i = 0; i + 1 < body->count; i++)
        if (!add_copy(&reader, body->items[i]))
            return FOLD_NONE;
    const AstNode *step = body->items[body->count - 1];
    if (step->kind == AST_IF)
        return fold_of_if(&reader, step);
    if (assigned_name(step))
        return fold_of_assignment(&reader, assigned_name(step), step->assign.value);
    bool adds = step->kind == AST_AUG_ASSIGN &&
                (step->aug_assign.op == OP_ADD || step->aug_assign.op == OP_SUB) &&
                is_linear(&reader, step->aug_assign.value, step->aug_assign.target) &&
                has_type(&reader, step->aug_assign.target, type_is_numeric);
    return adds ? FOLD_SUM : FOLD_NONE;
}

bool generator_keeps_fold(Lowering *low, const AstNode *generator, Fold fold)
{
    const AstNode *clause = generator->comp.generators.items[0];
    if (generator->comp.generators.count != 1 || clause->generator.ifs.count ||
        clause->generator.target->kind != AST_NAME)
        return false;
    Reader reader = {low, scopes_variable(low->program->scopes, clause->generator.target)};
    return fold == FOLD_SUM ? is_linear(&reader, generator->comp.value, NULL)
                            : is_message(&reader, generator->comp.value);
}

void note_fold(Lowering *low, Fold fold)
{
    low->folds |= 1U << fold;
}

Fold chosen_fold(const Lowering *low)
{
    TypeKind kind = low->unit->message.type->kind;
    if (kind == TYPE_TEXT || !is_ordered(low->unit->message.type))
        return FOLD_NONE;
    /* A program that asks only whether it has messages is served by any one of them. */
    if (!low->folds)
        return FOLD_MAX;
    for (Fold fold = FOLD_SUM; fold < FOLD_COUNT; fold++)
        if (low->folds == 1U << fold)
            return kind != TYPE_INT && kind != TYPE_FLOAT && fold == FOLD_SUM ? FOLD_NONE : fold;
    return FOLD_NONE;
}
