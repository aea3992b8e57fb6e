/* Operations that run but have no node, so that no edit can reach them. */
#ifndef COMPILER_REWRITE_MATCH_UNREACHED_NODES_H
#define COMPILER_REWRITE_MATCH_UNREACHED_NODES_H
#include "compiler/rewrite/match/node_site.h"

/* Warns of each in the graph's function that the rule may match. For `forbid` a sure one is a
 * match like any other. */
void unreached_report(RulePass *pass, const Graph *graph);
#endif
