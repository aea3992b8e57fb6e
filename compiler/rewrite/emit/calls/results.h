/* Keeps a value of the function available until a later statement reads it. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_RESULTS_H
#define COMPILER_REWRITE_EMIT_CALLS_RESULTS_H
#include "compiler/rewrite/match/node_site.h"

/* The node of that name, if it is sure to have run before `user`; else NULL after an error. */
GraphNode *result_find(const NodeSite *site, const char *name, const GraphNode *user);
/* Code that gives such a node's result at `user`, or after its statement. It may add a variable. */
const Code *result_code(const NodeSite *site, GraphNode *node, const GraphNode *user,
                        bool after_statement);
/* Whether an expression is the node, or reads its result from a variable. */
bool result_is(const NodeSite *site, const AstNode *expression, const GraphNode *node);

/* Whether no variable of an expression is bound anew between its statement and a later one. */
bool expression_survives(Rewrite *rewrite, Unit *unit, const AstNode *expression,
                         const AstNode *statement);
/* Runs `code` before the first statement of a def, but for its docstring. */
void edit_function_start(Unit *unit, const AstNode *function, const Code *code);
#endif
