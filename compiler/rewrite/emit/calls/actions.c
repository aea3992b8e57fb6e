#include "compiler/rewrite/emit/calls/actions.h"
#include "compiler/rewrite/emit/calls/done.h"
#include "compiler/rewrite/emit/calls/new_layer.h"
#include "compiler/rewrite/emit/calls/results.h"
#include "compiler/rewrite/emit/calls/set_args.h"
#include "compiler/rewrite/match/node_names.h"
#include "compiler/rewrite/plan/dead_work.h"
#include "compiler/rewrite/plan/effects.h"
#include "compiler/rewrite/plan/plan.h"
#include "compiler/rewrite/text/fields.h"

/* An input is replaced by rebinding it, and an output by wrapping what is returned. */
static Action action_at(const NodeSite *site)
{
    Action action = site->pass->rule->action;
    if (action == ACTION_REPLACE && site->links.count == 1 && site_first(site)->kind == NODE_INPUT)
        return ACTION_INSERT_AFTER;
    if (action == ACTION_REPLACE && site->links.count == 1 && site_first(site)->kind == NODE_OUTPUT)
        return ACTION_INSERT_BEFORE;
    return action;
}

static bool inserts_before_are_done(const NodeSite *site, AstVec *parts)
{
    const GraphNode *node = site_first(site);
    Span range = insert_before_range(site);
    bool done = range.end <= node->inputs.count;
    for (size_t i = range.start; i < range.end && i < node->inputs.count; i++) {
        if (input_takes_insert(site, &node->inputs.items[i]))
            done &= insert_before_is_done(site, &node->inputs.items[i], parts);
    }
    return done;
}

static bool result_is_copied(const NodeSite *site, const AstNode *expression, const GraphNode *node)
{
    return through_temporaries(site->unit->parsed->scopes, expression) != expression &&
           result_is(site, expression, node);
}

static bool input_is_set(const NodeSite *site)
{
    const Rule *rule = site->pass->rule;
    const GraphNode *node = site_first(site);
    const GraphNode *source = map_get(node_names_of(site->pass, site->graph), str_from(rule->node));
    return source && rule->index < node->inputs.count &&
           (node->inputs.items[rule->index].source == source ||
            result_is_copied(site, node->inputs.items[rule->index].expression, source));
}

bool action_is_done(const NodeSite *site, AstVec *parts)
{
    switch (action_at(site)) {
    case ACTION_REPLACE:
        return replacement_is_done(site, parts);
    case ACTION_INSERT_BEFORE:
        return inserts_before_are_done(site, parts);
    case ACTION_INSERT_AFTER:
        return insert_after_is_done(site, parts);
    case ACTION_SET_INPUT:
        return input_is_set(site);
    case ACTION_SET_ARGS:
        return set_args_is_done(site);
    default:
        return rule_only_looks(site->pass->rule);
    }
}

static bool has_value(const GraphNode *node)
{
    return node_is_expression(node) || node->ast->kind == AST_AUG_ASSIGN;
}

static bool can_give_way(const NodeSite *site, Action action)
{
    const Template *template = call_template_of(site, site->pass->rule);
    VEC_EACH (GraphNode *const, link, &site->links) {
        const GraphNode *node = *link;
        if (!has_value(node) && !(action == ACTION_ERASE && node->ast->kind == AST_ASSERT))
            return site_refuse(site, node, "is no operation, so nothing can take its place");
        bool is_first = link == site->links.items;
        if (action == ACTION_REPLACE &&
            !(is_first && template_mutates(site->pass->rewrite, template)) &&
            !effects_allow_detaching(site, node))
            return false;
        if (!site->call && !effects_allow_dropping(site, node, template))
            return false;
    }
    return true;
}

static bool field_admits_template(const NodeSite *site, const AstNode *at, const Template *template)
{
    if (!template)
        return true;
    /* These quote code from elsewhere, which may hold any quotes. */
    VEC_EACH (const Placeholder, placeholder, &template->placeholders) {
        if (placeholder->kind == PLACEHOLDER_NODE || placeholder->member)
            return false;
    }
    return field_admits(site->unit->file, at, template->text);
}

