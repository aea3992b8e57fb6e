/* Notes what each rule must do to the live layers, and refuses what cannot be done to them. */
#include "compiler/rewrite/graph/order.h"
#include "compiler/rewrite/layers/layers.h"
#include "compiler/rewrite/styles/messages.h"
#include "compiler/rewrite/styles/opt/plan.h"
#include <string.h>

Str opt_site_key(Arena *arena, const Site *site)
{
    return str_from(string_format(arena, "%zu:%u", site->unit->index, site->offset));
}

MatchVec opt_links_of(Arena *arena, Rule *rule)
{
    MatchVec links = rule->match.chain;
    if (links.count == 0)
        VEC_PUSH(arena, &links, &rule->match);
    return links;
}

static Step *current_step(Rewrite *rewrite)
{
    OptPlan *plan = rewrite->opt;
    Step *step = plan->steps.count > 0 ? plan->steps.items[plan->steps.count - 1] : NULL;
    if (step && step->rule == rewrite->rule)
        return step;
    step = ARENA_NEW(rewrite->arena, Step);
    *step = (Step){
        .rule = rewrite->rule,
        .framework = rewrite->framework,
        .number = (size_t)(rewrite->rule - rewrite->rules),
    };
    VEC_PUSH(rewrite->arena, &plan->steps, step);
    return step;
}

static void refuse_feature(Rewrite *rewrite, const char *feature)
{
    diag_report(rewrite->comp, &opt_unsupported, NULL, (Span){0}, rewrite->rule->where, feature);
}

/* Whether the constructor has `self.NAME = NAME`. */
static bool stores_argument(const AstNode *constructor, const char *name)
{
    AST_EACH (statement, constructor->function.body) {
        const AstNode *target = statement->first_child;
        if (statement->kind == AST_ASSIGN && ast_is_name(statement->assign.value, name) &&
            target->kind == AST_ATTRIBUTE && string_equal(target->attribute.attr, name))
            return true;
    }
    return false;
}

/* As `_graft_argument` and `_graft_keywords` read them. */
static bool layer_tells(const ApiSymbol *symbol, const char *name)
{
    static const char *const recovered[] = {"bias", "affine", "data_format"};
    for (size_t i = 0; i < COUNT_OF(recovered); i++) {
        if (string_equal(name, recovered[i]))
            return true;
    }
    return symbol->kind == API_PRIMITIVE || api_has_attribute(symbol, name);
}

static bool only_shapes_weights(const char *name)
{
    return string_equal(name, "device") || string_equal(name, "dtype") || name[0] == '_' ||
           str_ends_with(str_from(name), "_init");
}

static bool is_set_by_rule(const Rule *rule, const char *name)
{
    VEC_EACH (const ArgumentChange, change, &rule->changes) {
        if (string_equal(change->name, name))
            return true;
    }
    return false;
}

/* The first of the wanted arguments (NULL: all) that an instance does not keep, or NULL. */
static const char *lost_argument(Rewrite *rewrite, const char *type, const char *wanted)
{
    const ApiSymbol *symbol = api_lookup(str_from(type));
    const Class *cls = resolve_class_named(rewrite_resolution(rewrite), type);
    Origin constructor = {0};
    if (!symbol && cls)
        constructor = resolve_method(cls, intern_string(rewrite->comp, "__init__"), NULL);
    if (constructor.node) {
        const AstNode *parameters = constructor.node->function.args;
        AST_EACH_CHILD (parameter, parameters) {
            Name name = parameter->kind == AST_ARG ? parameter->arg.name : NULL;
            if (name && parameter != parameters->first_child &&
                (wanted ? string_equal(name, wanted) : !is_set_by_rule(rewrite->rule, name)) &&
                !stores_argument(constructor.node, name))
                return name;
        }
        return NULL;
    }
    symbol = symbol || !cls ? symbol : cls->framework_base;
    for (size_t i = 0; symbol && i < symbol->params.count; i++) {
        const ApiParam *parameter = &symbol->params.items[i];
        const char *name = parameter->name;
        bool is_needed = wanted
                             ? string_equal(name, wanted)
                             : !is_set_by_rule(rewrite->rule, name) && !only_shapes_weights(name);
        if (is_needed && api_param(&symbol->params, name) && !layer_tells(symbol, name))
            return name;
    }
    return NULL;
}

