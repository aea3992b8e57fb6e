#include "compiler/rewrite/calls/new_layer.h"
#include "compiler/rewrite/calls/constructor.h"
#include "compiler/rewrite/calls/match_nodes.h"
#include "compiler/rewrite/calls/results.h"
#include "compiler/rewrite/calls/set_args.h"
#include "compiler/rewrite/calls/values.h"
#include "compiler/rewrite/edit/syntax.h"
#include "compiler/rewrite/graph/order.h"
#include "compiler/rewrite/layers/arguments.h"
#include "compiler/rewrite/styles/style.h"

/* The sites that call the same layers, and so share what replaces them. */
typedef struct {
    size_t site_count;
    const char *attribute; /* once built */
} Sharing;

/* A matched call's layer, as the constructor has it. */
typedef struct {
    const GraphNode *node;
    Name attribute;            /* NULL unless it is called as `self.attribute` */
    const AstNode *assignment; /* NULL unless one statement of `__init__` assigns that */
    const Construction *built; /* NULL unless that statement's own call builds it */
    bool is_owned;             /* nothing but the matched calls uses it, so it can go */
} Held;

typedef struct {
    NodeSite *site;
    Constructor *constructor;
    VEC(Held) held;        /* the links first, then other labelled layers */
    const AstNode *anchor; /* the statement that the new one replaces or follows */
} Build;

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

static bool takes_place(const NodeSite *site)
{
    Action action = site->pass->rule->action;
    return action == ACTION_REPLACE || action == ACTION_SET_ARGS;
}

bool new_layer_is_needed(const NodeSite *site)
{
    const Rule *rule = site->pass->rule;
    return rule->layer || (rule->action == ACTION_SET_ARGS && node_calls_layer(site_first(site)));
}

static Name called_attribute(const NodeSite *site, const GraphNode *node)
{
    return node_calls_layer(node) ? own_attribute(site->unit, node->ast->call.func) : NULL;
}

