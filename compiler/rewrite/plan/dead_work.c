#include "compiler/rewrite/plan/dead_work.h"
#include "compiler/rewrite/analysis/aliases/fate.h"
#include "compiler/rewrite/analysis/assignments.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/reads.h"
#include "compiler/rewrite/analysis/rebinding.h"
#include "compiler/rewrite/analysis/scalars.h"
#include "compiler/rewrite/names/hoist.h"
#include "compiler/rewrite/plan/effects.h"

enum {
    MOST_STATEMENTS = 64, /* that one site removes, which keeps its work bounded */
};

static const Scopes *scopes_of(const NodeSite *site)
{
    return unit_scopes(site->pass->rewrite, site->unit);
}

static Origin origin_of(const NodeSite *site, const AstNode *node)
{
    return (Origin){resolve_module_of(site->pass->resolution, site->unit->file), node};
}

static size_t count_in(const AstVec *nodes, const AstNode *node)
{
    size_t count = 0;
    VEC_EACH (const AstNode *const, item, nodes)
        count += *item == node;
    return count;
}

static bool is_inner(const NodeSite *site, const GraphNode *node)
{
    VEC_EACH (GraphNode *const, inner, &site->inner) {
        if (*inner == node)
            return true;
    }
    return false;
}

static bool is_pure(const NodeSite *site, const AstNode *expression)
{
    return expression_is_pure(site->pass->rewrite, site->unit, expression);
}

/* Whether another site of the rule is edited inside it. */
static bool holds_other_site(const NodeSite *site, const AstNode *root)
{
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        const GraphNode *operation = graph_node_at(site->graph, node);
        if (operation && map_get_pointer(&site->pass->matched, operation))
            return true;
    }
    return false;
}

static bool is_dropped(const DeadWork *work, const AstNode *read)
{
    VEC_EACH (const AstNode *const, operand, &work->kept) {
        if (span_contains((*operand)->span, read->span))
            return false;
    }
    return span_contains(work->place->ast->span, read->span) ||
           count_in(&work->statements, ast_statement_of(read)) > 0;
}

/* An inner node that writes to another's result goes with it, if nothing else reads either. */
static bool may_go(const DeadWork *work, const AstNode *value)
{
    const NodeSite *site = work->site;
    const GraphNode *node = graph_node_at(site->graph, value);
    if (holds_other_site(site, value))
        return false;
    if (!is_inner(site, node))
        return ast_is_expression(value) && is_pure(site, value);
    for (size_t i = 0; node->mutates && i < node->reads.count; i++) {
        const AstNode *read = node->reads.items[i];
        if (!is_dropped(work, read))
            return false;
    }
    return !node->mutates || is_inner(site, node->inputs.items[0].source);
}

/* Adds the statement that assigns what a dropped name reads, unless something else needs it. */
static bool drop_assignment(DeadWork *work, const AstNode *read)
{
    Arena *arena = work->site->pass->arena;
    const Scopes *scopes = scopes_of(work->site);
    const Variable *variable = assignment_variable(scopes, read);
    if (!variable || !is_dropped(work, read))
        return false;
    const AstNode *statement = assignment_before(variable, moment_of(read));
    const AstNode *value = assignment_value(scopes, variable, statement);
    if (!value || count_in(&work->statements, statement) || !may_go(work, value))
        return false;
    AstVec readers = assignment_readers(arena, scopes, variable, statement);
    VEC_EACH (const AstNode *const, reader, &readers) {
        if (!is_dropped(work, *reader))
            return false;
    }
    VEC_PUSH(arena, &work->statements, statement);
    return true;
}

static void drop_assignments_for(DeadWork *work, const AstNode *code)
{
    for (const AstNode *node = code; node; node = ast_next(node, code)) {
        if (work->statements.count < MOST_STATEMENTS)
            drop_assignment(work, node);
    }
}

static bool block_goes(const DeadWork *work, AstList block)
{
    AST_EACH (statement, block) {
        if (!count_in(&work->statements, statement))
            return false;
    }
    return true;
}

