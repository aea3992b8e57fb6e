/* Matches a rule against the nodes of a function. */
#ifndef COMPILER_REWRITE_CALLS_MATCH_NODES_H
#define COMPILER_REWRITE_CALLS_MATCH_NODES_H
#include "compiler/rewrite/calls/call_pass.h"
#include "compiler/rewrite/layers/match.h"

/* Whether `class`, `function` and `file`, and the `class` option, admit the code in a def, class
 * or module, or else at any other node. */
bool match_admits(const CallPass *pass, const Match *match, const Unit *unit, const AstNode *at);
/* Appends the sites in order of evaluation, and warns of those that cannot be decided. */
void match_nodes(CallPass *pass, const Graph *graph, NodeSiteVec *sites);
/* For an operation in the graph's function that has no edges: a pattern or a chain that it fits
 * is undecided. */
Verdict match_lone_node(CallPass *pass, const Graph *graph, GraphNode *node);
/* Whether the match picks calls of the class of any of these layers. */
bool match_may_mean_layer(CallPass *pass, const Graph *graph, const AstNode *call, Value layers);

/* The default of a parameter of the function that a node calls, as text; or NULL. */
const char *node_parameter_default(CallPass *pass, Unit *unit, const GraphNode *node,
                                   const char *name);
#endif
