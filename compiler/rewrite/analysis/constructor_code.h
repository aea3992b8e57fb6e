/* The code that a constructor runs, found by name: the methods that it mentions, and the functions
 * that it calls or hands over. It serves for what no value flows through, such as a weight's key.
 */
#ifndef COMPILER_REWRITE_ANALYSIS_CONSTRUCTOR_CODE_H
#define COMPILER_REWRITE_ANALYSIS_CONSTRUCTOR_CODE_H
#include "compiler/rewrite/analysis/analysis.h"

typedef VEC(const Activation *) RunVec;

/* One run of each such function, the constructor's own first. */
const RunVec *constructor_runs(Analysis *analysis, const Class *cls);
/* The loops over all the weights of something that holds the layer, in its holders' constructors.
 */
UseList loops_over_weights(Analysis *analysis, const Construction *built);
/* A function's nodes of one sort. `known` keeps them, since many classes inherit the same code. */
const AstVec *nodes_in(Analysis *analysis, Map *known, const AstNode *function,
                       bool (*is_wanted)(const AstNode *));
#endif
