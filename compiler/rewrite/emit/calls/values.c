#include "compiler/rewrite/emit/calls/values.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/scalars.h"
#include "compiler/rewrite/emit/calls/new_layer.h"
#include "compiler/rewrite/emit/calls/results.h"
#include "compiler/rewrite/match/nodes.h"
#include "compiler/rewrite/names/hoist.h"
#include "compiler/rewrite/plan/effects.h"

/* What a placeholder stands for, before anything is edited for it. One member is set. */
typedef struct {
    TemplateValue value;
    const AstNode *operand; /* of a matched node, perhaps in another statement */
    GraphNode *result;
    bool is_moved; /* the operand leaves code that goes, and is simply written again */
} Source;

static bool unbound(const NodeSite *site, const GraphNode *node, const Placeholder *placeholder,
                    const char *nearest)
{
    template_report_unbound(site->pass->rewrite, site->unit, node->ast->span, placeholder, nearest);
    return false;
}

static const char *member_suggestion(const NodeSite *site, const Placeholder *placeholder,
                                     const char *member)
{
    return member ? string_format(site->pass->arena, "$%s.%s",
                                  placeholder->label ? placeholder->label : "layer", member)
                  : NULL;
}

bool layer_has_parameter(const NodeSite *site, const GraphNode *node,
                         const Placeholder *placeholder)
{
    RulePass *layers = site->pass;
    ConstructionVec instances = node_instances(site->pass, site->unit, node);
    VEC_EACH (const Construction *const, built, &instances) {
        if (constructor_accepts(layers->analysis, (*built)->cls, placeholder->member))
            continue;
        const char *nearest =
            constructor_nearest(layers->analysis, (*built)->cls, placeholder->member);
        return unbound(site, node, placeholder, member_suggestion(site, placeholder, nearest));
    }
    return true;
}

static bool keeps_as_attribute(RulePass *pass, const Construction *built, const char *name)
{
    const ApiSymbol *base = built->cls->framework_base;
    return (base && api_has_attribute(base, name)) ||
           resolve_instance_attribute(pass->resolution, built,
                                      intern_string(pass->rewrite->comp, name))
                   .count > 0;
}

const Code *layer_argument_code(const NodeSite *site, const GraphNode *node, const Code *layer,
                                const char *name)
{
    RulePass *pass = site->pass;
    ConstructionVec instances = node_instances(pass, site->unit, node);
    const char *literal = NULL;
    bool is_literal = instances.count > 0;
    bool is_kept = instances.count > 0;
    VEC_EACH (const Construction *const, built, &instances) {
        const char *one = setting_literal(pass->analysis, *built, name);
        is_literal &= one && (!literal || string_equal(one, literal));
        is_kept &= keeps_as_attribute(pass, *built, name);
        literal = one;
    }
    if (is_literal)
        return code_literal(pass->arena, literal);
    if (!is_kept || !layer)
        return NULL;
    Code *code = code_create(pass->arena);
    code_append(code, layer, PRECEDENCE_ATOM);
    code_printf(code, ".%s", name);
    /* PyTorch's layers take a flag by that name, and keep the tensor under it. */
    if (string_equal(name, "bias") && node->symbol && node->symbol->framework == &framework_torch) {
        code_puts(code, " is not None");
        code->precedence = PRECEDENCE_COMPARE;
    }
    return code;
}

static bool find_layer_argument(const NodeSite *site, const GraphNode *node,
                                const Placeholder *placeholder, Source *source)
{
    if (!layer_has_parameter(site, node, placeholder))
        return false;
    const AstNode *callee = node->ast->call.func;
    const Code *layer =
        expression_is_repeatable(callee) ? code_of(site->pass->arena, callee) : NULL;
    source->value.code = layer_argument_code(site, node, layer, placeholder->member);
    return source->value.code ||
           site_decline(site, node,
                        string_format(site->pass->arena,
                                      "`%s` is no constant, and the layer does not keep it",
                                      placeholder->text));
}

