/* Methods and helpers that are called by name. Each becomes a C function, once for every
 * combination of kinds of argument. */
#include "compiler/udf/assigned.h"
#include "compiler/udf/lower/lowering.h"

enum {
    MAX_INSTANCES = 12, /* of one helper; further calls share one that takes objects */
};

typedef VEC(Instance *) InstanceVec;

typedef struct {
    AstVec all;
    size_t only_positional;
    size_t positional;
} Parameters;

bool helper_is_direct(const Lowering *low, const AstNode *def)
{
    return function_is_undecorated(def) && helper_has_plain_call(low, def);
}

bool helper_has_plain_call(const Lowering *low, const AstNode *def)
{
    const AstNode *args = def->function.args;
    return def->kind == AST_FUNCTION_DEF && !args->arguments.vararg && !args->arguments.kwarg &&
           !scope_opened_by(low->program->scopes, def)->is_generator;
}

static Parameters parameters_of(Lowering *low, const AstNode *def)
{
    const AstNode *args = def->function.args;
    Parameters parameters = {.only_positional = args->arguments.posonlyargs.count};
    parameters.positional = parameters.only_positional + args->arguments.args.count;
    AST_EACH_CHILD (child, args)
        if (child->kind == AST_ARG)
            VEC_PUSH(low->arena, &parameters.all, child);
    return parameters;
}

void check_parameters(Lowering *low, const AstNode *args)
{
    AST_EACH_CHILD (child, args) {
        if (child->kind == AST_ARG &&
            scopes_variable(low->program->scopes, child)->definitions.items[0] != child)
            program_report(low->program, UDF_SYNTAX, child,
                           string_format(low->arena, "duplicate argument '%s'", child->arg.name));
    }
}

static bool misfit(Lowering *low, const AstNode *def, const Arguments *args, const char *format,
                   ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *problem = string_vformat(low->arena, format, arguments);
    va_end(arguments);
    program_report(low->program, UDF_WRONG_ARGUMENTS, args->node, def->function.name, problem);
    return false;
}

static bool bind_keyword(Lowering *low, const AstNode *def, const Parameters *parameters,
                         const Arguments *args, size_t index, Expr **values)
{
    const char *keyword = argument_keyword(args, index);
    for (size_t i = parameters->only_positional; i < parameters->all.count; i++) {
        if (parameters->all.items[i]->arg.name != keyword)
            continue;
        if (values[i])
            return misfit(low, def, args, "got multiple values for argument '%s'", keyword);
        values[i] = args->values[index];
        return true;
    }
    return misfit(low, def, args, "got an unexpected keyword argument '%s'", keyword);
}

/* Gives each parameter its value, or reports why the call cannot. */
static bool bind_arguments(Lowering *low, const AstNode *def, const Parameters *parameters,
                           Arguments *args, Expr **values)
{
    if (args->positional > parameters->positional)
        return misfit(low, def, args, "takes %zu positional argument%s, but got %zu",
                      parameters->positional, parameters->positional == 1 ? "" : "s",
                      args->positional);
    if (args->count > args->positional) /* they may change places */
        pin_all(low, args->values, args->count);
    for (size_t i = 0; i < args->positional; i++)
        values[i] = args->values[i];
    for (size_t i = args->positional; i < args->count; i++)
        if (!bind_keyword(low, def, parameters, args, i, values))
            return false;
    for (size_t i = 0; i < parameters->all.count; i++) {
        const AstNode *parameter = parameters->all.items[i];
        if (!values[i] && !ast_default_of(parameter))
            return misfit(low, def, args, "is missing the argument '%s'", parameter->arg.name);
        if (!values[i])
            values[i] = default_value(low, parameter);
    }
    return true;
}

static ArgumentKind kind_of_argument(const Type *type)
{
    type = type_stored(type);
    return (ArgumentKind){type->kind, type->count, type->record};
}

static Instance *find_instance(const InstanceVec *instances, const ArgumentKind *signature,
                               size_t count)
{
    VEC_EACH (Instance *, instance, instances) {
        const ArgumentKind *own = (*instance)->signature;
        size_t same = 0;
        while (same < count && own[same].kind == signature[same].kind &&
               own[same].count == signature[same].count &&
               own[same].record == signature[same].record)
            same++;
        if (same == count)
            return *instance;
    }
    return NULL;
}

static Instance *instance_for(Lowering *low, const AstNode *def, Expr *const *values, size_t count)
{
    InstanceVec *instances = map_get_pointer(&low->instances, def);
    if (!instances) {
        instances = ARENA_NEW(low->arena, InstanceVec);
        map_put_pointer(low->arena, &low->instances, def, instances);
    }
    ArgumentKind *signature = ARENA_ARRAY(low->arena, ArgumentKind, count + 1);
    for (size_t i = 0; i < count; i++)
        signature[i] = kind_of_argument(values[i]->type);
    Instance *instance = find_instance(instances, signature, count);
    if (!instance && instances->count >= MAX_INSTANCES) {
        for (size_t i = 0; i < count; i++)
            signature[i] = kind_of_argument(&type_object);
        instance = find_instance(instances, signature, count);
    }
    if (instance)
        return instance;
    instance = ARENA_NEW(low->arena, Instance);
    instance->signature = signature;
    instance->function.node = def;
    instance->function.name = def->function.name;
    if (def->parent->kind == AST_CLASS_DEF)
        instance->function.name =
            string_format(low->arena, "%s_%s", def->parent->class_def.name, def->function.name);
    VEC_PUSH(low->arena, instances, instance);
    return instance;
}

