/* Functions and generators that are values. Each becomes a nested `def`, which takes and returns
 * objects; the variables that it captures keep their C types. */
#include "compiler/udf/assigned.h"
#include "compiler/udf/lower/lowering.h"

/* The signature of a def, as a pattern whose first operand is its name. */
typedef struct {
    Function *function;
    Buffer pattern;
    VEC(Expr *) operands;
    Frame outer;
} Closure;

static void open_closure(Lowering *low, Closure *closure, const AstNode *node, const char *name)
{
    Function *function = ARENA_NEW(low->arena, Function);
    *function = (Function){.name = name, .node = node, .parent = low->frame.function};
    function->result.type = &type_object;
    Var *var = temporary(low, name, &type_object);
    var->needs_no_declaration = true;
    *closure =
        (Closure){.function = function, .pattern = {.arena = low->arena}, .outer = low->frame};
    VEC_PUSH(low->arena, &closure->operands, make_read(low, var));
    buffer_puts(&closure->pattern, "def $0(");
    low->frame = (Frame){.instance = low->frame.instance,
                         .function = function,
                         .root = low->frame.root,
                         .node = node,
                         .block = &function->body,
                         .line = low->frame.line,
                         .defers_errors = low->frame.defers_errors};
}

/* `var` is NULL for a bare `*` or `/`, and `fallback` if there is no default. */
static void add_parameter(Lowering *low, Closure *closure, const char *mark, Var *var,
                          Expr *fallback)
{
    Buffer *pattern = &closure->pattern;
    buffer_puts(pattern, pattern->data[pattern->length - 1] == '(' ? "" : ", ");
    buffer_puts(pattern, mark);
    if (!var)
        return;
    var->is_parameter = true;
    var->slot.type = &type_object;
    VEC_PUSH(low->arena, &closure->function->parameters, var);
    if (var->bound)
        emit(low, STMT_ASSIGN, var->bound, make_bool(low, true));
    buffer_printf(pattern, "$%zu", closure->operands.count);
    VEC_PUSH(low->arena, &closure->operands, make_read(low, var));
    if (!fallback)
        return;
    buffer_printf(pattern, "=$%zu", closure->operands.count);
    VEC_PUSH(low->arena, &closure->operands, fallback);
}

static Expr *close_closure(Lowering *low, Closure *closure)
{
    low->frame = closure->outer;
    buffer_putc(&closure->pattern, ')');
    Expr *signature =
        expr_pattern(low->arena, &type_none, READS, buffer_text(&closure->pattern).data,
                     closure->operands.items, closure->operands.count);
    emit(low, STMT_DEF, NULL, signature)->function = closure->function;
    return closure->operands.items[0];
}

/* Each AST_ARG that has a default, to its value. */
static Map lower_defaults(Lowering *low, const AstNode *def, const AstNode *args)
{
    Map defaults = {0};
    AST_EACH_CHILD (child, args) {
        const AstNode *node = child->kind == AST_ARG ? ast_default_of(child) : NULL;
        if (!node)
            continue;
        /* A helper that is also called by name must share its defaults with those calls. */
        Expr *value = def == low->frame.root && ast_is_function(def) ? default_value(low, child)
                                                                     : lower_expr(low, node);
        map_put_pointer(low->arena, &defaults, child, hold(low, box(low, value), "fallback"));
    }
    return defaults;
}

static void add_parameters(Lowering *low, Closure *closure, AstList nodes, const Map *defaults)
{
    AST_EACH (node, nodes)
        add_parameter(low, closure, "", local_var(low, node), map_get_pointer(defaults, node));
}

static void add_signature(Lowering *low, Closure *closure, const AstNode *args, const Map *defaults)
{
    check_parameters(low, args);
    add_parameters(low, closure, args->arguments.posonlyargs, defaults);
    if (args->arguments.posonlyargs.count)
        add_parameter(low, closure, "/", NULL, NULL);
    add_parameters(low, closure, args->arguments.args, defaults);
    const AstNode *rest = args->arguments.vararg;
    if (rest || args->arguments.kwonlyargs.count)
        add_parameter(low, closure, "*", rest ? local_var(low, rest) : NULL, NULL);
    add_parameters(low, closure, args->arguments.kwonlyargs, defaults);
    if (args->arguments.kwarg)
        add_parameter(low, closure, "**", local_var(low, args->arguments.kwarg), NULL);
    /* Cython knows these to be a tuple and a dict, and would refuse to rebind them. */
    const AstNode *collectors[] = {rest, args->arguments.kwarg};
    for (size_t i = 0; i < COUNT_OF(collectors); i++)
        if (collectors[i] &&
            scopes_variable(low->program->scopes, collectors[i])->definitions.count > 1)
            unsupported(low, collectors[i], "assigning to a * or ** parameter",
                        "assign to a new name");
}

