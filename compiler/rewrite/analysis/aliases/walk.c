#include "compiler/rewrite/analysis/aliases/walk.h"

enum {
    SPARE_SLOTS = 24,
    MAX_REPEATED_DEPTH = 4, /* a deeper loop is repeated only by those around it */
};

Sharers walk_guess(const AliasWalk *walk, Sharers value)
{
    return walk->certainty == ALIAS_POSSIBLE ? value : 0;
}

void walk_keep(AliasWalk *walk, Sharers value)
{
    sharing_mark_kept(&walk->now, value);
    walk->found->kept |= value & SHARES_PARAMETERS;
}

/* ---- Operands ---- */

static Slot take_slot(AliasWalk *walk, const Variable *owner)
{
    Slot slot = slots_take(&(Sharers){~walk->taken});
    walk->taken |= slot_bit(slot);
    walk->owners[slot] = owner;
    return slot;
}

Slot walk_hold(AliasWalk *walk, Sharers value)
{
    Slot slot = take_slot(walk, NULL);
    walk_add(walk, slot, value);
    return slot;
}

/* What finds no slot is out of sight, like the value of a global. */
void walk_add(AliasWalk *walk, Slot slot, Sharers value)
{
    if (slot == NO_SLOT)
        walk_keep(walk, walk_guess(walk, value));
    else
        sharing_add(&walk->now, slot, value);
}

void walk_collect(AliasWalk *walk, Slot slot, Sharers item)
{
    walk_add(walk, slot, item & slot_bit(slot) ? item | SHARES_ITSELF : item);
}

Sharers walk_held(const AliasWalk *walk, Slot slot)
{
    return slot == NO_SLOT ? walk_guess(walk, SHARES_OUTER) : walk->now.sharers[slot];
}

Sharers walk_release(AliasWalk *walk, Slot slot, const AstNode *reader)
{
    Sharers value = walk_held(walk, slot) & ~slot_bit(slot);
    if (reader)
        sharing_read(walk->arena, &walk->now, slot, reader);
    sharing_clear(&walk->now, slot);
    walk->taken &= ~slot_bit(slot);
    return value;
}

void walk_forget(AliasWalk *walk, Slot slot)
{
    walk_release(walk, slot, NULL);
    for (size_t i = 0; i < walk->path_count; i++)
        sharing_clear(walk->paths.items[i], slot);
}

/* ---- Variables ---- */

static const Variable *local_variable(const AliasWalk *walk, const AstNode *name)
{
    const Variable *variable = scopes_variable(walk->function.module->scopes, name);
    const Scope *scope = variable ? variable->scope : NULL;
    while (scope && scope->kind == SCOPE_COMPREHENSION)
        scope = scope->parent;
    bool is_own = scope && scope->node == walk->function.node;
    return is_own && !map_get_pointer(&walk->homeless, variable) ? variable : NULL;
}

static Slot slot_owned_by(const AliasWalk *walk, const Variable *variable)
{
    Sharers slots = variable ? walk->taken : 0;
    Slot slot = slots_take(&slots);
    while (slot && walk->owners[slot] != variable)
        slot = slots_take(&slots);
    return slot;
}

Slot walk_slot_of(const AliasWalk *walk, const AstNode *name)
{
    return slot_owned_by(walk, local_variable(walk, name));
}

Sharers walk_read(AliasWalk *walk, const AstNode *name)
{
    const Variable *variable = local_variable(walk, name);
    if (!variable)
        return walk_guess(walk, SHARES_OUTER);
    Slot slot = slot_owned_by(walk, variable);
    sharing_read(walk->arena, &walk->now, slot, name);
    return walk->now.sharers[slot];
}

/* A closure that is made before `name` is bound reads that value whenever it is called. */
static bool is_in_earlier_closure(const AliasWalk *walk, const Variable *variable,
                                  const AstNode *name)
{
    if (!variable || !variable->captured)
        return false;
    VEC_EACH (const AstNode *const, use, &variable->uses) {
        if ((*use)->index > name->index)
            break;
        if (body_evaluating((Origin){walk->function.module, *use}).node != walk->function.node)
            return true;
    }
    return false;
}

