#include "compiler/rewrite/emit/calls/set_args.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/emit/calls/new_layer.h"
#include "compiler/rewrite/emit/calls/values.h"
#include "compiler/rewrite/emit/settings.h"
#include "compiler/rewrite/match/nodes.h"
#include "compiler/rewrite/names/hoist.h"
#include "compiler/rewrite/plan/effects.h"
#include "compiler/rewrite/text/syntax.h"

static bool is_positional(const ApiParam *parameter)
{
    return parameter->kind == API_PARAM_POSITIONAL_ONLY || parameter->kind == API_PARAM_ORDINARY;
}

/* The index among the call's positional arguments, or their count. */
static size_t position_of(const ArgumentList *list, const char *name)
{
    size_t count = list->call->call.args.count;
    for (size_t i = 0; i < count && i < list->signature->count; i++) {
        const ApiParam *parameter = &list->signature->items[i];
        if (!is_positional(parameter) || list->call->call.args.items[i]->kind == AST_STARRED)
            break;
        if (string_equal(parameter->name, name))
            return i;
    }
    return count;
}

/* The expression that is passed for a parameter, or NULL. */
static const AstNode *passed_for(const ArgumentList *list, const char *name)
{
    size_t position = position_of(list, name);
    return position < list->call->call.args.count ? list->call->call.args.items[position]
                                                  : ast_keyword_value(list->call, name);
}

static bool check_name(const ArgumentList *list, const char *name)
{
    const NodeSite *site = list->site;
    Nearest nearest = {.wanted = name};
    VEC_EACH (const ApiParam, parameter, list->signature) {
        if (parameter->kind == API_PARAM_VAR_KEYWORD || string_equal(parameter->name, name))
            return true;
        nearest_offer(&nearest, parameter->name);
    }
    if (nearest.best)
        rule_report(site->pass->rewrite, RULE_UNKNOWN_ARGUMENT, site->unit, list->call->span,
                    site->pass->rule->where, graph_stem_of(list->call), name,
                    rule_suggestion(site->pass->rewrite, nearest.best));
    return !nearest.best;
}

static bool may_be_unpacked(const ArgumentList *list, const char *name)
{
    return call_may_unpack(list->call, api_param(list->signature, name));
}

/* Why one change cannot be made, or NULL. */
static const char *obstacle(const ArgumentList *list, const ArgumentChange *change)
{
    const ApiParam *parameter = api_param(list->signature, change->name);
    bool is_passed = passed_for(list, change->name) != NULL;
    if (!is_passed && may_be_unpacked(list, change->name))
        return "may be among the arguments that are unpacked";
    if (!is_passed && list->signature->count == 0 && list->call->call.args.count > 1)
        return "may be passed by position, and the signature is not known";
    if (is_passed && !(change->value && change->value->placeholders.count) &&
        expression_consumes(passed_for(list, change->name)))
        return "has a value with an effect, which would be lost";
    if (!change->value && parameter && parameter->required)
        return "is required";
    if (!is_passed && change->value && parameter && parameter->kind == API_PARAM_POSITIONAL_ONLY)
        return "cannot be passed by keyword";
    for (size_t i = position_of(list, change->name) + 1;
         !change->value && i < list->call->call.args.count; i++) {
        if (i >= list->signature->count || list->signature->items[i].kind != API_PARAM_ORDINARY ||
            list->call->call.args.items[i]->kind == AST_STARRED)
            return "is followed by arguments that have no name";
    }
    return NULL;
}

bool arguments_check(const ArgumentList *list)
{
    const NodeSite *site = list->site;
    VEC_EACH (const ArgumentChange, change, &site->pass->rule->changes) {
        if (!check_name(list, change->name))
            return false;
        const char *reason = obstacle(list, change);
        if (reason)
            return site_decline(site, site_first(site),
                                string_format(site->pass->arena, "`%s` %s", change->name, reason));
    }
    return true;
}

void arguments_set(const ArgumentList *list, TemplateValue *const *values)
{
    RulePass *pass = list->site->pass;
    Unit *unit = list->site->unit;
    SettingVec settings = {0};
    VEC_EACH (const ArgumentChange, change, &pass->rule->changes) {
        Setting setting = {change->name, passed_for(list, change->name)};
        if (change->value && setting.written && change->value->placeholders.count == 0 &&
            template_matches(pass->rewrite, unit, change->value, setting.written, NULL))
            continue;
        if (change->value)
            setting.value =
                template_expand(pass->rewrite, unit, setting.written ? setting.written : list->call,
                                change->value, values[change - pass->rule->changes.items]);
        VEC_PUSH(pass->arena, &settings, setting);
    }
    settings_write(pass->arena, unit, list->call, list->signature, &settings);
}

/* What stands at `$layer.NAME` must be that argument, unless it is the one being set: a value that
 * is computed from the old one is computed again. */
