#include "compiler/rewrite/calls/effects.h"
#include "compiler/rewrite/calls/results.h"

static uint32_t line_as_sent(const NodeSite *site, const AstNode *node)
{
    Span span = rewrite_span_as_sent(site->pass->rewrite, site->unit->file, node->span);
    return source_line_at(site->unit->sent, span.start);
}

/* A read of the overwritten value by a variable that got it before the node ran. */
static const AstNode *later_reader(const NodeSite *site, const GraphNode *node)
{
    const Scopes *scopes = site->unit->scopes;
    VEC_EACH (const AstNode *const, read, &node->reads) {
        const Variable *variable = scopes_variable(scopes, *read);
        Span since = {node->statement->span.start, (*read)->span.start};
        if (since.end < node->statement->span.end)
            since.end = since.start;
        const AstNode *target = node_variable(node);
        if (!variable || (target && scopes_variable(scopes, target) == variable))
            continue;
        if (!variable_is_bound_in(scopes, variable, since, node->statement))
            return *read;
    }
    return NULL;
}

bool effects_allow_detaching(const NodeSite *site, const GraphNode *node)
{
    if (!node->mutates || node->inputs.count == 0 || site->is_delegated)
        return true;
    const AstNode *operand = node->inputs.items[0].expression;
    const AstNode *reader = later_reader(site, node);
    const char *reason = NULL;
    if (node->ast->parent->kind == AST_EXPR)
        reason = "its result is not used";
    else if (reader)
        reason = string_format(site->pass->arena, "line %u reads that", line_as_sent(site, reader));
    else if ((operand->kind == AST_ATTRIBUTE || operand->kind == AST_SUBSCRIPT) &&
             node->ast->kind != AST_AUG_ASSIGN)
        reason = "other code can see that input";
    if (reason)
        rule_report(site->pass->rewrite, RULE_LOSES_MUTATION, site->unit, node->ast->span,
                    site->pass->rule->where, node->name, reason);
    return !reason;
}

bool template_mutates(const Rewrite *rewrite, const Template *template)
{
    const AstNode *root = template->tree->root;
    if (root->kind != AST_CALL)
        return false;
    const char *flag = rewrite->framework->inplace_param;
    const AstNode *value = flag ? ast_keyword_value(root, flag) : NULL;
    if (value)
        return !ast_is_constant(value, CONSTANT_BOOL) || value->constant.integer;
    const Placeholder *callee = template_placeholder_at(template, root->call.func);
    const char *name = graph_last_name(root->call.func);
    return (callee && callee->kind == PLACEHOLDER_CALLEE &&
            template_count(template, PLACEHOLDER_ARGS) > 0) ||
           (name && !callee && str_ends_with(str_from(name), "_"));
}

void effects_warn_if_mutated(const NodeSite *site, const GraphNode *node)
{
    if (site->is_delegated || !site->pass->rewrite->framework->entry)
        return;
    VEC_EACH (GraphNode *const, item, &node->users) {
        const GraphNode *user = *item;
        bool is_on_collection = user->kind == NODE_CALL_METHOD && !user->symbol;
        if (!user->mutates || is_on_collection || user->inputs.count == 0 ||
            user->inputs.items[0].source != node)
            continue;
        rule_report(site->pass->rewrite, RULE_RESULT_MUTATED, site->unit, node->ast->span,
                    site->pass->rule->where, user->name, line_as_sent(site, user->ast));
        return;
    }
}