static void check_arguments(Rewrite *rewrite, const Match *match, const char *wanted)
{
    VEC_EACH (const char *const, type, &match->types) {
        const char *lost = lost_argument(rewrite, *type, wanted);
        if (lost)
            refuse_feature(rewrite, string_format(rewrite->arena,
                                                  "the argument `%s`, which a %s does not keep",
                                                  lost, *type));
    }
}

static void check_template(Rewrite *rewrite, const Template *template)
{
    if (!template)
        return;
    Rule *rule = rewrite->rule;
    const Match *first = opt_links_of(rewrite->arena, rule).items[0];
    VEC_EACH (const Placeholder, placeholder, &template->placeholders) {
        const Match *link =
            placeholder->label ? match_labelled(&rule->match, placeholder->label) : first;
        if (placeholder->kind == PLACEHOLDER_LAYER && placeholder->member && link)
            check_arguments(rewrite, link, placeholder->member);
        if (placeholder->kind == PLACEHOLDER_ARGS && template != rule->call)
            check_arguments(rewrite, first, NULL);
    }
}

/* Of the templates that are evaluated as the layers are copied. */
static void check_construction(Rewrite *rewrite)
{
    Rule *rule = rewrite->rule;
    check_template(rewrite, rule->layer);
    VEC_EACH (const ArgumentChange, change, &rule->changes)
        check_template(rewrite, change->value);
    if (rule->action == ACTION_SET_ARGS)
        check_arguments(rewrite, opt_links_of(rewrite->arena, rule).items[0], NULL);
}

typedef VEC(const Construction *) Matched;

/* What the current rule's sites build. */
static Matched matched_constructions(Rewrite *rewrite)
{
    Map sites = {0};
    VEC_EACH (const Site, site, &rewrite->rule->sites)
        map_put(rewrite->arena, &sites, opt_site_key(rewrite->arena, site), &sites);
    Matched matched = {0};
    VEC_EACH (const Construction *const, built, &rewrite_resolution(rewrite)->constructions) {
        if (!(*built)->naming || (*built)->speculative)
            continue;
        Origin at = (*built)->naming->at;
        Site site = {rewrite_unit_of(rewrite, at.module->file),
                     rewrite_span_as_sent(rewrite, at.module->file, at.node->span).start};
        if (map_get(&sites, opt_site_key(rewrite->arena, &site)))
            VEC_PUSH(rewrite->arena, &matched, *built);
    }
    return matched;
}

/* As opt_write_forward names them. */
static bool is_parameter_of_forward(Name name)
{
    return string_equal(name, "self") || string_equal(name, "x") || string_equal(name, "inputs") ||
           string_equal(name, "keywords");
}

static bool is_local_at_a_call(const Matched *matched, Name name)
{
    VEC_EACH (const Construction *const, built, matched) {
        VEC_EACH (const Use, use, &(*built)->uses) {
            if (use->kind != USE_CALL)
                continue;
            const Scopes *scopes = use->at.module->scopes;
            const Variable *variable = scope_lookup(scope_around(scopes, use->at.node), name);
            if (variable && variable->scope != scopes_module(scopes))
                return true;
        }
    }
    return false;
}

/* The template runs in the layer's new forward pass: out of sight of the caller's variables, and
 * with parameters of its own that would take the place of any that are named alike. */
static void check_names(Rewrite *rewrite, const Template *call)
{
    Matched matched = matched_constructions(rewrite);
    VEC_EACH (const TemplateName, name, &call->names) {
        if (name->qualified || name->node->kind != AST_NAME)
            continue;
        Name id = name->node->name.id;
        if (is_parameter_of_forward(id) || is_local_at_a_call(&matched, id))
            refuse_feature(
                rewrite,
                string_format(rewrite->arena, "`%s` in `call` unless the match picks calls", id));
    }
}

