#include "compiler/rewrite/analysis/placements.h"
#include "compiler/rewrite/analysis/placement_proof.h"

/* ---- One object, wherever it has gone ---- */

static bool is_within(const Construction *inner, const Construction *outer)
{
    while (inner && inner != outer)
        inner = inner->owner;
    return inner;
}

/* A deep copy has the record of its original. */
static bool is_copied(const Construction *built)
{
    VEC_EACH (const Use, use, &built->uses) {
        if (use->kind == USE_COPY)
            return true;
    }
    return false;
}

/* Whether `part` is copied, alone or in a holder, without the place that is to be proved. */
static bool is_copied_apart(Proof *proof, const Construction *part)
{
    if (!proof_step(proof) || is_copied(part))
        return true;
    VEC_EACH (const Placement, placement, &part->placements) {
        const Construction *holder = placement->holder;
        if (!is_within(proof->placement->holder, holder) && is_copied_apart(proof, holder))
            return true;
    }
    return false;
}

/* Instances of a class with equal arguments share the records of their contents. */
static bool has_twin(Proof *proof, const Construction *network)
{
    VEC_EACH (const Construction *const, other, &network->cls->constructions) {
        if (!proof_step(proof) ||
            (*other != network && (*other)->call.node && !(*other)->speculative))
            return true;
    }
    return false;
}

/* A function that `map` calls is run once for all the items. */
static bool is_repeated(const Construction *built)
{
    const Activation *activation = built->activation;
    for (; activation && activation->call.node && !built->repeated;
         activation = activation->caller) {
        if (built->owner && activation->call.node == built->owner->call.node)
            break;
        if (activation->call.node->kind == AST_CALL &&
            ast_is_name(activation->call.node->call.func, "map"))
            return true;
    }
    return built->repeated;
}

/* Whether the code that makes the placement has just one such object within reach. */
static bool is_single(Proof *proof)
{
    if (is_repeated(proof->built))
        return false;
    for (const Construction *owner = proof->built->owner;
         owner && !is_within(proof->placement->holder, owner); owner = owner->owner) {
        if (is_repeated(owner) || has_twin(proof, owner))
            return false;
    }
    return true;
}

/* The outermost expression that gives the object as one of its alternatives. */
static Origin outermost_choice(const Construction *built)
{
    Origin at = built->call;
    const Activation *activation = built->activation;
    while (at.node) {
        if (value_is_alternative(at.node)) {
            at.node = at.node->parent;
        } else if (value_is_returned(at.node) && activation && activation->call.node) {
            at = activation->call;
            activation = activation->caller;
        } else {
            break;
        }
    }
    return at;
}

/* The first of the targets that `value` is assigned to, or NULL. */
static const AstNode *target_of(const AstNode *value)
{
    const AstNode *parent = value->parent;
    return parent->kind == AST_ASSIGN || parent->kind == AST_ANN_ASSIGN ? parent->first_child
                                                                        : NULL;
}

/* As in `act = nn.ReLU() if plain else nn.Tanh()`: only one of the two is kept. */
static bool are_alternatives(const Construction *first, const Construction *second)
{
    const AstNode *left = outermost_choice(first).node;
    const AstNode *right = outermost_choice(second).node;
    if (!left || !right || left == right)
        return left == right;
    return target_of(left) && target_of(right) && function_around(left) == function_around(right) &&
           ast_equal(target_of(left), target_of(right));
}

static bool has_alternative(const Construction *built)
{
    Origin at = outermost_choice(built);
    const AstNode *target = target_of(at.node);
    if (at.node != built->call.node || !target)
        return at.node != built->call.node;
    return target->kind != AST_NAME ||
           scopes_variable(at.module->scopes, target)->definitions.count > 1;
}

static Value occupants_of(const Proof *proof)
{
    const Placement *placement = proof->placement;
    if (placement->kind == PLACED_IN_ATTRIBUTE && placement->name)
        return resolve_instance_attribute(proof->resolution, placement->holder, placement->name);
    ElementVec elements = resolve_elements(placement->holder);
    bool is_child = placement->kind == PLACED_IN_CONTAINER && placement->element < elements.count;
    return is_child ? elements.items[placement->element].value : (Value){0};
}

