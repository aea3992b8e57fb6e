/* Inserts wrap the value where it stands. A statement is added only if the value has no
 * expression of its own, or the template needs it more than once:
 *
 *     x = conv(x)    tanh($0)         x = tanh(conv(x))
 *     x = conv(x)    $0 * tanh($0)    x = conv(x)
 *                                     x = x * tanh(x) */
#include "compiler/rewrite/analysis/scalars.h"
#include "compiler/rewrite/emit/calls/actions.h"
#include "compiler/rewrite/emit/calls/done.h"
#include "compiler/rewrite/emit/calls/new_layer.h"
#include "compiler/rewrite/emit/calls/results.h"
#include "compiler/rewrite/emit/calls/values.h"
#include "compiler/rewrite/plan/effects.h"
#include "compiler/rewrite/text/syntax.h"

static const Template *template_of(const NodeSite *site)
{
    return call_template_of(site, site->pass->rule);
}

static bool has_values(const NodeSite *site, const GraphNode *node)
{
    Binding binding = {site, node, {code_create(site->pass->arena), NULL}};
    return values_exist(&binding, template_of(site));
}

static void wrap(const NodeSite *site, const GraphNode *node, const AstNode *expression)
{
    const Template *template = template_of(site);
    Binding binding = {site, node, {code_of(site->pass->arena, expression), expression}};
    edit_expression(site->unit->edits, expression,
                    template_expand(site->pass->rewrite, site->unit, expression, template,
                                    values_bind(&binding, template)));
}

static bool encloses_input(const Template *template)
{
    VEC_EACH (const Placeholder, placeholder, &template->placeholders) {
        if (placeholder->kind == PLACEHOLDER_INPUT && placeholder->is_enclosed)
            return true;
    }
    return false;
}

/* `target = <template>`, with the target flowing through. */
static Code *rebinding(const NodeSite *site, const GraphNode *node, const AstNode *target)
{
    Rewrite *rewrite = site->pass->rewrite;
    const Template *template = template_of(site);
    bool is_parameter = target->kind == AST_ARG;
    const AstNode *at = is_parameter ? site->graph->function->function.body.items[0] : target;
    Str name =
        is_parameter ? str_from(target->arg.name) : source_slice(site->unit->file, target->span);
    Code *old = code_format(rewrite->arena, "%.*s", STR_ARG(name));
    Name bound =
        encloses_input(template) ? names_fresh_variable(rewrite, site->unit, at, "flowing") : NULL;
    Binding binding = {site,
                       node,
                       {bound ? code_format(rewrite->arena, "%s", bound) : old, NULL},
                       .follows_place =
                           !is_parameter && site->pass->rule->action == ACTION_INSERT_AFTER};
    Code *value =
        template_expand(rewrite, site->unit, at, template, values_bind(&binding, template));
    Code *code = code_format(rewrite->arena, "%.*s = ", STR_ARG(name));
    code_append(code, bound ? code_apply_lambda(rewrite->arena, bound, value, old) : value,
                PRECEDENCE_YIELD);
    return code;
}

/* Whether the template reads the node's operands, which its statement may use up or rebind. */
static bool reads_operands(const NodeSite *site)
{
    VEC_EACH (const Placeholder, placeholder, &template_of(site)->placeholders) {
        const GraphNode *node = site_capture(site, placeholder->label)->node;
        bool reads_callee =
            placeholder->kind == PLACEHOLDER_LAYER || placeholder->kind == PLACEHOLDER_CALLEE;
        if (placeholder->kind == PLACEHOLDER_ARGS ||
            (reads_callee &&
             !(node && node_calls_layer(node) && expression_is_inert(node->ast->call.func))))
            return true;
    }
    return false;
}

static bool can_rebind(const NodeSite *site, const GraphNode *node, const AstNode *target)
{
    if (target->kind == AST_ARG)
        return true;
    if (reads_operands(site))
        return site_decline(site, node, "the template would evaluate its operands a second time");
    return expression_is_repeatable(target) ||
           site_decline(site, node, "its target cannot be evaluated a second time");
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
    return needs_a_variable(template_of(site)) && !reads_operands(site) ? node_variable(node)
                                                                        : NULL;
}

