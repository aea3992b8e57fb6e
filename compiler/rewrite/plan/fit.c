/* Whether the arguments that a rule names exist. */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/plan/hazards.h"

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
    if (constructor_accepts(pass->analysis, cls, change->name))
        return true;
    if (constructor_param(pass->analysis, cls, change->name)) {
        layers_report(
            pass, LAYERS_CANNOT_EDIT, layer_site(layer), cls->short_name,
            string_format(pass->arena, "its constructor does not take `%s`", change->name));
        return false;
    }
    const char *nearest = constructor_nearest(pass->analysis, cls, change->name);
    Diagnostic *error = layers_report(pass, LAYERS_UNKNOWN_ARGUMENT, layer_site(layer),
                                      pass->rule->where, cls->short_name, change->name);
    if (error && nearest)
        diag_hint(pass->rewrite->comp, error, "did you mean `%s`?", nearest);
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
