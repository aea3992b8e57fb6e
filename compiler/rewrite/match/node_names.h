/* Rules name nodes as the source was sent, although earlier rules may have added and removed
 * others since. A node keeps its name while its own token survives the edits; what replaces a
 * node inherits its name. */
#ifndef COMPILER_REWRITE_MATCH_NODE_NAMES_H
#define COMPILER_REWRITE_MATCH_NODE_NAMES_H
#include "compiler/rewrite/match/node_site.h"

/* Call it before the first rule. It does nothing unless a later one names a node. */
void node_names_remember(Rewrite *rewrite, const Rule *rules);

/* Name, as text, to GraphNode. */
const Map *node_names_of(RulePass *pass, const Graph *graph);
/* Offers each name of the graph. */
void node_names_offer(RulePass *pass, const Graph *graph, Nearest *nearest);
#endif
