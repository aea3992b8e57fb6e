/* The state of a walk through one function, which the files of this folder share. */
#ifndef COMPILER_REWRITE_ANALYSIS_ALIASES_WALK_H
#define COMPILER_REWRITE_ANALYSIS_ALIASES_WALK_H
#include "compiler/rewrite/analysis/aliases/aliases.h"

typedef struct {
    Analysis *analysis;
    Arena *arena;
    Origin function;
    Certainty certainty;
    Aliases *found;
    Sharing now;
    Sharers taken;                      /* slots */
    const Variable *owners[SLOT_LIMIT]; /* NULL for an operand's */
    Map homeless;                       /* variables that found no slot, and `self` */
    VEC(Sharing *) paths;               /* set aside: the first `path_count`; the rest are spare */
    size_t path_count;
    Sharing *broken, *continued, *raised; /* where those jumps lead, or NULL */
    Slot yielded;                         /* all that a generator has given so far */
    const AstNode *outer_loop;
    unsigned loop_depth;
} AliasWalk;

/* ---- walk.c ---- */

/* `value`, unless the walk follows only sure aliases. */
Sharers walk_guess(const AliasWalk *walk, Sharers value);
/* Stores the value where it outlives the function. */
void walk_keep(AliasWalk *walk, Sharers value);

/* A slot for an operand, since a bare Sharers does not follow later steps. */
Slot walk_hold(AliasWalk *walk, Sharers value);
void walk_add(AliasWalk *walk, Slot slot, Sharers value);
/* Adds an item to the collection in the slot, which may have it already. */
void walk_collect(AliasWalk *walk, Slot slot, Sharers item);
Sharers walk_held(const AliasWalk *walk, Slot slot);
/* Frees the slot and gives its value, which `reader` reads unless it is NULL. */
Sharers walk_release(AliasWalk *walk, Slot slot, const AstNode *reader);
/* Frees a slot that was held across statements, and so on other paths too. */
void walk_forget(AliasWalk *walk, Slot slot);

/* That of a name's variable, or NO_SLOT. */
Slot walk_slot_of(const AliasWalk *walk, const AstNode *name);
Sharers walk_read(AliasWalk *walk, const AstNode *name);
/* Returns the value with its new sharer. */
Sharers walk_bind(AliasWalk *walk, const AstNode *name, Sharers value);
/* Frees the slots of variables that nothing reads from `statement` on, if slots are short. */
void walk_sweep(AliasWalk *walk, const AstNode *statement);

/* Sets aside a copy of the present state, or an unreached one. Paths end in reverse order. */
Sharing *walk_fork(AliasWalk *walk, bool is_reached);
/* Goes on along the latest path, and sets the present one aside in its place. */
void walk_switch(AliasWalk *walk);
/* Ends the latest path by joining it to the present one. */
void walk_merge(AliasWalk *walk);

typedef struct {
    unsigned left;
    unsigned aliases; /* the most that a turn has ended with */
} Turns;

Turns walk_enter_loop(AliasWalk *walk);
/* Whether another turn of the loop may show something new. */
bool walk_next_turn(const AliasWalk *walk, Turns *turns);
/* The next item of `source`, which gave `iterable` before the loop and is held in `items`. */
Sharers walk_next_item(AliasWalk *walk, const AstNode *source, Slot items, Sharers iterable);

/* ---- expressions.c ---- */

Sharers walk_expression(AliasWalk *walk, const AstNode *expression);
/* What a nested def or lambda holds of the function's variables. */
Sharers walk_closure(AliasWalk *walk, const AstNode *function);
Sharers walk_assign(AliasWalk *walk, const AstNode *target, Sharers value);
void walk_augment(AliasWalk *walk, const AstNode *statement);
#endif
