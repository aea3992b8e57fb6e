#include "compiler/rewrite/emit/calls/new_layer.h"
#include "compiler/rewrite/analysis/children.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/emit/calls/building.h"
#include "compiler/rewrite/emit/calls/fusion.h"
#include "compiler/rewrite/emit/calls/set_args.h"
#include "compiler/rewrite/plan/plan.h"
#include "compiler/rewrite/text/syntax.h"

/* The sites that call the same layers, and so share what replaces them. */
typedef struct {
    size_t site_count;
    const char *attribute; /* once built */
    bool keeps_calls;
} Sharing;

static size_t required_inputs(const Template *layer)
{
    const char *callee = template_callee(layer);
    const ApiSymbol *symbol = callee ? api_lookup(str_from(callee)) : NULL;
    size_t count = 0;
    for (size_t i = 0; symbol && i < symbol->inputs.count; i++)
        count += symbol->inputs.items[i].required;
    return count;
}

const Template *call_template_of(const NodeSite *site, const Rule *rule)
{
    Rewrite *rewrite = site->pass->rewrite;
    const GraphNode *node = site_first(site);
    if (site->call && rule == site->pass->rule)
        return site->call;
    if (rule->call || !rule->layer)
        return rule->call;
    if (rule->action != ACTION_REPLACE || node->kind == NODE_INPUT || node->kind == NODE_OUTPUT)
        return template_derive(rewrite, "$new($0)");
    if (node_calls_layer(node))
        return template_derive(rewrite, "$new($args)");
    /* A function's other arguments are settings, which a layer takes when it is built. */
    size_t required = required_inputs(rule->layer);
    Buffer text = {.arena = rewrite->arena};
    buffer_puts(&text, "$new($0");
    for (size_t i = 1; i < node->inputs.count; i++) {
        if (required ? i < required
                     : node->kind == NODE_MATH_OPS || node->inputs.items[i].providers.count > 0)
            buffer_printf(&text, ", $%zu", i);
    }
    buffer_putc(&text, ')');
    return template_derive(rewrite, buffer_text(&text).data);
}

bool new_layer_is_needed(const NodeSite *site)
{
    const Rule *rule = site->pass->rule;
    return rule->layer ||
           (rule->action == ACTION_SET_ARGS && node_calls_held_layer(site_first(site)));
}

static Sharing *sharing_of(const NodeSite *site, Constructor *constructor)
{
    Arena *arena = site->pass->arena;
    Buffer key = {.arena = arena};
    VEC_EACH (GraphNode *const, link, &site->links) {
        Name attribute = held_attribute(site, *link);
        buffer_printf(&key, "%s ", attribute ? attribute : (*link)->name);
    }
    if (!action_takes_place(site) || !held_attribute(site, site_first(site)) ||
        site->pass->rule->match.is_reused)
        buffer_printf(&key, "%u", site_first(site)->ast->index);
    Sharing *sharing = map_get(&constructor->layers, buffer_text(&key));
    if (!sharing) {
        sharing = ARENA_NEW(arena, Sharing);
        map_put(arena, &constructor->layers, buffer_text(&key), sharing);
    }
    return sharing;
}

void new_layer_announce(NodeSite *site)
{
    Constructor *constructor = constructor_of(site);
    if (!constructor)
        return;
    sharing_of(site, constructor)->site_count++;
    VEC_EACH (GraphNode *const, link, &site->links)
        map_put_pointer(site->pass->arena, &constructor->matched_calls, (*link)->ast, *link);
}

/* NULL after a diagnostic. */
static const char *choose_attribute(const Build *build)
{
    const NodeSite *site = build->site;
    const Rule *rule = site->pass->rule;
    const Held *first = &build->held.items[0];
    Constructor *constructor = build->constructor;
    if (first->is_owned && (!rule->name || string_equal(rule->name, first->attribute)))
        return first->attribute;
    if (build->place)
        return build->place;
    const AstNode *method = method_around(site->graph->function);
    const char *obstacle = building_obstacle(constructor, method);
    if (!obstacle && constructor->cls &&
        children_are_listed(site->pass->analysis, constructor->cls) &&
        build->anchor != building_end(constructor, method))
        obstacle = "other code lists this class's children, and the new one would not be the last";
    if (obstacle) {
        site_decline(site, first->node, obstacle);
        return NULL;
    }
    if (!rule->name) {
        const char *name =
            rule->layer ? graph_last_name(rule->layer->tree->root) : first->attribute;
        return constructor_fresh_attribute(constructor,
                                           name ? snake_case(site->pass->arena, name) : "layer");
    }
    Name name = intern_string(site->pass->rewrite->comp, rule->name);
    const AstNode *existing = constructor_assignment(constructor, name);
    bool is_ours = existing ? template_matches(site->pass->rewrite, site->unit, rule->layer,
                                               assigned_value(existing), NULL)
                            : constructor_mentions(constructor, name) == 0 &&
                                  map_get_pointer(&constructor->mentions, name);
    if (is_ours || !constructor_has_attribute(constructor, name))
        return constructor_fresh_attribute(constructor, name);
    rule_report(site->pass->rewrite, RULE_NAME_TAKEN, site->unit, site_first(site)->ast->span,
                rule->where, constructor->class_def->class_def.name, name);
    return NULL;
}

