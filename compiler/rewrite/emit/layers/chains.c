/* Chains of layers that stand side by side in a Sequential. A chain is edited whole or not at all,
 * and a replaced link leaves an Identity, so that no child is renumbered. Where a variable holds a
 * link's class, the edits go under a test of it: see chain_guard.h. */
#include "compiler/rewrite/analysis/hooks.h"
#include "compiler/rewrite/analysis/placements.h"
#include "compiler/rewrite/emit/layers/chain_finder.h"
#include "compiler/rewrite/emit/layers/edits.h"
#include "compiler/rewrite/emit/layers/paths.h"
#include "compiler/rewrite/match/chain_guard.h"
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/plan/plan.h"

/* Whether every layer of the target's class that it gives ends in a sequence. */
static bool is_only_in_sequences(RulePass *pass, const EditTarget *target)
{
    const Construction *first = target_built(target);
    const Match *link = pass->rule->match.chain.items[target - target->links];
    const CallSite *site = resolve_call(pass->resolution, first->call.module, first->call.node);
    VEC_EACH (const Construction *const, built, &site->constructions) {
        if ((*built)->cls != first->cls ||
            target_origin(pass, *built, target->depth).node != target_at(pass, target).node)
            continue;
        if (!(*built)->speculative &&
            (!(*built)->placements.count || !link_is_placed(pass, link, *built, VERDICT_YES)))
            return false;
        VEC_EACH (Placement, placement, &(*built)->placements) {
            if (!runs_in_order(pass, placement->holder))
                return false;
        }
    }
    return true;
}

/* NULL if the chain needs none, or can have none. See `chain_guard` for the `function`. */
static const Code *guard_of(RulePass *pass, const Chain *chain, const AstNode *function)
{
    size_t count = pass->rule->match.chain.count;
    BuiltLink *links = ARENA_ARRAY(pass->arena, BuiltLink, count);
    bool is_wanted = chain->needs_guard;
    for (size_t i = 0; i < count; i++) {
        const EditTarget *target = &chain->targets[i];
        if (!chain->allows_guard || !is_only_in_sequences(pass, target))
            return NULL;
        links[i] = (BuiltLink){target_built(target), target_at(pass, target).node};
        is_wanted |= !target_is_exclusive(pass, target) || link_may_vary(pass, &links[i]);
    }
    return is_wanted ? chain_guard(pass, links, function) : NULL;
}

static bool is_shared(const Construction *built)
{
    VEC_EACH (Placement, placement, &built->placements) {
        if (placement->at.node != built->placements.items[0].at.node)
            return true;
    }
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind == USE_CALL)
            return true;
    }
    return false;
}

/* Whether the rule may still take the target's layers as this link, and as `must_be_own` asks,
 * they run nowhere else. */
static bool is_open_link(RulePass *pass, const EditTarget *target, bool must_be_own)
{
    const Match *link = pass->rule->match.chain.items[target - target->links];
    VEC_EACH (Layer *, layer, &target->layers) {
        const Construction *built = (*layer)->built;
        bool is_open = is_shared(built) ? !must_be_own && (*layer)->state <= LAYER_EDITED
                                        : (*layer)->state == LAYER_PENDING;
        if (!is_open || !link_is_placed(pass, link, built, VERDICT_YES) ||
            target_origin(pass, built, target->depth).node != target_at(pass, target).node)
            return false;
    }
    return true;
}

/* What the expression gives whenever `own` gives `link`: of `a if wide else b`, the same branch. */
static const AstNode *branch_beside(const AstNode *expression, const AstNode *own,
                                    const AstNode *link)
{
    while (expression && own && expression->kind == AST_IF_EXP && own->kind == AST_IF_EXP &&
           ast_equal(expression->if_exp.test, own->if_exp.test) &&
           expression_is_repeatable(own->if_exp.test)) {
        bool is_first = span_contains(own->if_exp.body->span, link->span);
        expression = is_first ? expression->if_exp.body : expression->if_exp.orelse;
        own = is_first ? own->if_exp.body : own->if_exp.orelse;
    }
    return expression;
}

