/* Which statement gave a local variable its value, and which reads may see that value. A read of
 * only a shape counts here, since these answers decide whether a statement can be removed. */
#ifndef COMPILER_REWRITE_ANALYSIS_ASSIGNMENTS_H
#define COMPILER_REWRITE_ANALYSIS_ASSIGNMENTS_H
#include "compiler/python/scope.h"

/* Just before a statement, or just after it. */
typedef struct {
    const AstNode *statement;
    bool is_after;
} Moment;

Moment moment_of(const AstNode *expression);

/* The last statement that may bind the variable, or that is `variable.method_(...)`. The search
 * leaves the branch of an `if`, but stops at any other statement around the moment, and gives
 * that. */
const AstNode *assignment_before(const Variable *variable, Moment moment);
/* What such a statement makes the variable: the value of `variable = value`, an augmented
 * assignment itself, or the call of the method. NULL for any other statement. */
const AstNode *assignment_value(const Scopes *scopes, const Variable *variable,
                                const AstNode *statement);
/* The reads and `del`s that may see what the variable is after the statement. */
AstVec assignment_readers(Arena *arena, const Scopes *scopes, const Variable *variable,
                          const AstNode *statement);
/* The variable that a name reads, if only the statements of the def around it can bind that. */
const Variable *assignment_variable(const Scopes *scopes, const AstNode *name);
#endif
