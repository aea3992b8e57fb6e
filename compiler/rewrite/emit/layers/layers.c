#include "compiler/rewrite/emit/layers/layers.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/emit/layers/edits.h"
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/plan/hazards.h"

typedef bool Obstacle(RulePass *pass, const Layer *layer);

static void leave_obstructed(RulePass *pass, Obstacle *is_obstructed)
{
    VEC_EACH (Layer *, layer, &pass->layers) {
        if ((*layer)->state == LAYER_PENDING && (*layer)->arguments != VERDICT_NO &&
            is_obstructed(pass, *layer))
            (*layer)->state = LAYER_LEFT;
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

/* Each step takes the layers that it can edit exactly, so the plainest edits come first. */
static void edit_layers(RulePass *pass)
{
    match_collect(pass);
    leave_misfits(pass);
    VEC_EACH (Layer *, layer, &pass->layers) {
        if ((*layer)->state == LAYER_PENDING && pass->rule->action == ACTION_FORBID)
            layers_settle(pass, *layer, LAYER_DONE, layer_site(*layer));
        else if ((*layer)->state == LAYER_PENDING)
            settle_if_done(pass, *layer);
    }
    leave_obstructed(pass, edit_loses_in_place_effect);
    edit_at_calls(pass);
    leave_obstructed(pass, edit_breaks_uses);
    edit_at_references(pass);
    edit_at_constructions(pass);
}

void layers_apply(RulePass *pass)
{
    const Rule *rule = pass->rule;
    if (rule->action == ACTION_SET_INPUT)
        return;
    if (rule->match.chain.count) {
        edit_chains(pass);
        warn_of_unreached(pass, rule->match.chain.items[0]);
    } else {
        edit_layers(pass);
        warn_of_unreached(pass, &rule->match);
    }
    VEC_EACH (Layer *, layer, &pass->layers) {
        if ((*layer)->state != LAYER_EDITED)
            continue;
        warn_of_changed_keys(pass, *layer);
        warn_of_side_effects(pass, *layer);
    }
    warn_of_type_tests(pass);
}