void guard_recursion(Lowering *low, Function *function)
{
    Block body = function->body;
    function->body = (Block){0};
    Block *outer = enter_block(low, &function->body);
    emit_pattern(low, RAISES, "py_enter_call(\"\")");
    emit(low, STMT_CLAUSE, NULL, make_pattern(low, &type_none, PURE, "try"))->body = body;
    enter_block(
        low, &emit(low, STMT_CLAUSE, NULL, make_pattern(low, &type_none, PURE, "finally"))->body);
    emit_pattern(low, PURE, "py_leave_call()");
    enter_block(low, outer);
}

static void lower_body(Lowering *low, Instance *instance, const Parameters *parameters)
{
    Function *function = &instance->function;
    const AstNode *def = function->node;
    check_parameters(low, def->function.args);
    VEC_EACH (const AstNode *, parameter, &parameters->all) {
        Var *var = local_var(low, *parameter);
        var->is_parameter = true;
        VEC_PUSH(low->arena, &function->parameters, var);
        if (var->bound)
            emit(low, STMT_ASSIGN, var->bound, make_bool(low, true));
    }
    bool falls_off = low->flow[def->index] & FLOW_FALLS_OFF_END;
    if (falls_off)
        slot_accept(&low->inference, &function->result, &type_none);
    size_t awaited = low->inference.awaited.count;
    instance->is_open = true;
    lower_block(low, def->function.body);
    instance->is_open = false;
    low->frame.line = 0;
    if (falls_off)
        emit_return(low, make_none(low));
    else if (!function->result.type && low->inference.awaited.count == awaited)
        slot_accept(&low->inference, &function->result, &type_none); /* it always raises */
    if (function->may_recurse)
        guard_recursion(low, function);
    VEC_PUSH(low->arena, &low->unit->functions, function);
}

/* Whether the helper asks what it was given, and so may have code for each answer. */
static bool tests_types(const Lowering *low, const Parameters *parameters)
{
    VEC_EACH (const AstNode *, parameter, &parameters->all) {
        if (ast_is_constant(ast_default_of(*parameter), CONSTANT_NONE))
            return true;
        const Variable *variable = scopes_variable(low->program->scopes, *parameter);
        VEC_EACH (const AstNode *, use, &variable->uses) {
            const AstNode *test = (*use)->parent;
            if (test->kind == AST_COMPARE &&
                (test->compare.ops.items[0] == OP_IS || test->compare.ops.items[0] == OP_IS_NOT))
                return true;
            if (test->kind == AST_CALL && test->call.func->kind == AST_NAME &&
                words_contain("isinstance type hasattr callable", test->call.func->name.id))
                return true;
        }
    }
    return false;
}

/* Widens the parameters to hold the arguments, and lowers the body if this pass has not yet. */
static void visit_instance(Lowering *low, Instance *instance, const Parameters *parameters,
                           Expr *const *values)
{
    Function *function = &instance->function;
    const AstNode *def = function->node;
    bool is_first = instance->pass != low->pass;
    if (is_first) {
        *function = (Function){.name = function->name, .node = def, .result = function->result};
        instance->pass = low->pass;
        instance->initialises = low->frame.initialises;
    }
    Frame caller = low->frame;
    low->frame =
        (Frame){.instance = instance,
                .function = function,
                .root = def,
                .node = def,
                .block = &function->body,
                .line = def->line,
                .defers_errors = caller.defers_errors || (is_first && tests_types(low, parameters)),
                .initialises = caller.initialises};
    if (!(low->flow[def->index] & FLOW_ANALYSED)) {
        assigned_analyse(low->program, def, low->flow);
        split_versions(low, def);
    }
    for (size_t i = 0; i < parameters->all.count; i++) {
        const Type *type =
            instance->signature[i].kind == TYPE_OBJECT ? &type_object : values[i]->type;
        slot_accept(&low->inference, &local_var(low, parameters->all.items[i])->slot, type);
    }
    if (is_first)
        lower_body(low, instance, parameters);
    low->frame = caller;
}

Expr *call_helper(Lowering *low, const AstNode *def, Arguments *args)
{
    Parameters parameters = parameters_of(low, def);
    size_t count = parameters.all.count;
    Expr **values = ARENA_ARRAY(low->arena, Expr *, count + 1);
    if (!bind_arguments(low, def, &parameters, args, values) || low->inference.blocked)
        return make_invalid(low);
    for (size_t i = 0; i < count; i++)
        values[i] = as_variable_wants(low, parameters.all.items[i], values[i]);
    Instance *instance = instance_for(low, def, values, count);
    Function *function = &instance->function;
    visit_instance(low, instance, &parameters, values);
    if (instance->is_open && low->frame.initialises &&
        low->frame.initialises != instance->initialises)
        program_report(low->program, UDF_CIRCULAR_CONSTANT, args->node,
                       low->frame.initialises->name);
    function->may_recurse = function->may_recurse || instance->is_open;
    for (size_t i = 0; i < count; i++)
        values[i] = convert(low, values[i], var_type(function->parameters.items[i]));
    unsigned effects = function->may_recurse ? ANY_EFFECT : function->effects & ANY_EFFECT;
    const Type *result = slot_read(&low->inference, &function->result);
    Expr *call =
        expr_create(low->arena, EXPR_CALL, result, effects | RAISES | COSTLY, values, count);
    call->callee = function;
    if (result->kind != TYPE_NONE)
        return call;
    emit(low, STMT_SIMPLE, NULL, call);
    return make_none(low);
}
