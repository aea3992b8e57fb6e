/* Calls, by what the callee is. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    MAX_IMPLIED_ARGUMENTS = 2,
    FEW_CALLEES = 8,
    MAX_FOLLOWED_CALLEES = 40,
    MAX_DISPATCH_NESTING = 2400,
};

CallRecord *call_record(Interpreter *in, Origin at)
{
    void **note = &module_info(at.module)->notes[at.node->index];
    if (!*note) {
        CallRecord *record = ARENA_NEW(in->arena, CallRecord);
        record->view.call = at;
        VEC_PUSH(in->arena, &in->calls, record);
        *note = record;
    }
    return *note;
}

/* A method is bound anew at each lookup. */
static bool are_same_callees(Value left, Value right)
{
    if (left.count != 1 || right.count != 1 ||
        (left.items[0]->kind != ATOM_METHOD && left.items[0]->kind != ATOM_FUNCTION))
        return value_is_same(left, right);
    return left.items[0]->kind == right.items[0]->kind &&
           left.items[0]->name == right.items[0]->name &&
           left.items[0]->function == right.items[0]->function;
}

static void note_callees(Interpreter *in, CallRecord *record, Value callees)
{
    size_t count = record->sightings.count;
    record->has_open_callee |= value_has(callees, ATOM_EXTERNAL) || value_has(callees, ATOM_DATA);
    const Sighting *last = count ? &record->sightings.items[count - 1] : NULL;
    if (last && are_same_callees(last->value, callees) &&
        (last->context == in->at.context || context_is_surely_real(last->context)))
        return;
    VEC_PUSH(in->arena, &record->sightings, (Sighting){callees, in->at.context});
}

Value evaluate_call(Interpreter *in, const AstNode *node)
{
    Argument inline_arguments[INLINE_ARGUMENTS];
    Call call = {.at = origin_of(in, node),
                 .arguments = {.items = inline_arguments, .capacity = INLINE_ARGUMENTS}};
    Value callees = evaluate(in, node->call.func);
    arguments_evaluate(in, node, &call.arguments);
    call.record = call_record(in, call.at);
    note_callees(in, call.record, callees);
    return call_value(in, callees, &call);
}

Value call_implied(Interpreter *in, Value callee, Origin at, const Value *arguments, size_t count)
{
    Argument given[MAX_IMPLIED_ARGUMENTS];
    for (size_t i = 0; i < count && i < MAX_IMPLIED_ARGUMENTS; i++)
        given[i] = (Argument){.value = arguments[i]};
    Call call = {.at = at, .arguments = {.items = given, .count = count, .capacity = count}};
    return call_value(in, callee, &call);
}

Argument any_arguments(Value filler, Passing stars)
{
    return (Argument){
        .value = filler, .passing = stars, .optional = true, .repeated = stars == PASSED_BY_STAR};
}

Call call_open(Interpreter *in, Origin at, Value filler)
{
    Argument *given = ARENA_ARRAY(in->arena, Argument, 2);
    given[0] = any_arguments(filler, PASSED_BY_STAR);
    given[1] = any_arguments(filler, PASSED_BY_DOUBLE_STAR);
    return (Call){.at = at, .arguments = {.items = given, .count = 2, .capacity = 2}};
}

Value call_unfollowed(Interpreter *in, Value callee, const Call *call)
{
    VEC_EACH (Argument, argument, &call->arguments)
        note_escape(in, argument->value, callee, call->at);
    return callee.count == 1 ? part_of_opaque(in, callee.items[0]) : in->unknown;
}

static Value call_atom(Interpreter *in, const Atom *callee, const Call *call);

static Value call_partial(Interpreter *in, const Partial *partial, const Call *call)
{
    Argument room[INLINE_ARGUMENTS];
    Call whole = *call;
    whole.is_tracked = true;
    whole.partial = call->partial ? call->partial : partial;
    whole.arguments = (Arguments){.items = room, .capacity = INLINE_ARGUMENTS};
    VEC_EACH (Argument, argument, &partial->arguments) {
        VEC_PUSH(in->arena, &whole.arguments, *argument);
        whole.arguments.items[whole.arguments.count - 1].partial = partial;
    }
    VEC_EACH (Argument, argument, &call->arguments)
        VEC_PUSH(in->arena, &whole.arguments, *argument);
    return call_atom(in, partial->callee, &whole);
}

