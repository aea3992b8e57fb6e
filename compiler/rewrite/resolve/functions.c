/* Defining submitted functions, and entering them. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    MAX_RECURSION = 3,
};

static void add_parameter(Interpreter *in, Signature *signature, const AstNode *arg,
                          ApiParamKind kind, const AstNode *fallback)
{
    const Variable *variable = arg ? scopes_variable(in->at.module->view.scopes, arg) : NULL;
    if (variable)
        signature->items[signature->count++] =
            (Parameter){arg->arg.name, kind, variable->index, fallback};
}

static Signature signature_of(Interpreter *in, const AstNode *node)
{
    AstList only = node->arguments.posonlyargs;
    AstList ordinary = node->arguments.args;
    AstList defaults = node->arguments.defaults;
    size_t positional = only.count + ordinary.count;
    size_t most = positional + node->arguments.kwonlyargs.count + 2;
    Signature signature = {ARENA_ARRAY(in->arena, Parameter, most), 0, 0};
    for (size_t i = 0; i < positional; i++) {
        size_t from_end = positional - i;
        add_parameter(
            in, &signature, i < only.count ? only.items[i] : ordinary.items[i - only.count],
            i < only.count ? API_PARAM_POSITIONAL_ONLY : API_PARAM_ORDINARY,
            from_end <= defaults.count ? defaults.items[defaults.count - from_end] : NULL);
    }
    signature.positional_count = signature.count;
    add_parameter(in, &signature, node->arguments.vararg, API_PARAM_VAR_POSITIONAL, NULL);
    for (size_t i = 0; i < node->arguments.kwonlyargs.count; i++)
        add_parameter(in, &signature, node->arguments.kwonlyargs.items[i], API_PARAM_KEYWORD_ONLY,
                      node->arguments.kw_defaults.items[i]);
    add_parameter(in, &signature, node->arguments.kwarg, API_PARAM_VAR_KEYWORD, NULL);
    return signature;
}

static Definition *definition_of(Interpreter *in, const AstNode *node)
{
    void **note = &in->at.module->notes[node->index];
    if (!*note) {
        Definition *definition = ARENA_NEW(in->arena, Definition);
        definition->at = origin_of(in, node);
        definition->scope = scope_opened_by(in->at.module->view.scopes, node);
        definition->signature =
            signature_of(in, node->kind == AST_LAMBDA ? node->lambda.args : node->function.args);
        definition->cls = in->at.frame->cls;
        definition->is_in_focus =
            node->kind != AST_LAMBDA && focus_has_name(in->focus, node->function.name);
        *note = definition;
        roots_offer(in, in->at.module, node);
    }
    return *note;
}

static Atom *function_new(Interpreter *in, const AstNode *node, Name name)
{
    Definition *definition = definition_of(in, node);
    Function *function = ARENA_NEW(in->arena, Function);
    function->definition = definition;
    function->closure = in->at.frame;
    function->defaults = ARENA_ARRAY(in->arena, Value, definition->signature.count);
    for (size_t i = 0; i < definition->signature.count; i++)
        if (definition->signature.items[i].fallback)
            function->defaults[i] = evaluate(in, definition->signature.items[i].fallback);
    in->at.frame->function->has_closure = true;
    Atom *atom = atom_new(in, ATOM_FUNCTION);
    atom->name = name;
    atom->cls = definition->cls ? &definition->cls->view : NULL;
    atom->definition = definition->at;
    atom->function = function;
    return atom;
}

Value evaluate_lambda(Interpreter *in, const AstNode *node)
{
    const Atom *atom = function_new(in, node, in->names.lambda);
    if (!atom->function->definition->first)
        atom->function->definition->first = atom;
    return value_of(atom);
}

const Value *evaluate_decorators(Interpreter *in, AstList decorators)
{
    Value *values = decorators.count ? ARENA_ARRAY(in->arena, Value, decorators.count) : NULL;
    for (size_t i = 0; i < decorators.count; i++)
        values[i] = evaluate(in, decorators.items[i]);
    return values;
}

bool is_followed_decorator(const Atom *decorator)
{
    decorator = atom_unwrapped(decorator);
    if (decorator->kind == ATOM_FOREIGN || decorator->kind == ATOM_BUILTIN)
        return decorator->library->model;
    return decorator->kind == ATOM_FUNCTION ||
           (decorator->kind == ATOM_INSTANCE && class_of(decorator)->definition.node);
}

/* The name goes on meaning the function as it was written. What a submitted decorator wraps around
 * it is kept aside, and calls go through that. A library's decorator is taken to change nothing. */
