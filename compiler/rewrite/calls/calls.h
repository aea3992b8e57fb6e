/* Rules at call sites: functions, operators, methods, inputs, outputs, and single calls of layers.
 * Rules on a layer class, which reach every instance wherever it is called, are in layers/. */
#ifndef COMPILER_REWRITE_CALLS_CALLS_H
#define COMPILER_REWRITE_CALLS_CALLS_H
#include "compiler/rewrite/rules/rule.h"

/* Matches the current rule against the nodes of every function, and records sites and edits. It
 * leaves calls of layers alone unless the match picks calls or is a chain. */
void calls_apply(Rewrite *rewrite);

/* Does the current rule's action at one call of a matched layer, such as `self.conv(x)`. A new
 * layer is added to the constructor of the class around the call. A call that already has the
 * form stays. It records no site, and returns false after a warning if it cannot be done. */
bool calls_edit_layer_call(Rewrite *rewrite, Unit *unit, const AstNode *call);
#endif
