/* Whether a layer's edit is right, whoever writes it. The writers of source in emit/ and the writer
 * of live edits in styles/opt ask the same questions, for a rule on layers and for one on their
 * calls. */
#ifndef COMPILER_REWRITE_PLAN_PLAN_H
#define COMPILER_REWRITE_PLAN_PLAN_H
#include "compiler/rewrite/match/node_site.h"

/* Each of these three reports a hazard and returns false if the layer has to stay as it is. */
/* For any edit. */
bool plan_allows_action(RulePass *pass, Layer *layer);
/* For one that changes the object, and not only its calls. It also notes what a writer of source
 * has to wait for, in `early_uses`, and may remove, in `idle_uses`. */
bool plan_allows_swap(RulePass *pass, Layer *layer);
/* For an edit of single calls, of layers that others may still call. */
bool plan_allows_at_call(const NodeSite *site);
/* Whether a template has the layer of one link itself, and not only its arguments. */
bool template_holds(const NodeSite *site, const Template *template, const GraphNode *link);
/* What comes of the edits that were made. */
void plan_warn(RulePass *pass);

/* Reports any argument that the rule names and the layers' one class lacks: by `label`, and if
 * they are the ones edited, also by `$layer` and in `set_args`. */
bool rule_fits_class(RulePass *pass, const LayerVec *layers, const char *label, bool is_edited);
bool holder_refuses_containers(const Construction *built);
/* Whether it is called, or handed to something that may call it. */
bool layer_is_run(const Construction *built);
/* Whether a layer, or the rule's `layer`, may have checkpoint keys. */
bool layer_has_state(RulePass *pass, const Construction *built);
bool rule_layer_has_state(RulePass *pass, const Module *module);
void warn_of_changed_keys(RulePass *pass, const Layer *layer);
void warn_of_type_tests(RulePass *pass);
#endif
