/* Operations that run but have no node, so that no edit can reach them. */
#ifndef COMPILER_REWRITE_CALLS_UNREACHED_H
#define COMPILER_REWRITE_CALLS_UNREACHED_H
#include "compiler/rewrite/calls/call_pass.h"

/* Warns of each in the graph's function that the rule may match. For `forbid` a sure one is a
 * match like any other. */
void unreached_report(CallPass *pass, const Graph *graph);
#endif