/* Whether the place may hold something else while the object exists. */
static bool has_rival(Proof *proof)
{
    Value occupants = occupants_of(proof);
    VALUE_EACH (atom, occupants) {
        bool is_other = atom->kind == ATOM_INSTANCE && atom->construction != proof->built;
        if (!proof_step(proof) ||
            (is_other && !are_alternatives(proof->built, atom->construction)) ||
            (atom->kind == ATOM_CONSTANT && !has_alternative(proof->built)))
            return true;
    }
    return false;
}

/* The resolver does not record who calls a helper that assigns an attribute, or when. So that has
 * to be a constructor, or a function that runs the layer's call. */
static bool is_made_on_the_way(const Proof *proof)
{
    const AstNode *function = function_around(proof->placement->at.node);
    if (proof->placement->kind != PLACED_IN_ATTRIBUTE || !function ||
        (function->kind == AST_FUNCTION_DEF && string_equal(function->function.name, "__init__")))
        return true;
    const Activation *activation = proof->built->activation;
    while (activation && activation->function.node != function)
        activation = activation->caller;
    return activation;
}

/* The placement itself, and the calls that build the holders which were given the object. */
static bool is_always_made(Proof *proof)
{
    const Construction *built = proof->built;
    const Placement *placement = proof->placement;
    Origin start = outermost_choice(built);
    const AstNode *subject = placed_value(placement);
    if (subject &&
        (!is_made_on_the_way(proof) || code_may_be_missed(proof, placement->at, start, subject)))
        return false;
    for (const Construction *holder = placement->holder;
         holder && holder->call.node && !is_within(built, holder); holder = holder->owner) {
        if (code_may_be_missed(proof, holder->call, start, NULL) ||
            proof_callees(proof, holder->call).count > 1)
            return false;
    }
    return true;
}

/* ---- Places that are assigned again ---- */

static bool displaces(Proof *proof, const Construction *other)
{
    const Placement *placement = proof->placement;
    VEC_EACH (const Placement, theirs, &other->placements) {
        if (!proof_step(proof) ||
            (theirs->holder == placement->holder && theirs->name == placement->name &&
             code_may_follow(placement->at.node, theirs->at.node)))
            return true;
    }
    return false;
}

static bool may_be_displaced(Proof *proof)
{
    Value occupants = occupants_of(proof);
    bool stays = occupants.count == 0;
    VALUE_EACH (atom, occupants) {
        stays |= atom == proof->built->atom;
        if (atom->kind == ATOM_INSTANCE && atom != proof->built->atom && proof->placement->name &&
            displaces(proof, atom->construction))
            return true;
    }
    return !stays;
}

/* ---- Verdicts ---- */

bool placement_takes_all(const Resolution *resolution, const Construction *built,
                         const Placement *placement)
{
    if (!built->call.node)
        return true;
    Proof proof = {resolution, built, placement};
    if (may_be_displaced(&proof) || is_copied_apart(&proof, built))
        return false;
    return is_carried_to_place(&proof) ||
           (is_single(&proof) && !has_rival(&proof) && is_always_made(&proof));
}

bool placement_is_passing(const Placement *placement)
{
    const Construction *holder = placement->holder;
    if (holder->cls->definition.node || holder->placements.count)
        return false;
    VEC_EACH (const Use, use, &holder->uses) {
        if (use->kind != USE_ITERATE && use->kind != USE_INDEX && use->kind != USE_READ)
            return false;
    }
    return holder->uses.count > 0;
}

static bool calls_captured_variable(const Use *use)
{
    const AstNode *callee =
        use->kind == USE_CALL && use->at.node->kind == AST_CALL ? use->at.node->call.func : NULL;
    while (callee && callee->kind == AST_SUBSCRIPT)
        callee = callee->subscript.value;
    return callee && callee->kind == AST_NAME &&
           scopes_variable(use->at.module->scopes, callee)->captured;
}

bool placements_may_omit_some(const Construction *built)
{
    const Placement *first = built->placements.items;
    if (first->kind != PLACED_IN_ATTRIBUTE || !first->at.node || !is_repeated(built))
        return false;
    VEC_EACH (const Use, use, &built->uses) {
        if (calls_captured_variable(use) ||
            (use->kind == USE_ESCAPE && use->at.node &&
             function_around(use->at.node) == function_around(first->at.node)))
            return true;
    }
    return false;
}
