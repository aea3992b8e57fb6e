/* Tells Python's numbers from tensors, and code that only computes from code that does more. */
#ifndef COMPILER_REWRITE_ANALYSIS_SCALARS_H
#define COMPILER_REWRITE_ANALYSIS_SCALARS_H
#include "compiler/rewrite/analysis/analysis.h"

/* Whether it is made only of literals, sizes, parameters that are annotated as numbers, and a
 * constructor's settings. False if it may be a tensor. */
bool expression_is_number(Analysis *analysis, Origin expression);
/* Whether an operator or a call surely works on Python's own numbers, strings or collections. */
bool operation_takes_no_tensor(Analysis *analysis, Origin operation);
/* Whether it has no effect, draws no random number, and reads no attribute that a call may set. */
bool expression_is_pure(Rewrite *rewrite, Unit *unit, const AstNode *expression);
/* The value of a literal with any sign, or of any spelling of infinity. */
bool expression_as_double(const AstNode *expression, double *value);
/* The same of the callee alone. */
bool call_is_pure(Rewrite *rewrite, Unit *unit, const AstNode *call);
/* Whether it is plainly a tuple or a list, as what `chunk` gives is. */
bool expression_is_sequence(const AstNode *expression);
#endif
