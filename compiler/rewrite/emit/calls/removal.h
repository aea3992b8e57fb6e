/* Removes the work that a replacement makes dead. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_REMOVAL_H
#define COMPILER_REWRITE_EMIT_CALLS_REMOVAL_H
#include "compiler/rewrite/plan/dead_work.h"

void remove_dead_work(const DeadWork *work);
/* Once all sites are edited: the layers without weights that only their patterns called. */
void remove_idle_layers(RulePass *pass, const NodeSiteVec *edited);
#endif