/* Whether the edit of a site that is wholly or partly in an f-string can be written. */
static bool fits_field(const NodeSite *site)
{
    const Rule *rule = site->pass->rule;
    const AstNode *at = site_last(site)->ast;
    const AstNode *field = ast_ancestor(at, AST_FORMATTED_VALUE);
    bool fits = ast_ancestor(site_first(site)->ast, AST_FORMATTED_VALUE) == field;
    if (!field)
        return fits;
    VEC_EACH (GraphNode *const, inner, &site->inner)
        fits &= ast_ancestor((*inner)->ast, AST_FORMATTED_VALUE) == field;
    VEC_EACH (const ArgumentChange, change, &rule->changes)
        fits &= field_admits_template(site, at, change->value);
    return fits && rule->action != ACTION_SET_INPUT &&
           field_admits_template(site, at, site->call ? site->call : rule->call);
}

bool action_is_possible(const NodeSite *site)
{
    if (!fits_field(site))
        return site_decline(site, site_last(site),
                            "it is in an f-string, which cannot hold its own quotes, a backslash "
                            "or code from elsewhere");
    const GraphNode *first = site_first(site);
    const GraphNode *last = site_last(site);
    Action action = action_at(site);
    if (!site->is_delegated && !plan_allows_at_call(site))
        return false;
    if (action == ACTION_REPLACE || action == ACTION_ERASE)
        return can_give_way(site, action) &&
               (action == ACTION_ERASE ||
                (effects_allow_skipping(site) && (!site->call || dead_work_is_unnoticed(site)) &&
                 replace_is_possible(site)));
    if (action == ACTION_INSERT_AFTER)
        return has_value(last) || last->kind == NODE_INPUT
                   ? insert_after_is_possible(site)
                   : site_refuse(site, last, "has no result to insert after");
    if (action == ACTION_SET_ARGS)
        return first->ast->kind == AST_CALL || site_refuse(site, first, "is no call");
    if (first->kind == NODE_OUTPUT && first->inputs.count == 0)
        return site_decline(site, first, "it returns nothing");
    return action != ACTION_INSERT_BEFORE || insert_before_is_possible(site);
}

static bool set_input(const NodeSite *site)
{
    const Rule *rule = site->pass->rule;
    const GraphNode *node = site_first(site);
    const GraphInput *input = site_input(site, node, rule->index);
    GraphNode *source = input ? result_find(site, rule->node, node) : NULL;
    if (!source)
        return false;
    const AstNode *expression = input->expression;
    if (expression->context == CONTEXT_LOAD) {
        edit_expression(site->unit->edits, expression, result_code(site, source, node, false));
        return true;
    }
    if (node->ast->kind != AST_AUG_ASSIGN || !expression_is_inert(expression))
        return site_decline(site, node, "that input is also the target of the assignment");
    /* out += y  ->  out = other + y, which leaves `other` as it was. */
    const OperatorInfo *info = operator_info(node->ast->aug_assign.op);
    Code *code = code_of(site->pass->arena, expression);
    code_puts(code, " = ");
    code_append(code, result_code(site, source, node, false), PRECEDENCE_ATOM);
    code_printf(code, " %s ", info->symbol);
    code_expression(code, node->ast->aug_assign.value, info->precedence + 1);
    edit_replace(site->unit->edits, node->ast->span, code);
    return true;
}

bool action_apply(const NodeSite *site)
{
    switch (action_at(site)) {
    case ACTION_REPLACE:
        if (!site->keeps_calls)
            replace_site(site);
        return true;
    case ACTION_INSERT_BEFORE:
        insert_before_site(site);
        return true;
    case ACTION_INSERT_AFTER:
        insert_after_site(site);
        return true;
    case ACTION_ERASE:
        return erase_site(site);
    case ACTION_SET_ARGS:
        return set_args_site(site);
    case ACTION_SET_INPUT:
        return set_input(site);
    default:
        return true;
    }
}
