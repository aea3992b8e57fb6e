/* Moves expressions into temporaries before their statement, and keeps Python's order of
 * evaluation by moving whatever ran earlier along with them.
 *
 *     y = f(g(x), h(x))   hoisting h(x)   g_var = g(x)
 *                                         h_var = h(x)
 *                                         y = f(g_var, h_var) */
#ifndef COMPILER_REWRITE_NAMES_HOIST_H
#define COMPILER_REWRITE_NAMES_HOIST_H
#include "compiler/rewrite/state/units.h"

/* Start one as `Hoister hoister = {.rewrite = rewrite, .unit = unit}`. */
typedef struct Hoister {
    Rewrite *rewrite;
    Unit *unit;
    Map temporaries; /* by expression */
    Map statements;
    Map dropped; /* see hoist_pass_over */
} Hoister;

/* The one that rules share; rewrite_commit finishes it. */
Hoister *unit_hoister(Rewrite *rewrite, Unit *unit);
/* False for what does not run exactly once each time its statement does (after `and` or `or`, in
 * a branch of a conditional expression, a comprehension, a lambda, an assert, the test of a
 * `while` or an `elif`), for what follows a store, for the parts of an f-string, and in a
 * statement that drops a resource such as a file. */
bool hoist_is_possible(Rewrite *rewrite, Unit *unit, const AstNode *expression);

/* The variable that will hold the expression's value, or NULL if it cannot be hoisted. Ask in any
 * order and any number of times. `name` is a fresh variable, or NULL to have one chosen. */
Name hoist_expression(Hoister *hoister, const AstNode *expression, Name name);

/* The same for a caller that has found the expression through order_operands, and needs no name. */
void hoist_operand(Hoister *hoister, const AstNode *statement, const AstNode *expression);

/* An edit drops this operation, so only its operands have to keep their order. */
void hoist_pass_over(Hoister *hoister, const AstNode *expression);

/* `statement` goes directly after the assignment of an expression that is hoisted already. */
void hoist_follow(Hoister *hoister, const AstNode *expression, const Code *statement);

/* Records the edits. Call it once, after all other edits of the hoisted expressions. */
void hoist_finish(Hoister *hoister);
#endif
