#include "compiler/rewrite/analysis/aliases/fate.h"
#include "compiler/rewrite/analysis/aliases/call_aliases.h"
#include "compiler/rewrite/analysis/aliases/in_place.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/reads.h"

enum {
    MAX_OVERWRITERS = 16,
};

static bool call_mutates(Analysis *analysis, Origin call)
{
    const AstNode *flag = ast_keyword_value(call.node, analysis->rewrite->framework->inplace_param);
    if (ast_is_constant(flag, CONSTANT_BOOL))
        return flag->constant.integer;
    Value callees = resolve_call(analysis->resolution, call.module, call.node)->callees;
    const Atom *first = callees.count ? callees.items[0] : NULL;
    if (first && first->kind == ATOM_FOREIGN && first->symbol &&
        first->symbol->traits & API_MUTATES_INPUT)
        return true;
    return in_place_layer(analysis, callees);
}

/* Whether the operation right around `value` writes to it. */
static bool is_overwritten(Analysis *analysis, Origin value)
{
    const Framework *framework = analysis->rewrite->framework;
    const AstNode *parent = value.node->parent;
    if (parent->kind == AST_AUG_ASSIGN)
        return parent->aug_assign.target == value.node;
    if (parent->kind == AST_SUBSCRIPT)
        return parent->subscript.value == value.node && parent->context == CONTEXT_STORE;
    if (parent->kind == AST_ATTRIBUTE) {
        const ApiSymbol *method = api_tensor_method(framework, str_from(parent->attribute.attr));
        return method && method->traits & API_MUTATES_INPUT;
    }
    return parent->kind == AST_CALL && first_input(parent) == value.node &&
           call_mutates(analysis, (Origin){value.module, parent});
}

static void note(Analysis *analysis, Fate *fate, Overwriter overwriter)
{
    if (fate->overwriters.count < MAX_OVERWRITERS)
        VEC_PUSH(analysis->arena, &fate->overwriters, overwriter);
}

/* `other` is the same tensor, in the same function. */
static void share(Analysis *analysis, Fate *fate, Origin other)
{
    const Fate *shared = fate_of(analysis, other);
    for (size_t i = 0; shared != fate && i < shared->overwriters.count; i++)
        note(analysis, fate, shared->overwriters.items[i]);
    fate->is_returned |= shared->is_returned;
}

static void follow_variable(Analysis *analysis, Fate *fate, const Module *module,
                            const Variable *variable, const AstNode *statement)
{
    AstVec reads = variable ? reads_after(analysis->arena, variable, statement) : (AstVec){0};
    VEC_EACH (const AstNode *, read, &reads)
        share(analysis, fate, (Origin){module, *read});
}

static void follow_parameter(Analysis *analysis, Fate *fate, Origin parameter)
{
    const Variable *variable = scopes_variable(parameter.module->scopes, parameter.node);
    const AstNode *again =
        variable->definitions.count > 1 ? ast_statement_of(variable->definitions.items[1]) : NULL;
    VEC_EACH (const AstNode *const, read, &variable->uses) {
        if (again && (*read)->span.start >= again->span.end)
            break;
        share(analysis, fate, (Origin){parameter.module, *read});
    }
}

static void follow_into(Analysis *analysis, Fate *fate, Origin call, OperandSet operand,
                        const Atom *callee)
{
    const Atom *inner = atom_unwrapped(callee);
    Origin function = inner->kind == ATOM_FUNCTION ? inner->definition
                      : inner->kind == ATOM_INSTANCE
                          ? entry_method(analysis, inner->construction->cls)
                          : (Origin){0};
    if (!function.node)
        return;
    size_t index = 0;
    AST_EACH_CHILD (parameter, function.node->kind == AST_LAMBDA ? function.node->lambda.args
                                                                 : function.node->function.args) {
        if (parameter->kind != AST_ARG ||
            !(operands_for(call.node, function.node, bound_parameters(callee),
                           parameter_mark(index++)) &
              operand))
            continue;
        const Fate *inside = fate_of(analysis, (Origin){function.module, parameter});
        if (inside->overwriters.count)
            note(analysis, fate, (Overwriter){inside->overwriters.items[0].at, call.node});
    }
}

/* `child` is the call's receiver or argument that holds the value. */
static void follow_call(Analysis *analysis, Fate *fate, Origin call, const AstNode *child)
{
    size_t index = 0;
    for (const AstNode *each = call.node->first_child; each != child; each = each->next_sibling)
        index++;
    OperandSet operand = 1U << operand_place(index);
    VALUE_EACH (callee, resolve_call(analysis->resolution, call.module, call.node)->callees)
        follow_into(analysis, fate, call, operand, callee);
    if (aliases_of_call(analysis, call, ALIAS_SURE).returned & operand)
        share(analysis, fate, call);
}

static void follow_use(Analysis *analysis, Fate *fate, Origin value)
{
    const AstNode *parent = value.node->parent;
    Origin outer = {value.module, parent};
    bool is_member = parent->kind == AST_ATTRIBUTE && parent->parent->kind == AST_CALL &&
                     parent->parent->call.func == parent;
    if (is_overwritten(analysis, value))
        note(analysis, fate, (Overwriter){outer, is_member ? parent->parent : parent});
    else if (parent->kind == AST_RETURN)
        fate->is_returned = true;
    else if (is_member || (parent->kind == AST_KEYWORD && parent->parent->kind == AST_CALL))
        follow_call(analysis, fate, (Origin){value.module, parent->parent}, parent);
    else if (parent->kind == AST_CALL && parent->call.func != value.node)
        follow_call(analysis, fate, outer, value.node);
    else if ((parent->kind == AST_IF_EXP && parent->if_exp.test != value.node) ||
             (parent->kind == AST_SUBSCRIPT && parent->subscript.value == value.node) ||
             (parent->kind == AST_ATTRIBUTE &&
              api_attribute_is_view(analysis->rewrite->framework, parent->attribute.attr)))
        share(analysis, fate, outer);
    else
        follow_variable(analysis, fate, value.module, assigned_variable(value.module, value.node),
                        parent);
}

const Fate *fate_of(Analysis *analysis, Origin value)
{
    Fate *fate = map_get_pointer(&analysis->fates, value.node);
    if (fate)
        return fate;
    fate = ARENA_NEW(analysis->arena, Fate);
    map_put_pointer(analysis->arena, &analysis->fates, value.node, fate);
    if (analysis->alias_depth > MAX_ALIAS_DEPTH)
        return fate;
    analysis->alias_depth++;
    if (value.node->kind == AST_ARG)
        follow_parameter(analysis, fate, value);
    else if (value.node->kind == AST_AUG_ASSIGN)
        follow_variable(analysis, fate, value.module,
                        scopes_variable(value.module->scopes, value.node->aug_assign.target),
                        value.node);
    else if (ast_is_expression(value.node))
        follow_use(analysis, fate, value);
    analysis->alias_depth--;
    return fate;
}
