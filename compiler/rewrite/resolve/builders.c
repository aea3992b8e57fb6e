/* A zoo has a thousand entry points that hand one function the same classes with other numbers.
 * Once such a builder, which returns only whole networks, has cost much, it is run once for each
 * choice of classes, with anything for the rest. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    MIN_AVERAGE_COST = 4000,
};

typedef struct {
    Value result;
    Context *context;
} BuilderRun;

bool is_costly_builder(const Interpreter *in, const Atom *callee)
{
    const Definition *definition = callee->function->definition;
    return is_costly(in, definition->cost) && definition->gives_networks &&
           !definition->gives_parts && !definition->active && in->modules_ran &&
           definition->cost > definition->runs * MIN_AVERAGE_COST &&
           definition->at.node->parent->kind == AST_MODULE;
}

static bool can_stand_for_others(const Interpreter *in, const Atom *atom)
{
    bool is_short_of_work = in->result.work > in->total_limit / 2;
    if (atom->kind == ATOM_CLASS)
        return atom->cls->definition.node || is_short_of_work;
    if (atom->kind != ATOM_PARTIAL || atom->partial->callee->kind != ATOM_CLASS)
        return false;
    return is_short_of_work && !arguments_are_tracked(&atom->partial->arguments);
}

/* The first `block=Bottleneck` stands for all. The others escape, so a rule on that class warns. */
static const Atom *stand_in_for(Interpreter *in, const Atom *callee, const Atom *atom, Origin at)
{
    if (!can_stand_for_others(in, atom))
        return atom;
    const Class *cls = atom_unwrapped(atom)->cls;
    Map *stand_ins = &callee->function->definition->stand_ins;
    const Atom *first = map_get_pointer(stand_ins, cls);
    if (!first)
        map_put_pointer(in->arena, stand_ins, cls, (void *)atom);
    else if (first != atom)
        note_escape(in, value_of(atom), value_of(callee), at);
    return first ? first : atom;
}

/* Adds to `networks` those that the value has. */
static Value generalise(Interpreter *in, const Atom *callee, Value value, Origin at,
                        Value *networks)
{
    size_t start = gather_begin(in);
    VALUE_EACH (atom, value) {
        bool is_network = atom_is_submitted_network(atom);
        if (is_network)
            *networks = value_join(in, *networks, value_of(atom));
        gather(in, is_network || value_is_mere_data(value_of(atom))
                       ? in->external
                       : value_of(stand_in_for(in, callee, atom, at)));
    }
    return gather_end(in, start);
}

static Call general_call(Interpreter *in, const Atom *callee, const Call *call, Value *networks)
{
    Call general = {.at = call->at};
    VEC_EACH (Argument, given, &call->arguments) {
        Argument argument = *given;
        argument.value = generalise(in, callee, given->value, call->at, networks);
        if (argument_is_positional(given) || !value_is_same(argument.value, in->external))
            VEC_PUSH(in->arena, &general.arguments, argument);
    }
    VEC_PUSH(in->arena, &general.arguments,
             (Argument){.value = in->external, .passing = PASSED_BY_DOUBLE_STAR, .optional = true});
    return general;
}

static BuilderRun *run_builder(Interpreter *in, const Atom *callee, const Call *general, Str key)
{
    Str kept = {str_copy(in->arena, key), key.length};
    BuilderRun *run = ARENA_NEW(in->arena, BuilderRun);
    Place outer = in->at;
    in->at.context = run->context = context_new(in, NULL);
    VEC_PUSH(in->arena, &outer.context->built, run->context);
    in->at.region = ++in->clock;
    in->at.loop = NULL;
    in->at.unrolled = 1;
    run->result = function_enter(in, callee, general);
    in->at = outer;
    if (kept.length)
        map_put(in->arena, &in->builder_runs, kept, run);
    return run;
}

static Value repeat_run(Interpreter *in, const BuilderRun *run)
{
    VEC_PUSH(in->arena, &in->at.context->built, run->context);
    size_t start = gather_begin(in);
    VALUE_EACH (atom, run->result)
        gather(in, value_of(atom_is_layer(atom) ? construct_again(in, atom->construction) : atom));
    return gather_end(in, start);
}

Value call_builder(Interpreter *in, const Atom *callee, const Call *call)
{
    Value networks = NO_VALUE;
    Call general = general_call(in, callee, call, &networks);
    if (networks.count) { /* it may call any of their layers, and hand them back */
        note_escape(in, networks, value_of(callee), call->at);
        note_uses(in, any_layer_in(in, networks), (Use){.kind = USE_CALL, .at = call->at});
    }
    if (callee->function->definition->mutates)
        blur_arguments(in, call);
    Str key = call_key(in, callee, &general.arguments);
    const BuilderRun *run = key.length ? map_get(&in->builder_runs, key) : NULL;
    callee->function->definition->shortened += run != NULL;
    Value result = run ? repeat_run(in, run) : run_builder(in, callee, &general, key)->result;
    return value_join(in, result, networks);
}
