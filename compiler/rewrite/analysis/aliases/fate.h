/* What becomes of a tensor, under any name and in any helper, once an expression has given it. */
#ifndef COMPILER_REWRITE_ANALYSIS_ALIASES_FATE_H
#define COMPILER_REWRITE_ANALYSIS_ALIASES_FATE_H
#include "compiler/rewrite/analysis/analysis.h"

typedef struct {
    Origin at;           /* the operation that writes */
    const AstNode *step; /* it, or the call that leads to it, in the value's own function */
} Overwriter;

typedef struct {
    VEC(Overwriter) overwriters; /* the first few */
    bool is_returned;
} Fate;

/* Of an expression, a parameter, or an augmented assignment. */
const Fate *fate_of(Analysis *analysis, Origin value);
#endif
