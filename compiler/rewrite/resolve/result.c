/* Turns what was noted on the way into the result: which things are speculative, and each use and
 * callee once. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <stdlib.h>

enum {
    FEW_USES = 8,
    MAX_COLLECTION_DEPTH = 3,
};

Context *context_new(Interpreter *in, const bool *called)
{
    Context *context = ARENA_NEW(in->arena, Context);
    context->called = called;
    context->index = in->contexts.count;
    VEC_PUSH(in->arena, &in->contexts, context);
    return context;
}

void contexts_settle(Interpreter *in)
{
    VEC(Context *) reached = {0};
    VEC_EACH (Context *, context, &in->contexts) {
        (*context)->real = (*context)->called && !*(*context)->called;
        if ((*context)->real)
            VEC_PUSH(in->arena, &reached, *context);
    }
    while (reached.count) {
        const Context *context = reached.items[--reached.count];
        VEC_EACH (Context *, built, &context->built) {
            if (!(*built)->real)
                VEC_PUSH(in->arena, &reached, *built);
            (*built)->real = true;
        }
    }
}

static bool uses_match(const Use *left, const Use *right)
{
    if (left->at.node != right->at.node || left->kind != right->kind || left->name != right->name ||
        !uses_coincide(left, right))
        return false;
    bool of_members = left->other.count == 1 && left->other.items[0]->kind == ATOM_MEMBER &&
                      left->kind != USE_TYPE_TEST && left->kind != USE_COMPARE;
    return !of_members || value_is_same(left->other, right->other);
}

typedef struct Merged Merged;

struct Merged {
    size_t index;
    AtomVec others;
    Merged *next; /* at the same node */
};

static void merge_few(Interpreter *in, UseVec *uses)
{
    size_t kept = 0;
    VEC_EACH (Use, use, uses) {
        Use *same = uses->items;
        while (same < uses->items + kept && !uses_match(same, use))
            same++;
        if (same == uses->items + kept) {
            uses->items[kept++] = *use;
        } else {
            same->speculative &= use->speculative;
            same->other = value_join(in, same->other, use->other);
        }
    }
    uses->count = kept;
}

static void merge_many(Interpreter *in, UseVec *uses)
{
    Map by_node = {0};
    VEC(Merged *) all = {0};
    VEC_EACH (Use, use, uses) {
        Merged *first = map_get_pointer(&by_node, use->at.node);
        Merged *same = first;
        for (size_t tries = 0; same && !uses_match(&uses->items[same->index], use); tries++)
            same = tries < FEW_USES ? same->next : NULL;
        if (!same) {
            same = ARENA_NEW(in->arena, Merged);
            *same = (Merged){.index = all.count, .next = first};
            uses->items[all.count] = *use;
            VEC_PUSH(in->arena, &all, same);
            map_put_pointer(in->arena, &by_node, use->at.node, same);
            continue;
        }
        uses->items[same->index].speculative &= use->speculative;
        VALUE_EACH (atom, use->other)
            VEC_PUSH(in->arena, &same->others, atom);
    }
    uses->count = all.count;
    VEC_EACH (Merged *, merged, &all) {
        Use *use = &uses->items[(*merged)->index];
        size_t start = gather_begin(in);
        gather(in, use->other);
        gather(in, (Value){(*merged)->others.items, (*merged)->others.count});
        use->other = gather_end(in, start);
    }
}

static void settle_uses(Interpreter *in, UseVec *uses)
{
    VEC_EACH (Use, use, uses)
        use->speculative = !use->context->real;
    if (uses->count > FEW_USES)
        merge_many(in, uses);
    else
        merge_few(in, uses);
}

static void settle_naming(Interpreter *in, Naming *naming)
{
    Use *last = NULL;
    VEC_EACH (const Construction *, made, &naming->constructions) {
        const Context *context = ((const Run *)(*made)->activation)->context;
        if (!last || last->at.node != (*made)->call.node) {
            add_use(in, &naming->uses,
                    (Use){.kind = USE_CONSTRUCT, .at = (*made)->call, .context = context});
            last = &naming->uses.items[naming->uses.count - 1];
        } else if (context->real) {
            last->context = context;
        }
    }
    settle_uses(in, &naming->uses);
}

/* Each lookup binds a method anew. */
static bool repeats_method(const Atom *atom, Value earlier)
{
    VALUE_EACH (other, earlier)
        if (other->kind == atom->kind && other->name == atom->name &&
            other->definition.node == atom->definition.node && other->cls == atom->cls)
            return true;
    return false;
}

