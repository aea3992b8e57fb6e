/* Inserts wrap the value where it stands. A statement is added only if the value has no
 * expression of its own, or the template needs it more than once:
 *
 *     x = conv(x)    tanh($0)         x = tanh(conv(x))
 *     x = conv(x)    $0 * tanh($0)    x = conv(x)
 *                                     x = x * tanh(x) */
#include "compiler/rewrite/calls/actions.h"
#include "compiler/rewrite/calls/done.h"
#include "compiler/rewrite/calls/effects.h"
#include "compiler/rewrite/calls/new_layer.h"
#include "compiler/rewrite/calls/results.h"
#include "compiler/rewrite/calls/values.h"
#include "compiler/rewrite/edit/syntax.h"

static bool wrap(const NodeSite *site, const GraphNode *node, const AstNode *expression)
{
    CallPass *pass = site->pass;
    const Template *template = call_template_of(site, pass->rule);
    Binding binding = {site, node, {code_of(pass->arena, expression), expression}};
    const TemplateValue *values = values_bind(&binding, template);
    if (values)
        edit_expression(site->unit->edits, expression,
                        template_expand(pass->rewrite, site->unit, expression, template, values));
    return values != NULL;
}

/* `target = <template>`, with the target flowing through; NULL after a diagnostic. */
static Code *rebinding(const NodeSite *site, const GraphNode *node, const AstNode *target)
{
    CallPass *pass = site->pass;
    const Template *template = call_template_of(site, pass->rule);
    bool is_parameter = target->kind == AST_ARG;
    if (!is_parameter && !expression_is_repeatable(target)) {
        site_decline(site, node, "its target cannot be evaluated a second time");
        return NULL;
    }
    Code *variable = is_parameter
                         ? code_format(pass->arena, "%s", target->arg.name)
                         : code_format(pass->arena, "%.*s",
                                       STR_ARG(source_slice(site->unit->file, target->span)));
    const TemplateValue *values = values_bind(&(Binding){site, node, {variable, NULL}}, template);
    if (!values)
        return NULL;
    const AstNode *at = is_parameter ? site->graph->function->function.body.items[0] : target;
    Code *code = code_create(pass->arena);
    code_append(code, variable, PRECEDENCE_YIELD);
    code_puts(code, " = ");
    code_append(code, template_expand(pass->rewrite, site->unit, at, template, values),
                PRECEDENCE_YIELD);
    return code;
}

static bool needs_a_variable(const Template *template)
{
    size_t uses = 0;
    VEC_EACH (const Placeholder, placeholder, &template->placeholders)
        uses += placeholder->kind == PLACEHOLDER_INPUT ? 1 + placeholder->deferred : 0;
    return uses != 1;
}

/* What holds the node's result once its statement has run, if the insert should go there. */
static const AstNode *holder_of_result(const NodeSite *site, const GraphNode *node)
{
    if (node->kind == NODE_INPUT)
        return node->ast;
    if (node->ast->kind == AST_AUG_ASSIGN)
        return node->ast->aug_assign.target;
    if (node->mutates && node->ast->parent->kind == AST_EXPR &&
        node->inputs.items[0].expression->kind == AST_NAME)
        return node->inputs.items[0].expression;
    return needs_a_variable(call_template_of(site, site->pass->rule)) ? node_variable(node) : NULL;
}

bool insert_after_site(const NodeSite *site)
{
    const GraphNode *node = site_last(site);
    const AstNode *holder = holder_of_result(site, node);
    if (!holder && !effects_allow_detaching(site, node))
        return false;
    const Code *statement = holder ? rebinding(site, node, holder) : NULL;
    if (holder ? !statement : !wrap(site, node, node->ast))
        return false;
    if (node->kind == NODE_INPUT)
        edit_function_start(site->unit, site->graph->function, statement);
    else if (statement)
        edit_statement_after(site->unit->edits, node->statement, statement);
    effects_warn_if_mutated(site, node);
    return true;
}

Span insert_before_range(const NodeSite *site)
{
    const Rule *rule = site->pass->rule;
    if (rule->all_inputs)
        return (Span){0, (uint32_t)site_first(site)->inputs.count};
    uint32_t index = rule->index < UINT16_MAX ? (uint32_t)rule->index : UINT16_MAX;
    return (Span){index, index + 1};
}

bool input_takes_insert(const NodeSite *site, const GraphInput *input)
{
    return !site->pass->rule->all_inputs || !expression_is_literal(input->expression);
}

static bool mentions(const AstNode *expression, const AstNode *target)
{
    for (const AstNode *node = expression; node; node = ast_next(node, expression)) {
        if (ast_equal(node, target))
            return true;
    }
    return false;
}

/* out += y  ->  out = f(out)
 *               out += y */
static bool insert_before_target(const NodeSite *site, const GraphNode *node, const AstNode *target)
{
    if (node->ast->kind != AST_AUG_ASSIGN || mentions(node->ast->aug_assign.value, target))
        return site_decline(site, node, "that input is also the target of the assignment");
    const Code *statement =
        effects_allow_detaching(site, node) ? rebinding(site, node, target) : NULL;
    if (statement)
        edit_statement_before_ranked(site->unit->edits, node->statement, statement, -1);
    return statement != NULL;
}

bool insert_before_site(const NodeSite *site)
{
    const GraphNode *node = site_first(site);
    Span range = insert_before_range(site);
    if (range.end > range.start && !site_input(site, node, range.end - 1))
        return false;
    for (size_t i = range.start; i < range.end; i++) {
        const GraphInput *input = &node->inputs.items[i];
        const AstNode *expression = input->expression;
        if (!input_takes_insert(site, input) || insert_before_is_done(site, input, &(AstVec){0}))
            continue;
        if (expression_holds_slice(expression) && site->pass->rule->all_inputs)
            continue;
        if (expression_holds_slice(expression))
            return site_decline(site, node, "that input is a slice");
        bool is_target = expression->context != CONTEXT_LOAD;
        if (is_target ? !insert_before_target(site, node, expression)
                      : !wrap(site, node, expression))
            return false;
    }
    return true;
}
