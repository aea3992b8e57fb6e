/* Rules at call sites: functions, operators, methods, inputs, outputs, and single calls of layers.
 * Rules on a layer class, which reach every instance wherever it is called, are in layers/. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_CALLS_H
#define COMPILER_REWRITE_EMIT_CALLS_CALLS_H
#include "compiler/rewrite/match/rule_pass.h"

/* Matches the current rule against the nodes of every function, and records sites and edits. It
 * leaves calls of layers alone unless the match picks calls or is a chain. */
void calls_apply(RulePass *pass);

/* For layers/, which does the current rule at a call of a layer, such as `self.conv(x)`, and has
 * itself built any new layer, as `self.<new_attribute>`. It records no site, and leaves the
 * warnings about checkpoints and mutation to the caller. False, after a diagnostic, if the edit
 * cannot be made. */
bool calls_edit_layer_call(RulePass *pass, Unit *unit, const AstNode *call,
                           const char *new_attribute);
/* Whether such a call already has the form that the rule would give it. */
bool calls_layer_call_is_done(RulePass *pass, Unit *unit, const AstNode *call);
#endif
