#include "compiler/rewrite/emit/calls/held.h"
#include "compiler/rewrite/analysis/children.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/emit/calls/building.h"
#include "compiler/rewrite/emit/calls/results.h"
#include "compiler/rewrite/emit/calls/values.h"
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/match/nodes.h"
#include "compiler/rewrite/plan/plan.h"

bool action_takes_place(const NodeSite *site)
{
    Action action = site->pass->rule->action;
    return action == ACTION_REPLACE || action == ACTION_SET_ARGS;
}

Name held_attribute(const NodeSite *site, const GraphNode *node)
{
    return node_calls_layer(node) ? own_attribute(site->unit, node->ast->call.func) : NULL;
}

/* Whether code outside the class's own methods reads or calls the layer. */
static bool is_used_outside(const Constructor *constructor, const Construction *built)
{
    VEC_EACH (const Use, use, &built->uses) {
        bool is_inside = use->at.module->file == constructor->unit->file &&
                         span_contains(constructor->class_def->span, use->at.node->span);
        if (!is_inside &&
            (use->kind == USE_CALL || use->kind == USE_READ || use->kind == USE_WRITE))
            return true;
    }
    return false;
}

/* The target at `value`, if that is a call of a helper which builds all the instances. */
static const EditTarget *helper_at(RulePass *pass, const ConstructionVec *instances,
                                   const AstNode *value)
{
    EditTarget *target = ARENA_NEW(pass->arena, EditTarget);
    const Construction *first = instances->items[0];
    while (target_origin(pass, first, ++target->depth).node != value) {
        if (target->depth == MAX_HELPER_DEPTH)
            return NULL;
    }
    VEC_EACH (const Construction *const, built, instances) {
        if ((*built)->call.node != first->call.node ||
            target_origin(pass, *built, target->depth).node != value)
            return NULL;
        Layer *layer = ARENA_NEW(pass->arena, Layer);
        layer->built = *built;
        VEC_PUSH(pass->arena, &target->layers, layer);
    }
    return target;
}

ConstructionVec held_instances(const NodeSite *site, const GraphNode *node)
{
    ConstructionVec instances = node_instances(site->pass, site->unit, node);
    for (size_t link = 0; site->has_other_classes && link < site->links.count; link++) {
        if (site->links.items[link] != node)
            continue;
        size_t kept = 0;
        VEC_EACH (const Construction *const, built, &instances) {
            if (match_class(site->pass->rule->match.chain.items[link], (*built)->cls))
                instances.items[kept++] = *built;
        }
        instances.count = kept;
    }
    return instances;
}

Held held_by(const NodeSite *site, const Constructor *constructor, const GraphNode *node)
{
    Held held = {.node = node, .attribute = held_attribute(site, node)};
    held.assignment = constructor_assignment(constructor, held.attribute);
    held.is_owned = held.assignment != NULL;
    ConstructionVec instances = held_instances(site, node);
    bool is_built_there = held.assignment != NULL;
    VEC_EACH (const Construction *const, built, &instances) {
        is_built_there = is_built_there && (*built)->call.node == assigned_value(held.assignment);
        held.is_owned &= !is_used_outside(constructor, *built);
    }
    if (is_built_there && instances.count > 0)
        held.built = instances.items[0];
    else if (held.assignment && instances.count > 0)
        held.helper = helper_at(site->pass, &instances, assigned_value(held.assignment));
    return held;
}

static Held *find_held(const Build *build, const GraphNode *node)
{
    VEC_EACH (Held, held, &build->held) {
        if (held->node == node)
            return held;
    }
    return NULL;
}

void held_collect(Build *build, size_t site_count)
{
    NodeSite *site = build->site;
    VEC_EACH (GraphNode *const, link, &site->links) {
        Held held = held_by(site, build->constructor, *link);
        size_t expected = 1 + site_count;
        if (action_takes_place(site) && site->links.count == 1 && !site->pass->rule->name)
            expected += constructor_presence_checks(build->constructor, held.attribute);
        held.is_owned &= action_takes_place(site) &&
                         (site->links.count == 1 || !assignment_is_optional(held.assignment)) &&
                         constructor_mentions(build->constructor, held.attribute) == expected;
        VEC_PUSH(site->pass->arena, &build->held, held);
    }
    VEC_EACH (const Capture, capture, &site->captures) {
        if (!capture->node || find_held(build, capture->node))
            continue;
        Held held = held_by(site, build->constructor, capture->node);
        held.is_owned = false;
        VEC_PUSH(site->pass->arena, &build->held, held);
    }
}

