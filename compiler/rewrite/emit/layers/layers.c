#include "compiler/rewrite/emit/layers/layers.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/emit/layers/edits.h"
#include "compiler/rewrite/match/found.h"
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/plan/plan.h"

static void keep_allowed(RulePass *pass, bool (*allows)(RulePass *, Layer *))
{
    VEC_EACH (Layer *, layer, &pass->layers) {
        if ((*layer)->state == LAYER_PENDING && (*layer)->arguments != VERDICT_NO)
            allows(pass, *layer);
    }
}

static void leave_to_context(RulePass *pass)
{
    VEC_EACH (Layer *, item, &pass->layers) {
        Layer *layer = *item;
        layer->is_of_context =
            layer->state == LAYER_PENDING && layer_site(layer).module->is_context;
        if (layer->is_of_context)
            layer->state = LAYER_LEFT;
    }
}

static const void *class_of(const Layer *layer)
{
    return layer->built->cls;
}

static void leave_misfits(RulePass *pass)
{
    Map classes = layers_group(pass, class_of);
    MAP_EACH (entry, &classes) {
        const LayerVec *layers = entry->value;
        if (rule_fits_class(pass, layers, pass->rule->match.label, true))
            continue;
        VEC_EACH (Layer *, layer, layers)
            (*layer)->state = LAYER_LEFT;
    }
}

static void list_layers(RulePass *pass)
{
    leave_to_context(pass);
    VEC_EACH (Layer *, layer, &pass->layers) {
        if ((*layer)->state != LAYER_PENDING)
            continue;
        layers_settle(pass, *layer, LAYER_DONE, layer_site(*layer));
        if ((*layer)->state == LAYER_DONE)
            found_layer(pass, (*layer)->built);
    }
}

/* Each step takes the layers that it can edit exactly, so the plainest edits come first. */
static void edit_layers(RulePass *pass)
{
    match_collect(pass);
    leave_misfits(pass);
    if (rule_only_looks(pass->rule)) {
        list_layers(pass);
        return;
    }
    VEC_EACH (Layer *, layer, &pass->layers) {
        if ((*layer)->state == LAYER_PENDING)
            settle_if_done(pass, *layer);
    }
    keep_allowed(pass, plan_allows_action);
    edit_in_classes(pass);
    edit_at_calls(pass);
    keep_allowed(pass, plan_allows_swap);
    edit_at_ends(pass, false);
    edit_at_references(pass);
    leave_to_context(pass);
    edit_at_constructions(pass);
}

/* What only kept the source from saying an edit does not keep it from the live layer. */
static void settle_live(RulePass *pass)
{
    VEC_EACH (Layer *, layer, &pass->layers) {
        bool is_unsaid = (*layer)->state == LAYER_LEFT ||
                         ((*layer)->state == LAYER_PENDING && !(*layer)->is_gap &&
                          pass->rule->action == ACTION_REPLACE);
        if (is_unsaid && (*layer)->arguments == VERDICT_YES)
            layers_settle(pass, *layer, LAYER_EDITED, layer_site(*layer));
    }
}

void layers_apply(RulePass *pass)
{
    const Match *match = &pass->rule->match;
    if (pass->rule->action == ACTION_SET_INPUT)
        return;
    if (match->chain.count)
        edit_chains(pass);
    else
        edit_layers(pass);
    if (!pass->picks_by_calls)
        warn_of_unreached(pass, match->chain.count ? match->chain.items[0] : match);
    if (pass->edits_live_layers)
        settle_live(pass);
    plan_warn(pass);
}
