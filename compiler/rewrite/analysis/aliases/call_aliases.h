/* Which tensors pass through a callee without being copied. */
#ifndef COMPILER_REWRITE_ANALYSIS_ALIASES_CALL_ALIASES_H
#define COMPILER_REWRITE_ANALYSIS_ALIASES_CALL_ALIASES_H
#include "compiler/rewrite/analysis/aliases/sharing.h"
#include "compiler/rewrite/analysis/analysis.h"

/* A bit for each child of a call: the receiver, then the arguments. */
typedef unsigned OperandSet;

enum {
    OPERAND_LIMIT = 12, /* the last place stands for all further operands too */
    RECEIVER = 1 << 0,
    FIRST_ARGUMENT = 1 << 1,
    ALL_ARGUMENTS = (1 << OPERAND_LIMIT) - 1 - RECEIVER,
    MAX_ALIAS_DEPTH = 400, /* of syntax, callees and callers together */
};

typedef struct {
    OperandSet returned; /* with which the result shares memory */
    OperandSet kept;     /* that the callee stores */
    Sharers marks;       /* of the result; no parameters */
} CallAliases;

/* What reaches a child of a Sequential. */
typedef struct {
    bool is_input; /* the Sequential's own */
    Origin keeper; /* an earlier child that has stored it, or nowhere */
} Arrival;

CallAliases aliases_of_call(Analysis *analysis, Origin call, Certainty certainty);
/* `index` may be the count, for the result. */
Arrival arrival_at(Analysis *analysis, const ElementVec *elements, size_t index,
                   Certainty certainty);

size_t operand_place(size_t index);
/* The value that a child of a call passes; for a method, the receiver. */
const AstNode *call_operand(const AstNode *child);
Sharers parameter_mark(size_t index);
/* The arguments that go to those parameters of a def or lambda, of which `bound` are given. */
OperandSet operands_for(const AstNode *call, const AstNode *function, size_t bound,
                        Sharers parameters);
/* How many parameters of the function behind a callee have their values before the call. */
size_t bound_parameters(const Atom *callee);

/* Whether the call puts its arguments into its receiver: `items.append(x)`. */
bool call_collects(const AstNode *call);

/* Whether a library calls its first argument with the others, as `checkpoint(self.block, x)` does.
 */
bool runs_first_argument(const Analysis *analysis, Origin call);
#endif