/* Whether the container holds the chain's own expressions around that child. */
static bool stands_in_chain(RulePass *pass, const EditTarget *target, const Placement *placement)
{
    size_t link = (size_t)(target - target->links);
    ElementVec elements = resolve_elements(placement->holder);
    for (size_t i = 0; i < pass->rule->match.chain.count; i++) {
        size_t at = placement->element + i - link;
        if (i != link &&
            (at >= elements.count || branch_beside(elements.items[at].written.node,
                                                   elements.items[placement->element].written.node,
                                                   target_at(pass, target).node) !=
                                         target_at(pass, &target->links[i]).node))
            return false;
    }
    return true;
}

/* Whether the link's expression also serves a container with other neighbours, as a helper's
 * does that is handed the first link. Only half of that chain would be edited. */
static bool serves_other_chains(RulePass *pass, const EditTarget *target)
{
    Origin call = target_built(target)->call;
    VEC_EACH (const Construction *const, built,
              &resolve_call(pass->resolution, call.module, call.node)->constructions) {
        if (layers_include(&target->layers, *built) ||
            target_origin(pass, *built, target->depth).node != target_at(pass, target).node)
            continue;
        VEC_EACH (const Placement, placement, &(*built)->placements) {
            if (placement->kind == PLACED_IN_CONTAINER && !placement_is_passing(placement) &&
                !stands_in_chain(pass, target, placement))
                return true;
        }
    }
    return false;
}

static bool is_own_link(RulePass *pass, const EditTarget *target, const Code *guard)
{
    bool drops_links = pass->rule->action == ACTION_REPLACE || pass->rule->action == ACTION_ERASE;
    return is_open_link(pass, target, true) &&
           (guard || (target_is_exclusive(pass, target) &&
                      !(drops_links && serves_other_chains(pass, target))));
}

/* ---- Links that have to be edited in their container ---- */

static bool template_names_link(const RulePass *pass, const Template *template, size_t link)
{
    const char *label = pass->rule->match.chain.items[link]->label;
    for (size_t i = 0; template && i < template->placeholders.count; i++) {
        const char *named = template->placeholders.items[i].label;
        if (named ? string_equal(named, label) : link == 0)
            return true;
    }
    return false;
}

static bool drops_link(const RulePass *pass, size_t link)
{
    const Rule *rule = pass->rule;
    return rule->action == ACTION_ERASE ||
           (rule->action == ACTION_REPLACE && link > 0 && !rule->call &&
            !template_names_link(pass, rule->layer, link));
}

/* The containers that have the chain at the same index as in this stand, if they are all that its
 * call builds; else none. */
static ConstructionVec containers_like(RulePass *pass, const Chain *chain, const Stand *stand)
{
    Origin call = stand->container->call;
    ConstructionVec alike = {0};
    VEC_EACH (const Stand, other, &chain->stands) {
        if (other->container->call.node == call.node && other->start == stand->start)
            VEC_PUSH(pass->arena, &alike, other->container);
    }
    bool is_all =
        call.node &&
        alike.count == resolve_call(pass->resolution, call.module, call.node)->constructions.count;
    return is_all ? alike : (ConstructionVec){0};
}

/* The `act` of `nn.Sequential(conv, act)`, if it always gives a layer of that link; else NULL. */
static const AstNode *slot_of(RulePass *pass, const Chain *chain, const Stand *stand, size_t link)
{
    ConstructionVec containers = containers_like(pass, chain, stand);
    const AstNode *slot =
        resolve_elements(stand->container).items[stand->start + link].written.node;
    VEC_EACH (const Construction *const, container, &containers) {
        const Element *element = &resolve_elements(*container).items[stand->start + link];
        VALUE_EACH (atom, element->value) {
            if (atom->kind != ATOM_INSTANCE || element->written.node != slot)
                return NULL;
        }
    }
    const AstNode *holder =
        containers.count && slot && expression_is_repeatable(slot) ? slot : NULL;
    while (holder && holder != stand->container->call.node)
        holder = holder->parent;
    return holder && !stand->container->call.module->is_context ? slot : NULL;
}

/* What is done to a layer through the container would no longer reach its other users. */
static bool is_changed_after_building(RulePass *pass, const Construction *built)
{
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind == USE_WRITE)
            return true;
    }
    return layer_has_hook(pass->analysis, built);
}

