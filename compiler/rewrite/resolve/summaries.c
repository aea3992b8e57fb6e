/* Most of a package trains, loads and logs, and a zoo has a thousand entry points that hand one
 * builder the same classes with other numbers. To follow each such call would take for ever, and
 * tell nothing new. So a function that has cost much, and has handed its callers no part of a
 * network, is *summarised*: it is run on generalised arguments, which takes every branch that data
 * can decide, and later calls reuse that run.
 *
 * One that builds layers has a run for each choice of classes. Any other has one for calls that
 * pass classes, and one for the rest. A layer that a summarised call is given escapes. */
#include "compiler/rewrite/resolve/interpreter.h"

typedef struct {
    size_t total;
    size_t average;
} Allowance;

/* In steps. A constructor's helpers compute kernel sizes and keys, which are worth knowing. */
static const Allowance while_building = {3000, 200};
static const Allowance while_running = {300, 30};

typedef struct {
    Value result;
    Context *context;
} Summary;

/* ---- What a run shows of a function ---- */

static bool has_same(Value value, const Atom *wanted)
{
    VALUE_EACH (atom, value)
        if (atom == wanted ||
            (atom->kind == ATOM_CLASS && wanted->kind == ATOM_CLASS && atom->cls == wanted->cls))
            return true;
    return false;
}

/* A function that hands back what it was given makes nothing. */
static bool is_an_argument(const Atom *atom, const Atom *callee, const Call *call)
{
    VEC_EACH (Argument, argument, &call->arguments)
        if (has_same(argument->value, atom))
            return true;
    return has_same(callee->receiver, atom);
}

/* A framework's layer or a class of layers, also inside a collection; but not a whole network. */
static bool is_part(const Atom *atom)
{
    if (atom->kind == ATOM_INSTANCE && class_of(atom)->definition.node && !atom->object->payload)
        return atom_is_in_focus(atom) || value_holds_makers(value_of(atom));
    return value_holds_layers(value_of(atom)) || value_shows_focus(value_of(atom));
}

Value function_enter(Interpreter *in, const Atom *callee, const Call *call)
{
    Definition *definition = callee->function->definition;
    Effects outer = in->effects;
    size_t work = own_work(in);
    Tick entered = ++in->clock;
    in->effects.oldest_written = in->effects.oldest_given_parts = entered;
    Value result = function_run(in, callee, call);
    definition->cost += own_work(in) - work;
    definition->mutates |= in->effects.oldest_written < entered;
    definition->handles_layers |= in->effects.layer_events != outer.layer_events;
    definition->stores_parts |= in->effects.oldest_given_parts < entered;
    definition->gives_parts |= definition->stores_parts;
    for (size_t i = 0; i < result.count && !definition->gives_parts; i++)
        definition->gives_parts =
            is_part(result.items[i]) && !is_an_argument(result.items[i], callee, call);
    if (outer.oldest_written < in->effects.oldest_written)
        in->effects.oldest_written = outer.oldest_written;
    if (outer.oldest_given_parts < in->effects.oldest_given_parts)
        in->effects.oldest_given_parts = outer.oldest_given_parts;
    return result;
}

/* ---- Summarised calls ---- */

static bool is_bystander(const Definition *definition)
{
    return !definition->handles_layers && !definition->gives_parts;
}

/* One that is given only data, and has no instance or closure, can only fill the same table again.
 */
static bool may_store_elsewhere(const Atom *callee, const Call *call)
{
    const Definition *definition = callee->function->definition;
    return definition->stores_parts &&
           (arguments_are_tracked(&call->arguments) || value_has(callee->receiver, ATOM_INSTANCE) ||
            definition->scope->parent->kind == SCOPE_FUNCTION);
}

static bool is_worth_summarising(const Interpreter *in, const Atom *callee, const Call *call)
{
    const Definition *definition = callee->function->definition;
    bool is_building = in->at.home || in->at.maker;
    if (!definition->runs || definition == in->root.definition || !in->at.run)
        return false;
    if (definition->active)
        return is_bystander(definition) && is_idling(in);
    size_t average = definition->cost / definition->runs;
    if (definition->gives_parts && is_building)
        return !may_store_elsewhere(callee, call) && is_costly(in, average);
    if (!is_bystander(definition))
        return is_costly(in, definition->cost) && average > while_building.average;
    const Allowance *allowance = in->at.home ? &while_building : &while_running;
    return out_of_work(in) || (is_idling(in) && average > while_running.average) ||
           (definition->cost > allowance->total && average > allowance->average);
}

static bool any_argument(const Call *call, bool (*test)(Value))
{
    VEC_EACH (Argument, argument, &call->arguments)
        if (test(argument->value))
            return true;
    return false;
}

