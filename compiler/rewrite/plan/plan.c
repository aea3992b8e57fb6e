#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/plan/checks.h"

bool plan_allows_action(RulePass *pass, Layer *layer)
{
    NewClass new_class = new_class_of(pass, layer);
    return check_arguments_fit(pass, layer, &new_class) && check_overwriting(pass, layer);
}

bool plan_allows_swap(RulePass *pass, Layer *layer)
{
    const Class *cls = layer->built->cls;
    NewClass new_class = new_class_of(pass, layer);
    if (!new_class.is_same && !new_class.wraps && adapter_plain_class(cls) != cls)
        return layer_leave(pass, layer, HAZARD_CANNOT_EDIT, cls->short_name,
                           "what an earlier rule added to it would be lost");
    return check_owners(pass, layer, &new_class) && check_uses(pass, layer, &new_class);
}

static bool has_hook(const Construction *built)
{
    VEC_EACH (Use, use, &built->uses) {
        if (use_adds_hook(use))
            return true;
    }
    return false;
}

bool plan_allows_at_call(const NodeSite *site)
{
    RulePass *pass = site->pass;
    const Module *module = resolve_module_of(pass->resolution, site->unit->file);
    bool is_bypassed =
        site->call || rule_drops_old_layer(pass->rule) || pass->rule->action == ACTION_SET_ARGS;
    for (size_t i = 0; site->call && i < site->inner.count; i++) {
        ConstructionVec instances = node_instances(pass, site->unit, site->inner.items[i]);
        VEC_EACH (const Construction *const, built, &instances) {
            if (has_hook(*built))
                return site_decline(site, site->inner.items[i],
                                    "its layer has a hook, which would no longer run");
        }
    }
    VEC_EACH (GraphNode *const, link, &site->links) {
        ConstructionVec instances = node_instances(pass, site->unit, *link);
        VEC_EACH (const Construction *const, built, &instances) {
            if (is_bypassed && has_hook(*built))
                return site_decline(site, *link, "its layer has a hook, which would no longer run");
            Layer layer = {*built, .site = {module, (*link)->ast}};
            NewClass new_class = new_class_of(pass, &layer);
            if (*link == site_first(site) && !site->call &&
                !check_arguments_fit(pass, &layer, &new_class))
                return false;
        }
    }
    return true;
}

bool layer_is_run(const Construction *built)
{
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind == USE_CALL || use->kind == USE_ESCAPE)
            return true;
    }
    VEC_EACH (Placement, placement, &built->placements) {
        if (placement->kind != PLACED_IN_ATTRIBUTE)
            return true;
    }
    return false;
}

/* With `subclasses`, a rule also takes classes that do more than the one that it names. */
static void warn_of_own_forward(RulePass *pass, const Layer *layer)
{
    const Class *cls = layer->built->cls;
    const AstNode *entry = entry_method(pass->analysis, cls).node;
    const Match *match = &pass->rule->match;
    const Class *owner = entry ? resolve_class_at(pass->resolution, entry->parent) : NULL;
    if (!owner || !match->subclasses || !rule_drops_old_layer(pass->rule) ||
        pass->rule->action == ACTION_ERASE)
        return;
    bool is_below_type = !match_has_type(match, owner->name) && match_class(match, owner);
    if (is_below_type)
        hazard_report(pass, HAZARD_OWN_FORWARD_LOST, layer->site, owner->short_name,
                      entry->function.name);
}

void plan_warn(RulePass *pass)
{
    VEC_EACH (Layer *, item, &pass->layers) {
        const Layer *layer = *item;
        if (layer->state != LAYER_EDITED)
            continue;
        NewClass new_class = new_class_of(pass, layer);
        warn_of_changed_keys(pass, layer);
        warn_of_own_forward(pass, layer);
        warn_of_uses(pass, layer, &new_class);
        warn_of_owners(pass, layer, &new_class);
        warn_of_mutation(pass, layer, &new_class);
    }
    warn_of_type_tests(pass);
}
