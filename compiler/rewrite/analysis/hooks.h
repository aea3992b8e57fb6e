/* The hooks that code adds to a layer. */
#ifndef COMPILER_REWRITE_ANALYSIS_HOOKS_H
#define COMPILER_REWRITE_ANALYSIS_HOOKS_H
#include "compiler/rewrite/analysis/analysis.h"

/* Where it gets a hook: by name at any time, or in a walk by a constructor that builds it. */
UseList hooks_of(Analysis *analysis, const Construction *built);
bool layer_has_hook(Analysis *analysis, const Construction *built);
#endif