static Expr *lower_function(Lowering *low, const AstNode *node)
{
    bool is_lambda = node->kind == AST_LAMBDA;
    const AstNode *args = is_lambda ? node->lambda.args : node->function.args;
    Map defaults = lower_defaults(low, node, args);
    Closure closure;
    open_closure(low, &closure, node, is_lambda ? "lambda" : node->function.name);
    add_signature(low, &closure, args, &defaults);
    /* An operator or an attribute may call a method. */
    closure.function->may_recurse = ast_statement_of(node)->parent->kind == AST_CLASS_DEF;
    bool was_blocked = low->inference.blocked;
    if (is_lambda)
        emit_return(low, lower_expr(low, node->lambda.body));
    else
        lower_block(low, node->function.body);
    low->inference.blocked = was_blocked;
    if (scope_opened_by(low->program->scopes, node)->is_generator) {
        /* It is a generator even if no `yield` can be reached. */
        emit_return(low, make_none(low));
        emit_pattern(low, PURE, "yield");
    } else if (closure.function->may_recurse) {
        guard_recursion(low, closure.function);
    }
    return close_closure(low, &closure);
}

static Expr *lower_def(Lowering *low, const AstNode *node)
{
    if (node->kind != AST_FUNCTION_DEF)
        return unsupported(low, node, "'async def'", NULL);
    VEC(Expr *) decorators = {0};
    bool in_namespace =
        node->parent->kind == AST_CLASS_DEF && !symbol_class_is_object(low->program, node->parent);
    AST_EACH (decorator, node->function.decorators) {
        if (in_namespace &&
            (ast_is_name(decorator, "classmethod") || ast_is_name(decorator, "property")))
            unsupported(low, decorator, "a method that is not static", "use @staticmethod");
        else if (!in_namespace || !ast_is_name(decorator, "staticmethod"))
            VEC_PUSH(low->arena, &decorators,
                     hold(low, box(low, lower_expr(low, decorator)), "tmp"));
    }
    Expr *function = lower_function(low, node);
    for (size_t i = decorators.count; i > 0; i--)
        function = pin(low, make_pattern(low, &type_object, ANY_EFFECT, "$0($1)",
                                         decorators.items[i - 1], function));
    return function;
}

/* Only the first iterable is evaluated at once. */
static Expr *lower_generator(Lowering *low, const AstNode *node)
{
    const AstNode *first = node->comp.generators.items[0];
    Expr *iterable = iterable_object(low, lower_iterable(low, first->generator.iter));
    Expr *iterator = pin(low, make_pattern(low, &type_object, ANY_EFFECT, "py_iter($0)", iterable));
    Closure closure;
    open_closure(low, &closure, node, "generator");
    Var *items = temporary(low, "items", &type_object);
    add_parameter(low, &closure, "", items, NULL);
    Loop loop;
    loop_open_clauses(low, &loop, node, iterable_of_value(low, make_read(low, items)));
    emit_pattern(low, ANY_EFFECT, "yield $0", box(low, lower_expr(low, node->comp.value)));
    loop_close(low, &loop, NULL);
    return make_pattern(low, &type_object, READS, "$0($1)", close_closure(low, &closure), iterator);
}

Expr *lower_closure(Lowering *low, const AstNode *node)
{
    if (node->kind == AST_GENERATOR_EXP)
        return lower_generator(low, node);
    return node->kind == AST_LAMBDA ? lower_function(low, node) : lower_def(low, node);
}

Expr *lower_yield(Lowering *low, const AstNode *node)
{
    const Function *function = low->frame.function;
    if (!function->parent || scope_around(low->program->scopes, node)->node != function->node ||
        function->node->kind == AST_GENERATOR_EXP) {
        program_report(low->program, UDF_SYNTAX, node, "'yield' must stand directly in a function");
        return make_invalid(low);
    }
    Expr *value = node->wrapper.value ? lower_expr(low, node->wrapper.value) : make_none(low);
    const char *pattern = node->kind == AST_YIELD ? "(yield $0)" : "(yield from $0)";
    return pin(low, make_pattern(low, &type_object, ANY_EFFECT, pattern, box(low, value)));
}

/* v.send  ->  lambda vertex, message, *, receiver=v: receiver.send(vertex, message) */
Expr *bound_method(Lowering *low, Expr *handle, const ApiMethod *method)
{
    if (method->role == API_LOOKUP)
        return unsupported(low, low->frame.node, "keeping a lookup of vertices as a value",
                           "call it");
    Expr *boxed = hold(low, box(low, handle), "receiver");
    Closure closure;
    open_closure(low, &closure, low->frame.node, method->name);
    Expr *values[API_MAX_ARGUMENTS] = {0};
    size_t count = api_argument_count(method);
    for (size_t i = 0; i < count; i++) {
        Var *var = temporary(low, api_argument_name(method->arguments[i]), &type_object);
        add_parameter(low, &closure, "", var, NULL);
        values[i] = make_read(low, var);
    }
    Var *receiver = temporary(low, "receiver", &type_object);
    add_parameter(low, &closure, "*, ", receiver, boxed);
    Arguments args = plain_arguments(low, values, count);
    emit_return(low, call_method(low, make_read(low, receiver), method->name, &args));
    return close_closure(low, &closure);
}