/* The last of the layers' assignments, if all stand in one block; else NULL. */
static const AstNode *last_assignment(const Build *build)
{
    const AstNode *last = NULL;
    VEC_EACH (const Held, held, &build->held) {
        if (!node_calls_layer(held->node))
            continue;
        if (!held->assignment || (last && ast_block_of(last) != ast_block_of(held->assignment)))
            return NULL;
        last = !last || held->assignment->span.start > last->span.start ? held->assignment : last;
    }
    return last;
}

/* Whether an expression of a layer's assignment means the same at the anchor. */
static bool reaches_anchor(const Build *build, const Held *held, const AstNode *expression)
{
    return build->anchor && held->assignment &&
           ast_block_of(build->anchor) == ast_block_of(held->assignment) &&
           expression_survives(build->site->pass->rewrite, build->site->unit, expression,
                               build->anchor);
}

static bool layer_template_reads(const NodeSite *site, const GraphNode *node)
{
    const Template *layer = site->pass->rule->layer;
    for (size_t i = 0; layer && i < layer->placeholders.count; i++) {
        if (site_capture(site, layer->placeholders.items[i].label)->node == node)
            return true;
    }
    return false;
}

/* A replacement that needs no later link keeps the first one's place among the children. */
static bool stays_at_first_link(const Build *build)
{
    bool stays = build->site->links.count > 1 && build->held.items[0].is_owned;
    for (size_t i = 1; i < build->held.count; i++)
        stays &= !layer_template_reads(build->site, build->held.items[i].node);
    return stays;
}

/* The `self.blocks` of `self.blocks[0].conv`; NULL for a loop variable and the like. */
static const AstNode *holding_attribute(const Unit *unit, const AstNode *callee)
{
    const AstNode *root = callee;
    while (root->kind == AST_ATTRIBUTE ||
           (root->kind == AST_SUBSCRIPT && expression_is_literal(root->subscript.slice)))
        root = root->first_child;
    return root != callee && own_attribute(unit, root->parent) ? root->parent : NULL;
}

static const AstNode *later_step(const AstNode *init, const AstNode *last, const AstNode *step)
{
    while (step->parent != init)
        step = step->parent;
    return !last || step->span.start > last->span.start ? step : last;
}

/* The constructor's last statement that uses a layer which otherwise only the matched calls do;
 * else NULL. */
static const AstNode *end_of_other_uses(const Build *build, const Construction *built,
                                        const AstNode *last)
{
    const Placement *placement = built->placements.count == 1 ? built->placements.items : NULL;
    const ApiSymbol *holder = placement ? placement->holder->cls->framework_base : NULL;
    const AstNode *init = build->constructor->init;
    if (!holder || holder->traits & API_SEQUENTIAL || !init || !placement->at.node ||
        function_around(placement->at.node) != init)
        return NULL;
    last = later_step(init, last, placement->at.node);
    VEC_EACH (const Use, use, &built->uses) {
        const AstNode *step = use_step_in(use, init);
        if (use->kind == USE_CALL
                ? !map_get_pointer(&build->constructor->matched_calls, use->at.node)
                : !step && use->kind != USE_EXTERNAL)
            return NULL;
        last = step && use->kind != USE_CALL ? later_step(init, last, step) : last;
    }
    return last;
}

/* A wrapper around a first link that cannot move takes its place once the constructor is done with
 * it. Beside it, the link's keys would be there twice. */
static void wrap_in_place(Build *build)
{
    const NodeSite *site = build->site;
    const Held *first = build->held.items;
    const Rule *rule = site->pass->rule;
    if (rule->action != ACTION_REPLACE || rule->call || rule->name || first->is_owned ||
        !node_calls_held_layer(first->node) || !template_holds(site, rule->layer, first->node) ||
        !build->anchor)
        return;
    const AstNode *callee = first->node->ast->call.func;
    const AstNode *holder = holding_attribute(site->unit, callee);
    ConstructionVec instances = node_instances(site->pass, site->unit, first->node);
    const AstNode *last =
        holder && instances.count && build->anchor->parent == build->constructor->init
            ? build->anchor
            : NULL;
    VEC_EACH (const Construction *const, built, &instances)
        last = last && !(*built)->repeated ? end_of_other_uses(build, *built, last) : NULL;
    if (!last)
        return;
    build->anchor = last;
    build->place = string_format(
        site->pass->arena, "%s%.*s", holder->attribute.attr,
        STR_ARG(source_slice(site->unit->file, (Span){holder->span.end, callee->span.end})));
}

static bool must_be_last_child(const Build *build)
{
    const Class *cls = build->constructor->cls;
    return cls && !build->held.items[0].is_owned &&
           children_are_listed_up_to_name(build->site->pass->analysis, cls);
}

