/* The action `set_args` on layers. */
#ifndef COMPILER_REWRITE_LAYERS_SET_ARGS_H
#define COMPILER_REWRITE_LAYERS_SET_ARGS_H
#include "compiler/rewrite/layers/anchor.h"

bool set_args_is_applied(LayerPass *pass, const Construction *built);
/* Whether the anchor's own argument list can say all that the rule asks for. */
bool set_args_fits(LayerPass *pass, const Anchor *anchor);
/* These two need an anchor that fits. The first edits one of depth 0 argument by argument; the
 * second writes the building call anew, or gives NULL. */
void set_args_in_place(LayerPass *pass, const Anchor *anchor);
Code *set_args_call(LayerPass *pass, const Anchor *anchor);
/* Binds the arguments with a `partial` where the class is named, if no call would override them.
 * `partial` is the call that the name already stands in, or NULL. */
bool set_args_at_naming(LayerPass *pass, const LayerVec *layers, const AstNode *partial);
#endif
