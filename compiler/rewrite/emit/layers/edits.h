/* The places where a rule on a layer class is carried out. Each function settles the pending
 * layers that it can edit exactly, and leaves the others pending. */
#ifndef COMPILER_REWRITE_LAYERS_EDITS_H
#define COMPILER_REWRITE_LAYERS_EDITS_H
#include "compiler/rewrite/layers/anchor.h"
#include "compiler/rewrite/layers/recipe.h"

/* Settles a layer that already has the form which the action would give it. See done.c. */
void settle_if_done(LayerPass *pass, Layer *layer);

/* Where layers are called, if every call is in sight. See at_calls.c. */
void edit_at_calls(LayerPass *pass);
/* Where a class is named and then passed on, if every consumer fits. See at_namings.c. */
void edit_at_namings(LayerPass *pass);
/* Where layers are built. It settles all that are left, if need be with a warning. See
 * at_anchors.c, as for the next three. */
void edit_at_anchors(LayerPass *pass);

/* Whether the anchor gives nothing but its layers. */
bool anchor_is_exclusive(LayerPass *pass, const Anchor *anchor);
/* Replaces the anchor by the recipe; NULL stands for `set_args`. With a `guard`, only when that
 * holds. Returns NULL, or why it made no edit. */
const char *edit_anchor(LayerPass *pass, const Anchor *anchor, const Recipe *recipe,
                        const Code *guard);
/* Marks layers as edited, and adds the adapter that the recipe names. */
void settle_edited(LayerPass *pass, const LayerVec *layers, const Recipe *recipe, Origin site);

/* Layers side by side in a Sequential. See chains.c. */
void edit_chains(LayerPass *pass);
#endif