static bool is_set(const ArgumentList *list, const ArgumentChange *change)
{
    const NodeSite *site = list->site;
    const AstNode *passed = passed_for(list, change->name);
    if (!change->value || !passed)
        return !change->value && !passed && !may_be_unpacked(list, change->name);
    TemplateForm form;
    if (!template_find_form(site->pass->rewrite, site->unit, change->value, passed, &form))
        return false;
    for (size_t i = 0; i < change->value->placeholders.count; i++) {
        const Placeholder *placeholder = &change->value->placeholders.items[i];
        const AstNode *source = NULL;
        if (placeholder->kind == PLACEHOLDER_LAYER && placeholder->member)
            source = passed_for(list, placeholder->member);
        else if (placeholder->kind == PLACEHOLDER_INPUT &&
                 placeholder->input < site_first(site)->inputs.count)
            source = site_first(site)->inputs.items[placeholder->input].expression;
        if (source && !ast_equal(source, form.found[i]))
            return false;
        if (!source && form.found[i] == passed)
            return false;
    }
    return true;
}

bool arguments_are_set(const ArgumentList *list)
{
    VEC_EACH (const ArgumentChange, change, &list->site->pass->rule->changes) {
        if (!is_set(list, change))
            return false;
    }
    return true;
}

static ArgumentList arguments_of_node(const NodeSite *site)
{
    RulePass *pass = site->pass;
    const GraphNode *node = site_first(site);
    const AstNode *call = node_calls_layer(node) ? node->ast->call.func : node->ast;
    Callee callee = callee_of_call(pass->rewrite, site->unit, call);
    ApiSignature *signature = ARENA_NEW(pass->arena, ApiSignature);
    if (callee.body.node)
        *signature = def_signature(pass->arena, callee.body, callee.binds_self);
    else if (callee.symbol && !call_binds_by_position(pass, site->unit, call))
        *signature = callee.symbol->params;
    return (ArgumentList){site, call, signature};
}

bool set_args_is_done(const NodeSite *site)
{
    const GraphNode *node = site_first(site);
    if (node_calls_held_layer(node))
        return new_layer_has_arguments(site);
    ArgumentList list = node->ast->kind == AST_CALL ? arguments_of_node(site) : (ArgumentList){0};
    return list.call && arguments_are_set(&list);
}

static bool is_changed(const ArgumentList *list, const AstNode *argument)
{
    VEC_EACH (const ArgumentChange, change, &list->site->pass->rule->changes) {
        if (passed_for(list, change->name) == argument)
            return true;
    }
    return false;
}

bool arguments_share(const ArgumentList *list, const ArgumentChange *change, TemplateValue *values)
{
    const NodeSite *site = list->site;
    Rewrite *rewrite = site->pass->rewrite;
    bool builds_layer = list->call != site_first(site)->ast;
    for (size_t i = 0; i < change->value->placeholders.count; i++) {
        const AstNode *origin = values[i].origin;
        if (!origin || origin == passed_for(list, change->name))
            continue;
        if (builds_layer ? expression_is_repeatable(origin) : expression_is_inert(origin)) {
            /* As text, since a quotation would show what another change makes of it. */
            Code *copy = code_format(rewrite->arena, "%.*s",
                                     STR_ARG(source_slice(site->unit->file, origin->span)));
            copy->precedence = precedence_of(site->unit->file, origin);
            values[i].code = copy;
        } else if (is_changed(list, origin) || values[i].origin == list->call ||
                   !hoist_expression(unit_hoister(rewrite, site->unit), origin, NULL)) {
            return site_decline(site, site_first(site), "an argument would be evaluated twice");
        }
        values[i].origin = NULL;
    }
    return true;
}

bool set_args_site(const NodeSite *site)
{
    RulePass *pass = site->pass;
    const GraphNode *node = site_first(site);
    if (node_calls_held_layer(node)) {
        edit_expression(site->unit->edits, node->ast->call.func, new_layer_code(site));
        return true;
    }
    ArgumentList list = arguments_of_node(site);
    const ArgumentChange *in_place =
        rule_change_of(pass->rule, pass->rewrite->framework->inplace_param);
    if (!arguments_check(&list) || (in_place && !effects_allow_detaching(site, node)))
        return false;
    TemplateValue **values = ARENA_ARRAY(pass->arena, TemplateValue *, pass->rule->changes.count);
    VEC_EACH (const ArgumentChange, change, &pass->rule->changes) {
        TemplateValue **bound = &values[change - pass->rule->changes.items];
        if (change->value &&
            (!(*bound = values_bind(&(Binding){.site = site, .place = node}, change->value)) ||
             !arguments_share(&list, change, *bound)))
            return false;
    }
    if (in_place && in_place->value && !string_equal(in_place->value->text, "False"))
        effects_warn_if_overwriting(site, node);
    arguments_set(&list, values);
    return true;
}