static void write_assignment(const Build *build, const char *attribute, const Code *value)
{
    EditSet *edits = build->site->unit->edits;
    bool is_placed = false;
    value = held_guard(build, value);
    VEC_EACH (const Held, held, &build->held) {
        if (!held->is_owned)
            continue;
        if (held->assignment != build->anchor) {
            edit_remove_statement(edits, held->assignment);
            continue;
        }
        const AstNode *target = held->assignment->first_child;
        if (attribute != held->attribute)
            edit_replace(edits, (Span){target->attribute.value->span.end, target->span.end},
                         code_format(build->site->pass->arena, ".%s", attribute));
        edit_expression(edits, assigned_value(held->assignment), value);
        is_placed = true;
    }
    if (is_placed)
        return;
    Code *statement = code_format(build->site->pass->arena,
                                  "%s.%s = ", constructor_self(build->constructor), attribute);
    code_append(statement, value, PRECEDENCE_LAMBDA);
    constructor_add(build->constructor, build->anchor, statement);
}

/* A layer that is edited where it is built gets the warnings of a rule on its class. */
static void warn_of_keys(const Build *build, const char *attribute)
{
    const NodeSite *site = build->site;
    RulePass *layers = site->pass;
    const Module *module = resolve_module_of(layers->resolution, site->unit->file);
    const Held *first = &build->held.items[0];
    const Template *template = site->pass->rule->layer;
    bool holds_state = false;
    VEC_EACH (const Held, held, &build->held) {
        ConstructionVec instances = held_instances(site, held->node);
        VEC_EACH (const Construction *const, built, &instances) {
            holds_state |= held == first && layer_has_state(layers, *built);
            if (!held->is_owned && !(held == first && build->place))
                continue;
            Layer *layer = layers_add(layers, *built);
            layer->state = LAYER_EDITED;
            layer->site = (Origin){module, held->assignment ? assigned_value(held->assignment)
                                                            : held->node->ast};
            layer->is_gap = held != first;
            warn_of_changed_keys(layers, layer);
        }
    }
    bool is_copy = !template || first->is_owned;
    for (size_t i = 0; template && i < template->placeholders.count; i++)
        is_copy |= !template->placeholders.items[i].member;
    if (attribute != first->attribute && !build->place && site->pass->rewrite->framework->entry &&
        ((is_copy && holds_state) || (template && rule_layer_has_state(layers, module))))
        call_hazard_report(site->pass->rewrite, HAZARD_CALL_CHANGES_KEYS, site->unit,
                           first->node->ast->span, site->pass->rule->where, attribute);
}

static void note_added(const Build *build, const char *attribute)
{
    const NodeSite *site = build->site;
    AddedLayer added = {site->unit, build->constructor->class_def, attribute};
    VEC_EACH (const Held, held, &build->held) {
        if (!node_calls_layer(held->node))
            continue;
        MatchedLayer layer = {NULL, held->node->ast->call.func, held->node->symbol};
        VEC_EACH (const Capture, capture, &site->captures)
            layer.label = capture->node == held->node ? capture->label : layer.label;
        VEC_PUSH(site->pass->arena, &added.matched, layer);
    }
    VEC_PUSH(site->pass->arena, &site->pass->added_layers, added);
}

static const char *build_from_template(Build *build)
{
    const NodeSite *site = build->site;
    const Template *template = site->pass->rule->layer;
    const TemplateValue *values = held_bind(build, template);
    if (values && site_fuses(site) &&
        (!build->held.items[0].is_owned || build->anchor != build->held.items[0].assignment)) {
        site_decline(site, site_first(site), "the fused layer cannot be built where this one is");
        return NULL;
    }
    const char *attribute = values ? choose_attribute(build) : NULL;
    if (!attribute)
        return NULL;
    const AstNode *at = build->anchor ? build->anchor : build->constructor->class_def;
    const Code *value = template_expand(site->pass->rewrite, site->unit, at, template, values);
    if (site_fuses(site))
        fusion_write(build, value);
    else
        write_assignment(build, attribute, value);
    return attribute;
}

static ArgumentList constructor_arguments(const NodeSite *site, const Held *held)
{
    return (ArgumentList){site, held->built->call.node,
                          constructor_signature(site->pass->analysis, held->built->cls)};
}

