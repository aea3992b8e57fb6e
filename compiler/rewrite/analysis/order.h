/* Python's order of evaluation within one statement, and which steps of it may change places. */
#ifndef COMPILER_REWRITE_ANALYSIS_ORDER_H
#define COMPILER_REWRITE_ANALYSIS_ORDER_H
#include "compiler/rewrite/state/units.h"

/* The children of a statement or expression that run first, in order, and exactly once whenever
 * it does. A keyword or starred argument stands for its value. An assignment's target is listed
 * if its own operands run before anything is stored. */
AstVec order_operands(Arena *arena, const AstNode *node);
/* The node that lists `expression` among its operands, or NULL. */
const AstNode *order_consumer(const AstNode *expression);

/* An `if` that is written `elif`. */
bool order_is_elif(const SourceFile *file, const AstNode *statement);

/* Whether the expression's own step, its operands aside, has no effect and gives the same value
 * whatever the rest of the statement does first. */
bool order_commutes(Rewrite *rewrite, Unit *unit, const AstNode *expression);

typedef enum {
    SPREAD_NONE,
    SPREAD_ITEMS,   /* *value */
    SPREAD_ENTRIES, /* **value */
} Spread;

/* How an operand is unpacked before the next one runs, which may then change it. */
Spread order_spread_of(const Scopes *scopes, const AstNode *operand);

/* Whether `node` reads the first parameter of a method. */
bool order_is_self(const Scopes *scopes, const AstNode *node);
/* The parameter that a def's receiver is bound to, or NULL. */
const AstNode *order_self_parameter(const AstNode *function);
#endif
