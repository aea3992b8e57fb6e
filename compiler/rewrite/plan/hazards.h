/* What an edit of a layer does to the code around it. */
#ifndef COMPILER_REWRITE_LAYERS_HAZARDS_H
#define COMPILER_REWRITE_LAYERS_HAZARDS_H
#include "compiler/rewrite/layers/layer_pass.h"

/* Before the edit. Each warns, and returns true, if the layer has to stay as it is. */
bool edit_loses_in_place_effect(LayerPass *pass, const Layer *layer);
bool edit_breaks_uses(LayerPass *pass, const Layer *layer);

/* Whether it is called, or handed to something that may call it. */
bool layer_is_run(const Construction *built);

/* Whether a layer, or the rule's `layer`, may have checkpoint keys. See keys.c. */
bool layer_has_state(LayerPass *pass, const Construction *built);
bool rule_layer_has_state(LayerPass *pass, const Module *module);

/* After the edit: these only warn. */
void warn_of_side_effects(LayerPass *pass, const Layer *layer);
void warn_of_changed_keys(LayerPass *pass, const Layer *layer); /* keys.c */
void warn_of_type_tests(LayerPass *pass);                       /* type_tests.c */
/* Layers that may match, and that no edit can reach. See unreached.c. */
void warn_of_unreached(LayerPass *pass, const Match *match);
/* A call that hands the class to something that only an outside caller supplies, or nowhere. */
Origin outside_consumer(const Naming *naming);
#endif
