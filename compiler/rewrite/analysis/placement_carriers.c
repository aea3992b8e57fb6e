/* Follows the objects of a construction from their call, through variables, lists and returns. */
#include "compiler/rewrite/analysis/placement_proof.h"

/* An expression that gives every object of the construction. */
typedef struct {
    Origin at;
    const Activation *activation;
    bool is_collection; /* it gives them as its items */
} Carrier;

static bool carries_to_place(Proof *proof, Carrier carrier);

bool value_is_alternative(const AstNode *value)
{
    const AstNode *parent = value->parent;
    return parent->kind == AST_BOOL_OP ||
           (parent->kind == AST_IF_EXP && value != parent->if_exp.test);
}

bool value_is_returned(const AstNode *value)
{
    return value->parent->kind == AST_RETURN ||
           (value->parent->kind == AST_LAMBDA && value == value->parent->lambda.body);
}

const AstNode *placed_value(const Placement *placement)
{
    const AstNode *at = placement->at.node;
    bool is_assigned = at && at->parent && at->parent->kind == AST_ASSIGN;
    return is_assigned ? at->parent->assign.value : at;
}

static const AstNode *loop_around(const AstNode *node)
{
    while (node && node->kind != AST_FOR && node->kind != AST_WHILE)
        node = node->parent;
    return node;
}

static bool is_shortened(const AstNode *use)
{
    const AstNode *parent = use->parent;
    if (parent->kind == AST_SUBSCRIPT)
        return parent->context != CONTEXT_LOAD;
    return parent->kind == AST_ATTRIBUTE && (string_equal(parent->attribute.attr, "pop") ||
                                             string_equal(parent->attribute.attr, "remove") ||
                                             string_equal(parent->attribute.attr, "clear"));
}

/* Where the variable is next assigned after `start`. `+=` only adds to it. */
static uint32_t end_of_binding(const Variable *variable, const AstNode *start)
{
    VEC_EACH (const AstNode *const, definition, &variable->definitions) {
        if ((*definition)->parent->kind != AST_AUG_ASSIGN && code_may_follow(start, *definition))
            return ast_statement_of(*definition)->span.end;
    }
    return UINT32_MAX;
}

/* After a loop, a variable that each turn assigns has only the last turn's object. */
static bool variable_carries(Proof *proof, Carrier carrier, const AstNode *name)
{
    Origin start = carrier.at;
    const AstNode *loop = name->context == CONTEXT_STORE ? loop_around(name) : NULL;
    const Variable *variable = scopes_variable(start.module->scopes, name);
    proof->steps += (unsigned)variable->definitions.count;
    uint32_t end = proof_step(proof) ? end_of_binding(variable, start.node) : 0;
    VEC_EACH (const AstNode *const, use, &variable->uses) {
        carrier.at.node = *use;
        if (!proof_step(proof) || (*use)->span.start >= end || is_shortened(*use))
            return false;
        if ((*use)->span.start >= start.node->span.end &&
            function_around(*use) == function_around(name) &&
            (!loop || span_contains(loop->span, (*use)->span)) &&
            !code_may_be_missed(proof, carrier.at, start, *use) && carries_to_place(proof, carrier))
            return true;
    }
    return false;
}

static bool target_carries(Proof *proof, Carrier carrier, const AstNode *target)
{
    const Placement *placement = proof->placement;
    if (target->kind == AST_NAME)
        return variable_carries(proof, carrier, target);
    if (target->kind != AST_ATTRIBUTE)
        return false;
    if (carrier.is_collection)
        return placement->kind == PLACED_IN_COLLECTION && target->attribute.attr == placement->name;
    bool is_reassigned = proof->built->repeated && placement->holder == proof->built->owner;
    return target == placement->at.node && !is_reassigned;
}

static bool is_method_of(Value callees, const Construction *holder)
{
    const Atom *callee = callees.count == 1 ? callees.items[0] : NULL;
    return callee && callee->kind == ATOM_METHOD && callee->receiver.count == 1 &&
           callee->receiver.items[0] == holder->atom;
}

static bool adds_to_list(const AstNode *callee)
{
    return callee->kind == AST_ATTRIBUTE && (string_equal(callee->attribute.attr, "append") ||
                                             string_equal(callee->attribute.attr, "extend"));
}

static bool argument_carries(Proof *proof, Carrier carrier, const AstNode *call)
{
    const Placement *placement = proof->placement;
    const Construction *holder = placement->holder;
    Value callees = proof_callees(proof, (Origin){carrier.at.module, call});
    if (call == holder->call.node && holder->cls->definition.node)
        return callees.count == 1 && !carrier.is_collection && placement->at.node &&
               !code_may_be_missed(proof, placement->at, (Origin){0}, placed_value(placement));
    if (call == holder->call.node || is_method_of(callees, holder))
        return !placement->name || !carrier.is_collection; /* items may get different keys */
    const AstNode *callee = call->call.func;
    carrier.is_collection = true;
    if (adds_to_list(callee))
        return target_carries(proof, carrier, callee->attribute.value);
    carrier.at.node = call;
    return (ast_is_name(callee, "list") || ast_is_name(callee, "tuple")) &&
           carries_to_place(proof, carrier);
}

static bool carries_to_place(Proof *proof, Carrier carrier)
{
    const AstNode *value = carrier.at.node;
    const AstNode *parent = value->parent;
    if (!proof_step(proof))
        return false;
    if (value_is_returned(value)) {
        const Activation *left = carrier.activation;
        return left && left->call.node && left->call.node->kind == AST_CALL &&
               carries_to_place(proof, (Carrier){left->call, left->caller, carrier.is_collection});
    }
    Carrier outer = {{carrier.at.module, parent}, carrier.activation, carrier.is_collection};
    switch (parent->kind) {
    case AST_ASSIGN:
        AST_EACH (target, parent->assign.targets) {
            if (target_carries(proof, carrier, target))
                return true;
        }
        return false;
    case AST_ANN_ASSIGN:
        return target_carries(proof, carrier, parent->ann_assign.target);
    case AST_AUG_ASSIGN:
        return carrier.is_collection && target_carries(proof, carrier, parent->aug_assign.target);
    case AST_CALL:
        return value != parent->call.func && argument_carries(proof, carrier, parent);
    case AST_LIST:
    case AST_TUPLE:
    case AST_LIST_COMP:
    case AST_GENERATOR_EXP:
        outer.is_collection = true;
        return carries_to_place(proof, outer);
    case AST_STARRED:
    case AST_KEYWORD:
    case AST_BIN_OP:
        return carries_to_place(proof, outer);
    default:
        return value_is_alternative(value) && carries_to_place(proof, outer);
    }
}

bool is_carried_to_place(Proof *proof)
{
    return carries_to_place(proof, (Carrier){proof->built->call, proof->built->activation});
}
