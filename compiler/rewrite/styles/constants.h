/* Tests whose outcome the source alone decides. */
#ifndef COMPILER_REWRITE_STYLES_CONSTANTS_H
#define COMPILER_REWRITE_STYLES_CONSTANTS_H
#include "compiler/rewrite/state/units.h"

typedef enum {
    TRUTH_UNKNOWN,
    TRUTH_FALSE,
    TRUTH_TRUE,
} Truth;

/* Known only if evaluating the test has no effect either. */
Truth constant_truth(Rewrite *rewrite, Unit *unit, const AstNode *test);
#endif