DeadWork dead_work_find(const NodeSite *site, const GraphNode *place, AstVec kept)
{
    Arena *arena = site->pass->arena;
    DeadWork work = {site, place, kept};
    VEC_EACH (const AstNode *const, statement, &site->statements) {
        if ((*statement)->kind != AST_IF && !count_in(&work.statements, *statement))
            VEC_PUSH(arena, &work.statements, *statement);
    }
    /* An `elif` was met after its `if`. */
    for (size_t i = site->statements.count; i-- > 0;) {
        const AstNode *statement = site->statements.items[i];
        if (statement->kind == AST_IF && !count_in(&work.statements, statement) &&
            block_goes(&work, statement->branch.body) &&
            block_goes(&work, statement->branch.orelse))
            VEC_PUSH(arena, &work.statements, statement);
    }
    drop_assignments_for(&work, place->ast);
    for (size_t i = 0; i < work.statements.count; i++)
        drop_assignments_for(&work, work.statements.items[i]);
    return work;
}

bool dead_work_is_conditional(const DeadWork *work, const AstNode *operand)
{
    const AstNode *statement = ast_statement_of(operand);
    return statement->parent->kind == AST_IF &&
           count_in(&work->site->statements, statement->parent);
}

/* Whether no statement that stays binds a variable of the operand on the way to the place. */
static bool variables_last(const DeadWork *work, const AstNode *operand)
{
    const AstNode *own = ast_statement_of(operand);
    const AstNode *place = work->place->statement;
    for (const AstNode *node = operand; node; node = ast_next(node, operand)) {
        const Variable *variable =
            node->kind == AST_NAME ? scopes_variable(scopes_of(work->site), node) : NULL;
        if (!variable || variable->definitions.count == 0 ||
            variable->scope->node != work->site->graph->function)
            continue;
        if (!assignment_variable(scopes_of(work->site), node))
            return false;
        const AstVec *definitions = &variable->definitions;
        for (size_t i = variable_first_definition(variable, own->span.start);
             i < definitions->count && definitions->items[i]->span.start < place->span.end; i++) {
            const AstNode *statement = ast_statement_of(definitions->items[i]);
            if (statement == place ? definitions->items[i]->parent->kind == AST_NAMED_EXPR
                                   : !count_in(&work->statements, statement))
                return false;
        }
    }
    return true;
}

static bool is_stored_to(const AstNode *part, const AstNode *target)
{
    if (target->kind == AST_SUBSCRIPT)
        return ast_equal(part, target->subscript.value);
    return target->kind == AST_ATTRIBUTE && part->kind == AST_ATTRIBUTE &&
           part->attribute.attr == target->attribute.attr;
}

bool dead_work_members_last(const DeadWork *work, const AstNode *operand)
{
    const AstNode *function = work->site->graph->function;
    uint32_t end = work->place->statement->span.start;
    for (const AstNode *node = operand; node && node->span.start < end;
         node = ast_next(node, function)) {
        for (const AstNode *part = node->context == CONTEXT_LOAD ? NULL : operand; part;
             part = ast_next(part, operand)) {
            if (is_stored_to(part, node))
                return false;
        }
    }
    return true;
}

/* Whether only dead code and code with no effect run from the operand to the place. */
static bool is_undisturbed(const DeadWork *work, const AstNode *operand)
{
    const NodeSite *site = work->site;
    const AstNode *place = work->place->statement;
    const AstNode *statement = ast_statement_of(operand);
    while (dead_work_is_conditional(work, statement))
        statement = statement->parent;
    if (ast_block_of(statement) != ast_block_of(place) ||
        (statement != place && work->place->ast != place &&
         !hoist_is_possible(site->pass->rewrite, site->unit, work->place->ast)))
        return false;
    for (; statement != place; statement = statement->next_sibling) {
        if (!count_in(&work->statements, statement))
            return false;
    }
    for (const AstNode *node = place; node; node = ast_next(node, place)) {
        if (node->kind == AST_CALL && node->span.end <= work->place->ast->span.start &&
            node->span.start >= operand->span.end && !is_pure(site, node))
            return false;
    }
    return true;
}

bool tests_identity(const AstNode *expression)
{
    AstOperator op = expression->kind == AST_COMPARE ? expression->compare.ops.items[0] : OP_COUNT;
    return (op == OP_IS || op == OP_IS_NOT) && expression_is_inert(expression->compare.left);
}

static bool are_in_opposite_branches(const AstNode *one, const AstNode *other)
{
    one = ast_statement_of(one);
    other = ast_statement_of(other);
    return one->parent == other->parent && one->parent->kind == AST_IF &&
           ast_block_of(one) != ast_block_of(other);
}

