/* Weights that a class names by their checkpoint keys, as `_tied_weights_keys` of transformers
 * does, or `name.endswith("proj.weight")` in a loop that initialises them. The constructor then
 * finds them by those texts, which no value flows through. */
#ifndef COMPILER_REWRITE_ANALYSIS_KEY_PATHS_H
#define COMPILER_REWRITE_ANALYSIS_KEY_PATHS_H
#include "compiler/rewrite/analysis/analysis.h"

/* Each such text that may mean the layer, as a use: where it stands in code that a
 * constructor runs, or at the end of the constructor of the class that lists it. */
UseList uses_by_key(Analysis *analysis, const Construction *built);
#endif
