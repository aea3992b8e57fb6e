/* How far a pattern sees into the submitted functions that a site calls. */
#ifndef COMPILER_REWRITE_MATCH_HELPERS_H
#define COMPILER_REWRITE_MATCH_HELPERS_H
#include "compiler/rewrite/match/rule_pass.h"

/* What a plain function returns, if that is all it does and it reads each parameter; else NULL. */
const AstNode *helper_sole_result(const Resolution *resolution, Origin def);
/* Whether a read needs only a tensor's element type or device: `x.dtype`, `x.new_zeros(n)`, or an
 * argument of a plain function that does no more with it. */
bool read_takes_only_kind(RulePass *pass, Unit *unit, const AstNode *read);
#endif