/* Whether it cannot matter to the others when this one runs. */
static bool others_are_plain(const DeadWork *work, const AstNode *operand)
{
    const NodeSite *site = work->site;
    VEC_EACH (const AstNode *const, other, &work->kept) {
        /* One with an effect in an earlier statement gets a variable there. */
        bool stays_ahead = (*other)->span.end <= operand->span.start && !is_pure(site, *other) &&
                           ast_statement_of(*other) != work->place->statement;
        if (*other != operand && !stays_ahead && !are_in_opposite_branches(*other, operand) &&
            !(is_pure(site, *other) &&
              (expression_is_inert(*other) || tests_identity(*other) ||
               expression_is_number(site->pass->analysis, origin_of(site, *other)))))
            return false;
    }
    return true;
}

static bool others_are_pure(const DeadWork *work)
{
    VEC_EACH (const AstNode *const, other, &work->kept) {
        if (!is_pure(work->site, *other))
            return false;
    }
    return true;
}

static bool is_in_loop_without(const AstNode *node, const AstNode *operand)
{
    for (; !span_contains(node->span, operand->span); node = node->parent) {
        if (node->kind == AST_FOR || node->kind == AST_ASYNC_FOR || node->kind == AST_WHILE)
            return true;
    }
    return false;
}

bool dead_work_can_move(const DeadWork *work, const AstNode *operand)
{
    const NodeSite *site = work->site;
    if (!ast_is_expression(operand) || span_contains(operand->span, work->place->ast->span) ||
        is_in_loop_without(work->place->ast, operand) || !variables_last(work, operand) ||
        !dead_work_members_last(work, operand) || holds_other_site(site, operand))
        return false;
    bool has_no_effect = is_pure(site, operand);
    if (has_no_effect && (expression_is_inert(operand) || tests_identity(operand)))
        return true;
    bool is_near = span_contains(work->place->ast->span, operand->span);
    if (!is_near && !count_in(&work->statements, ast_statement_of(operand)) &&
        !(has_no_effect && count_in(&site->statements, ast_statement_of(operand))))
        return false;
    if (has_no_effect && dead_work_is_conditional(work, operand))
        return true;
    if (count_in(&work->kept, operand) > 1)
        return false;
    if (has_no_effect && expression_is_number(site->pass->analysis, origin_of(site, operand)))
        return true;
    return is_undisturbed(work, operand) &&
           (has_no_effect ? others_are_pure(work) : others_are_plain(work, operand));
}

/* ---- What a pattern's inner nodes did besides ---- */

static bool reads_inner_value(const NodeSite *site, const AstNode *name)
{
    const Variable *variable = assignment_variable(scopes_of(site), name);
    const AstNode *statement = variable ? assignment_before(variable, moment_of(name)) : NULL;
    return statement && statement->kind != AST_IF && count_in(&site->statements, statement);
}

/* A write, by other code and before the place, to what a name reads; or NULL. */
static const AstNode *writer_after(const NodeSite *site, const AstNode *name)
{
    const Variable *variable =
        name->kind == AST_NAME ? scopes_variable(scopes_of(site), name) : NULL;
    uint32_t end = site_last(site)->ast->span.end;
    for (size_t i = variable ? nodes_first_from(&variable->uses, name->span.end) : 0;
         variable && i < variable->uses.count && variable->uses.items[i]->span.end <= end; i++) {
        const AstNode *use = variable->uses.items[i];
        if (reads_inner_value(site, use))
            continue;
        const Fate *fate = fate_of(site->pass->analysis, origin_of(site, use));
        VEC_EACH (const Overwriter, writer, &fate->overwriters) {
            if (writer->step->span.end <= end && writer->step != site_last(site)->ast)
                return writer->step;
        }
    }
    return NULL;
}

/* `self.memory` of `self.memory.mT`, or `items` of `items[-1]`. */
static bool is_part_of(const AstNode *holder, const AstNode *member)
{
    while (!ast_equal(holder, member) &&
           (member->kind == AST_ATTRIBUTE || member->kind == AST_SUBSCRIPT))
        member = member->first_child;
    return ast_equal(holder, member);
}

/* Whether a call is given what holds the member: as its receiver, its callee or an argument. */
static bool may_change(const NodeSite *site, const AstNode *call, const AstNode *member)
{
    const AstNode *callee = call->call.func;
    const AstNode *receiver = callee->kind == AST_ATTRIBUTE ? callee->attribute.value : NULL;
    bool is_given = is_part_of(callee, member);
    if (receiver && order_is_self(scopes_of(site), receiver))
        is_given |= is_part_of(receiver, member) &&
                    rebinding_knows_method(site->pass->rewrite, callee->attribute.attr);
    else if (receiver)
        is_given |= is_part_of(receiver, member);
    AST_EACH (argument, call->call.args)
        is_given |= is_part_of(argument, member->first_child);
    return is_given && !call_is_pure(site->pass->rewrite, site->unit, call);
}