void held_choose_anchor(Build *build)
{
    const NodeSite *site = build->site;
    bool stays = stays_at_first_link(build);
    build->anchor = stays ? build->held.items[0].assignment : last_assignment(build);
    if (!build->anchor || must_be_last_child(build))
        build->anchor = building_end(build->constructor, method_around(site->graph->function));
    wrap_in_place(build);
    VEC_EACH (Held, held, &build->held) {
        held->is_owned = held->is_owned &&
                         !template_holds(site, site->pass->rule->call, held->node) &&
                         (stays || reaches_anchor(build, held, assigned_value(held->assignment)));
    }
}

/* `ops.Concat(1)` means the same in any method. */
static bool is_built_from_literals(const Unit *unit, const AstNode *callee)
{
    for (const AstNode *node = callee; node; node = ast_next(node, callee)) {
        if (node->kind == AST_NAME &&
            scopes_variable(unit->parsed->scopes, node)->scope->kind != SCOPE_MODULE)
            return false;
    }
    return callee->kind == AST_CALL;
}

bool held_varies(const NodeSite *site, const GraphNode *node)
{
    if (!node_calls_held_layer(node) || holding_attribute(site->unit, node->ast->call.func))
        return false;
    ConstructionVec instances = node_instances(site->pass, site->unit, node);
    return instances.count > 1 || (instances.count == 1 && instances.items[0]->repeated);
}

/* A callee or a setting as the constructor would spell it; NULL if it does not have that yet. */
static Code *layer_in_constructor(const Build *build, const AstNode *callee)
{
    Unit *unit = build->site->unit;
    if (is_built_from_literals(unit, callee))
        return code_format(build->site->pass->arena, "%.*s",
                           STR_ARG(source_slice(unit->file, callee->span)));
    const AstNode *holder = holding_attribute(unit, callee);
    if (!holder || !building_has(build->constructor, holder->attribute.attr, build->anchor))
        return NULL;
    Str rest = source_slice(unit->file, (Span){holder->first_child->span.end, callee->span.end});
    return code_format(build->site->pass->arena, "%s%.*s", constructor_self(build->constructor),
                       STR_ARG(rest));
}

/* A function's argument can go to the constructor only if it does not depend on the call. */
static const Code *setting_of_call(const Build *build, const GraphNode *node, const char *name)
{
    const NodeSite *site = build->site;
    const GraphInput *input = node_input_named(node, name);
    if (!input) {
        const char *fallback = node_parameter_default(site->pass, site->unit, node, name);
        return fallback ? code_literal(site->pass->arena, fallback) : NULL;
    }
    const AstNode *value = input->expression;
    if (expression_is_literal(value))
        return code_of(site->pass->arena, value);
    Name attribute = own_attribute(site->unit, value);
    return building_is_final(build->constructor, attribute) ? layer_in_constructor(build, value)
                                                            : NULL;
}

static bool helper_reaches_anchor(const Build *build, const Held *held)
{
    return held->helper && reaches_anchor(build, held, assigned_value(held->assignment));
}

static TemplateValue argument_value(const Build *build, const Held *held, const char *name)
{
    const NodeSite *site = build->site;
    if (!node_calls_layer(held->node))
        return (TemplateValue){setting_of_call(build, held->node, name), NULL};
    const AstNode *written =
        held->built ? argument_in_call(site->pass->analysis, held->built, name) : NULL;
    if (written && reaches_anchor(build, held, written) &&
        (held->is_owned || expression_is_repeatable(written)))
        return (TemplateValue){
            code_of(site->pass->arena, written),
            site->pass->rule->layer && expression_is_repeatable(written) ? NULL : written};
    const Code *carried = helper_reaches_anchor(build, held)
                              ? target_repeated_argument(site->pass, held->helper, name)
                              : NULL;
    if (carried)
        return (TemplateValue){carried, NULL};
    const Code *layer =
        held->is_owned ? NULL : layer_in_constructor(build, held->node->ast->call.func);
    return (TemplateValue){layer_argument_code(site, held->node, layer, name), NULL};
}

static TemplateValue arguments_value(const Build *build, const Held *held,
                                     const Placeholder *placeholder)
{
    if (helper_reaches_anchor(build, held))
        return (TemplateValue){target_all_arguments(build->site->pass, held->helper, placeholder),
                               NULL};
    const AstNode *call = held->built ? held->built->call.node : NULL;
    if (!call || held->built->partial || !reaches_anchor(build, held, call))
        return (TemplateValue){0};
    if (!held->is_owned && !arguments_are_repeatable(call))
        return (TemplateValue){0};
    Code *code = code_create(build->site->pass->arena);
    code_arguments(code, call, placeholder);
    return (TemplateValue){code, NULL};
}

