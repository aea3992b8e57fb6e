#include "compiler/rewrite/analysis/aliases/sharing.h"

/* A set of overwrites. Sets share their tails, and a read visits each link once. */
struct Pending {
    Overwrite *overwrite; /* NULL in a union */
    Pending *rest, *other;
    bool is_read;
};

Sharers slot_bit(Slot slot)
{
    return slot == NO_SLOT ? 0 : (Sharers)1 << slot;
}

Slot slots_take(Sharers *set)
{
    Sharers slots = *set & ~(Sharers)SHARES_MARKS;
    Slot slot = slots ? (Slot)__builtin_ctzll(slots) : NO_SLOT;
    *set &= ~slot_bit(slot);
    return slot;
}

void sharing_clear(Sharing *sharing, Slot slot)
{
    Sharers others = sharing->sharers[slot];
    for (Slot other; (other = slots_take(&others));)
        sharing->sharers[other] &= ~slot_bit(slot);
    sharing->sharers[slot] = 0;
    sharing->pending[slot] = NULL;
}

void sharing_add(Sharing *sharing, Slot slot, Sharers value)
{
    sharing->sharers[slot] |= value | slot_bit(slot);
    for (Slot other; (other = slots_take(&value));)
        sharing->sharers[other] |= slot_bit(slot);
}

void sharing_mark_kept(Sharing *sharing, Sharers value)
{
    for (Slot slot; (slot = slots_take(&value));)
        sharing->sharers[slot] |= SHARES_KEPT;
}

static Pending *pending_new(Arena *arena, Pending contents)
{
    Pending *pending = ARENA_NEW(arena, Pending);
    *pending = contents;
    return pending;
}

void sharing_overwrite(Arena *arena, Sharing *sharing, Sharers slots, Overwrite *overwrite)
{
    for (Slot slot; (slot = slots_take(&slots));)
        sharing->pending[slot] =
            pending_new(arena, (Pending){.overwrite = overwrite, .rest = sharing->pending[slot]});
}

void sharing_read(Arena *arena, Sharing *sharing, Slot slot, const AstNode *reader)
{
    VEC(Pending *) branches = {0};
    Pending *link = sharing->pending[slot];
    sharing->pending[slot] = NULL;
    while (link || branches.count) {
        link = link ? link : branches.items[--branches.count];
        if (link->is_read) {
            link = NULL;
            continue;
        }
        link->is_read = true;
        if (link->other)
            VEC_PUSH(arena, &branches, link->other);
        else if (!link->overwrite->observer)
            link->overwrite->observer = reader;
        link = link->rest;
    }
}

static Pending *pending_union(Arena *arena, Pending *left, Pending *right)
{
    if (!left || !right || left == right)
        return left ? left : right;
    return pending_new(arena, (Pending){.rest = left, .other = right});
}

void sharing_join(Arena *arena, Sharing *sharing, const Sharing *other)
{
    if (!other->is_reached)
        return;
    if (!sharing->is_reached) {
        *sharing = *other;
        return;
    }
    for (Slot slot = FIRST_SLOT; slot < SLOT_LIMIT; slot++) {
        sharing->sharers[slot] |= other->sharers[slot];
        sharing->pending[slot] = pending_union(arena, sharing->pending[slot], other->pending[slot]);
    }
}
