/* The places where a rule on a layer class is carried out. Each function settles the pending
 * layers that it can edit exactly, and leaves the others pending. */
#ifndef COMPILER_REWRITE_EMIT_LAYERS_EDITS_H
#define COMPILER_REWRITE_EMIT_LAYERS_EDITS_H
#include "compiler/rewrite/emit/layers/edit_target.h"
#include "compiler/rewrite/emit/layers/replacement.h"

/* Settles a layer that already has the form which the action would give it. See done.c. */
void settle_if_done(RulePass *pass, Layer *layer);

/* In the forward pass of a submitted class, for a `call` around all its instances. See
 * in_classes.c.
 */
void edit_in_classes(RulePass *pass);
bool class_is_edited(RulePass *pass, const Class *cls);
/* Where layers are called, if every call is in sight. See at_calls.c. */
void edit_at_calls(RulePass *pass);
/* After the last statement of a constructor that may need the plain layer. As a last resort, also
 * right after the assignment. See at_ends.c. */
void edit_at_ends(RulePass *pass, bool is_last_resort);
/* The same for the child that the containers, all of one call, have at that index; under the
 * `guard`, if any. It settles nothing. False if there is no place for it. */
bool wrap_child_at_end(RulePass *pass, const ConstructionVec *containers, const char *index,
                       const LayerVec *children, const Code *guard);
/* Where a class is named and then passed on, if every consumer fits. See at_references.c. */
void edit_at_references(RulePass *pass);
/* Where layers are built. It settles all that are left, if need be with a warning. See
 * at_constructions.c, as for the next three. */
void edit_at_constructions(RulePass *pass);

/* Whether the target gives nothing but its layers. */
bool target_is_exclusive(RulePass *pass, const EditTarget *target);
/* Replaces the target by the replacement; NULL stands for `set_args`. With a `guard`, only when
 * that holds. Returns NULL, or why it made no edit. */
const char *edit_target(RulePass *pass, const EditTarget *target, const Replacement *replacement,
                        const Code *guard);
/* Marks layers as edited, and adds the adapter that the replacement names. */
void settle_edited(RulePass *pass, const LayerVec *layers, const Replacement *replacement,
                   Origin site);

/* Reports that no place comes after the layer's `early_uses`. Returns false. */
bool leave_used_early(RulePass *pass, Layer *layer);
/* A wrapping template's placeholders, away from the construction. `layer` spells the layer, and
 * with `is_name` may be written again. NULL if an argument cannot be had. */
TemplateValue *wrapper_values(RulePass *pass, const LayerVec *layers, const Template *template,
                              const Code *layer, bool is_name);

/* Layers side by side in a Sequential. See chains.c. */
void edit_chains(RulePass *pass);
#endif