static TemplateValue value_in_constructor(const Build *build, const Held *held,
                                          const Placeholder *placeholder)
{
    Arena *arena = build->site->pass->arena;
    if (placeholder->kind == PLACEHOLDER_ARGS)
        return arguments_value(build, held, placeholder);
    if (placeholder->kind != PLACEHOLDER_LAYER)
        return (TemplateValue){0};
    if (placeholder->member)
        return argument_value(build, held, placeholder->member);
    if (held->is_owned)
        return (TemplateValue){code_of(arena, assigned_value(held->assignment)),
                               assigned_value(held->assignment)};
    return (TemplateValue){layer_in_constructor(build, held->node->ast->call.func), NULL};
}

/* An argument that only the layer's own attribute gives needs the layer to stay. */
static void keep_what_is_read(const Build *build, const Template *template)
{
    VEC_EACH (const Placeholder, placeholder, &template->placeholders) {
        Held *held = find_held(build, site_capture(build->site, placeholder->label)->node);
        if (held && held->is_owned && !value_in_constructor(build, held, placeholder).code)
            held->is_owned = false;
    }
}

TemplateValue *held_bind(const Build *build, const Template *template)
{
    const NodeSite *site = build->site;
    RulePass *pass = site->pass;
    keep_what_is_read(build, template);
    TemplateValue *values =
        ARENA_ARRAY(pass->arena, TemplateValue, template->placeholders.count + 1);
    VEC_EACH (const Placeholder, placeholder, &template->placeholders) {
        const Held *held = find_held(build, site_capture(site, placeholder->label)->node);
        if (!held || (!node_calls_layer(held->node) && !placeholder->member)) {
            template_report_unbound(pass->rewrite, site->unit, site_first(site)->ast->span,
                                    placeholder, NULL);
            return NULL;
        }
        if (placeholder->member && !layer_has_parameter(site, held->node, placeholder))
            return NULL;
        TemplateValue *value = &values[placeholder - template->placeholders.items];
        *value = value_in_constructor(build, held, placeholder);
        if (!value->code) {
            site_decline(site, held->node,
                         string_format(pass->arena, "the constructor has nothing that gives `%s`",
                                       placeholder->text));
            return NULL;
        }
    }
    return values;
}

static bool may_be_none(const Build *build, const Held *held, Name attribute)
{
    if (held->built && build->anchor &&
        ast_block_of(held->assignment) == ast_block_of(build->anchor))
        return assignment_is_optional(held->assignment);
    const Class *cls = build->constructor->cls;
    const Resolution *resolution = build->site->pass->resolution;
    Value value = cls ? resolve_attribute(resolution, cls, attribute) : (Value){0};
    VALUE_EACH (atom, value) {
        if (atom->kind == ATOM_CONSTANT && atom->constant->kind == CONSTANT_NONE)
            return true;
    }
    return false;
}

/* The test that an instance has the layer; NULL if all do. */
static const char *presence_test(const Build *build, const Held *held)
{
    const AstNode *holder = !held->is_owned && node_calls_layer(held->node)
                                ? holding_attribute(build->site->unit, held->node->ast->call.func)
                                : NULL;
    Name name = holder ? holder->attribute.attr : NULL;
    if (!name || !building_has(build->constructor, name, build->anchor))
        return NULL;
    Arena *arena = build->site->pass->arena;
    const char *self = constructor_self(build->constructor);
    bool is_optional = may_be_none(build, held, name);
    if (building_always_has(build->constructor, name, build->anchor))
        return is_optional ? string_format(arena, "%s.%s is not None", self, name) : NULL;
    return is_optional ? string_format(arena, "getattr(%s, \"%s\", None) is not None", self, name)
                       : string_format(arena, "hasattr(%s, \"%s\")", self, name);
}

const Code *held_guard(const Build *build, const Code *value)
{
    Arena *arena = build->site->pass->arena;
    const Template *layer = build->site->pass->rule->layer;
    Buffer tests = {.arena = arena};
    VEC_EACH (const Held, held, &build->held) {
        const char *test = !layer || layer->placeholders.count ? presence_test(build, held) : NULL;
        if (test)
            buffer_printf(&tests, "%s%s", tests.length > 0 ? " and " : "", test);
    }
    if (tests.length == 0)
        return value;
    Code *code = code_create(arena);
    code_append(code, value, PRECEDENCE_OR);
    code_printf(code, " if %s else None", buffer_text(&tests).data);
    code->precedence = PRECEDENCE_CONDITIONAL;
    return code;
}