Sharers walk_bind(AliasWalk *walk, const AstNode *name, Sharers value)
{
    const Variable *variable = local_variable(walk, name);
    if (variable && !variable->uses.count)
        return value;
    Slot slot = slot_owned_by(walk, variable);
    if (variable && !slot && !(slot = take_slot(walk, variable)))
        map_put_pointer(walk->arena, &walk->homeless, variable, (void *)variable);
    if (is_in_earlier_closure(walk, variable, name))
        value |= walk_guess(walk, SHARES_KEPT);
    sharing_clear(&walk->now, slot);
    walk_add(walk, slot, value);
    return value | (slot ? slot_bit(slot) : walk_guess(walk, SHARES_KEPT));
}

void walk_sweep(AliasWalk *walk, const AstNode *statement)
{
    if (SLOT_LIMIT - FIRST_SLOT - __builtin_popcountll(walk->taken) >= SPARE_SLOTS)
        return;
    uint32_t horizon = (walk->outer_loop ? walk->outer_loop : statement)->index;
    Sharers slots = walk->taken;
    for (Slot slot; (slot = slots_take(&slots));) {
        const AstVec *uses = walk->owners[slot] ? &walk->owners[slot]->uses : NULL;
        if (uses && uses->items[uses->count - 1]->index < horizon)
            walk_forget(walk, slot);
    }
}

/* ---- Paths ---- */

Sharing *walk_fork(AliasWalk *walk, bool is_reached)
{
    if (walk->path_count == walk->paths.count)
        VEC_PUSH(walk->arena, &walk->paths, ARENA_NEW(walk->arena, Sharing));
    Sharing *path = walk->paths.items[walk->path_count++];
    *path = walk->now;
    path->is_reached &= is_reached;
    return path;
}

void walk_switch(AliasWalk *walk)
{
    Sharing *path = walk->paths.items[walk->path_count - 1];
    Sharing present = walk->now;
    walk->now = *path;
    *path = present;
}

void walk_merge(AliasWalk *walk)
{
    sharing_join(walk->arena, &walk->now, walk->paths.items[--walk->path_count]);
}

/* One turn makes an alias, the next overwrites it, and the third reads the other. */
static unsigned turns_needed(const AliasWalk *walk)
{
    return walk->loop_depth == 1 ? 3 : walk->loop_depth <= MAX_REPEATED_DEPTH ? 2 : 1;
}

static unsigned count_aliases(const AliasWalk *walk)
{
    unsigned count = 0;
    for (Slot slot = FIRST_SLOT; slot < SLOT_LIMIT; slot++)
        count += (unsigned)__builtin_popcountll(walk->now.sharers[slot]);
    return count;
}

Turns walk_enter_loop(AliasWalk *walk)
{
    walk->loop_depth++;
    return (Turns){turns_needed(walk), count_aliases(walk)};
}

/* An alias may move by one variable a turn, so the count starts again while aliases grow. */
bool walk_next_turn(const AliasWalk *walk, Turns *turns)
{
    unsigned aliases = count_aliases(walk);
    if (aliases > turns->aliases) {
        turns->aliases = aliases;
        turns->left = turns_needed(walk) - 1;
    }
    return turns->left-- > 0;
}

/* An item does not share with earlier ones, nor with those to come: SHARES_ITSELF tells of that.
 * So the read notices only what was overwritten under another name. */
Sharers walk_next_item(AliasWalk *walk, const AstNode *source, Slot items, Sharers iterable)
{
    if (walk->certainty == ALIAS_POSSIBLE)
        sharing_read(walk->arena, &walk->now, items, source);
    return walk_held(walk, items) & (iterable | SHARES_ITSELF);
}