static const Atom *decorate(Interpreter *in, const Atom *function, Value decorators, Origin at)
{
    Value argument = value_of(function);
    size_t start = gather_begin(in);
    VALUE_EACH (decorator, decorators) {
        if (!is_followed_decorator(decorator))
            continue;
        Value result = call_implied(in, value_of(decorator), at, &argument, 1);
        VALUE_EACH (atom, result)
            if (atom->kind == ATOM_FUNCTION && atom != function)
                gather(in, value_of(atom));
    }
    Value wrappers = gather_end(in, start);
    if (!wrappers.count)
        return function;
    if (wrappers.count == 1 && wrappers.items[0]->definition.node == function->definition.node)
        return wrappers.items[0];
    Atom *wrapped = atom_copy(in, function);
    wrapped->function = ARENA_NEW(in->arena, Function);
    *wrapped->function = *function->function;
    wrapped->function->wrapper = wrappers;
    wrapped->function->wrapped = function;
    return wrapped;
}

static bool is_property_accessor(const AstNode *node)
{
    const AstNode *last =
        node->function.decorators.count ? node->function.decorators.items[0] : NULL;
    return last && last->kind == AST_ATTRIBUTE &&
           ast_is_name(last->attribute.value, node->function.name);
}

Flow execute_function_def(Interpreter *in, const AstNode *node)
{
    AstList decorators = node->function.decorators;
    const Value *values = evaluate_decorators(in, decorators);
    const Atom *function = function_new(in, node, node->function.name);
    for (size_t i = decorators.count; i > 0; i--)
        function = decorate(in, function, values[i - 1], origin_of(in, decorators.items[i - 1]));
    if (!function->function->definition->first)
        function->function->definition->first = function;
    if (!is_property_accessor(node))
        variable_store(in, node, value_of(function));
    return FLOW_NEXT;
}

Value function_bind(Interpreter *in, const Atom *function, Value receiver)
{
    Atom *bound = atom_copy(in, function);
    bound->receiver = receiver;
    return value_of(bound);
}

void run_begin(Interpreter *in, Origin function, Origin call)
{
    Run *run = ARENA_NEW(in->arena, Run);
    run->view.function = function;
    run->view.call = call;
    run->view.caller = in->at.run ? &in->at.run->view : NULL;
    run->context = in->at.context;
    VEC_PUSH(in->arena, &in->runs, run);
    in->at.run = run;
}

bool may_enter(Interpreter *in, const Call *call)
{
    bool too_deep = in->at.depth >= MAX_CALL_DEPTH || in->nesting >= MAX_CALL_NESTING;
    if (!in->at.run || (!too_deep && !out_of_work(in)))
        return true;
    note_gap(in, (Gap){.kind = too_deep ? GAP_DEPTH : GAP_BUDGET,
                       .at = call->at.node ? call->at : in->at.run->view.function});
    return false;
}

static bool passes_atom(const Arguments *arguments, const Atom *wanted)
{
    VEC_EACH (Argument, argument, arguments)
        VALUE_EACH (atom, argument->value)
            if (atom_unwrapped(atom) == wanted)
                return true;
    return false;
}

/* A recursion is cut where it brings no class that the running call did not get. */
void note_recursion_cut(Interpreter *in, const Arguments *running, const Call *call)
{
    VEC_EACH (Argument, argument, &call->arguments) {
        VALUE_EACH (atom, argument->value) {
            const Atom *inner = atom_unwrapped(atom);
            if (inner->kind == ATOM_CLASS && !passes_atom(running, inner)) {
                note_gap(in, (Gap){.kind = GAP_DEPTH, .at = call->at});
                note_escape(in, value_of(atom), in->unknown, call->at);
            }
        }
    }
}

static Value run_body(Interpreter *in, const Definition *definition)
{
    const AstNode *node = definition->at.node;
    Frame *frame = in->at.frame;
    if (definition->scope->is_generator)
        frame->yielded = sequence_new(in, FORM_ANY, 0);
    if (node->kind == AST_LAMBDA)
        return evaluate(in, node->lambda.body);
    bool falls_off_end = execute_block(in, node->function.body) == FLOW_NEXT;
    frame_close(in, falls_off_end);
    if (frame->yielded)
        return value_of(frame->yielded);
    return falls_off_end ? value_join(in, frame->result, in->none) : frame->result;
}

static void note_entry(Interpreter *in, Definition *definition, Value receiver)
{
    definition->runs++;
    definition->called |= definition != in->root.definition;
    definition->ran_in_constructor |= in->at.home != NULL;
    definition->last_receiver = receiver;
    definition->last_entered = in->clock;
    in->at.run->view.receiver = receiver;
    in->at.run->view.cls = definition->cls ? &definition->cls->view : NULL;
    if (!in->at.owner && receiver.count && receiver.items[0]->kind == ATOM_INSTANCE)
        in->at.owner = receiver.items[0]->construction;
}

