#include "compiler/rewrite/emit/layers/edit_target.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/names/names.h"

static const AstVec *returns_of(RulePass *pass, const AstNode *function)
{
    AstVec *returns = map_get_pointer(&pass->returns, function);
    if (returns)
        return returns;
    returns = ARENA_NEW(pass->arena, AstVec);
    map_put_pointer(pass->arena, &pass->returns, function, returns);
    for (const AstNode *node = ast_next(function, function); node;) {
        if (node->kind == AST_RETURN)
            VEC_PUSH(pass->arena, returns, node);
        bool is_closed = ast_is_function(node) || ast_is_expression(node);
        node = is_closed ? ast_skip(node, function) : ast_next(node, function);
    }
    return returns;
}

/* The return statement that hands on the call's value, at once or through a variable; or NULL. */
static const AstNode *return_of(Origin call)
{
    const AstNode *parent = call.node->parent;
    if (parent->kind == AST_RETURN)
        return parent;
    const AstNode *assigned = parent->kind == AST_ASSIGN ? parent->assign.targets.items[0] : NULL;
    const Variable *variable = assigned && assigned->kind == AST_NAME
                                   ? scopes_variable(call.module->scopes, assigned)
                                   : NULL;
    if (!variable || variable->definitions.count != 1 || variable->uses.count == 0)
        return NULL;
    const AstNode *last = variable->uses.items[variable->uses.count - 1]->parent;
    return last->kind == AST_RETURN ? last : NULL;
}

/* Whether a return statement is known not to run in an activation: it would build a layer. */
static bool is_passed_over(RulePass *pass, Origin statement, const Activation *activation)
{
    const AstNode *value = statement.node->wrapper.value;
    if (!value || value->kind != AST_CALL)
        return false;
    const CallSite *site = resolve_call(pass->resolution, statement.module, value);
    Map *runs = map_get_pointer(&pass->returns, statement.node);
    if (!runs) {
        runs = ARENA_NEW(pass->arena, Map);
        map_put_pointer(pass->arena, &pass->returns, statement.node, runs);
        VEC_EACH (const Construction *const, built, &site->constructions)
            map_put_pointer(pass->arena, runs, (*built)->activation, runs);
    }
    VALUE_EACH (callee, site->callees) {
        if (callee->kind != ATOM_CLASS)
            return false;
    }
    return !map_get_pointer(runs, activation);
}

/* Whether the call's value is all that the activation can return. */
static bool is_result_of(RulePass *pass, Origin call, const Activation *activation)
{
    const AstNode *function = activation->function.node;
    if (function->kind == AST_LAMBDA)
        return function->lambda.body == call.node;
    const AstNode *own = return_of(call);
    if (!own || function_around(call.node) != function)
        return false;
    const AstVec *returns = returns_of(pass, function);
    VEC_EACH (const AstNode *, statement, returns) {
        if (*statement != own &&
            !is_passed_over(pass, (Origin){call.module, *statement}, activation))
            return false;
    }
    const AstNode *last = function->function.body.items[function->function.body.count - 1];
    while (last->kind == AST_IF && last->branch.orelse.count)
        last = last->branch.orelse.items[last->branch.orelse.count - 1];
    return last->kind == AST_RETURN || last->kind == AST_RAISE;
}

static bool calls_only(const RulePass *pass, Origin call, const AstNode *function)
{
    Value callees = resolve_call(pass->resolution, call.module, call.node)->callees;
    VALUE_EACH (callee, callees) {
        if (callee->kind != ATOM_FUNCTION || callee->definition.node != function)
            return false;
    }
    return callees.count > 0;
}

Origin target_origin(RulePass *pass, const Construction *built, size_t depth)
{
    Origin at = built->call;
    const Activation *activation = built->activation;
    for (; depth > 0; depth--) {
        if (!activation || !activation->call.node || activation->call.node->kind != AST_CALL ||
            !is_result_of(pass, at, activation) ||
            !calls_only(pass, activation->call, activation->function.node))
            return (Origin){0};
        at = activation->call;
        activation = activation->caller;
    }
    return at;
}

const Construction *target_built(const EditTarget *target)
{
    return target->layers.items[0]->built;
}

Origin target_at(RulePass *pass, const EditTarget *target)
{
    return target_origin(pass, target_built(target), target->depth);
}

bool target_can_inline(RulePass *pass, const EditTarget *target)
{
    for (size_t level = 0; level < target->depth; level++) {
        const AstNode *function =
            function_around(target_origin(pass, target_built(target), level).node);
        if (function->kind == AST_LAMBDA)
            continue;
        AstList body = function->function.body;
        if (body.count != (ast_is_docstring(body.items[0]) ? 2U : 1U) ||
            body.items[body.count - 1]->kind != AST_RETURN)
            return false;
    }
    return true;
}

/* ---- Carrying an expression out of the helpers ---- */

static Code *carry(RulePass *pass, const EditTarget *target, const AstNode *expression,
                   size_t level);