/* A network's entry method is run once for all its instances, later, and is entered here only to
 * follow a layer or class that is handed to it. */
static Value call_instance(Interpreter *in, const Atom *instance, const Call *call)
{
    const Class *cls = class_of(instance);
    note_use(in, instance, (Use){.kind = call->record ? USE_CALL : USE_ESCAPE, .at = call->at});
    note_called(in, instance, call->at);
    if (cls->is_network && !call->is_tracked)
        return in->data;
    Value method = special_method(in, instance, in->names.call);
    if (!method.count && cls->is_network)
        method = special_method(in, instance,
                                intern_string(in->comp, cls->framework_base->framework->entry));
    if (method.count && (cls->is_network || !cls->has_unknown_base || call->is_tracked))
        return value_join(in, call_value(in, method, call), cls->is_network ? in->data : NO_VALUE);
    if (!cls->framework_base && !cls->has_unknown_base)
        return NO_VALUE; /* it cannot be called */
    Value result = call_unfollowed(in, value_of(instance), call);
    return cls->framework_base ? in->data : result;
}

/* `get`, `items` or `values` of `globals()` or a module's `__dict__`. */
static Value call_namespace_method(Interpreter *in, const Atom *namespace, Name method,
                                   const Call *call)
{
    Truth found;
    Value key = method == in->names.get ? call_value_at(call, 0) : in->text;
    Value value = attribute_load_computed(in, value_of(namespace), key, call->at, &found);
    if (method == in->names.get)
        return value_join(in, value,
                          call_argument(call, 1, NULL) ? call_value_at(call, 1) : in->none);
    return sequence_repeating(in, method == in->names.items ? tuple_of(in, (Value[]){key, value}, 2)
                                                            : value);
}

static Value call_method_of(Interpreter *in, const Atom *self, Name name, const Call *call,
                            bool certain)
{
    if (self->kind == ATOM_INSTANCE && name == in->names.init) {
        initialise_base(in, self, call);
        return in->none;
    }
    if (self->kind == ATOM_INSTANCE && self->object->payload)
        self = self->object->payload;
    switch (self->kind) {
    case ATOM_SEQUENCE:
    case ATOM_DICT:
        return call_collection_method(in, self, name, call, certain);
    case ATOM_CONSTANT:
    case ATOM_DATA:
        return call_text_method(in, self, name, call);
    case ATOM_INSTANCE:
    case ATOM_MEMBER:
        return call_layer_method(in, self, name, call, certain);
    default:
        return atom_is_namespace(self) ? call_namespace_method(in, self, name, call)
                                       : call_unfollowed(in, value_of(self), call);
    }
}

static Value call_method(Interpreter *in, const Atom *method, const Call *call)
{
    Value receiver = method->receiver;
    Call rest = *call;
    if (!receiver.count) {
        receiver = call_value_at(call, 0);
        rest = call_without_first(call);
    }
    Value inside = layers_walk(in, receiver, method->name, &rest);
    if (inside.count)
        return inside;
    size_t start = gather_begin(in);
    VALUE_EACH (self, receiver)
        gather(in, call_method_of(in, self, method->name, &rest, receiver.count == 1));
    return gather_end(in, start);
}

/* A slice of a Sequential, which runs its steps. */
static Value call_slice(Interpreter *in, const Atom *slice, const Call *call)
{
    VEC_EACH (Element, step, &slice->object->elements)
        note_uses(in, step->value, (Use){.kind = USE_CALL, .at = call->at});
    return in->data;
}

/* A hint stands for what it builds too, which may yet be put into a network. */
static Value call_unknown(Interpreter *in, const Atom *callee, const Call *call)
{
    note_called(in, callee, call->at);
    if (callee->is_hint && (in->at.home || in->root.is_entry))
        note_hint_used(in, callee, call->at);
    Value result = call_unfollowed(in, value_of(callee), call);
    return callee->is_hint ? value_of(callee) : result;
}

