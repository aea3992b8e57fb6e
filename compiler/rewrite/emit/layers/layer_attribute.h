/* The statement `self.NAME = ...` that holds a layer, and edits of it. */
#ifndef COMPILER_REWRITE_EMIT_LAYERS_LAYER_ATTRIBUTE_H
#define COMPILER_REWRITE_EMIT_LAYERS_LAYER_ATTRIBUTE_H
#include "compiler/rewrite/emit/layers/edit_target.h"

/* The target `self.NAME`, if the instance has no other place and the value is the call that gives
 * it; else NULL. `depth` gets that call's, as a target. */
const AstNode *holding_assigned(RulePass *pass, const Construction *built, size_t *depth);

/* Whether any file reads `.NAME` from an object that is not known, as `model.conv1` in a function
 * that only unsubmitted code calls. With `as_callee`, only calls of it count. */
bool attribute_has_blind_use(RulePass *pass, Name name, bool as_callee);

/* Whether the rule's `layer` can be built in a statement after the one that holds the target. */
bool holding_can_add(RulePass *pass, const EditTarget *target);
/* The attribute for that new layer: the same each time that it is asked for. */
const char *holding_new_attribute(RulePass *pass, const Construction *built);
/* Whether nothing but that statement and the layers' calls mentions the attribute. */
bool holding_can_remove(RulePass *pass, const EditTarget *target);
/* Adds the rule's `layer`, if it has one, and with `removes` takes the old statement away. */
void holding_edit(RulePass *pass, const EditTarget *target, bool removes);
#endif