static bool is_bound_call(const RulePass *pass, Origin call)
{
    return resolve_call(pass->resolution, call.module, call.node)->callees.items[0]->receiver.count;
}

/* What a call passes for a parameter: an argument or the receiver. NULL for the default. */
static const AstNode *passed_for(const RulePass *pass, Origin call, const AstNode *parameter)
{
    const AstNode *by_keyword = ast_keyword_value(call.node, parameter->arg.name);
    const AstNode *parameters = parameter->parent;
    AstList lists[] = {parameters->arguments.posonlyargs, parameters->arguments.args};
    size_t position = 0;
    for (size_t i = 0; i < COUNT_OF(lists) && !by_keyword; i++) {
        AST_EACH (each, lists[i]) {
            if (each != parameter) {
                position++;
                continue;
            }
            const AstNode *callee = call.node->call.func;
            bool is_bound = is_bound_call(pass, call);
            if (is_bound && position == 0)
                return callee->kind == AST_ATTRIBUTE ? callee->attribute.value : NULL;
            position -= is_bound;
            return position < call.node->call.args.count ? call.node->call.args.items[position]
                                                         : NULL;
        }
    }
    return by_keyword;
}

static Code *carry_parameter(RulePass *pass, const EditTarget *target, const AstNode *parameter,
                             size_t level)
{
    Origin call = target_origin(pass, target_built(target), level + 1);
    if (call_unpacks(call.node))
        return NULL;
    const AstNode *passed = passed_for(pass, call, parameter);
    if (passed)
        return expression_is_repeatable(passed) ? carry(pass, target, passed, level + 1) : NULL;
    const AstNode *fallback = ast_default_of(parameter);
    return fallback ? carry(pass, target, fallback, level) : NULL;
}

/* NULL for a local variable, or for what cannot be named at the target. */
static Code *carry_name(RulePass *pass, const EditTarget *target, Origin name, size_t level)
{
    const Variable *variable = scopes_variable(name.module->scopes, name.node);
    if (variable->scope->kind != SCOPE_MODULE) {
        const AstNode *helper =
            function_around(target_origin(pass, target_built(target), level).node);
        bool is_parameter = variable->scope->node == helper && variable->definitions.count == 1 &&
                            variable->definitions.items[0]->kind == AST_ARG;
        return is_parameter ? carry_parameter(pass, target, variable->definitions.items[0], level)
                            : NULL;
    }
    Origin at = target_at(pass, target);
    Name id = name.node->name.id;
    const Variable *there = scope_lookup(scope_around(at.module->scopes, at.node), id);
    bool is_builtin = !variable->definitions.count && !(there && there->definitions.count);
    if (there == variable || is_builtin)
        return code_format(pass->arena, "%s", id);
    Name qualified = resolve_name(pass->resolution, name.module, name.node);
    Unit *unit = pass_unit(pass, at.module);
    return qualified ? code_format(pass->arena, "%s",
                                   names_spell(pass->rewrite, unit, at.node, qualified))
                     : NULL;
}

/* `level` counts the helpers between the expression and the building call. */
static Code *carry(RulePass *pass, const EditTarget *target, const AstNode *expression,
                   size_t level)
{
    if (level == target->depth)
        return code_of(pass->arena, expression);
    const Module *module = target_origin(pass, target_built(target), level).module;
    if (expression->kind == AST_NAME)
        return carry_name(pass, target, (Origin){module, expression}, level);
    Code *code = code_create(pass->arena);
    code->precedence = precedence_of(module->file, expression);
    uint32_t copied = expression->span.start;
    for (const AstNode *node = expression; node; node = ast_next(node, expression)) {
        if (node->kind == AST_JOINED_STR || node->span.start < copied)
            return NULL;
        if (node->kind != AST_NAME)
            continue;
        Code *value = carry_name(pass, target, (Origin){module, node}, level);
        if (!value)
            return NULL;
        Span before = {copied, node->span.start};
        code_printf(code, "%.*s", STR_ARG(source_slice(module->file, before)));
        code_append(code, value, precedence_needed_at(node));
        copied = node->span.end;
    }
    Span rest = {copied, expression->span.end};
    code_printf(code, "%.*s", STR_ARG(source_slice(module->file, rest)));
    return code;
}

Code *target_expression(RulePass *pass, const EditTarget *target, const AstNode *expression)
{
    return carry(pass, target, expression, 0);
}

Code *target_argument(RulePass *pass, const EditTarget *target, const AstNode *argument)
{
    Code *code = code_create(pass->arena);
    const AstNode *value = argument;
    if (argument->kind == AST_KEYWORD) {
        Name name = argument->keyword.name;
        code_printf(code, "%s%s", name ? name : "", name ? "=" : "**");
        value = argument->keyword.value;
    } else if (argument->kind == AST_STARRED) {
        code_puts(code, "*");
        value = argument->wrapper.value;
    }
    Code *carried = target_expression(pass, target, value);
    if (!carried)
        return NULL;
    code_append(code, carried, PRECEDENCE_LAMBDA);
    return code;
}
