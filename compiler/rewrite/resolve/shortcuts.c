/* Most of a package computes with tensors, files and docstrings, and following every call of such
 * code would use up the budget for nothing. A function is dull once it has cost much without ever
 * building, calling, storing or returning a layer. It is then run once more, on any data, which
 * takes every branch that data can decide. If it is still dull, later calls treat it as a library's
 * function: a layer or class that it is given escapes, so nothing is lost silently. */
#include "compiler/rewrite/resolve/interpreter.h"

typedef struct {
    size_t total;
    size_t average;
} Allowance;

/* In steps. A constructor's helpers compute kernel sizes and keys, which are worth knowing. */
static const Allowance while_building = {3000, 200};
static const Allowance while_running = {300, 30};

enum {
    MAX_SEARCH_DEPTH = 3,
    MAX_SEARCHED = 128,
};

static bool search(Value value, unsigned depth, size_t *allowance);

static bool search_object(const Object *object, unsigned depth, size_t *allowance)
{
    for (size_t i = 0; i < object->elements.count && *allowance; i++)
        if (search(object->elements.items[i].value, depth, allowance))
            return true;
    for (size_t i = 0; object->table && i < object->table->entries.count && *allowance; i++)
        if (search(object->table->entries.items[i]->cell.value, depth, allowance))
            return true;
    return false;
}

static bool search(Value value, unsigned depth, size_t *allowance)
{
    for (size_t i = 0; i<value.count && * allowance; i++, *allowance -= *allowance> 0) {
        const Atom *atom = atom_unwrapped(value.items[i]);
        const Class *cls = atom->kind == ATOM_INSTANCE ? class_of(atom) : NULL;
        if (atom->kind == ATOM_CLASS)
            cls = atom->cls;
        if (cls && cls->framework_base)
            return true;
        bool has_contents =
            atom->kind == ATOM_SEQUENCE || atom->kind == ATOM_DICT || atom->kind == ATOM_INSTANCE;
        if (has_contents && depth && search_object(atom->object, depth - 1, allowance))
            return true;
    }
    return false;
}

bool value_holds_layers(Value value)
{
    if (value.count == 1 && value.items[0]->kind < ATOM_CLASS)
        return false;
    size_t allowance = MAX_SEARCHED;
    return search(value, MAX_SEARCH_DEPTH, &allowance);
}

/* A function that hands back what it was given makes nothing. */
static bool is_an_argument(const Atom *atom, const Atom *callee, const Call *call)
{
    if (callee->receiver.count && callee->receiver.items[0] == atom)
        return true;
    VEC_EACH (Argument, argument, &call->arguments)
        if (argument->value.count && argument->value.items[0] == atom)
            return true;
    return false;
}

Value function_enter(Interpreter *in, const Atom *callee, const Call *call)
{
    Definition *definition = callee->function->definition;
    size_t work = in->result.work;
    size_t events = in->layer_events;
    Tick outer_oldest = in->oldest_written;
    Tick outer_entered = in->entered;
    in->entered = in->oldest_written = ++in->clock;
    Value result = function_run(in, callee, call);
    definition->cost += in->result.work - work;
    definition->mutates |= in->oldest_written < in->entered;
    definition->handles_layers |= in->layer_events != events;
    for (size_t i = 0; i < result.count && !definition->handles_layers; i++)
        definition->handles_layers = value_holds_layers(value_of(result.items[i])) &&
                                     !is_an_argument(result.items[i], callee, call);
    if (outer_oldest < in->oldest_written)
        in->oldest_written = outer_oldest;
    in->entered = outer_entered;
    return result;
}

static bool is_dull(const Interpreter *in, const Definition *definition)
{
    if (definition->handles_layers || !definition->runs)
        return false;
    if (definition->active || definition == in->root)
        return definition->active && is_idling(in);
    const Allowance *allowance = in->in_methods && !in->at.home ? &while_running : &while_building;
    return out_of_work(in) ||
           (is_idling(in) && definition->cost / definition->runs > while_running.average) ||
           (definition->cost > allowance->total &&
            definition->cost / definition->runs > allowance->average);
}

static void run_on_any_data(Interpreter *in, const Atom *callee, const Call *call)
{
    Definition *definition = callee->function->definition;
    Call general = {.at = call->at, .arguments = arguments_copy(in, &call->arguments)};
    VEC_EACH (Argument, argument, &general.arguments)
        argument->value = in->data;
    Place outer = in->at;
    in->at.context = definition->general_context = context_new(in, NULL);
    in->at.region = ++in->clock;
    in->at.loop = NULL;
    in->at.unrolled = 1;
    definition->gives_data = !value_is_tracked(function_enter(in, callee, &general));
    in->at = outer;
}

/* What the skipped call would have put into a list or dict is some data. */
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

bool take_shortcut(Interpreter *in, const Atom *callee, const Call *call, Value *result)
{
    Definition *definition = callee->function->definition;
    if (!is_dull(in, definition))
        return false;
    if (!definition->general_context && !definition->active) {
        if (in->at.depth >= MAX_CALL_DEPTH || in->nesting >= MAX_CALL_NESTING)
            return false;
        run_on_any_data(in, callee, call);
        if (definition->handles_layers)
            return false;
    }
    if (definition->general_context)
        VEC_PUSH(in->arena, &in->at.context->built, definition->general_context);
    definition->shortened++;
    if (definition->mutates)
        blur_arguments(in, call);
    call_unfollowed(in, value_of(callee), call);
    *result =
        definition->gives_data && !arguments_are_tracked(&call->arguments) ? in->data : in->unknown;
    return true;
}
