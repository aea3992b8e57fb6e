/* Refuses what a rule cannot do to layers that are already built. */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/walks.h"
#include "compiler/rewrite/rules/action.h"
#include "compiler/rewrite/styles/messages.h"
#include "compiler/rewrite/styles/opt/plan.h"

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

/* Whether a child of a constructor's parameter list is wanted, and is not stored. */
static bool is_lost_parameter(const Rewrite *rewrite, const AstNode *parameter, const char *wanted)
{
    Name name = parameter->kind == AST_ARG ? parameter->arg.name : NULL;
    return name && parameter != parameter->parent->first_child &&
           (wanted ? string_equal(name, wanted) : !rule_change_of(rewrite->rule, name)) &&
           !stores_argument(parameter->parent->parent, name);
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
            if (is_lost_parameter(rewrite, parameter, wanted))
                return parameter->arg.name;
        }
        return NULL;
    }
    symbol = symbol || !cls ? symbol : cls->framework_base;
    for (size_t i = 0; symbol && i < symbol->params.count; i++) {
        const ApiParam *parameter = &symbol->params.items[i];
        const char *name = parameter->name;
        bool is_needed = wanted
                             ? string_equal(name, wanted)
                             : !rule_change_of(rewrite->rule, name) && !only_shapes_weights(name);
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

/* The first argument that a template needs and instances of the class do not keep, or NULL. */
static const char *lost_to_template(Rewrite *rewrite, const char *type, const Template *template)
{
    const char *lost = NULL;
    for (size_t i = 0; template && !lost && i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        if (placeholder->kind == PLACEHOLDER_ARGS)
            lost = lost_argument(rewrite, type, NULL);
    }
    return lost;
}

/* The attribute in which the framework's class keeps a parameter of the subclass's constructor, if
 * that does nothing with it but pass it on; else NULL. */
static const char *kept_by_base(RulePass *pass, const Class *cls, Origin parameter)
{
    const Variable *variable = scopes_variable(parameter.module->scopes, parameter.node);
    const Construction *base = cls->constructions.items[0]->base;
    VEC_EACH (const AstNode *const, use, &variable->uses) {
        if (!base || !base->cls->symbol || !is_argument_of(*use, base->call.node))
            return NULL;
    }
    const char *kept = NULL;
    for (size_t i = 0; base && base->cls->symbol && i < base->cls->symbol->params.count; i++) {
        const char *name = base->cls->symbol->params.items[i].name;
        if (constructor_own_name(pass->analysis, cls, name) != variable->name)
            continue;
        if (rule_change_of(pass->rule, name))
            return NULL;
        if (!kept && api_keeps_argument(base->cls->symbol, name) &&
            !writes_of(pass->analysis, cls->constructions.items[0], name).count)
            kept = name;
    }
    return kept;
}

/* The generated code knows a class by its name. */
static bool has_namesake(const RulePass *pass, const Class *cls)
{
    VEC_EACH (Layer *const, layer, &pass->layers) {
        if ((*layer)->built->cls != cls && (*layer)->built->cls->short_name == cls->short_name)
            return true;
    }
    return false;
}

/* As `lost_argument` for building the class again, once the step knows what its base keeps. */
static const char *lost_to_rebuilding(RulePass *pass, Step *step, const Class *cls)
{
    Origin constructor = resolve_method(cls, intern_string(pass->rewrite->comp, "__init__"), NULL);
    VEC_EACH (const ArgumentChange, change, &pass->rule->changes) {
        if (!constructor_accepts(pass->analysis, cls, change->name))
            return change->name;
    }
    const char *lost = lost_argument(pass->rewrite, cls->name, NULL);
    if (!lost || !constructor.node || has_namesake(pass, cls))
        return lost;
    const AstNode *parameters = constructor.node->function.args;
    AST_EACH_CHILD (parameter, parameters) {
        if (!is_lost_parameter(pass->rewrite, parameter, NULL))
            continue;
        const char *kept = kept_by_base(pass, cls, (Origin){constructor.module, parameter});
        if (!kept)
            return parameter->arg.name;
        bool is_known = false;
        VEC_EACH (const Relayed, each, &step->relayed)
            is_known |= each->cls == cls->short_name && each->parameter == parameter->arg.name;
        if (!is_known)
            VEC_PUSH(pass->arena, &step->relayed,
                     (Relayed){cls->short_name, parameter->arg.name, kept});
    }
    return NULL;
}

void opt_leave_forgetful_subclasses(RulePass *pass, Step *step)
{
    Rewrite *rewrite = pass->rewrite;
    const Rule *rule = pass->rule;
    VEC_EACH (Layer *const, layer, &pass->layers) {
        const Class *cls = (*layer)->built->cls;
        if ((*layer)->state != LAYER_EDITED || !cls->definition.node ||
            match_has_type(&rule->match, cls->name))
            continue;
        const char *lost = rule->action == ACTION_SET_ARGS
                               ? lost_to_rebuilding(pass, step, cls)
                               : lost_to_template(rewrite, cls->name, rule->layer);
        if (lost)
            layer_leave(pass, *layer, HAZARD_CANNOT_EDIT, cls->short_name,
                        string_format(
                            pass->arena,
                            "style `opt` needs its argument `%s`, which it does not take and keep",
                            lost));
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

void opt_check_construction(Rewrite *rewrite)
{
    Rule *rule = rewrite->rule;
    check_template(rewrite, rule->layer);
    VEC_EACH (const ArgumentChange, change, &rule->changes)
        check_template(rewrite, change->value);
    if (rule->action == ACTION_SET_ARGS)
        check_arguments(rewrite, opt_links_of(rewrite->arena, rule).items[0], NULL);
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
    Matched matched = opt_matched_constructions(rewrite);
    VEC_EACH (const TemplateName, name, &call->names) {
        if (name->qualified || name->node->kind != AST_NAME || name_reads_mode(name->node))
            continue;
        Name id = name->node->name.id;
        if (is_parameter_of_forward(id) || is_local_at_a_call(&matched, id))
            refuse_feature(rewrite,
                           string_format(rewrite->arena,
                                         "`%s` in `call` unless the match has `function`", id));
    }
}

void opt_check_layer_rule(Rewrite *rewrite, const MatchVec *links)
{
    const Template *call = rewrite->rule->call;
    opt_check_construction(rewrite);
    check_template(rewrite, call);
    if (call && template_count(call, PLACEHOLDER_NODE) > 0)
        refuse_feature(rewrite, "`$node` unless the match picks calls");
    if (call)
        check_names(rewrite, call);
    VEC_EACH (Match *const, link, links) {
        VEC_EACH (Match *const, exception, &(*link)->exceptions) {
            if (!match_is_only_types(*exception) || (*exception)->subclasses ||
                (*link)->subclasses || (*link)->types.count == 0)
                refuse_feature(rewrite,
                               "`not`, other than to take plain types from a list of them");
        }
        if ((*link)->files.count > 0 && rewrite->unit_count > 1)
            refuse_feature(rewrite, "`file` to match a layer");
        const char *name;
        json_t *wanted;
        json_object_foreach ((json_t *)(*link)->args, name, wanted)
            check_arguments(rewrite, *link, name);
    }
}
