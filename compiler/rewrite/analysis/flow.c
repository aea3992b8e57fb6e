#include "compiler/rewrite/analysis/flow.h"

enum {
    /* A variable that n branches in a row assign has n providers at each of n uses. Past this
     * many, the edges go through the branch, which keeps the graph linear in size. */
    MAX_MERGED_PROVIDERS = 32,
    MAX_ALIASES = 16,
};

Flow *flow_merge(Dataflow *data, GraphNode *owner)
{
    Flow *flow = ARENA_NEW(data->arena, Flow);
    flow->owner = owner;
    return flow;
}

Flow *flow_composite(Dataflow *data)
{
    Flow *flow = flow_merge(data, NULL);
    flow->is_derived = true;
    VEC_PUSH(data->arena, &data->derived, flow);
    return flow;
}

void flow_start(Dataflow *data, Arena *arena)
{
    *data = (Dataflow){.arena = arena};
    data->nothing = flow_composite(data);
}

Flow *flow_result(Dataflow *data, GraphNode *node)
{
    Flow *flow = flow_merge(data, NULL);
    VEC_PUSH(data->arena, &flow->providers, node);
    VEC_PUSH(data->arena, &data->results, flow);
    return flow;
}

void flow_add_part(Dataflow *data, Flow *whole, Flow *part)
{
    VEC_PUSH(data->arena, &whole->parts, part);
    VEC_PUSH(data->arena, &part->dependents, whole);
    if (part->nesting > whole->nesting)
        whole->nesting = part->nesting;
}

Flow *flow_part_of(Dataflow *data, Flow *value)
{
    if (value == data->nothing)
        return value;
    Flow *flow = flow_composite(data);
    flow_add_part(data, flow, value);
    return flow;
}

Slot *flow_slot(Dataflow *data, const void *key)
{
    Slot *slot = map_get_pointer(&data->slots, key);
    if (!slot) {
        slot = ARENA_NEW(data->arena, Slot);
        slot->value = data->nothing;
        map_put_pointer(data->arena, &data->slots, key, slot);
    }
    return slot;
}

static void change(Dataflow *data, Slot *slot, Flow *value)
{
    if (slot->value == value)
        return;
    VEC_PUSH(data->arena, &data->trail, (Change){slot, slot->value});
    VEC_PUSH(data->arena, &data->history, (Change){slot, slot->value});
    slot->value = value;
    if (value != data->nothing && value->holders.count < MAX_ALIASES)
        VEC_PUSH(data->arena, &value->holders, slot);
}

void flow_bind(Dataflow *data, Slot *slot, Flow *value)
{
    change(data, slot, value);
    if (slot->closed_over)
        flow_add_part(data, slot->closed_over, value);
    VEC_EACH (Junction *const, catcher, &data->catchers)
        junction_arrive(data, *catcher);
}

void flow_mutate(Dataflow *data, Slot *slot, Flow *value)
{
    Flow *before = slot->value;
    Flow *shared = NULL;
    flow_bind(data, slot, value);
    VEC_EACH (Slot *const, holder, &before->holders) {
        if ((*holder)->value != before)
            continue;
        if (!shared) {
            shared = flow_part_of(data, value);
            flow_bind(data, slot, shared);
        }
        flow_bind(data, *holder, shared);
    }
}

Flow *flow_close_over(Dataflow *data, Slot *slot)
{
    Flow *later = flow_composite(data);
    flow_add_part(data, later, slot->value);
    if (slot->closed_over)
        flow_add_part(data, slot->closed_over, later);
    slot->closed_over = later;
    return later;
}

Fork flow_fork(const Dataflow *data)
{
    return (Fork){data->trail.count, data->is_dead};
}

void flow_rewind(Dataflow *data, Fork fork)
{
    while (data->trail.count > fork.depth) {
        Change undone = data->trail.items[--data->trail.count];
        VEC_PUSH(data->arena, &data->history, (Change){undone.slot, undone.slot->value});
        undone.slot->value = undone.before;
    }
    data->is_dead = fork.is_dead;
}

Junction *junction_open(Dataflow *data, GraphNode *owner)
{
    Junction *junction = ARENA_NEW(data->arena, Junction);
    *junction = (Junction){.owner = owner, .cursor = data->history.count};
    return junction;
}