/* Takes the networks out of the arguments, and adds them to `networks`. */
static Call general_call(Interpreter *in, const Call *call, Value *networks)
{
    Call general = {.at = call->at};
    arguments_generalise(in, &call->arguments, &general.arguments);
    VEC_EACH (Argument, argument, &general.arguments) {
        size_t start = gather_begin(in);
        VALUE_EACH (atom, argument->value) {
            bool is_network = atom->kind == ATOM_MEMBER ||
                              (atom_is_submitted_network(atom) && !atom_is_in_focus(atom));
            if (is_network)
                *networks = value_join(in, *networks, value_of(atom));
            gather(in, is_network ? in->external : value_of(atom));
        }
        argument->value = gather_end(in, start);
    }
    return general;
}

static Summary *run_generally(Interpreter *in, const Atom *callee, const Call *general)
{
    Summary *summary = ARENA_NEW(in->arena, Summary);
    Place outer = in->at;
    in->at.context = summary->context = context_new(in, NULL);
    VEC_PUSH(in->arena, &outer.context->built, summary->context);
    in->at.region = ++in->clock;
    in->at.loop = NULL;
    in->at.unrolled = 1;
    Call own = call_unshared(in, general);
    summary->result = function_enter(in, callee, &own);
    in->at = outer;
    return summary;
}

static void reuse(Interpreter *in, Definition *definition, const Summary *summary)
{
    Context *context = in->at.context;
    if (!context->built.count || context->built.items[context->built.count - 1] != summary->context)
        VEC_PUSH(in->arena, &context->built, summary->context);
    definition->shortened++;
}

/* What a skipped call would have put into a list or dict is some data. */
static void blur_arguments(Interpreter *in, const Call *call)
{
    VEC_EACH (Argument, argument, &call->arguments) {
        VALUE_EACH (atom, argument->value) {
            if (atom->kind == ATOM_DICT)
                entries_store(in, atom->object, in->text, in->data, NOWHERE, false);
            else if (atom->kind == ATOM_SEQUENCE && atom->form == FORM_LIST)
                object_append(in, atom->object, (Element){.value = in->data, .repeated = true},
                              false);
        }
    }
}

static Value build_again(Interpreter *in, Value networks)
{
    size_t start = gather_begin(in);
    VALUE_EACH (atom, networks)
        gather(in, value_of(atom_is_layer(atom) ? construct_again(in, atom->construction) : atom));
    return gather_end(in, start);
}

static Value call_builder(Interpreter *in, const Atom *callee, const Call *call)
{
    Definition *definition = callee->function->definition;
    Value networks = NO_VALUE;
    Call general = general_call(in, call, &networks);
    if (networks.count) { /* it may call any of their layers, and hand them back */
        note_escape(in, networks, value_of(callee), call->at);
        note_uses(in, any_layer_in(in, networks), (Use){.kind = USE_CALL, .at = call->at});
    }
    Str key = call_key(in, callee, &general.arguments);
    Summary *summary = key.length ? map_get(&in->summaries, key) : NULL;
    if (summary) {
        reuse(in, definition, summary);
        note_layer_event(in);
        return value_join(in, build_again(in, summary->result), networks);
    }
    key.data = str_copy(in->arena, key);
    summary = run_generally(in, callee, &general);
    if (key.length)
        map_put(in->arena, &in->summaries, key, summary);
    return value_join(in, summary->result, networks);
}

/* False if the general run shows that it has to do with layers after all. */
static bool call_bystander(Interpreter *in, const Atom *callee, const Call *call, Value *result)
{
    Definition *definition = callee->function->definition;
    void **summary = &definition->summaries[any_argument(call, value_holds_makers)];
    if (!*summary && !definition->active) {
        Value networks = NO_VALUE;
        Call general = general_call(in, call, &networks);
        *summary = run_generally(in, callee, &general);
        if (!is_bystander(definition))
            return false;
    }
    const Summary *known = *summary;
    if (known)
        reuse(in, definition, known);
    call_unfollowed(in, value_of(callee), call);
    bool gives_data = known && !value_is_tracked(known->result);
    *result = gives_data && !arguments_are_tracked(&call->arguments) ? in->data : in->unknown;
    return true;
}

/* A helper may choose from a table of functions, one of which gives the focus. */
static bool may_pick_focus(Interpreter *in, const Call *call)
{
    return any_argument(call, value_shows_focus) ||
           (!in->at.maker && any_argument(call, value_holds_makers) && call_brings_focus(in, call));
}

bool call_summarised(Interpreter *in, const Atom *callee, const Call *call, Value *result)
{
    const Definition *definition = callee->function->definition;
    if (!is_worth_summarising(in, callee, call) || in->at.depth >= MAX_CALL_DEPTH ||
        in->nesting >= MAX_CALL_NESTING)
        return false;
    if (!is_bystander(definition)) {
        if (out_of_work(in) || in->at.maker ||
            (may_store_elsewhere(callee, call) && !callee->receiver.count))
            return false;
        *result = call_builder(in, callee, call);
    } else if ((!out_of_work(in) && may_pick_focus(in, call)) ||
               !call_bystander(in, callee, call, result)) {
        return false;
    }
    if (definition->mutates)
        blur_arguments(in, call);
    return true;
}
