/* What the files that prove placement_takes_all share. */
#ifndef COMPILER_REWRITE_ANALYSIS_PLACEMENT_PROOF_H
#define COMPILER_REWRITE_ANALYSIS_PLACEMENT_PROOF_H
#include "compiler/rewrite/analysis/expressions.h"

enum {
    MAX_PROOF_STEPS = 2048, /* a longer proof fails */
};

typedef struct {
    const Resolution *resolution;
    const Construction *built;
    const Placement *placement;
    unsigned steps;
} Proof;

/* False once the steps have run out. */
static inline bool proof_step(Proof *proof)
{
    return ++proof->steps <= MAX_PROOF_STEPS;
}

static inline Value proof_callees(const Proof *proof, Origin call)
{
    return resolve_call(proof->resolution, call.module, call.node)->callees;
}

/* ---- placement_branches.c ---- */

/* Whether `later` stands after `first` in their function, and not in another arm of its `if`. */
bool code_may_follow(const AstNode *first, const AstNode *later);
/* Whether a run of its function may miss `at`, once it has passed `start`, if that is in the same
 * function. `subject` is the expression that gives the layer. A loop is taken to run. */
bool code_may_be_missed(Proof *proof, Origin at, Origin start, const AstNode *subject);

/* ---- placement_carriers.c ---- */

/* An arm of a conditional expression, or an operand of `or` or `and`. */
bool value_is_alternative(const AstNode *value);
bool value_is_returned(const AstNode *value);
/* The expression that was placed, or else the code that places it; NULL if there is neither. */
const AstNode *placed_value(const Placement *placement);
/* Whether the syntax takes the result of every run of the building call to the place. */
bool is_carried_to_place(Proof *proof);
#endif