/* `earlier` is what the slot held at every arrival so far, if the junction has no merge for it. */
static Flow *merge_for(Dataflow *data, Junction *junction, Slot *slot, Flow *earlier)
{
    Flow *merge = map_get_pointer(&junction->merges, slot);
    if (!merge) {
        merge = flow_merge(data, junction->owner);
        map_put_pointer(data->arena, &junction->merges, slot, merge);
        if (junction->is_reached)
            flow_add_part(data, merge, earlier);
    }
    return merge;
}

void junction_anticipate(Dataflow *data, Junction *junction, Slot *slot)
{
    junction->is_reached = true;
    change(data, slot, merge_for(data, junction, slot, slot->value));
}

void junction_arrive(Dataflow *data, Junction *junction)
{
    if (data->is_dead)
        return;
    for (; junction->cursor < data->history.count; junction->cursor++) {
        Change changed = data->history.items[junction->cursor];
        Flow *merge = merge_for(data, junction, changed.slot, changed.before);
        Flow *value = changed.slot->value;
        const FlowVec *parts = &merge->parts;
        if (value != merge && (parts->count == 0 || parts->items[parts->count - 1] != value))
            flow_add_part(data, merge, value);
    }
    junction->is_reached = true;
}

void junction_leave(Dataflow *data, Junction *junction)
{
    data->is_dead = !junction->is_reached;
    if (data->is_dead)
        return;
    for (; junction->cursor < data->history.count; junction->cursor++) {
        Change changed = data->history.items[junction->cursor];
        merge_for(data, junction, changed.slot, changed.before);
    }
    MAP_EACH (entry, &junction->merges) {
        Flow *merge = entry->value;
        change(data, (Slot *)entry->key, merge->parts.count == 1 ? merge->parts.items[0] : merge);
    }
}

static void mark_derived(Dataflow *data)
{
    FlowVec *pending = &data->derived;
    while (pending->count > 0) {
        const Flow *flow = pending->items[--pending->count];
        VEC_EACH (Flow *const, dependent, &flow->dependents) {
            if (!(*dependent)->is_derived)
                VEC_PUSH(data->arena, pending, *dependent);
            (*dependent)->is_derived = true;
        }
    }
}

typedef struct {
    Dataflow *data;
    FlowVec pending;
    FlowVec overflowed;
    Map is_overflowed;
} Solver;

static void overflow(Solver *solver, Flow *merge, GraphNode *node)
{
    Arena *arena = solver->data->arena;
    if (node != merge->owner)
        VEC_PUSH(arena, &merge->owner->providers, node);
    if (map_get_pointer(&solver->is_overflowed, merge))
        return;
    map_put_pointer(arena, &solver->is_overflowed, merge, merge);
    VEC_PUSH(arena, &solver->overflowed, merge);
}

/* Makes `node` a provider of all that depends on `start`. */
static void propagate(Solver *solver, Flow *start, GraphNode *node, FlowVec *reached)
{
    Arena *arena = solver->data->arena;
    start->last_visitor = node;
    VEC_PUSH(arena, &solver->pending, start);
    while (solver->pending.count > 0) {
        const Flow *from = solver->pending.items[--solver->pending.count];
        VEC_EACH (Flow *const, item, &from->dependents) {
            Flow *flow = *item;
            if (flow->last_visitor == node)
                continue;
            flow->last_visitor = node;
            if (flow->owner && flow->providers.count >= MAX_MERGED_PROVIDERS) {
                overflow(solver, flow, node);
                continue;
            }
            if (flow->providers.count == 0)
                VEC_PUSH(arena, reached, flow);
            VEC_PUSH(arena, &flow->providers, node);
            VEC_PUSH(arena, &solver->pending, flow);
        }
    }
}

static void reverse(NodeVec *nodes)
{
    for (size_t low = 0, high = nodes->count; low + 1 < high; low++) {
        GraphNode *swapped = nodes->items[low];
        nodes->items[low] = nodes->items[--high];
        nodes->items[high] = swapped;
    }
}

/* The latest nodes go first, so that a full merge keeps the nearest providers. */
void flow_solve(Dataflow *data, const NodeVec *nodes)
{
    mark_derived(data);
    Solver solver = {.data = data};
    FlowVec reached = {0};
    for (size_t i = nodes->count; i-- > 0;)
        propagate(&solver, data->results.items[i], nodes->items[i], &reached);
    for (size_t i = 0; i < solver.overflowed.count; i++) {
        Flow *merge = solver.overflowed.items[i];
        VEC_PUSH(data->arena, &merge->providers, merge->owner);
        propagate(&solver, merge, merge->owner, &reached);
    }
    VEC_EACH (Flow *const, flow, &reached)
        reverse(&(*flow)->providers);
}
