/* Matches a rule against the nodes of a function. */
#ifndef COMPILER_REWRITE_MATCH_NODES_H
#define COMPILER_REWRITE_MATCH_NODES_H
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/match/node_site.h"

/* Whether `class`, `function` and `file`, and the `class` option, admit the code in a def, class
 * or module, or else at any other node. */
bool match_admits(const RulePass *pass, const Match *match, const Unit *unit, const AstNode *at);
/* Appends the sites in order of evaluation, and warns of those that cannot be decided. */
void match_nodes(RulePass *pass, const Graph *graph, NodeSiteVec *sites);
/* For an operation in the graph's function that has no edges: a pattern or a chain that it fits
 * is undecided. */
Verdict match_lone_node(RulePass *pass, const Graph *graph, GraphNode *node);
/* Whether the match picks calls of the class of any of these layers. */
bool match_may_mean_layer(RulePass *pass, const Graph *graph, const AstNode *call, Value layers);

/* Whether a `*` or `**` of the call may pass the parameter, which is NULL if it is not known. */
bool call_may_unpack(const AstNode *call, const ApiParam *parameter);
/* The default of a parameter of the function that a node calls, as text; or NULL. */
const char *node_parameter_default(RulePass *pass, Unit *unit, const GraphNode *node,
                                   const char *name);
/* What a global or an attribute of `self` may be. Empty for any other expression. */
Value node_known_value(RulePass *pass, Unit *unit, const AstNode *expression);
#endif