static bool can_empty_slots(RulePass *pass, const Chain *chain, size_t link)
{
    if (!drops_link(pass, link) || !is_open_link(pass, &chain->targets[link], false))
        return false;
    VEC_EACH (Layer *const, layer, &chain->targets[link].layers) {
        if (is_changed_after_building(pass, (*layer)->built))
            return false;
    }
    VEC_EACH (const Stand, stand, &chain->stands) {
        if (!slot_of(pass, chain, stand, link))
            return false;
    }
    return true;
}

static void empty_slots(RulePass *pass, const Chain *chain, size_t link)
{
    Map done = {0};
    VEC_EACH (const Stand, stand, &chain->stands) {
        const AstNode *slot = slot_of(pass, chain, stand, link);
        if (map_get_pointer(&done, slot))
            continue;
        map_put_pointer(pass->arena, &done, slot, &done);
        ReplacementKey key = {stand->container->call.module,
                              target_built(&chain->targets[link])->cls};
        Unit *unit = pass_unit(pass, key.module);
        edit_expression(unit->edits, slot,
                        template_expand(pass->rewrite, unit, slot,
                                        replacement_for_gap(pass, key)->template, NULL));
    }
}

static bool wraps_only_first(const RulePass *pass)
{
    const Rule *rule = pass->rule;
    for (size_t link = 1; link < rule->match.chain.count; link++) {
        if (!drops_link(pass, link))
            return false;
    }
    return rule->action == ACTION_REPLACE && template_wraps(rule->layer);
}

/* `self.body[0] = Wrapper(self.body[0])`, once the constructor is done with the plain layer. */
static bool wrap_first_later(RulePass *pass, const Chain *chain, const Code *guard)
{
    const Stand *stand = chain->stands.items;
    ConstructionVec containers = containers_like(pass, chain, stand);
    const char *index = index_text(pass->arena, stand->container, stand->start);
    VEC_EACH (const Construction *const, container, &containers) {
        if (!string_equal(index, index_text(pass->arena, *container, stand->start)))
            return false;
    }
    return index && containers.count == chain->stands.count && wraps_only_first(pass) &&
           is_open_link(pass, chain->targets, guard) &&
           (!guard || guard_of(pass, chain, function_around(stand->container->call.node))) &&
           wrap_child_at_end(pass, &containers, index, &chain->targets->layers, guard);
}

/* ---- The whole chain ---- */

static bool plan_allows_link(RulePass *pass, const EditTarget *target)
{
    VEC_EACH (Layer *, layer, &target->layers) {
        bool is_first = target == target->links;
        if ((is_first && !plan_allows_action(pass, *layer)) || !plan_allows_swap(pass, *layer))
            return false;
    }
    return true;
}

static Layer *layer_used_early(const EditTarget *target)
{
    VEC_EACH (Layer *const, layer, &target->layers) {
        if ((*layer)->early_uses.count)
            return *layer;
    }
    return NULL;
}

static bool is_plain_link(RulePass *pass, const EditTarget *target, const Code *guard)
{
    return is_own_link(pass, target, guard) && !layer_used_early(target);
}

static void leave_link(RulePass *pass, const EditTarget *target, const Code *guard)
{
    if (is_own_link(pass, target, guard))
        leave_used_early(pass, layer_used_early(target));
    else
        hazard_report(pass, HAZARD_SHARED_LINK, target_at(pass, target),
                      target_built(target)->cls->short_name);
}

static bool is_done(RulePass *pass, const EditTarget *target)
{
    VEC_EACH (Layer *, layer, &target->layers) {
        if ((*layer)->state == LAYER_PENDING)
            settle_if_done(pass, *layer);
    }
    return target->layers.items[0]->state == LAYER_DONE;
}

static bool holds_links(RulePass *pass, const EditTarget *targets, const AstNode **found)
{
    const Template *template = pass->rule->layer;
    const MatchVec *links = &pass->rule->match.chain;
    size_t held = 0;
    for (size_t i = 0; i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        for (size_t link = 0; link < links->count && !placeholder->member; link++)
            held += placeholder->label &&
                    string_equal(placeholder->label, links->items[link]->label) &&
                    found[i] == target_at(pass, &targets[link]).node;
    }
    return held == links->count;
}