static bool find_call_argument(const NodeSite *site, const GraphNode *node,
                               const Placeholder *placeholder, Source *source)
{
    const GraphInput *input = node_input_named(node, placeholder->member);
    const char *fallback =
        node_parameter_default(site->pass, site->unit, node, placeholder->member);
    if (input)
        source->operand = input->expression;
    else if (fallback)
        source->value.code = code_literal(site->pass->arena, fallback);
    if (input || fallback)
        return true;
    if (node->symbol && api_param(&node->symbol->params, placeholder->member))
        return site_decline(
            site, node,
            string_format(site->pass->arena, "the value of `%s` is not known", placeholder->text));
    Nearest nearest = {.wanted = placeholder->member};
    VEC_EACH (const GraphInput, given, &node->inputs) {
        if (given->parameter)
            nearest_offer(&nearest, given->parameter);
    }
    for (size_t i = 0; node->symbol && i < node->symbol->params.count; i++) {
        if (api_param(&node->symbol->params, node->symbol->params.items[i].name))
            nearest_offer(&nearest, node->symbol->params.items[i].name);
    }
    return unbound(site, node, placeholder, member_suggestion(site, placeholder, nearest.best));
}

static bool find_layer(const NodeSite *site, const Placeholder *placeholder, Source *source)
{
    const Capture *capture = site_capture(site, placeholder->label);
    const GraphNode *node = capture->node;
    if (capture->text) {
        source->value.code = code_literal(site->pass->arena, capture->text);
        return true;
    }
    if (site->call && !capture->value)
        return unbound(site, site_first(site), placeholder, NULL);
    if (node && placeholder->member)
        return node_calls_layer(node) ? find_layer_argument(site, node, placeholder, source)
                                      : find_call_argument(site, node, placeholder, source);
    if (node && node_calls_layer(node))
        source->operand = node->ast->call.func;
    else if (!placeholder->member)
        source->operand = capture->value;
    return source->operand || unbound(site, site_first(site), placeholder,
                                      node && node->ast->kind == AST_CALL ? "$callee" : "$0");
}

/* In `conv2d(x, w, stride=2)`, `$2` would be the stride, and at another site the bias. */
static bool is_in_its_place(const NodeSite *site, const GraphInput *input,
                            const Placeholder *placeholder)
{
    const GraphNode *node = site_first(site);
    const ApiSymbol *symbol = node->kind == NODE_CALL_FUNCTION ? node->symbol : NULL;
    if (!symbol || input->expression->parent->kind != AST_KEYWORD ||
        placeholder->input >= symbol->params.count || !api_param(&symbol->params, input->parameter))
        return true;
    const ApiParam *expected = &symbol->params.items[placeholder->input];
    if (expected->kind != API_PARAM_ORDINARY || string_equal(expected->name, input->parameter))
        return true;
    return site_decline(
        site, node,
        string_format(site->pass->arena, "`%s` would be `%s` here, not `%s`; write `$layer.%s`",
                      placeholder->text, input->parameter, expected->name, expected->name));
}

static bool find_input(const Binding *binding, const Placeholder *placeholder, Source *source)
{
    const NodeSite *site = binding->site;
    const GraphNode *node = site_first(site);
    if (placeholder->input == 0 && binding->flowing.code) {
        source->value = binding->flowing;
        return true;
    }
    size_t count = node->inputs.count;
    if (placeholder->input >= count && !(node->ast->kind == AST_CALL && call_unpacks(node->ast)))
        return unbound(site, node, placeholder,
                       count ? string_format(site->pass->arena, "$%zu", count - 1) : NULL);
    const GraphInput *input = site_input(site, node, placeholder->input);
    if (input && expression_holds_slice(input->expression) && placeholder->node->parent &&
        placeholder->node->parent->kind != AST_SUBSCRIPT)
        return site_decline(site, node, "a slice cannot leave its brackets");
    source->operand = input ? input->expression : NULL;
    return input && is_in_its_place(site, input, placeholder);
}

static void put_argument(Code *code, const AstNode *argument)
{
    if (code->pieces.count > 0)
        code_puts(code, ", ");
    if (argument->kind == AST_KEYWORD || argument->kind == AST_STARRED)
        code_span(code, argument->span);
    else
        code_expression(code, argument, PRECEDENCE_LAMBDA);
}

void code_arguments(Code *code, const AstNode *call, const Placeholder *placeholder)
{
    AST_EACH (argument, call->call.args)
        put_argument(code, argument);
    AST_EACH (keyword, call->call.keywords) {
        if (!template_overrides(placeholder, keyword->keyword.name))
            put_argument(code, keyword);
    }
}