static Value callees_of(Interpreter *in, const CallRecord *record, bool only_real)
{
    enum {
        MAX_METHODS = 32
    };
    const Atom *methods[MAX_METHODS];
    size_t method_count = 0;
    size_t start = gather_begin(in);
    VEC_EACH (const Sighting, sighting, &record->sightings) {
        if (only_real && !sighting->context->real)
            continue;
        VALUE_EACH (atom, sighting->value) {
            bool is_method = atom->kind == ATOM_FUNCTION || atom->kind == ATOM_METHOD;
            if (is_method && repeats_method(atom, (Value){methods, method_count}))
                continue;
            if (is_method && method_count < MAX_METHODS)
                methods[method_count++] = atom;
            gather(in, value_of(atom));
        }
    }
    return gather_end(in, start);
}

static void settle_call(Interpreter *in, CallRecord *record)
{
    bool all_real = true;
    VEC_EACH (const Sighting, sighting, &record->sightings)
        all_real &= sighting->context->real;
    record->view.callees = callees_of(in, record, false);
    record->view.real_callees = all_real ? record->view.callees : callees_of(in, record, true);
}

static const Atom *as_plain_tuple(const Atom *atom)
{
    bool is_named_tuple = atom->kind == ATOM_INSTANCE && atom->object->payload &&
                          class_info(class_of(atom))->record == RECORD_NAMED_TUPLE;
    return is_named_tuple ? atom->object->payload : atom;
}

static void place_collection(Interpreter *in, Value value, Placement placement, unsigned depth)
{
    VALUE_EACH (held, value) {
        const Atom *atom = as_plain_tuple(held);
        if ((atom->kind != ATOM_SEQUENCE && atom->kind != ATOM_DICT) || !depth ||
            atom->object->holds_no_layers)
            continue;
        size_t work = in->result.work;
        ElementVec items = resolve_items(atom);
        VEC_EACH (Element, item, &items) {
            placement.at = item->written;
            place_layers(in, item->value, placement);
            place_collection(in, item->value, placement, depth - 1);
        }
        atom->object->holds_no_layers = in->result.work == work;
    }
}

/* A list may be filled after it was assigned, so its layers are placed at the end. */
static void place_collections(Interpreter *in, const Construction *holder)
{
    Object *object = holder->atom->object;
    if (!object->table || object->mark == in->placing_mark)
        return;
    object->mark = in->placing_mark;
    VEC_EACH (Entry *, entry, &object->table->entries)
        place_collection(in, (*entry)->cell.value,
                         (Placement){PLACED_IN_COLLECTION, holder, (*entry)->key, 0, NOWHERE},
                         MAX_COLLECTION_DEPTH);
}

static void settle_gaps(Interpreter *in)
{
    Map by_node = {0};
    size_t kept = 0;
    VEC_EACH (Gap, gap, &in->result.gaps) {
        gap->speculative = gap->context && !gap->context->real;
        Gap *same = map_get_pointer(&by_node, gap->at.node);
        if (same && same->kind == gap->kind && same->name == gap->name) {
            same->speculative &= gap->speculative;
            same->external &= gap->external;
        } else {
            in->result.gaps.items[kept] = *gap;
            map_put_pointer(in->arena, &by_node, gap->at.node, &in->result.gaps.items[kept++]);
        }
    }
    in->result.gaps.count = kept;
}

static int compare_positions(const void *left, const void *right)
{
    uint32_t first = (*(const Class *const *)left)->definition.node->index;
    uint32_t second = (*(const Class *const *)right)->definition.node->index;
    return (first > second) - (first < second);
}

static void list_modules(Interpreter *in)
{
    for (size_t i = 0; i < in->program->count; i++)
        if (in->files[i]->view.tree)
            VEC_PUSH(in->arena, &in->result.modules, &in->files[i]->view);
}

static void list_classes(Interpreter *in)
{
    VEC_EACH (const Class *, cls, &in->result.classes)
        VEC_PUSH(in->arena, &module_info((*cls)->definition.module)->view.classes, *cls);
    VEC_EACH (const Module *, module, &in->result.modules)
        if ((*module)->classes.count > 1)
            qsort((void *)(*module)->classes.items, (*module)->classes.count, sizeof(Class *),
                  compare_positions);
}

void result_finish(Interpreter *in)
{
    in->idle_limit = SIZE_MAX;
    contexts_settle(in);
    VEC_EACH (Run *, run, &in->runs)
        (*run)->view.speculative = !(*run)->context->real;
    in->placing_mark = ++in->mark;
    VEC_EACH (const Construction *, item, &in->result.constructions) {
        Construction *construction = (Construction *)*item;
        construction->speculative = construction->activation->speculative;
        if (construction->base)
            ((Construction *)construction->base)->speculative =
                !construction->atom->object->context->real;
        place_collections(in, construction);
        settle_uses(in, &construction->uses);
    }
    VEC_EACH (const Naming *, naming, &in->result.namings)
        settle_naming(in, (Naming *)*naming);
    settle_uses(in, &in->result.member_uses);
    VEC_EACH (CallRecord *, record, &in->calls)
        settle_call(in, *record);
    settle_gaps(in);
    list_modules(in);
    list_classes(in);
}
