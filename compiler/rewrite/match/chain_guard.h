/* Where a variable holds the class of a chain's link, every link is edited under one test:
 *
 *     nn.Conv2d(a, b, 3),    ->    nn.Conv2d(a, b, 3, bias=True) if norm is nn.BatchNorm2d else
 * ..., norm(b),                     nn.Identity() if norm is nn.BatchNorm2d else norm(b),
 */
#ifndef COMPILER_REWRITE_MATCH_CHAIN_GUARD_H
#define COMPILER_REWRITE_MATCH_CHAIN_GUARD_H
#include "compiler/rewrite/match/rule_pass.h"

typedef struct {
    const Construction *built; /* one of the link's layers */
    const AstNode *expression; /* the call that builds it, or that of a helper which does */
} BuiltLink;

/* Whether the call that builds the link may build another class, if only for an outside caller. */
bool link_may_vary(const RulePass *pass, const BuiltLink *link);
/* `links` has one for each of the rule's. NULL if no test can tell when all of them match. With a
 * `function`, the test is the same anywhere in the rest of that. */
const Code *chain_guard(RulePass *pass, const BuiltLink *links, const AstNode *function);
#endif
