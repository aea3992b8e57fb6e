/* How far the interpreter strays from the focus. Code that is handed the focus is always entered,
 * and so is code that is concerned. Any other call is a *detour*: it may give a size, a key or a
 * class that the code around it needs, but by the reach it cannot give the focus. So only a few are
 * entered one inside another, and a model's `train` does not bring in the trainer and all that it
 * uses. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    DETOURS_WHILE_BUILDING = 5,
    DETOURS_WHILE_IMPORTING = 3,
    DETOURS_AFTER_CALLS = 2, /* a network that is handed on may have its layers called there */
    DETOURS_OTHERWISE = 1,
    DETOURS_FOR_CONSTRUCTORS = 1, /* more: an object that lacks its fields loses their classes */
};

static unsigned detours_allowed(const Interpreter *in)
{
    if (in->at.home)
        return DETOURS_WHILE_BUILDING;
    if (in->at.maker)
        return DETOURS_WHILE_IMPORTING;
    return in->focus->follows_calls ? DETOURS_AFTER_CALLS : DETOURS_OTHERWISE;
}

bool call_brings_focus(Interpreter *in, const Call *call)
{
    VEC_EACH (const Argument, argument, &call->arguments)
        if (value_holds_focus(in, argument->value))
            return true;
    return false;
}

static bool holds_focus_itself(Interpreter *in, const Atom *callee)
{
    VALUE_EACH (receiver, callee->receiver) {
        bool is_being_built = receiver->kind == ATOM_INSTANCE && receiver->object == in->at.home;
        if (is_being_built || (!atom_is_layer(receiver) && value_shows_focus(value_of(receiver))))
            return true;
    }
    return false;
}

bool is_detour(Interpreter *in, const Atom *callee, const Call *call)
{
    const Definition *definition = callee->function->definition;
    if (in->focus->is_everything && !definition->at.module->is_context && !definition->runs)
        return false;
    bool is_method = definition->cls && callee->receiver.count;
    if (definition == in->root.definition ||
        (!is_method && definition->is_root && reach_concerns(in->reach, definition->at.node)))
        return false;
    return !holds_focus_itself(in, callee) && !call_brings_focus(in, call);
}

/* Itself, or in a list or an object, as a trainer holds its model. */
static bool is_handed_layers(const Atom *callee, const Call *call)
{
    VEC_EACH (const Argument, argument, &call->arguments)
        if (value_holds_built_layers(argument->value))
            return true;
    VALUE_EACH (receiver, callee->receiver)
        if (!atom_is_layer(receiver) && value_holds_built_layers(value_of(receiver)))
            return true;
    return false;
}

/* What a forward pass calls is seen once in any case: it may hand back a tensor that it is given.
 * A network is followed however far it is handed, since any helper may reach into it. */
bool may_take_detour(const Interpreter *in, const Atom *callee, const Call *call)
{
    unsigned more = callee->name == in->names.init ? DETOURS_FOR_CONSTRUCTORS : 0;
    return in->at.detours < detours_allowed(in) + more ||
           (in->root.is_entry && !callee->function->definition->runs) ||
           is_handed_layers(callee, call);
}

/* A root runs each forward pass for all its instances. So `net.forward(x)` in a hook tells nothing
 * new, and a container that runs its own kind would be entered once for each path through them. */
bool is_needless_forward(Interpreter *in, const Atom *callee, const Call *call)
{
    const Definition *definition = callee->function->definition;
    if (!callee->receiver.count || !definition->cls || !definition->first ||
        !is_costly(in, definition->cost) || !is_entry(definition))
        return false;
    return definition->active || (!in->root.is_entry && definition != in->root.definition &&
                                  !call_brings_focus(in, call));
}

bool is_needless_wrapper(Interpreter *in, const ClassInfo *cls, const Call *call)
{
    if (in->at.home || cls->is_root || in->focus->follows_calls || in->focus->is_everything)
        return false;
    bool wraps = false;
    VEC_EACH (const Argument, argument, &call->arguments)
        VALUE_EACH (atom, argument->value)
            wraps |= atom_is_submitted_network(atom);
    return wraps && !call_brings_focus(in, call);
}
