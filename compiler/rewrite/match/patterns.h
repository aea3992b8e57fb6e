/* Matches a pattern at a node. It follows variables back to the statements that assign them, takes
 * an `if` that assigns one for a conditional expression, and looks into a helper that is a single
 * `return`. */
#ifndef COMPILER_REWRITE_MATCH_PATTERNS_H
#define COMPILER_REWRITE_MATCH_PATTERNS_H
#include "compiler/rewrite/match/node_site.h"

/* Fills the site's captures, inner nodes and statements, and its `call`. It passes over any way to
 * match that needs one of the `taken` nodes. If the verdict is undecided, `doubt` says why. */
Verdict match_pattern(NodeSite *site, const Pattern *pattern, GraphNode *root, const Map *taken,
                      const char **doubt);
#endif