static Sharing *sharing_of(const NodeSite *site, Constructor *constructor)
{
    Arena *arena = site->pass->arena;
    Buffer key = {.arena = arena};
    VEC_EACH (GraphNode *const, link, &site->links) {
        Name attribute = called_attribute(site, *link);
        buffer_printf(&key, "%s ", attribute ? attribute : (*link)->name);
    }
    if (!takes_place(site) || !called_attribute(site, site_first(site)))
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
    if (constructor)
        sharing_of(site, constructor)->site_count++;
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

static Held held_by(const NodeSite *site, const Constructor *constructor, const GraphNode *node)
{
    Held held = {.node = node, .attribute = called_attribute(site, node)};
    held.assignment = constructor_assignment(constructor, held.attribute);
    held.is_owned = held.assignment != NULL;
    ConstructionVec instances = node_instances(site->pass, site->unit, node);
    bool is_built_there = held.assignment != NULL;
    VEC_EACH (const Construction *const, built, &instances) {
        is_built_there = is_built_there && (*built)->call.node == assigned_value(held.assignment);
        held.is_owned &= !is_used_outside(constructor, *built);
    }
    if (is_built_there && instances.count > 0)
        held.built = instances.items[0];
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

static void collect_held(Build *build, size_t site_count)
{
    NodeSite *site = build->site;
    VEC_EACH (GraphNode *const, link, &site->links) {
        Held held = held_by(site, build->constructor, *link);
        held.is_owned &= takes_place(site) &&
                         constructor_mentions(build->constructor, held.attribute) == 1 + site_count;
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

static bool call_template_reads(const NodeSite *site, const GraphNode *node)
{
    const Template *call = site->pass->rule->call;
    for (size_t i = 0; call && i < call->placeholders.count; i++) {
        const Placeholder *placeholder = &call->placeholders.items[i];
        if ((placeholder->kind == PLACEHOLDER_LAYER || placeholder->kind == PLACEHOLDER_CALLEE) &&
            site_capture(site, placeholder->label)->node == node)
            return true;
    }
    return false;
}

static bool choose_anchor(Build *build)
{
    const NodeSite *site = build->site;
    bool blocked = false;
    build->anchor = last_assignment(build);
    if (!build->anchor)
        build->anchor = constructor_end(build->constructor, &blocked);
    VEC_EACH (Held, held, &build->held) {
        held->is_owned = held->is_owned && !call_template_reads(site, held->node) &&
                         reaches_anchor(build, held, assigned_value(held->assignment));
    }
    const Template *layer = site->pass->rule->layer;
    return !blocked || !layer || layer->placeholders.count == 0 ||
           site_decline(site, site_first(site),
                        "the constructor may return before it builds the layer");
}

/* `self.blocks[0]` as the constructor would spell it; NULL for a loop variable and the like. */
static Code *layer_in_constructor(const Build *build, const AstNode *callee)
{
    const AstNode *root = callee;
    while (root->kind == AST_ATTRIBUTE ||
           (root->kind == AST_SUBSCRIPT && expression_is_literal(root->subscript.slice)))
        root = root->first_child;
    if (!root->parent || !own_attribute(build->site->unit, root->parent))
        return NULL;
    Str rest = source_slice(build->site->unit->file, (Span){root->span.end, callee->span.end});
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
    return constructor_assignment(build->constructor, attribute)
               ? layer_in_constructor(build, value)
               : NULL;
}

static TemplateValue argument_value(const Build *build, const Held *held, const char *name)
{
    const NodeSite *site = build->site;
    if (!node_calls_layer(held->node))
        return (TemplateValue){setting_of_call(build, held->node, name), NULL};
    const AstNode *written =
        held->built ? argument_in_call(&site->pass->layers, held->built, name) : NULL;
    if (written && reaches_anchor(build, held, written) &&
        (held->is_owned || expression_is_repeatable(written)))
        return (TemplateValue){code_of(site->pass->arena, written),
                               expression_is_repeatable(written) ? NULL : written};
    const Code *layer =
        held->is_owned ? NULL : layer_in_constructor(build, held->node->ast->call.func);
    return (TemplateValue){layer_argument_code(site, held->node, layer, name), NULL};
}

static TemplateValue arguments_value(const Build *build, const Held *held,
                                     const Placeholder *placeholder)
{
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

static TemplateValue *bind_in_constructor(const Build *build, const Template *template)
{
    const NodeSite *site = build->site;
    CallPass *pass = site->pass;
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

/* NULL after an error. */
static const char *choose_attribute(const Build *build)
{
    const NodeSite *site = build->site;
    const Rule *rule = site->pass->rule;
    const Held *first = &build->held.items[0];
    Constructor *constructor = build->constructor;
    if (first->is_owned && (!rule->name || string_equal(rule->name, first->attribute)))
        return first->attribute;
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

static bool class_may_have_state(const Class *cls)
{
    return !cls || !cls->symbol || (cls->symbol->traits & (API_HAS_STATE | API_CONTAINER));
}

static bool changes_keys(const Build *build, const char *attribute)
{
    const NodeSite *site = build->site;
    const Rule *rule = site->pass->rule;
    const Held *first = &build->held.items[0];
    const char *callee = rule->layer ? template_callee(rule->layer) : first->node->type;
    if (site->links.count == 1 && first->is_owned && attribute == first->attribute &&
        string_equal(callee, first->node->type))
        return false;
    const ApiSymbol *symbol = callee ? api_lookup(str_from(callee)) : NULL;
    bool changes = !symbol || (symbol->traits & (API_HAS_STATE | API_CONTAINER));
    VEC_EACH (const Held, held, &build->held) {
        ConstructionVec instances = node_instances(site->pass, site->unit, held->node);
        VEC_EACH (const Construction *const, built, &instances)
            changes |= held->is_owned && class_may_have_state((*built)->cls);
    }
    return changes && site->pass->rewrite->framework->entry;
}

static void announce_to_styles(const Build *build, const char *attribute)
{
    const NodeSite *site = build->site;
    VEC(MatchedLayer) layers = {0};
    VEC_EACH (const Held, held, &build->held) {
        if (!node_calls_layer(held->node))
            continue;
        MatchedLayer layer = {NULL, held->node->ast->call.func, held->node->symbol};
        VEC_EACH (const Capture, capture, &site->captures)
            layer.label = capture->node == held->node ? capture->label : layer.label;
        VEC_PUSH(site->pass->arena, &layers, layer);
    }
    opt_note_layer(site->pass->rewrite, site->unit, build->constructor->class_def, attribute,
                   layers.items, layers.count);
}

static const char *build_from_template(Build *build)
{
    const NodeSite *site = build->site;
    const Template *template = site->pass->rule->layer;
    const TemplateValue *values = bind_in_constructor(build, template);
    const char *attribute = values ? choose_attribute(build) : NULL;
    if (!attribute)
        return NULL;
    const AstNode *at = build->anchor ? build->anchor : build->constructor->class_def;
    write_assignment(build, attribute,
                     template_expand(site->pass->rewrite, site->unit, at, template, values));
    return attribute;
}

static ArgumentList constructor_arguments(const NodeSite *site, const Held *held)
{
    return (ArgumentList){site, held->built->call.node,
                          constructor_signature(&site->pass->layers, held->built->cls)};
}

/* A shared layer's construction is copied. The changes are made to a scratch copy of the file's
 * edits, since the original must stay as it is. */
static const char *build_with_arguments(Build *build)
{
    const NodeSite *site = build->site;
    CallPass *pass = site->pass;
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
        is_valid = !template || (values[i] = bind_in_constructor(build, template));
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
    const ApiSymbol *base = build.constructor->cls ? build.constructor->cls->framework_base : NULL;
    if (base && (base->traits & API_CONTAINER))
        return site_decline(site, node, "a new attribute would become a child of this container");
    Sharing *sharing = sharing_of(site, build.constructor);
    if (!sharing->attribute) {
        collect_held(&build, sharing->site_count);
        if (!choose_anchor(&build))
            return false;
        sharing->attribute =
            site->pass->rule->layer ? build_from_template(&build) : build_with_arguments(&build);
        if (!sharing->attribute)
            return false;
        if (changes_keys(&build, sharing->attribute))
            rule_report(site->pass->rewrite, RULE_KEYS_CHANGE, site->unit, node->ast->span,
                        site->pass->rule->where, sharing->attribute);
        announce_to_styles(&build, sharing->attribute);
    }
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
    const AstVec *mentions = attribute ? map_get_pointer(&constructor->mentions, attribute) : NULL;
    size_t assignments = 0;
    for (size_t i = 0; mentions && rule->layer && i < mentions->count; i++) {
        const AstNode *statement = mentions->items[i]->parent;
        if (mentions->items[i]->context != CONTEXT_STORE ||
            (statement->kind != AST_ASSIGN && statement->kind != AST_ANN_ASSIGN) ||
            ast_ancestor(statement, AST_MODULE) != site->unit->tree->root ||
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