/* A replacement such as `nn.Sequential($conv, $norm)` holds the chain again. */
static bool is_in_replacement(RulePass *pass, const EditTarget *targets)
{
    const Template *template = pass->rule->layer;
    if (pass->rule->action != ACTION_REPLACE || !template)
        return false;
    Origin at = target_at(pass, targets);
    const AstNode **found =
        ARENA_ARRAY(pass->arena, const AstNode *, template->placeholders.count + 1);
    for (const AstNode *whole = at.node->parent; !ast_is_statement(whole); whole = whole->parent) {
        if (template_matches(pass->rewrite, pass_unit(pass, at.module), template, whole, found) &&
            holds_links(pass, targets, found))
            return true;
    }
    return false;
}

/* Only the first link counts as a match. */
static void leave_gap(RulePass *pass, const Chain *chain, size_t link, const Code *guard)
{
    const EditTarget *target = &chain->targets[link];
    Origin at = target_at(pass, target);
    if (is_plain_link(pass, target, guard))
        edit_target(
            pass, target,
            replacement_for_gap(pass, (ReplacementKey){at.module, target_built(target)->cls}),
            guard);
    else
        empty_slots(pass, chain, link);
    VEC_EACH (Layer *, layer, &target->layers) {
        (*layer)->state = LAYER_EDITED;
        (*layer)->site = at;
    }
}

/* The link that takes the rule's edit. It is the last step that may fail. */
static bool edit_link(RulePass *pass, const Chain *chain, const EditTarget *target,
                      const Code *guard)
{
    Origin at = target_at(pass, target);
    const Replacement *replacement = pass->rule->action == ACTION_SET_ARGS
                                         ? NULL
                                         : replacement_for_layers(pass, at.module, &target->layers);
    const char *obstacle = NULL;
    if (is_plain_link(pass, target, guard)) {
        obstacle = edit_target(pass, target, replacement, guard);
    } else if (!guard && can_empty_slots(pass, chain, 0)) {
        empty_slots(pass, chain, 0);
    } else if (!wrap_first_later(pass, chain, guard)) {
        leave_link(pass, target, guard);
        return false;
    }
    if (obstacle)
        hazard_report(pass, HAZARD_CANNOT_WRITE, at, target_built(target)->cls->short_name,
                      obstacle);
    else
        settle_edited(pass, &target->layers, replacement, at);
    return !obstacle;
}

/* It is reported if a class of the run holds it. */
static void leave_to_context(const EditTarget *first)
{
    VEC_EACH (Layer *, layer, &first->layers) {
        (*layer)->is_of_context = true;
        (*layer)->arguments = VERDICT_YES;
        (*layer)->state = LAYER_LEFT;
    }
}

static void edit_chain(RulePass *pass, const Chain *chain, size_t count)
{
    const EditTarget *targets = chain->targets;
    const Rule *rule = pass->rule;
    const EditTarget *edited = rule->action == ACTION_INSERT_AFTER ? &targets[count - 1] : targets;
    Origin at = target_at(pass, edited);
    if (at.module->is_context) {
        leave_to_context(targets);
        return;
    }
    if (rule_only_looks(rule) || is_in_replacement(pass, targets)) {
        layers_settle(pass, targets->layers.items[0], LAYER_DONE, at);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (!rule_fits_class(pass, &targets[i].layers, rule->match.chain.items[i]->label,
                             &targets[i] == edited))
            return;
    }
    if (rule_inserts(rule) && is_done(pass, edited))
        return;
    const Code *guard = guard_of(pass, chain, NULL);
    if (!guard && chain->needs_guard) {
        hazard_report(pass, HAZARD_UNDECIDED_CHAIN, at, target_built(targets)->cls->short_name);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (!plan_allows_link(pass, &targets[i]))
            return;
        if (&targets[i] != edited && !is_plain_link(pass, &targets[i], guard) &&
            (guard || !can_empty_slots(pass, chain, i))) {
            leave_link(pass, &targets[i], guard);
            return;
        }
    }
    if (!edit_link(pass, chain, edited, guard))
        return;
    for (size_t i = 1;
         i < count && (rule->action == ACTION_REPLACE || rule->action == ACTION_ERASE); i++)
        leave_gap(pass, chain, i, guard);
}

void edit_chains(RulePass *pass)
{
    Map chains = find_chains(pass);
    MAP_EACH (entry, &chains)
        edit_chain(pass, entry->value, pass->rule->match.chain.count);
}
