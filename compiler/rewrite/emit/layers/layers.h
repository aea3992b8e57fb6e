/* Rules on a layer class. They reach every matching instance that the source builds, so the edit
 * goes where the class is named or the layer is built; where only that keeps its checkpoint keys
 * and attributes, it goes where the layer is called. */
#ifndef COMPILER_REWRITE_EMIT_LAYERS_LAYERS_H
#define COMPILER_REWRITE_EMIT_LAYERS_LAYERS_H
#include "compiler/rewrite/match/rule_pass.h"

/* Records the sites and edits of the current rule. For a chain, these are the layers that stand
 * side by side in a container. It does nothing if the rule can match no layer. */
void layers_apply(RulePass *pass);
#endif