static Value call_atom(Interpreter *in, const Atom *callee, const Call *call)
{
    switch (callee->kind) {
    case ATOM_CLASS:
        return construct(in, callee, call);
    case ATOM_FUNCTION:
        concern_user(in, callee, call->at);
        return call_function(in, callee, call);
    case ATOM_PARTIAL:
        return call_partial(in, callee->partial, call);
    case ATOM_INSTANCE:
        return call_instance(in, callee, call);
    case ATOM_METHOD:
        return call_method(in, callee, call);
    case ATOM_FOREIGN:
        return call_foreign(in, callee, call);
    case ATOM_BUILTIN:
        return callee->library->model(in, call);
    case ATOM_SEQUENCE:
        return call_slice(in, callee, call);
    case ATOM_MEMBER:
        note_use(in, callee, (Use){.kind = USE_CALL, .at = call->at});
        return call_unfollowed(in, in->data, call);
    case ATOM_DATA: /* a method of a tensor, or a generalised class that can use no argument */
        if (call->partial || (call->record && call->at.node->call.func->kind != AST_ATTRIBUTE))
            return in->unknown;
        return call_unfollowed(in, value_of(callee), call);
    case ATOM_CONSTANT:
    case ATOM_DICT:
        return NO_VALUE;
    default:
        return call_unknown(in, callee, call);
    }
}

/* One of `count` possible callees. A table of activations has dozens, and a rule is about one.
 * `registry[name](**kwargs)` shows no more of a function than its own run as a root. */
static bool can_be_passed_over(Interpreter *in, const Atom *callee, size_t count,
                               bool is_given_focus)
{
    const Atom *inner = atom_unwrapped(callee);
    is_given_focus = is_given_focus || (inner != callee && value_holds_focus(in, value_of(callee)));
    if (inner->kind == ATOM_FUNCTION)
        return !is_given_focus && count > MAX_FOLLOWED_CALLEES && !inner->receiver.count &&
               inner->definition.node->parent->kind == AST_MODULE;
    if (inner->kind != ATOM_CLASS || atom_is_in_focus(inner) ||
        (inner->cls->symbol && focus_is_built_by(in->focus, inner->cls->symbol)))
        return false;
    if (is_given_focus)
        return is_bystanding_layer(in, inner);
    bool is_wanted = in->focus->is_everything || class_info(inner->cls)->is_root;
    return count > MAX_FOLLOWED_CALLEES || !is_wanted;
}

/* Among several possible callees, one that the call does not fit is not the one that is meant. */
static bool would_raise(const Atom *callee, const Call *call)
{
    return callee->kind == ATOM_FUNCTION && !callee->function->wrapper.count &&
           !arguments_suffice(&callee->function->definition->signature, callee->receiver.count,
                              &call->arguments);
}

static bool is_callable_object(const Interpreter *in, const Atom *callee)
{
    return callee->kind == ATOM_INSTANCE && !atom_is_layer(callee) &&
           class_member(class_of(callee), in->names.call, NULL);
}

/* Like any method, `__call__` is run once for all the objects of its class. */
static Value call_objects(Interpreter *in, Value callees, const Call *call)
{
    size_t start = gather_begin(in);
    VALUE_EACH (callee, callees)
        if (is_callable_object(in, callee))
            gather(in, value_of(callee));
    Value objects = gather_end(in, start);
    if (!objects.count)
        return NO_VALUE;
    note_uses(in, objects, (Use){.kind = call->record ? USE_CALL : USE_ESCAPE, .at = call->at});
    return call_value(in, attribute_load(in, objects, in->names.call, NOWHERE), call);
}

static Value call_each(Interpreter *in, Value callees, const Call *call)
{
    size_t start = gather_begin(in);
    in->result.work += callees.count / 2;
    bool skips_some = callees.count > FEW_CALLEES;
    bool is_given_focus = skips_some && call->is_tracked && call_brings_focus(in, call);
    VALUE_EACH (callee, callees) {
        if (skips_some && can_be_passed_over(in, callee, callees.count, is_given_focus))
            gather(in, in->unknown);
        else if (!would_raise(callee, call) && !is_callable_object(in, callee))
            gather(in, call_atom(in, callee, call));
    }
    gather(in, call_objects(in, callees, call));
    return gather_end(in, start);
}

Value call_value(Interpreter *in, Value callees, const Call *given)
{
    if (in->nesting >= MAX_DISPATCH_NESTING) {
        note_gap(in, (Gap){.kind = GAP_DEPTH, .at = given->at});
        return in->unknown;
    }
    Call call = *given;
    if (callees.count > 1 || value_has(callees, ATOM_INSTANCE) || value_has(callees, ATOM_METHOD))
        call.is_tracked = arguments_are_tracked(&call.arguments);
    in->nesting += 2;
    Value result =
        callees.count == 1 ? call_atom(in, callees.items[0], &call) : call_each(in, callees, &call);
    in->nesting -= 2;
    return result;
}