/* `value` is a parameter's default, or what is returned. */
static bool layer_can_take(const NodeSite *site, const GraphNode *node, const AstNode *value)
{
    const Rule *rule = site->pass->rule;
    const char *callee = rule->layer && !rule->call ? template_callee(rule->layer) : NULL;
    bool is_no_tensor = value && (value->kind == AST_CONSTANT || value->kind == AST_DICT ||
                                  expression_is_sequence(value));
    return !is_no_tensor || !callee || !framework_owning(str_from(callee)) ||
           site_decline(site, node, "the new layer takes a tensor, and this need not be one");
}

bool insert_after_is_possible(const NodeSite *site)
{
    const GraphNode *node = site_last(site);
    if (node->kind == NODE_INPUT && !layer_can_take(site, node, ast_default_of(node->ast)))
        return false;
    const AstNode *holder = holder_of_result(site, node);
    /* A layer goes on overwriting its input, as it does under a rule on its class. */
    bool detaches = holder ? node->ast->kind == AST_CALL && holder == node_variable(node)
                           : !node_calls_held_layer(node);
    return (!holder || can_rebind(site, node, holder)) &&
           (!detaches || effects_allow_detaching(site, node)) && has_values(site, node);
}

void insert_after_site(const NodeSite *site)
{
    const GraphNode *node = site_last(site);
    const AstNode *holder = holder_of_result(site, node);
    if (!holder)
        wrap(site, node, node->ast);
    else if (node->kind == NODE_INPUT)
        edit_function_start(site->unit, site->graph->function, rebinding(site, node, holder));
    else
        edit_statement_after(site->unit->edits, node->statement, rebinding(site, node, holder));
    effects_warn_if_mutated(site, node);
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
    return !site->pass->rule->all_inputs ||
           !(expression_is_literal(input->expression) || expression_holds_slice(input->expression));
}

static bool mentions(const AstNode *expression, const AstNode *target)
{
    for (const AstNode *node = expression; node; node = ast_next(node, expression)) {
        if (ast_equal(node, target))
            return true;
    }
    return false;
}

static bool can_insert_on(const NodeSite *site, const GraphNode *node, const AstNode *input)
{
    if (expression_holds_slice(input))
        return site_decline(site, node, "a slice cannot leave its brackets");
    if (input == node->inputs.items[0].expression && !effects_allow_detaching(site, node))
        return false;
    if (input->context == CONTEXT_LOAD)
        return true;
    if (node->ast->kind != AST_AUG_ASSIGN || mentions(node->ast->aug_assign.value, input))
        return site_decline(site, node, "that input is also the target of the assignment");
    return can_rebind(site, node, input);
}

bool insert_before_is_possible(const NodeSite *site)
{
    const GraphNode *node = site_first(site);
    if (node->kind == NODE_OUTPUT && node->inputs.count &&
        !layer_can_take(site, node, node->inputs.items[0].expression))
        return false;
    Span range = insert_before_range(site);
    if (range.end > range.start && !site_input(site, node, range.end - 1))
        return false;
    for (size_t i = range.start; i < range.end; i++) {
        const GraphInput *input = &node->inputs.items[i];
        if (input_takes_insert(site, input) && !can_insert_on(site, node, input->expression))
            return false;
    }
    return has_values(site, node);
}

/* `($0, $node.stem)` under `-> Tensor`. */
static void warn_if_return_changes(const NodeSite *site)
{
    const AstNode *annotation = site->graph->function->function.returns;
    AstKind kind = template_of(site)->tree->root->kind;
    if (annotation && site->unit->framework == &framework_torch &&
        (kind == AST_TUPLE || kind == AST_LIST || kind == AST_DICT))
        call_hazard_report(site->pass->rewrite, HAZARD_STALE_ANNOTATION, site->unit,
                           annotation->span, site->pass->rule->where);
}

/* out += y  ->  out = f(out)
 *               out += y */
void insert_before_site(const NodeSite *site)
{
    const GraphNode *node = site_first(site);
    Span range = insert_before_range(site);
    for (size_t i = range.start; i < range.end; i++) {
        const GraphInput *input = &node->inputs.items[i];
        if (!input_takes_insert(site, input) || insert_before_is_done(site, input, &(AstVec){0}))
            continue;
        if (input->expression->context == CONTEXT_LOAD)
            wrap(site, node, input->expression);
        else
            edit_statement_before_ranked(site->unit->edits, node->statement,
                                         rebinding(site, node, input->expression), -1);
    }
    if (node->kind == NODE_OUTPUT)
        warn_if_return_changes(site);
}
