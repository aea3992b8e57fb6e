/* Which layers a match means. */
#ifndef COMPILER_REWRITE_LAYERS_MATCH_H
#define COMPILER_REWRITE_LAYERS_MATCH_H
#include "compiler/rewrite/layers/layer_pass.h"

/* Whether the match's `type` admits a layer class. */
bool match_class(const Match *match, const Class *cls);
bool match_symbol(const Match *match, const ApiSymbol *symbol);
/* `attr`, `class` and `file`. `class` is the innermost submitted class that holds the layer; `attr`
 * its attribute, or the layer's key in a container; `file` where the layer's class is named.
 * Sometimes, if `built` may stand both for layers that match and for layers that do not. */
Verdict match_place(LayerPass *pass, const Match *match, const Construction *built);
/* `class` and `file`, for a position that builds nothing that is known. */
bool match_position(const LayerPass *pass, const Match *match, Origin at);
/* `args`. Unless the verdict is yes, `doubt` gets the name that decided it. */
Verdict match_arguments(LayerPass *pass, const Match *match, const Construction *built,
                        const char **doubt);

/* Fills the pass with the layers of a match that is no chain, and warns of undecided ones. */
void match_collect(LayerPass *pass);
#endif
