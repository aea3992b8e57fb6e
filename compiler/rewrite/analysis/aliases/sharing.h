/* Which of a function's variables and pending operands may share memory at one point of its run.
 * Each has a slot, and their number is fixed, so that every step takes constant time. */
#ifndef COMPILER_REWRITE_ANALYSIS_ALIASES_SHARING_H
#define COMPILER_REWRITE_ANALYSIS_ALIASES_SHARING_H
#include "compiler/python/ast.h"

/* What a value may share memory with: the marks below, and above them a bit for each slot. */
typedef uint64_t Sharers;
typedef unsigned Slot;

enum {
    PARAMETER_MARKS = 8, /* the last stands for all further parameters too */
    SHARES_PARAMETERS = (1 << PARAMETER_MARKS) - 1,
    SHARES_KEPT = 1 << PARAMETER_MARKS, /* it was stored where it outlives the function */
    SHARES_OUTER = SHARES_KEPT << 1,    /* it was read from such a place */
    SHARES_ITSELF = SHARES_KEPT << 2,   /* it is, or is from, a collection with a tensor twice */
    FIRST_SLOT = PARAMETER_MARKS + 3,
    SHARES_MARKS = (1 << FIRST_SLOT) - 1,
    SLOT_LIMIT = 64,
    NO_SLOT = 0, /* shares with nothing */
};

/* What would follow if a call overwrote one of its arguments. */
typedef struct {
    const AstNode *observer; /* where the function itself would notice, or NULL */
    Sharers parameters;      /* through which its callers might */
    bool is_repeated;        /* a collection may give the same tensor again */
} Overwrite;

typedef struct Pending Pending;

typedef struct {
    Sharers sharers[SLOT_LIMIT];  /* symmetric; a slot that holds a value has its own bit */
    Pending *pending[SLOT_LIMIT]; /* the overwrites that a read of the slot would notice */
    bool is_reached;
} Sharing;

Sharers slot_bit(Slot slot);
/* The lowest slot in the set, which loses it; NO_SLOT if there is none. */
Slot slots_take(Sharers *set);

void sharing_clear(Sharing *sharing, Slot slot);
/* The slot holds `value` besides what it held. */
void sharing_add(Sharing *sharing, Slot slot, Sharers value);
void sharing_mark_kept(Sharing *sharing, Sharers value);
void sharing_overwrite(Arena *arena, Sharing *sharing, Sharers slots, Overwrite *overwrite);
/* Makes `reader` the observer of the slot's pending overwrites that have none. */
void sharing_read(Arena *arena, Sharing *sharing, Slot slot, const AstNode *reader);
/* Where two paths meet. */
void sharing_join(Arena *arena, Sharing *sharing, const Sharing *other);
#endif
