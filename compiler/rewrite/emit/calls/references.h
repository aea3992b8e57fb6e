/* Functions that are named in one place and called in another, or by code that was not submitted.
 */
#ifndef COMPILER_REWRITE_EMIT_CALLS_REFERENCES_H
#define COMPILER_REWRITE_EMIT_CALLS_REFERENCES_H
#include "compiler/rewrite/match/node_site.h"

/* Where one function replaces another, `act=F.relu` becomes `act=F.gelu`, and its calls stay. Warns
 * of each use of a matched function that no graph shows. */
void references_apply(RulePass *pass);
#endif