Value function_run(Interpreter *in, const Atom *callee, const Call *call)
{
    const Function *function = callee->function;
    Definition *definition = function->definition;
    Frame *frame = frame_new(in, definition->scope, function->closure, definition->spare_frame);
    definition->spare_frame = NULL;
    frame->definition = definition;
    frame->exhaustive =
        definition == in->root.definition && !definition->active && in->root.is_exhaustive;
    arguments_bind(in, &definition->signature, function->defaults, callee->receiver,
                   &call->arguments, frame->cells);
    Place outer = in->at;
    size_t trail_mark = in->trail.count;
    const Arguments *outer_arguments = definition->active_arguments;
    in->at.module = module_info(definition->at.module);
    in->at.frame = frame;
    in->at.depth++;
    run_begin(in, definition->at, call->at);
    note_entry(in, definition, callee->receiver);
    in->at.run->function = function;
    definition->active++;
    definition->active_arguments = &call->arguments;
    Value result = run_body(in, definition);
    definition->active--;
    definition->active_arguments = outer_arguments;
    in->trail.count = trail_mark;
    in->at = outer;
    if (!frame->has_closure)
        definition->spare_frame = frame;
    return result;
}

/* A library may put one wrapper around the forward pass of a thousand networks. A root is given
 * anything, so the wrapper can only add what it does to the instances' own layers. */
static bool is_needless_wrapping(Interpreter *in, const Atom *callee)
{
    const Definition *definition = callee->function->definition;
    if (definition != in->root.definition || definition->active || !in->root.is_entry ||
        !callee->receiver.count || in->focus->is_everything)
        return false;
    VALUE_EACH (wrapper, callee->function->wrapper) {
        const Definition *around = wrapper->function->definition;
        if (!is_costly(in, around->cost) || closes_over_focus(wrapper->function) ||
            method_may_touch_focus(in, around, callee->receiver))
            return false;
    }
    return true;
}

/* A wrapper that never reaches the function has been misread, so the function is entered too. */
static Value call_wrapped(Interpreter *in, const Atom *callee, const Call *call)
{
    if (is_needless_wrapping(in, callee))
        return call_function(
            in, function_bind(in, callee->function->wrapped, callee->receiver).items[0], call);
    const Definition *definition = callee->function->definition;
    size_t runs = definition->runs + definition->shortened;
    size_t start = gather_begin(in);
    in->nesting++;
    VALUE_EACH (wrapper, callee->function->wrapper) {
        const Atom *bound = wrapper;
        if (callee->receiver.count)
            bound = function_bind(in, wrapper, callee->receiver).items[0];
        gather(in, call_function(in, bound, call));
    }
    in->nesting--;
    if (definition->runs + definition->shortened == runs)
        gather(in, function_enter(in, callee, call));
    return gather_end(in, start);
}

/* Hooks that are closures of one def may wrap one another in any order, and each order is a path.
 */
static bool is_nested_hook(const Interpreter *in, const Function *function)
{
    const Definition *definition = function->definition;
    return definition->active && definition->scope->parent->kind == SCOPE_FUNCTION &&
           !in->at.home && !in->root.is_entry && is_costly(in, definition->cost) &&
           !closes_over_focus(function);
}

/* A wrapper, factory or base constructor that many layers share is entered again for each of them.
 * Only calls made for one and the same instance count as a recursion. */
static bool is_recursing(const Interpreter *in, const Atom *callee)
{
    const Definition *definition = callee->function->definition;
    unsigned repeats = 0;
    if (definition->active < MAX_RECURSION)
        return false;
    for (const Run *run = in->at.run; run && run->context == in->at.context;
         run = (const Run *)run->view.caller)
        repeats += run->function == callee->function;
    return repeats >= MAX_RECURSION;
}

/* Where a forward pass is cut off, a root goes on, so that every call in it is known. */
static void resume_later(Interpreter *in, Definition *definition)
{
    if (!in->root.is_entry || definition->runs)
        return;
    definition->continues_entry = true;
    reach_visit(in->reach, definition->at.module->index, definition->at.node);
}

static Value call_within_limits(Interpreter *in, const Atom *callee, const Call *call)
{
    const Definition *definition = callee->function->definition;
    if (is_recursing(in, callee) || is_nested_hook(in, callee->function)) {
        note_recursion_cut(in, definition->active_arguments, call);
        return in->unknown;
    }
    Value result;
    if (!callee->function->wrapper.count && call_summarised(in, callee, call, &result))
        return result;
    bool is_root = definition == in->root.definition && !definition->active;
    if (!is_root && !may_enter(in, call)) {
        resume_later(in, callee->function->definition);
        return call_unfollowed(in, value_of(callee), call);
    }
    if (callee->function->wrapper.count)
        return call_wrapped(in, callee, call);
    return function_enter(in, callee, call);
}

Value call_function(Interpreter *in, const Atom *callee, const Call *call)
{
    const Definition *definition = callee->function->definition;
    note_forwarding(in, definition->at, call);
    unsigned detours = in->at.detours;
    bool strays = is_detour(in, callee, call);
    if ((strays && !may_take_detour(in, callee, call)) || is_needless_forward(in, callee, call))
        return call_unfollowed(in, value_of(callee), call);
    /* A wrapper is on the way to the function that it wraps. */
    in->at.detours = strays ? detours + !callee->function->wrapper.count : 0;
    Value result = call_within_limits(in, callee, call);
    in->at.detours = detours;
    return result;
}
