#include "compiler/rewrite/layers/layers.h"
#include "compiler/rewrite/layers/arguments.h"
#include "compiler/rewrite/layers/edits.h"
#include "compiler/rewrite/layers/hazards.h"
#include "compiler/rewrite/layers/match.h"

typedef bool Obstacle(LayerPass *pass, const Layer *layer);

static void leave_obstructed(LayerPass *pass, Obstacle *is_obstructed)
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

static void leave_misfits(LayerPass *pass)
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
static void edit_layers(LayerPass *pass)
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
    edit_at_namings(pass);
    edit_at_anchors(pass);
}

void layers_apply(Rewrite *rewrite)
{
    const Rule *rule = rewrite->rule;
    if (rule->action == ACTION_SET_INPUT)
        return;
    LayerPass pass = {rewrite, rewrite->arena, rule, rewrite_resolution(rewrite)};
    if (rule->match.chain.count) {
        edit_chains(&pass);
        warn_of_unreached(&pass, rule->match.chain.items[0]);
    } else {
        edit_layers(&pass);
        warn_of_unreached(&pass, &rule->match);
    }
    VEC_EACH (Layer *, layer, &pass.layers) {
        if ((*layer)->state != LAYER_EDITED)
            continue;
        warn_of_changed_keys(&pass, *layer);
        warn_of_side_effects(&pass, *layer);
    }
    warn_of_type_tests(&pass);
}
