/* Which functions a rule searches.
 *
 * A named function or layer is sought everywhere. An operator, a method or a bare `kind` would also
 * match the arithmetic that sizes the layers, so it is sought in the forward pass: the entry
 * functions and what they call or name. Inputs, outputs and named nodes are the entry functions'
 * own. */
#ifndef COMPILER_REWRITE_MATCH_FUNCTIONS_H
#define COMPILER_REWRITE_MATCH_FUNCTIONS_H
#include "compiler/rewrite/state/units.h"

typedef enum {
    REACH_ELSEWHERE,
    REACH_FORWARD_PASS,
    REACH_ENTRY,
} Reach;

typedef struct {
    Unit *unit;
    const AstNode *def;
    Reach reach;
    Map lambdas; /* its own that the forward pass runs */
} Body;

typedef VEC(Body) BodyVec;

/* Every def, class body and module, in source order. Where no file has an entry function, all
 * defs but constructors count as entries. */
BodyVec functions_list(Rewrite *rewrite);
/* The defs that the rule's templates run, directly or not. An edit there would call itself. */
Map functions_run_by(Rewrite *rewrite, const BodyVec *functions, const Rule *rule);
#endif
