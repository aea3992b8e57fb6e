/* What replacing a pattern or a tree of `inputs` makes dead, and which operands of that code can be
 * written again in the replacement.
 *
 *     a = q @ k.mT * self.scale
 *     a = a.softmax(-1)
 *     return a @ v                  return attend(q, k, v, self.scale) */
#ifndef COMPILER_REWRITE_PLAN_DEAD_WORK_H
#define COMPILER_REWRITE_PLAN_DEAD_WORK_H
#include "compiler/rewrite/match/node_site.h"

typedef struct {
    const NodeSite *site;
    const GraphNode *place; /* where the template will stand */
    AstVec kept;            /* the operands that the template reads, as often as it does */
    AstVec statements;      /* that go; those of a branch are listed beside their `if` */
} DeadWork;

DeadWork dead_work_find(const NodeSite *site, const GraphNode *place, AstVec kept);
/* Whether a kept operand means the same if it is evaluated at the place. */
bool dead_work_can_move(const DeadWork *work, const AstNode *operand);
/* Whether no statement on the way to the place assigns an attribute or an item that it reads. */
bool dead_work_members_last(const DeadWork *work, const AstNode *operand);
/* `mask is not None` */
bool tests_identity(const AstNode *expression);
/* Whether it stands in a branch that the place is not in. */
bool dead_work_is_conditional(const DeadWork *work, const AstNode *operand);
/* Whether nothing misses what the inner nodes of a pattern did. False after a warning. */
bool dead_work_is_unnoticed(const NodeSite *site);
#endif