static void check_layer_rule(Rewrite *rewrite, const MatchVec *links)
{
    const Template *call = rewrite->rule->call;
    check_construction(rewrite);
    check_template(rewrite, call);
    if (call && template_count(call, PLACEHOLDER_NODE) > 0)
        refuse_feature(rewrite, "`$node` unless the match picks calls");
    if (call)
        check_names(rewrite, call);
    VEC_EACH (Match *const, link, links) {
        if ((*link)->files.count > 0 && rewrite->unit_count > 1)
            refuse_feature(rewrite, "`file` to match a layer");
        const char *name;
        json_t *wanted;
        json_object_foreach ((json_t *)(*link)->args, name, wanted)
            check_arguments(rewrite, *link, name);
    }
}

static bool takes_one_input(Rewrite *rewrite, const char *type)
{
    const ApiSymbol *symbol = api_lookup(str_from(type));
    const Class *cls = resolve_class_named(rewrite_resolution(rewrite), type);
    if (symbol || !cls)
        return symbol && symbol->inputs.count == 1 &&
               api_param(&symbol->inputs, symbol->inputs.items[0].name);
    Origin entry =
        resolve_method(cls, intern_string(rewrite->comp, rewrite->framework->entry), NULL);
    if (!entry.node)
        return cls->framework_base && takes_one_input(rewrite, cls->framework_base->name);
    const AstList *parameters = &entry.node->function.args->arguments.args;
    return parameters->count == 2 && !parameters->items[1]->next_sibling;
}

static bool all_take_one_input(Rewrite *rewrite, const Match *match)
{
    VEC_EACH (const char *const, type, &match->types) {
        if (!takes_one_input(rewrite, *type))
            return false;
    }
    return match->types.count > 0;
}

/* What kept an edit from the text does not keep it from the live layer. A harm stays a harm. */
static void revise_warnings(Compilation *comp, size_t first)
{
    static const char *const moot[] = {
        "undecided-match", "class-escapes", "built-by-framework", "shared-site", "cannot-edit",
    };
    size_t kept = first;
    for (size_t i = first; i < comp->diagnostics.count; i++) {
        Diagnostic *diagnostic = comp->diagnostics.items[i];
        bool is_moot = false;
        for (size_t j = 0; j < COUNT_OF(moot); j++)
            is_moot |= string_equal(diagnostic->kind->code, moot[j]);
        const char *claim = strstr(diagnostic->message, " is not edited: ");
        if (claim)
            diagnostic->message = string_format(
                comp->arena, "%.*s is edited, although %s", (int)(claim - diagnostic->message),
                diagnostic->message, claim + strlen(" is not edited: "));
        if (!is_moot || diagnostic->kind->severity == SEVERITY_ERROR)
            comp->diagnostics.items[kept++] = diagnostic;
    }
    comp->diagnostics.count = kept;
}

static bool is_held_by_network(const Construction *built)
{
    VEC_EACH (const Placement, placement, &built->placements) {
        if (!placement->holder || opt_may_be_layer(placement->holder->cls))
            return true;
    }
    return false;
}

/* One that a forward pass builds for itself is edited in the copy of that method. */
static bool is_kept_and_called(const Construction *built)
{
    bool is_called = false;
    VEC_EACH (const Use, use, &built->uses) {
        if (use->kind == USE_CALL && !use->speculative && ast_ancestor(use->at.node, AST_CLASS_DEF))
            is_called |= ast_ancestor(use->at.node, AST_FUNCTION_DEF) !=
                         ast_ancestor(built->call.node, AST_FUNCTION_DEF);
    }
    return is_called;
}

