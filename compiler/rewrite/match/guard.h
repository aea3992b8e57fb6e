/* Where one call builds layers that match and others that do not, the edit goes under a test:
 *
 *     act(**params)    ->    nn.GELU() if act is nn.ReLU else act(**params)
 *
 * The same tests are read back, so that a second pass finds nothing left to do. */
#ifndef COMPILER_REWRITE_MATCH_GUARD_H
#define COMPILER_REWRITE_MATCH_GUARD_H
#include "compiler/rewrite/match/rule_pass.h"

/* What the conditional expressions around a construction's call say of it. */
typedef struct {
    bool excludes;             /* it runs only when the match fails */
    bool knows_class;          /* it runs only when the callee is this class */
    StringVec known_arguments; /* these are known to have the values of the match's `args` */
} GuardFacts;

GuardFacts guard_facts(RulePass *pass, const Match *match, const Construction *built);
bool guard_knows_argument(const GuardFacts *facts, const char *name);

/* `kernel_size == 3`, for layers that one call builds; NULL if their arguments cannot be tested. */
Code *guard_on_arguments(RulePass *pass, const LayerVec *layers);
/* `act is nn.ReLU`, for layers of one class; NULL if the callee cannot be evaluated twice. */
Code *guard_on_class(RulePass *pass, const LayerVec *layers);
/* The same for the layers of `built`'s class that its call gives. */
Code *guard_on_callee(RulePass *pass, const Construction *built, bool has_partial);
#endif
