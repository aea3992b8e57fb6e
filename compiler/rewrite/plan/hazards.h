/* What an edit of a layer does to the code around it. */
#ifndef COMPILER_REWRITE_PLAN_HAZARDS_H
#define COMPILER_REWRITE_PLAN_HAZARDS_H
#include "compiler/rewrite/match/rule_pass.h"

/* Reports any argument that the rule names and the layers' one class lacks: by `label`, and if
 * they are the ones edited, also by `$layer` and in `set_args`. */
bool rule_fits_class(RulePass *pass, const LayerVec *layers, const char *label, bool is_edited);

/* Before the edit. Each warns, and returns true, if the layer has to stay as it is. */
bool edit_loses_in_place_effect(RulePass *pass, const Layer *layer);
bool edit_breaks_uses(RulePass *pass, const Layer *layer);

/* Whether it is called, or handed to something that may call it. */
bool layer_is_run(const Construction *built);

/* Whether a layer, or the rule's `layer`, may have checkpoint keys. See keys.c. */
bool layer_has_state(RulePass *pass, const Construction *built);
bool rule_layer_has_state(RulePass *pass, const Module *module);

/* After the edit: these only warn. */
void warn_of_side_effects(RulePass *pass, const Layer *layer);
void warn_of_changed_keys(RulePass *pass, const Layer *layer); /* keys.c */
void warn_of_type_tests(RulePass *pass);                       /* type_tests.c */
#endif
