/* Most of a package computes with tensors, files and docstrings, and following every call of such
 * code would use up the budget for nothing. A function is dull once it has cost much without ever
 * building, calling, storing or returning a layer. It is then run once more, on any data, which
 * takes every branch that data can decide. If it is still dull, later calls treat it as a library's
 * function, unless they pass it a layer's class. A layer that it is given escapes, so nothing is
 * lost silently. */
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
    MAX_SEARCHED_FOR_DATA = 1024,
};

typedef struct {
    bool (*is_wanted)(const Atom *atom, unsigned depth);
    size_t allowance;
} Search;

static bool search_value(Search *search, Value value, unsigned depth);

static bool search_object(Search *search, const Object *object, unsigned depth)
{
    for (size_t i = 0; i < object->elements.count && search->allowance; i++)
        if (search_value(search, object->elements.items[i].value, depth))
            return true;
    for (size_t i = 0; object->table && i < object->table->entries.count && search->allowance; i++)
        if (search_value(search, object->table->entries.items[i]->cell.value, depth))
            return true;
    return false;
}

static bool search_value(Search *search, Value value, unsigned depth)
{
    for (size_t i = 0; i < value.count && search->allowance; i++) {
        const Atom *atom = atom_unwrapped(value.items[i]);
        search->allowance--;
        if (search->is_wanted(atom, depth))
            return true;
        bool has_contents = atom->kind == ATOM_SEQUENCE || atom->kind == ATOM_DICT ||
                            (atom->kind == ATOM_INSTANCE && !class_of(atom)->framework_base);
        if (has_contents && depth < MAX_SEARCH_DEPTH &&
            search_object(search, atom->object, depth + 1))
            return true;
    }
    return false;
}

static bool value_holds(Value value, bool (*is_wanted)(const Atom *, unsigned))
{
    if (value.count == 1 && value.items[0]->kind < ATOM_CLASS)
        return false;
    return search_value(&(Search){is_wanted, MAX_SEARCHED}, value, 0);
}

static bool is_layer_class(const Atom *atom)
{
    return atom->kind == ATOM_CLASS && atom->cls->framework_base;
}

static bool is_layer_or_its_class(const Atom *atom, unsigned depth)
{
    (void)depth;
    return is_layer_class(atom) || (atom->kind == ATOM_INSTANCE && class_of(atom)->framework_base);
}

bool value_holds_layers(Value value)
{
    return value_holds(value, is_layer_or_its_class);
}

/* A layer's class, or a function in a table, which may give one. */
static bool is_maker(const Atom *atom, unsigned depth)
{
    return is_layer_class(atom) || (atom->kind == ATOM_FUNCTION && depth > 0 && !atom->cls);
}

static bool is_layer_or_callable(const Atom *atom, unsigned depth)
{
    return is_layer_or_its_class(atom, depth) || atom->kind == ATOM_FUNCTION ||
           atom->kind == ATOM_MEMBER ||
           (depth == MAX_SEARCH_DEPTH && value_is_tracked(value_of(atom)));
}

bool value_is_mere_data(Value value)
{
    Search search = {is_layer_or_callable, MAX_SEARCHED_FOR_DATA};
    return !search_value(&search, value, 0) && search.allowance;
}

/* What a function did with data says nothing of what it picks from a table of layers. */
static bool is_given_makers(const Call *call)
{
    VEC_EACH (Argument, argument, &call->arguments)
        if (value_holds(argument->value, is_maker))
            return true;
    return false;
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

static void note_result(Definition *definition, Value result)
{
    VALUE_EACH (atom, result) {
        if (atom_is_submitted_network(atom))
            definition->gives_networks = true;
        else if (!definition->gives_parts)
            definition->gives_parts = !value_is_mere_data(value_of(atom));
    }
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
    if (definition->handles_layers)
        note_result(definition, result);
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

void blur_arguments(Interpreter *in, const Call *call)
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
    if (!is_dull(in, definition) || (!out_of_work(in) && is_given_makers(call)))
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
