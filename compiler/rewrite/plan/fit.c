/* Whether the arguments that a rule names exist, and fit the class that gets them. */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/plan/checks.h"
#include "compiler/rewrite/state/messages.h"

static bool template_fits(RulePass *pass, const Template *template, const Layer *layer,
                          const char *label, bool is_edited)
{
    const Class *cls = layer->built->cls;
    for (size_t i = 0; template && i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        const char *name = placeholder->kind == PLACEHOLDER_LAYER ? placeholder->member : NULL;
        bool is_ours = placeholder->label ? string_equal(placeholder->label, label) : is_edited;
        if (!name || !is_ours || constructor_param(pass->analysis, cls, name) ||
            constructor_accepts(pass->analysis, cls, name))
            continue;
        const char *nearest = constructor_nearest(pass->analysis, cls, name);
        const char *owner = placeholder->label ? placeholder->label : "layer";
        Origin site = layer_site(layer);
        template_report_unbound(
            pass->rewrite, pass_unit(pass, site.module), site.node->span, placeholder,
            nearest ? string_format(pass->arena, "$%s.%s", owner, nearest) : NULL);
        return false;
    }
    return true;
}

static bool change_fits(RulePass *pass, const ArgumentChange *change, const Layer *layer)
{
    const Class *cls = layer->built->cls;
    const ApiParam *param = constructor_param(pass->analysis, cls, change->name);
    Origin site = layer_site(layer);
    if (param && param->required && !change->value) {
        rule_report(pass->rewrite, RULE_IMPOSSIBLE_ACTION, pass_unit(pass, site.module),
                    site.node->span, pass->rule->where, cls->short_name,
                    string_format(pass->arena, "cannot be built without `%s`", change->name));
        return false;
    }
    if (constructor_accepts(pass->analysis, cls, change->name))
        return true;
    if (param)
        hazard_report(
            pass, HAZARD_CANNOT_WRITE, site, cls->short_name,
            string_format(pass->arena, "its constructor does not take `%s`", change->name));
    else
        rule_report(
            pass->rewrite, RULE_UNKNOWN_ARGUMENT, pass_unit(pass, site.module), site.node->span,
            pass->rule->where, cls->short_name, change->name,
            rule_suggestion(pass->rewrite, constructor_nearest(pass->analysis, cls, change->name)));
    return false;
}

bool rule_fits_class(RulePass *pass, const LayerVec *layers, const char *label, bool is_edited)
{
    const Rule *rule = pass->rule;
    const Layer *layer = layers->items[0];
    bool fits = template_fits(pass, rule->layer, layer, label, is_edited) &&
                template_fits(pass, rule->call, layer, label, is_edited);
    VEC_EACH (ArgumentChange, change, &rule->changes)
        fits &= template_fits(pass, change->value, layer, label, is_edited) &&
                (!is_edited || change_fits(pass, change, layer));
    return fits;
}

static bool has_rest(const ApiSignature *signature, ApiParamKind kind)
{
    VEC_EACH (const ApiParam, param, signature) {
        if (param->kind == kind)
            return true;
    }
    return false;
}

static bool is_positional(const Argument *argument)
{
    return argument->passing == PASSED_BY_POSITION || argument->passing == PASSED_BY_STAR;
}

/* By position a new name is fine, unless it is a flag that lands on a number. */
static bool takes_argument(const RulePass *pass, const ApiSignature *signature,
                           const Argument *argument, size_t position)
{
    if (!is_positional(argument))
        return api_param(signature, argument->name) || has_rest(signature, API_PARAM_VAR_KEYWORD);
    if (position >= signature->count || signature->items[position].kind > API_PARAM_ORDINARY)
        return has_rest(signature, API_PARAM_VAR_POSITIONAL);
    return !string_equal(argument->name, pass->rewrite->framework->inplace_param) ||
           string_equal(signature->items[position].name, argument->name);
}

static bool is_passed_by_keyword(const Construction *built, const char *name)
{
    VEC_EACH (Argument, argument, &built->arguments) {
        if (!is_positional(argument) && argument->passing != PASSED_BY_DEFAULT &&
            string_equal(argument->name, name))
            return true;
    }
    return false;
}

/* Why `New($args)` would not build, or NULL. */
static const char *misfit_of(RulePass *pass, const Construction *built, const NewClass *new_class,
                             const ApiSignature *signature)
{
    const AstNode *call = pass->rule->layer->tree->root;
    bool is_open = built->arguments.open_unknown || built->arguments.open_external;
    size_t position = 0;
    VEC_EACH (Argument, argument, &built->arguments) {
        is_open |= argument->repeated;
        if (argument->name && argument->passing != PASSED_BY_DEFAULT &&
            !takes_argument(pass, signature, argument, position))
            return string_format(pass->arena,
                                 "`$args` would pass its `%s` to %s, which has no such parameter",
                                 argument->name, new_class->name);
        position += is_positional(argument);
    }
    for (size_t i = position + call->call.args.count - 1; !is_open && i < signature->count; i++) {
        const char *name = signature->items[i].name;
        if (signature->items[i].required && !is_passed_by_keyword(built, name) &&
            !ast_keyword_value(call, name))
            return string_format(pass->arena, "`$args` would not give %s its `%s`", new_class->name,
                                 name);
    }
    return NULL;
}

bool check_arguments_fit(RulePass *pass, Layer *layer, const NewClass *new_class)
{
    const Template *template = pass->rule->layer;
    const AstNode *root = template ? template->tree->root : NULL;
    const Placeholder *first =
        root && root->kind == AST_CALL && root->call.args.count && !call_unpacks(root)
            ? template_placeholder_at(template, root->call.args.items[0])
            : NULL;
    if (!first || first->kind != PLACEHOLDER_ARGS || !new_class->symbol || pass->rule->call ||
        layer->is_gap || new_class->symbol->traits & API_OPAQUE_ARGUMENTS ||
        layer->built->speculative)
        return true;
    const ApiSignature *signature = new_class->cls
                                        ? constructor_signature(pass->analysis, new_class->cls)
                                        : &new_class->symbol->params;
    const char *misfit = misfit_of(pass, layer->built, new_class, signature);
    return !misfit ||
           layer_leave(pass, layer, HAZARD_ARGUMENT_MISFITS, layer->built->cls->short_name, misfit);
}
