#include "compiler/rewrite/emit/calls/results.h"
#include "compiler/rewrite/analysis/reads.h"
#include "compiler/rewrite/match/node_names.h"
#include "compiler/rewrite/names/hoist.h"
#include "compiler/rewrite/text/syntax.h"

static bool is_loop(const AstNode *node)
{
    return node->kind == AST_FOR || node->kind == AST_ASYNC_FOR || node->kind == AST_WHILE;
}

/* Where a binding would come between `start` and `statement`: a loop that holds only the latter
 * brings its whole body round. */
static Span stretch_to(uint32_t start, const AstNode *statement)
{
    Span stretch = {start, statement->span.start};
    for (const AstNode *node = statement; node && node->span.start >= start; node = node->parent) {
        if (is_loop(node))
            stretch.end = node->span.end;
    }
    return stretch;
}

bool expression_survives(Rewrite *rewrite, Unit *unit, const AstNode *expression,
                         const AstNode *statement)
{
    const Scopes *scopes = unit_scopes(rewrite, unit);
    const AstNode *own = ast_statement_of(expression);
    Span stretch = stretch_to(own->span.start, statement);
    for (const AstNode *node = expression; node && own != statement;
         node = ast_next(node, expression)) {
        const Variable *variable = node->kind == AST_NAME ? scopes_variable(scopes, node) : NULL;
        if (variable && variable_is_bound_in(scopes, variable, stretch, statement))
            return false;
    }
    return true;
}

void edit_function_start(Unit *unit, const AstNode *function, const Code *code)
{
    const AstList *body = &function->function.body;
    if (!ast_is_docstring(body->items[0]))
        edit_statement_before_ranked(unit->edits, body->items[0], code, -1);
    else if (body->count > 1)
        edit_statement_before_ranked(unit->edits, body->items[1], code, -1);
    else
        edit_statement_after(unit->edits, body->items[0], code);
}

static bool always_precedes(const GraphNode *node, const GraphNode *user)
{
    if (node->kind == NODE_INPUT)
        return true;
    const AstNode *statement = node->statement;
    while (statement->parent->kind == AST_WITH)
        statement = statement->parent;
    const AstList *block = ast_block_of(statement);
    for (const AstNode *at = user->statement; at; at = at->parent) {
        if (ast_is_statement(at) && ast_block_of(at) == block)
            return true;
    }
    return false;
}

/* Why a node's result cannot be read at `user`, or NULL. */
static const char *obstacle(const NodeSite *site, const GraphNode *node, const GraphNode *user)
{
    if (node->index >= user->index)
        return "it does not run earlier";
    if (!always_precedes(node, user))
        return "it is in a branch or loop that may not have run";
    if (node->kind == NODE_INPUT || node_variable(node))
        return NULL;
    if (!node_is_expression(node))
        return "it is a statement, and has no result";
    return hoist_is_possible(site->pass->rewrite, site->unit, node->ast)
               ? NULL
               : "it does not run exactly once in its statement";
}

GraphNode *result_find(const NodeSite *site, const char *name, const GraphNode *user)
{
    RulePass *pass = site->pass;
    GraphNode *node = map_get(node_names_of(pass, site->graph), str_from(name));
    if (!node) {
        Nearest nearest = {.wanted = name};
        node_names_offer(pass, site->graph, &nearest);
        rule_report(pass->rewrite, RULE_UNKNOWN_NODE, site->unit, user->ast->span,
                    pass->rule->where, name, rule_suggestion(pass->rewrite, nearest.best));
        return NULL;
    }
    const char *reason = obstacle(site, node, user);
    if (reason)
        rule_report(pass->rewrite, RULE_NODE_NOT_AVAILABLE, site->unit, user->ast->span,
                    pass->rule->where, name, reason);
    return reason ? NULL : node;
}

/* x = conv(x)  ->  x = conv(x)
 *                  conv_var = x */
static Name keep_copy(const NodeSite *site, GraphNode *node, Name variable)
{
    RulePass *pass = site->pass;
    Name copy = map_get_pointer(&pass->results, node);
    if (copy)
        return copy;
    const char *stem = node->kind == NODE_INPUT ? variable : graph_stem_of(node->ast);
    copy = names_fresh_variable(pass->rewrite, site->unit, node->ast,
                                string_format(pass->arena, "%s_var", stem));
    Code *code = code_format(pass->arena, "%s = %s", copy, variable);
    if (node->kind == NODE_INPUT)
        edit_function_start(site->unit, site->graph->function, code);
    else
        edit_statement_after(site->unit->edits, node->statement, code);
    map_put_pointer(pass->arena, &pass->results, node, (void *)copy);
    return copy;
}

static void warn_if_overwritten(const NodeSite *site, const GraphNode *node, const GraphNode *user)
{
    VEC_EACH (GraphNode *const, item, &node->users) {
        const GraphNode *other = *item;
        if (other->mutates && other->index < user->index && other->inputs.items[0].source == node)
            call_hazard_report(site->pass->rewrite, HAZARD_CALL_READS_MUTATED, site->unit,
                               other->ast->span, site->pass->rule->where, node->name);
    }
}

const Code *result_code(const NodeSite *site, GraphNode *node, const GraphNode *user,
                        bool after_statement)
{
    Rewrite *rewrite = site->pass->rewrite;
    warn_if_overwritten(site, node, user);
    const AstNode *target = node->kind == NODE_INPUT ? node->ast : node_variable(node);
    if (!target)
        return code_format(rewrite->arena, "%s",
                           hoist_expression(unit_hoister(rewrite, site->unit), node->ast, NULL));
    const Scopes *scopes = unit_scopes(rewrite, site->unit);
    const Variable *variable = scopes_variable(scopes, target);
    uint32_t start = node->kind == NODE_INPUT ? target->span.end : node->statement->span.end;
    Span stretch = stretch_to(start, user->statement);
    if (after_statement && stretch.end < user->statement->span.end)
        stretch.end = user->statement->span.end;
    bool is_rebound = variable_is_bound_in(scopes, variable, stretch, user->statement);
    return code_format(rewrite->arena, "%s",
                       is_rebound ? keep_copy(site, node, variable->name) : variable->name);
}

bool result_is(const NodeSite *site, const AstNode *expression, const GraphNode *node)
{
    const AstNode *value = through_temporaries(site->unit->parsed->scopes, expression);
    VEC_EACH (const AstNode *const, read, &node->reads) {
        if (*read == expression || *read == value)
            return true;
    }
    return value == node->ast;
}