/* A shared layer's construction is copied. The changes are made to a scratch copy of the file's
 * edits, since the original must stay as it is. */
static const char *build_with_arguments(Build *build)
{
    const NodeSite *site = build->site;
    RulePass *pass = site->pass;
    const Held *held = &build->held.items[0];
    if (!held->built || (!held->is_owned && !arguments_are_repeatable(held->built->call.node))) {
        site_decline(site, held->node, "no call in the constructor builds this layer alone");
        return NULL;
    }
    ArgumentList list = constructor_arguments(site, held);
    TemplateValue **values = ARENA_ARRAY(pass->arena, TemplateValue *, pass->rule->changes.count);
    bool is_owned = held->is_owned;
    bool is_valid = arguments_check(&list);
    for (size_t i = 0; i < pass->rule->changes.count && is_valid; i++) {
        const Template *template = pass->rule->changes.items[i].value;
        is_valid = !template || ((values[i] = held_bind(build, template)) &&
                                 arguments_share(&list, &pass->rule->changes.items[i], values[i]));
    }
    if (!is_valid)
        return NULL;
    if (is_owned && held->is_owned) {
        arguments_set(&list, values);
        return held->attribute;
    }
    EditSet *edits = site->unit->edits;
    site->unit->edits = edits_create(pass->arena, site->unit->file);
    arguments_set(&list, values);
    Str copy = edits_preview(site->unit->edits, code_of(pass->arena, list.call));
    site->unit->edits = edits;
    const char *attribute = choose_attribute(build);
    if (attribute)
        write_assignment(build, attribute, code_format(pass->arena, "%.*s", STR_ARG(copy)));
    return attribute;
}

bool new_layer_build(NodeSite *site)
{
    const GraphNode *node = site_first(site);
    Build build = {.site = site, .constructor = constructor_of(site)};
    if (!build.constructor || site->graph->function == build.constructor->init)
        return site_decline(site, node,
                            "no constructor can build a layer for this function; use `call`");
    const Module *module = resolve_module_of(site->pass->resolution, site->unit->file);
    if (site->pass->rule->action == ACTION_REPLACE && held_varies(site, node) &&
        rule_layer_has_state(site->pass, module))
        return site_decline(site, node,
                            "it calls several layers, which would all get the same weights");
    Sharing *sharing = sharing_of(site, build.constructor);
    if (!sharing->attribute) {
        held_collect(&build, sharing->site_count);
        if (site_fuses(site) && !fusion_claim_links(&build, sharing->site_count))
            return false;
        held_choose_anchor(&build);
        sharing->attribute =
            site->pass->rule->layer ? build_from_template(&build) : build_with_arguments(&build);
        if (!sharing->attribute)
            return false;
        warn_of_keys(&build, sharing->attribute);
        note_added(&build, sharing->attribute);
        sharing->keeps_calls = build.guard != NULL;
    }
    site->keeps_calls = sharing->keeps_calls;
    site->new_attribute = sharing->attribute;
    return true;
}

Code *new_layer_code(const NodeSite *site)
{
    const AstNode *method = method_around(site->graph->function);
    return code_format(site->pass->arena, "%s.%s",
                       method ? order_self_parameter(method)->arg.name : "self",
                       site->new_attribute);
}

bool new_layer_is(const NodeSite *site, const Rule *rule, const AstNode *expression)
{
    const Constructor *constructor = constructor_of(site);
    Name attribute = constructor ? own_attribute(site->unit, expression) : NULL;
    if (attribute && rule->name && !str_starts_with(str_from(attribute), rule->name))
        return false;
    const AstVec *mentions = attribute ? map_get_pointer(&constructor->mentions, attribute) : NULL;
    size_t assignments = 0;
    for (size_t i = 0; mentions && rule->layer && i < mentions->count; i++) {
        const AstNode *statement = mentions->items[i]->parent;
        if (mentions->items[i]->context != CONTEXT_STORE ||
            (statement->kind != AST_ASSIGN && statement->kind != AST_ANN_ASSIGN) ||
            ast_ancestor(statement, AST_MODULE) != site->unit->parsed->tree->root ||
            !assigned_value(statement))
            continue;
        if (!template_matches(site->pass->rewrite, site->unit, rule->layer,
                              assigned_value(statement), NULL))
            return false;
        assignments++;
    }
    return assignments > 0;
}

bool new_layer_has_arguments(const NodeSite *site)
{
    const Constructor *constructor = constructor_of(site);
    Held held = constructor ? held_by(site, constructor, site_first(site)) : (Held){0};
    ArgumentList list = held.built ? constructor_arguments(site, &held) : (ArgumentList){0};
    return held.built && arguments_are_set(&list);
}