static bool find_arguments(const Binding *binding, const Placeholder *placeholder, Source *source)
{
    const GraphNode *node = site_first(binding->site);
    if (node->statement != binding->place->statement)
        return site_decline(binding->site, node, "`$args` is evaluated in an earlier statement");
    const NodeSite *site = binding->site;
    const Template *call = site->pass->rule->call;
    bool keeps_callee = call && template_count(call, PLACEHOLDER_CALLEE) > 0;
    if (node->ast->kind == AST_CALL && !keeps_callee &&
        call_is_partial(site->pass, site->unit, node->ast))
        return site_decline(site, node, "a `partial` passes some of its arguments");
    if (node->ast->kind == AST_SUBSCRIPT && expression_holds_slice(node->ast->subscript.slice))
        return site_decline(site, node, "a slice cannot leave its brackets");
    if (node->ast->kind == AST_CALL && node->ast->call.keywords.count > 0 &&
        placeholder->node->parent->kind == AST_LIST)
        return site_decline(site, node, "it has keyword arguments, which a list cannot hold");
    Code *code = code_create(site->pass->arena);
    if (node->ast->kind == AST_CALL) {
        code_arguments(code, node->ast, placeholder);
    } else {
        VEC_EACH (const GraphInput, input, &node->inputs)
            put_argument(code, input->expression);
    }
    /* `x.contiguous().view(n)` would lose its `n`. */
    if (code->pieces.count == 0 && site_last(site)->inputs.count > 1)
        return site_refuse(site, node, "has no arguments, and `$args` are those of the first link");
    source->value = (TemplateValue){code, node->ast};
    return true;
}

static bool find_callee(const NodeSite *site, const Placeholder *placeholder, Source *source)
{
    const GraphNode *node = site_first(site);
    Rewrite *rewrite = site->pass->rewrite;
    if (node->ast->kind == AST_CALL)
        source->operand = node->ast->call.func;
    else if (node->kind == NODE_MATH_OPS && node->type)
        source->value.code = code_format(rewrite->arena, "%s",
                                         names_spell(rewrite, site->unit, node->ast, node->type));
    return source->operand || source->value.code || unbound(site, node, placeholder, "$0");
}

static bool find_source(const Binding *binding, const Placeholder *placeholder, Source *source)
{
    const NodeSite *site = binding->site;
    switch (placeholder->kind) {
    case PLACEHOLDER_INPUT:
        return find_input(binding, placeholder, source);
    case PLACEHOLDER_LAYER:
        return find_layer(site, placeholder, source);
    case PLACEHOLDER_ARGS:
        return find_arguments(binding, placeholder, source);
    case PLACEHOLDER_CALLEE:
        return find_callee(site, placeholder, source);
    case PLACEHOLDER_NODE:
        source->result = result_find(site, placeholder->member, binding->place);
        return source->result != NULL;
    case PLACEHOLDER_NEW:
        break;
    }
    source->value.code = site->new_attribute ? new_layer_code(site) : NULL;
    return true;
}

/* Whether an operand of another statement can simply be written again at the place. */
static bool is_quotable(const Binding *binding, const AstNode *operand)
{
    const AstNode *statement = binding->place->statement;
    return ast_statement_of(operand) == statement ||
           (expression_is_inert(operand) &&
            dead_work_members_last(&(DeadWork){binding->site, binding->place}, operand) &&
            expression_survives(binding->site->pass->rewrite, binding->site->unit, operand,
                                statement));
}

static TemplateValue value_of(const Binding *binding, const Source *source)
{
    const NodeSite *site = binding->site;
    Rewrite *rewrite = site->pass->rewrite;
    if (source->result)
        return (TemplateValue){
            result_code(site, source->result, binding->place, binding->follows_place), NULL};
    if (!source->operand)
        return source->value;
    if (source->is_moved)
        return (TemplateValue){code_of(rewrite->arena, source->operand), NULL};
    if (is_quotable(binding, source->operand)) {
        bool is_near = ast_statement_of(source->operand) == binding->place->statement;
        return (TemplateValue){code_of(rewrite->arena, source->operand),
                               is_near ? source->operand : NULL};
    }
    if (tests_identity(source->operand) && rewrite->framework == &framework_torch)
        call_hazard_report(rewrite, HAZARD_TEST_IN_VARIABLE, site->unit, source->operand->span,
                           site->pass->rule->where);
    Name variable = hoist_expression(unit_hoister(rewrite, site->unit), source->operand, NULL);
    return (TemplateValue){code_format(rewrite->arena, "%s", variable), NULL};
}