/* A call of other code, after the read of an item or an attribute and before the place, that may
 * give it another value; or NULL. */
static const AstNode *changer_after(const NodeSite *site, const AstNode *member)
{
    bool is_read = (member->kind == AST_ATTRIBUTE || member->kind == AST_SUBSCRIPT) &&
                   !(member->parent->kind == AST_CALL && member->parent->call.func == member);
    if (!is_read || (expression_is_number(site->pass->analysis, origin_of(site, member)) &&
                     member->kind == AST_ATTRIBUTE && is_pure(site, member)))
        return NULL;
    const AstNode *function = site->graph->function;
    uint32_t end = site_last(site)->ast->span.end;
    for (const AstNode *node = ast_skip(member, function); node && node->span.start < end;
         node = ast_next(node, function)) {
        if (node->kind == AST_CALL && node->span.end < end &&
            !is_inner(site, graph_node_at(site->graph, node)) && may_change(site, node, member))
            return node;
    }
    return NULL;
}

static bool members_last(const NodeSite *site, const AstNode *operand)
{
    for (const AstNode *node = operand; node; node = ast_next(node, operand)) {
        const AstNode *changer = changer_after(site, node);
        if (changer)
            return site_decline(
                site, site_last(site),
                string_format(site->pass->arena, "%s may change `%.*s` on the way",
                              pass_location(site->pass, origin_of(site, changer), site->unit),
                              STR_ARG(source_slice(site->unit->file, node->span))));
    }
    return true;
}

static bool hole_lasts(const NodeSite *site, const Capture *capture)
{
    RulePass *pass = site->pass;
    const GraphNode *root = site_last(site);
    bool is_used = false;
    VEC_EACH (const Placeholder, placeholder, &site->call->placeholders)
        is_used |= string_equal(placeholder->label, capture->label);
    if (!is_used && expression_has_effect(pass->resolution, origin_of(site, capture->value)))
        return site_decline(site, root, "an operand that would be dropped may have an effect");
    for (const AstNode *node = capture->value; node; node = ast_next(node, capture->value)) {
        const AstNode *writer = writer_after(site, node);
        if (writer)
            return site_decline(
                site, root,
                string_format(pass->arena, "%s changes `%s` in place on the way",
                              pass_location(pass, origin_of(site, writer), site->unit),
                              node->name.id));
    }
    return true;
}

static bool is_hole(const NodeSite *site, const AstNode *expression)
{
    VEC_EACH (const Capture, capture, &site->captures) {
        if (capture->value == expression)
            return true;
    }
    return false;
}

/* Whether the node's first input is a hole, or a view of one. */
static bool may_reach_hole(const NodeSite *site, const GraphNode *node)
{
    const GraphInput *input = node->inputs.items;
    if (node->inputs.count == 0 || is_hole(site, input->expression))
        return node->inputs.count > 0;
    const AstNode *expression = input->expression;
    if (expression->kind == AST_ATTRIBUTE)
        return true;
    VEC_EACH (GraphNode *const, provider, &input->providers) {
        const char *type = (*provider)->type;
        bool is_view = (*provider)->mutates ||
                       ((*provider)->symbol && (*provider)->symbol->traits & API_SHARES_INPUT) ||
                       string_equal(type, "operator.getitem");
        if (!is_inner(site, *provider) ||
            (is_view && (*provider)->index < node->index && may_reach_hole(site, *provider)))
            return true;
    }
    return input->providers.count == 0;
}

bool dead_work_is_unnoticed(const NodeSite *site)
{
    VEC_EACH (const Capture, capture, &site->captures) {
        if (capture->value && !hole_lasts(site, capture))
            return false;
    }
    VEC_EACH (GraphNode *const, node, &site->inner) {
        if (may_reach_hole(site, *node) && !effects_allow_detaching(site, *node))
            return false;
        VEC_EACH (const GraphInput, input, &(*node)->inputs) {
            if (!is_inner(site, input->source) &&
                !(effects_allow_reading_late(site, input->expression, site_last(site)) &&
                  members_last(site, input->expression)))
                return false;
        }
    }
    return effects_allow_new_result(site);
}
