#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/hooks.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/plan/checks.h"

/* With `subclasses`, a rule also takes classes that do more than the one that it names. Gives the
 * forward pass that the edit then drops, or NULL. */
static const AstNode *dropped_forward(RulePass *pass, const Layer *layer)
{
    const AstNode *entry = entry_method(pass->analysis, layer->built->cls).node;
    const Match *match = &pass->rule->match;
    const Class *owner = entry ? resolve_class_at(pass->resolution, entry->parent) : NULL;
    if (!owner || !match->subclasses || !rule_drops_old_layer(pass->rule) ||
        pass->rule->action == ACTION_ERASE)
        return NULL;
    return !match_has_type(match, owner->name) && match_class(match, owner) ? entry : NULL;
}

/* As a norm over channels does: `x.permute(0, 2, 3, 1)`, or `self.weight[:, None, None]`. */
static bool rearranges_axes(const AstNode *entry)
{
    static const char *const movers[] = {"moveaxis", "movedim",   "permute", "reshape",
                                         "swapaxes", "transpose", "view",    NULL};
    for (const AstNode *node = entry; node; node = ast_next(node, entry)) {
        Name callee = node->kind == AST_CALL ? graph_last_name(node->call.func) : NULL;
        bool adds_axis = ast_is_constant(node, CONSTANT_NONE) && node->parent->kind == AST_TUPLE &&
                         node->parent->parent->kind == AST_SUBSCRIPT;
        if (adds_axis || (callee && string_is_one_of(callee, movers)))
            return true;
    }
    return false;
}

bool plan_allows_action(RulePass *pass, Layer *layer)
{
    const AstNode *dropped = dropped_forward(pass, layer);
    if (dropped && rearranges_axes(dropped))
        return layer_leave(pass, layer, HAZARD_CANNOT_EDIT, layer->built->cls->short_name,
                           "its own forward pass rearranges the axes, and the new layer would get "
                           "them as they are");
    NewClass new_class = new_class_of(pass, layer);
    return check_arguments_fit(pass, layer, &new_class) && check_holder(pass, layer, &new_class) &&
           check_overwriting(pass, layer);
}

bool plan_allows_swap(RulePass *pass, Layer *layer)
{
    const Class *cls = layer->built->cls;
    NewClass new_class = new_class_of(pass, layer);
    if (!new_class.is_same && !new_class.wraps && adapter_plain_class(cls) != cls)
        return layer_leave(pass, layer, HAZARD_CANNOT_EDIT, cls->short_name,
                           "what an earlier rule added to it would be lost");
    return check_owners(pass, layer, &new_class) && check_uses(pass, layer, &new_class) &&
           check_construction(pass, layer, &new_class);
}

bool template_holds(const NodeSite *site, const Template *template, const GraphNode *link)
{
    for (size_t i = 0; template && i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        if ((placeholder->kind == PLACEHOLDER_LAYER || placeholder->kind == PLACEHOLDER_CALLEE) &&
            !placeholder->member && site_capture(site, placeholder->label)->node == link)
            return true;
    }
    return false;
}

/* Whether the edited site no longer calls the link's own layer. */
static bool is_bypassed(const NodeSite *site, const GraphNode *link)
{
    const Rule *rule = site->pass->rule;
    if (rule->action == ACTION_REPLACE)
        return !template_holds(site, rule->layer, link) && !template_holds(site, rule->call, link);
    return rule->action == ACTION_ERASE || rule->action == ACTION_SET_ARGS;
}

bool plan_allows_at_call(const NodeSite *site)
{
    RulePass *pass = site->pass;
    const Module *module = resolve_module_of(pass->resolution, site->unit->file);
    for (size_t i = 0; site->call && i < site->inner.count; i++) {
        ConstructionVec instances = node_instances(pass, site->unit, site->inner.items[i]);
        VEC_EACH (const Construction *const, built, &instances) {
            if (layer_has_hook(pass->analysis, *built))
                return site_decline(site, site->inner.items[i],
                                    "its layer has a hook, which would no longer run");
        }
    }
    VEC_EACH (GraphNode *const, link, &site->links) {
        ConstructionVec instances = node_instances(pass, site->unit, *link);
        VEC_EACH (const Construction *const, built, &instances) {
            if (layer_has_hook(pass->analysis, *built) && is_bypassed(site, *link))
                return site_decline(site, *link, "its layer has a hook, which would no longer run");
            Layer layer = {*built, .site = {module, (*link)->ast}};
            NewClass new_class = new_class_of(pass, &layer);
            if (*link == site_first(site) && !site->call &&
                !(check_arguments_fit(pass, &layer, &new_class) &&
                  check_holder(pass, &layer, &new_class)))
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

void plan_warn(RulePass *pass)
{
    VEC_EACH (Layer *, item, &pass->layers) {
        const Layer *layer = *item;
        if (layer->state != LAYER_EDITED)
            continue;
        NewClass new_class = new_class_of(pass, layer);
        warn_of_changed_keys(pass, layer);
        const AstNode *dropped = dropped_forward(pass, layer);
        if (dropped)
            hazard_report(pass, HAZARD_OWN_FORWARD_LOST, layer->site,
                          dropped->parent->class_def.name, dropped->function.name);
        warn_of_uses(pass, layer, &new_class);
        warn_of_owners(pass, layer, &new_class);
        warn_of_mutation(pass, layer, &new_class);
    }
    warn_of_type_tests(pass);
}