static DeadWork dead_work_of(const Binding *binding, const Template *template,
                             const Source *sources)
{
    const NodeSite *site = binding->site;
    bool drops_inner = site->pass->rule->action == ACTION_REPLACE &&
                       (site->call || site->inner.count > 0) &&
                       template_count(template, PLACEHOLDER_NODE) == 0;
    if (!drops_inner)
        return (DeadWork){site, binding->place};
    AstVec kept = {0};
    for (size_t i = 0; i < template->placeholders.count; i++) {
        const AstNode *operand = sources[i].operand ? sources[i].operand : sources[i].value.origin;
        if (operand)
            VEC_PUSH(site->pass->arena, &kept, operand);
    }
    return dead_work_find(site, binding->place, kept);
}

static bool can_move(const DeadWork *work, const Placeholder *placeholder, const AstNode *operand)
{
    const NodeSite *site = work->site;
    bool runs_as_before = !placeholder->deferred || dead_work_is_conditional(work, operand) ||
                          expression_is_pure(site->pass->rewrite, site->unit, operand);
    return work->kept.count > 0 && !placeholder->is_enclosed && runs_as_before &&
           dead_work_can_move(work, operand);
}

static Source *find_sources(const Binding *binding, const Template *template)
{
    const NodeSite *site = binding->site;
    size_t count = template->placeholders.count;
    Source *sources = ARENA_ARRAY(site->pass->arena, Source, count + 1);
    for (size_t i = 0; i < count; i++) {
        if (!find_source(binding, &template->placeholders.items[i], &sources[i]))
            return NULL;
    }
    DeadWork work = dead_work_of(binding, template, sources);
    for (size_t i = 0; i < count; i++) {
        const AstNode *operand = sources[i].operand;
        if (!operand)
            continue;
        if (!effects_allow_reading_late(site, operand, binding->place))
            return NULL;
        sources[i].is_moved = can_move(&work, &template->placeholders.items[i], operand);
        if (!sources[i].is_moved &&
            (dead_work_is_conditional(&work, operand) ||
             (!is_quotable(binding, operand) &&
              !hoist_is_possible(site->pass->rewrite, site->unit, operand)))) {
            site_decline(site, binding->place,
                         "an operand of the pattern cannot be kept until here");
            return NULL;
        }
    }
    return sources;
}

DeadWork values_dead_work(const Binding *binding, const Template *template)
{
    return dead_work_of(binding, template, find_sources(binding, template));
}

bool values_exist(const Binding *binding, const Template *template)
{
    return find_sources(binding, template) != NULL;
}

TemplateValue *values_bind(const Binding *binding, const Template *template)
{
    const Source *sources = find_sources(binding, template);
    if (!sources)
        return NULL;
    size_t count = template->placeholders.count;
    TemplateValue *values = ARENA_ARRAY(binding->site->pass->arena, TemplateValue, count + 1);
    for (size_t i = 0; i < count; i++)
        values[i] = value_of(binding, &sources[i]);
    return values;
}

bool values_need_last_link(const NodeSite *site, const Template *template)
{
    VEC_EACH (const Placeholder, placeholder, &template->placeholders) {
        if (!placeholder->label)
            continue;
        const Capture *capture = site_capture(site, placeholder->label);
        const AstNode *read = capture->value;
        if (capture->node && !node_calls_layer(capture->node) && placeholder->member) {
            const GraphInput *input = node_input_named(capture->node, placeholder->member);
            read = input ? input->expression : NULL;
        } else if (capture->node && node_calls_layer(capture->node)) {
            read = NULL;
        }
        if (read && read->kind != AST_CONSTANT &&
            read->span.start >= site_first(site)->statement->span.end)
            return true;
    }
    return false;
}