/* A global, a class variable or a field of a plain object is no part of the copy. */
static void warn_of_loose_layers(Rewrite *rewrite)
{
    Matched matched = matched_constructions(rewrite);
    VEC_EACH (const Construction *const, built, &matched) {
        Origin at = (*built)->naming->at;
        if (!is_held_by_network(*built) && is_kept_and_called(*built))
            diag_report(rewrite->comp, &opt_layer_not_held, at.module->file, at.node->span);
    }
}

/* The text's edits give the sites, and let later rules see the new layers. They are dropped where
 * they could reach the methods, since the live layer would then be edited a second time. */
static bool apply_to_text(Rewrite *rewrite)
{
    OptPlan *plan = rewrite->opt;
    Rule *rule = rewrite->rule;
    size_t diagnostics = rewrite->comp->diagnostics.count;
    plan->is_in_layer_rule = true;
    plan->reached_call_site = false;
    layers_apply(rewrite);
    plan->is_in_layer_rule = false;
    VEC_EACH (const Site, site, &rule->sites)
        map_put(rewrite->arena, &plan->layer_sites, opt_site_key(rewrite->arena, site), rule);
    if (rule->action == ACTION_FORBID)
        return false;

    bool may_match = rule->sites.count > 0 || rewrite->comp->diagnostics.count > diagnostics;
    revise_warnings(rewrite->comp, diagnostics);
    warn_of_loose_layers(rewrite);
    if (plan->reached_call_site || rule->call || rule->action == ACTION_INSERT_BEFORE ||
        rule->action == ACTION_INSERT_AFTER)
        rewrite_discard(rewrite);
    return may_match;
}

void opt_apply_layer_rule(Rewrite *rewrite)
{
    size_t errors = rewrite->comp->error_count;
    if (!apply_to_text(rewrite) || rewrite->comp->error_count > errors)
        return;
    MatchVec links = opt_links_of(rewrite->arena, rewrite->rule);
    check_layer_rule(rewrite, &links);
    if (rewrite->comp->error_count > errors)
        return;
    Step *step = current_step(rewrite);
    step->edits_layers = true;
    step->takes_one_input = links.count > 1 || all_take_one_input(rewrite, links.items[0]);
    for (size_t i = 0; i < rewrite->unit_count && opt_needs_forward(step); i++) {
        Unit *unit = &rewrite->units[i];
        if (unit->framework == step->framework && opt_classes_of(rewrite, unit).count > 0)
            opt_write_forward(rewrite, unit, step);
    }
}

static bool is_literal(const AstNode *index)
{
    return (index->kind == AST_UNARY_OP ? index->unary_op.operand : index)->kind == AST_CONSTANT;
}

/* `self.blocks[0]`, with `self` however the method spells it; NULL if it needs other variables. */
static const char *spell_held_layer(Rewrite *rewrite, Unit *unit, const AstNode *callee)
{
    const AstNode *root = callee;
    while (root->kind == AST_ATTRIBUTE ||
           (root->kind == AST_SUBSCRIPT && is_literal(root->subscript.slice)))
        root = root->first_child;
    if (root == callee || !order_is_self(unit_scopes(rewrite, unit), root) ||
        root->span.start != callee->span.start)
        return NULL;
    Str path = source_slice(unit->file, (Span){root->span.end, callee->span.end});
    return string_format(rewrite->arena, "self%.*s", STR_ARG(path));
}

void opt_note_layer(Rewrite *rewrite, Unit *unit, const AstNode *class_def, const char *attribute,
                    const MatchedLayer *layers, size_t layer_count)
{
    if (rewrite->options.style != STYLE_OPT)
        return;
    if (rewrite->opt->is_in_layer_rule) {
        rewrite->opt->reached_call_site = true;
        return;
    }
    check_construction(rewrite);
    Addition addition = {unit, class_def->class_def.name, attribute};
    for (size_t i = 0; i < layer_count; i++)
        VEC_PUSH(rewrite->arena, &addition.layers,
                 (LayerCode){layers[i].label, spell_held_layer(rewrite, unit, layers[i].callee)});
    Step *step = current_step(rewrite);
    VEC_PUSH(rewrite->arena, &step->additions, addition);
}
