/* The aliases of tensors in one function. The function is walked once, when it is first asked
 * about, and that answers for all its calls and for its callers. */
#ifndef COMPILER_REWRITE_ANALYSIS_ALIASES_ALIASES_H
#define COMPILER_REWRITE_ANALYSIS_ALIASES_ALIASES_H
#include "compiler/rewrite/analysis/aliases/sharing.h"
#include "compiler/rewrite/analysis/analysis.h"

typedef struct {
    Map overwrites;   /* by argument, receiver, or target of an augmented assignment */
    Sharers returned; /* the marks of its results */
    Sharers kept;     /* the parameters that it stores */
} Aliases;

/* Of a def, a lambda, or the body of a class or module. */
const Aliases *aliases_in(Analysis *analysis, Origin function, Certainty certainty);
/* The one of those that evaluates `node`. */
Origin body_evaluating(Origin node);
#endif
