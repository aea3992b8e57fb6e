/* Edits where a layer is called. This is the plainest form of an insert, an erasure or a `call`:
 *
 *     x = self.conv(x)    ->    x = torch.tanh(self.conv(x))
 *
 * It is exact only if every call of the layer is in sight, and calls nothing that must stay. */
#include "compiler/rewrite/analysis/children.h"
#include "compiler/rewrite/analysis/hooks.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/analysis/walks.h"
#include "compiler/rewrite/emit/calls/calls.h"
#include "compiler/rewrite/emit/layers/edits.h"
#include "compiler/rewrite/emit/layers/layer_attribute.h"
#include "compiler/rewrite/plan/plan.h"

enum {
    MAX_ROUNDS =
        32, /* of spreading exclusions, before all layers are edited where they are built */
};

/* A call that already had the form. */
typedef struct {
    Origin at;
    const Class *cls;
} DoneCall;

typedef struct {
    RulePass *pass;
    Map unfinished; /* the modules with calls that the resolver did not follow */
    Map excluded;   /* the layers that have to be edited where they are built */
    Map holdings;   /* the assigned `self.NAME` to the EditTarget of its layers */
    Map edited_calls;
    VEC(DoneCall) done_calls;
} Choice;

static void find_unfinished(Choice *choice)
{
    VEC_EACH (Gap, gap, &choice->pass->resolution->gaps) {
        if (gap->kind == GAP_BUDGET)
            map_put_pointer(choice->pass->arena, &choice->unfinished, gap->at.module, gap);
    }
}

static bool is_handed_on(const Construction *container)
{
    VEC_EACH (Use, use, &container->uses) {
        if (use->kind == USE_ESCAPE)
            return true;
    }
    return false;
}

static bool is_run_by_holder(const Choice *choice, const Placement *placement)
{
    const Class *cls = placement->holder->cls;
    if (placement->kind == PLACED_IN_CONTAINER
            ? is_handed_on(placement->holder)
            : attribute_has_blind_use(choice->pass, placement->name, true))
        return true;
    return placement->kind == PLACED_IN_LAYER || children_are_listed(choice->pass->analysis, cls) ||
           cls->has_unknown_base || !cls->framework_base ||
           cls->framework_base->traits & API_SEQUENTIAL ||
           (placement->kind == PLACED_IN_ATTRIBUTE &&
            cls->framework_base != cls->framework_base->framework->layer_base);
}

static bool calls_are_in_sight(const Choice *choice, const Construction *built)
{
    if ((built->naming && outside_consumer(built->naming).node) ||
        early_swap_of(choice->pass->analysis, built) ||
        (rule_drops_old_layer(choice->pass->rule) && layer_has_hook(choice->pass->analysis, built)))
        return false;
    VEC_EACH (Placement, placement, &built->placements) {
        if (is_run_by_holder(choice, placement) ||
            map_get_pointer(&choice->unfinished, placement->at.module))
            return false;
    }
    bool is_called = false;
    VEC_EACH (Use, use, &built->uses) {
        const AstNode *at = use->at.node;
        bool reads_entry = use->kind == USE_READ &&
                           (string_equal(use->name, choice->pass->rewrite->framework->entry) ||
                            string_equal(use->name, "__call__"));
        if (reads_entry || use->kind == USE_ESCAPE || use->kind == USE_COPY ||
            (use->kind == USE_CALL && (at->kind != AST_CALL || call_unpacks(at) ||
                                       !function_around(at) || use->at.module->is_context)))
            return false;
        is_called |= use->kind == USE_CALL;
    }
    return is_called;
}

/* What a helper builds when it is entered as if from outside, and nothing then uses. */
static bool is_idle(const Construction *built)
{
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind == USE_CALL)
            return false;
    }
    return built->speculative && built->placements.count == 0;
}

static bool is_candidate(const Choice *choice, const Layer *layer)
{
    return layer && layer->state == LAYER_PENDING && !map_get_pointer(&choice->excluded, layer);
}

static bool exclude(Choice *choice, const Layer *layer)
{
    bool is_new = is_candidate(choice, layer);
    map_put_pointer(choice->pass->arena, &choice->excluded, layer, (void *)layer);
    return is_new;
}

static EditTarget *holding_of(const Choice *choice, const Construction *built)
{
    size_t depth = 0;
    const AstNode *assigned = holding_assigned(choice->pass, built, &depth);
    return assigned ? map_get_pointer(&choice->holdings, assigned) : NULL;
}

static void add_to_holding(Choice *choice, Layer *layer)
{
    Arena *arena = choice->pass->arena;
    size_t depth = 0;
    const AstNode *assigned = holding_assigned(choice->pass, layer->built, &depth);
    EditTarget *target = assigned ? map_get_pointer(&choice->holdings, assigned) : NULL;
    if (assigned && !target) {
        target = ARENA_NEW(arena, EditTarget);
        target->depth = depth;
        map_put_pointer(arena, &choice->holdings, assigned, target);
    }
    if (target)
        VEC_PUSH(arena, &target->layers, layer);
}

/* Whether `self.<new>` at the call would be the new layer of just this instance. */
static bool is_called_by_holder(const Construction *built, const AstNode *call,
                                const Construction *other)
{
    const AstNode *assigned = built->placements.items[0].at.node;
    const AstNode *others =
        other->placements.count == 1 ? other->placements.items[0].at.node : NULL;
    return others && ast_equal(call->call.func, assigned) &&
           ast_ancestor(others, AST_CLASS_DEF) == ast_ancestor(assigned, AST_CLASS_DEF);
}

static bool calls_only_candidates(const Choice *choice, const Construction *built, Origin call)
{
    const RulePass *pass = choice->pass;
    VALUE_EACH (callee, resolve_call(pass->resolution, call.module, call.node)->callees) {
        if (callee->kind == ATOM_CONSTANT)
            continue;
        if (callee->kind != ATOM_INSTANCE ||
            !is_candidate(choice, layers_find(pass, callee->construction)) ||
            (pass->rule->layer && !is_called_by_holder(built, call.node, callee->construction)))
            return false;
    }
    return true;
}

static bool exclude_at_shared_calls(Choice *choice)
{
    bool changed = false;
    Map checked = {0};
    VEC_EACH (Layer *, layer, &choice->pass->layers) {
        const Construction *built = (*layer)->built;
        for (size_t i = 0; is_candidate(choice, *layer) && i < built->uses.count; i++) {
            const Use *use = &built->uses.items[i];
            if (use->kind != USE_CALL || map_get_pointer(&checked, use->at.node))
                continue;
            if (calls_only_candidates(choice, built, use->at))
                map_put_pointer(choice->pass->arena, &checked, use->at.node, (void *)use);
            else
                changed |= exclude(choice, *layer);
        }
    }
    return changed;
}

static const void *site_of(const Layer *layer)
{
    return layer_site(layer).node;
}

/* An edit where a class is named reaches all that is built from there. */
static bool exclude_at_shared_sites(Choice *choice, const Map *sites)
{
    bool changed = false;
    MAP_EACH (entry, sites) {
        const LayerVec *layers = entry->value;
        bool has_excluded = false;
        bool has_working = false;
        VEC_EACH (Layer *, layer, layers) {
            has_excluded |= !is_candidate(choice, *layer);
            has_working |= !is_idle((*layer)->built);
        }
        for (size_t i = 0; (has_excluded || !has_working) && i < layers->count; i++)
            changed |= exclude(choice, layers->items[i]);
    }
    return changed;
}

static bool is_read(const Construction *built)
{
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind == USE_READ)
            return true;
    }
    return false;
}

/* An Identity refuses all but one input. A layer that is read is not erased at all. */
static bool needs_calls_erased(const Construction *built)
{
    bool has_unusual_call = false;
    VEC_EACH (Use, use, &built->uses)
        has_unusual_call |= use->kind == USE_CALL && (use->at.node->call.args.count != 1 ||
                                                      use->at.node->call.keywords.count);
    return has_unusual_call && !is_read(built);
}

static bool leaves_layer_unused(const Rule *rule)
{
    return !rule_inserts(rule) && !(rule->call && (template_count(rule->call, PLACEHOLDER_LAYER) ||
                                                   template_count(rule->call, PLACEHOLDER_CALLEE)));
}

static bool has_wanted_name(const Rule *rule, const Construction *built)
{
    return rule->action == ACTION_REPLACE && !rule->call && built->placements.count &&
           string_equal(built->placements.items[0].name, rule->name);
}

static void exclude_out_of_sight(Choice *choice)
{
    RulePass *pass = choice->pass;
    VEC_EACH (Layer *, layer, &pass->layers) {
        if (!is_candidate(choice, *layer) || is_idle((*layer)->built))
            continue;
        if ((*layer)->guarded || !calls_are_in_sight(choice, (*layer)->built))
            exclude(choice, *layer);
        else
            add_to_holding(choice, *layer);
    }
}

static bool call_builds_only_matches(const RulePass *pass, const Construction *built)
{
    const CallSite *site = resolve_call(pass->resolution, built->call.module, built->call.node);
    VEC_EACH (const Construction *const, other, &site->constructions) {
        if ((*other)->cls == built->cls && !layers_may_edit(pass, *other))
            return false;
    }
    return true;
}

static bool is_built_in_place(const Construction *built, const EditTarget *holding)
{
    return holding && holding->depth == 0 && built->naming &&
           built->naming->at.node == built->call.node->call.func;
}

/* Without its calls, a layer would lie dead in its container, or leave its helper uncalled. */
static bool would_leave_dead_code(RulePass *pass, const Construction *built,
                                  const EditTarget *holding)
{
    if (!leaves_layer_unused(pass->rule) || pass->rule->name || is_built_in_place(built, holding) ||
        built->call.module->is_context || is_read(built) ||
        (pass->rule->action == ACTION_ERASE && needs_calls_erased(built)) ||
        !call_builds_only_matches(pass, built))
        return false;
    return !replacement_for(pass, (ReplacementKey){built->call.module, built->cls})->obstacle;
}

static void exclude_by_holding(Choice *choice)
{
    RulePass *pass = choice->pass;
    MAP_EACH (entry, &choice->holdings) {
        EditTarget *target = entry->value;
        target->can_go = leaves_layer_unused(pass->rule) && target_is_exclusive(pass, target) &&
                         holding_can_remove(pass, target);
        if (pass->rule->layer && !holding_can_add(pass, target))
            entry->value = NULL;
    }
    VEC_EACH (Layer *, layer, &pass->layers) {
        const Construction *built = (*layer)->built;
        if (!is_candidate(choice, *layer) || is_idle(built))
            continue;
        const EditTarget *holding = holding_of(choice, built);
        /* If its attribute has to stay anyway, an Identity there is the smaller edit. */
        bool prefers_identity = pass->rule->action == ACTION_ERASE &&
                                !(holding && holding->can_go) && !needs_calls_erased(built);
        if (prefers_identity || would_leave_dead_code(pass, built, holding) ||
            (pass->rule->layer && !holding) || has_wanted_name(pass->rule, built))
            exclude(choice, *layer);
    }
}

static void spread_exclusions(Choice *choice)
{
    RulePass *pass = choice->pass;
    Map sites = layers_group(pass, site_of);
    size_t rounds = 0;
    while (exclude_at_shared_sites(choice, &sites) || exclude_at_shared_calls(choice)) {
        if (++rounds < MAX_ROUNDS)
            continue;
        VEC_EACH (Layer *, layer, &pass->layers)
            exclude(choice, *layer);
    }
}

/* Returns whether any call of the layer was edited, now or for another layer. */
static bool edit_calls_of(Choice *choice, const Construction *built)
{
    static const bool outcomes[] = {false, true};
    RulePass *pass = choice->pass;
    bool is_edited = false;
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind != USE_CALL)
            continue;
        const bool *outcome = map_get_pointer(&choice->edited_calls, use->at.node);
        if (!outcome) {
            Unit *unit = pass_unit(pass, use->at.module);
            bool is_done = calls_layer_call_is_done(pass, unit, use->at.node);
            if (is_done)
                VEC_PUSH(pass->arena, &choice->done_calls, (DoneCall){use->at, built->cls});
            outcome = &outcomes[!is_done &&
                                calls_edit_layer_call(
                                    pass, unit, use->at.node,
                                    pass->rule->layer ? holding_new_attribute(pass, built) : NULL)];
            map_put_pointer(pass->arena, &choice->edited_calls, use->at.node, (void *)outcome);
        }
        is_edited |= *outcome;
    }
    return is_edited;
}

static void carry_out(Choice *choice, Layer *layer)
{
    RulePass *pass = choice->pass;
    if (is_idle(layer->built)) {
        layer->state = LAYER_IRRELEVANT;
        return;
    }
    bool is_edited = edit_calls_of(choice, layer->built);
    const EditTarget *holding = holding_of(choice, layer->built);
    bool goes = holding && holding->can_go;
    if (is_edited && holding && holding->layers.items[0] == layer)
        holding_edit(pass, holding, goes);
    layer->is_kept = !goes;
    layer->is_moved = goes;
    /* An erased layer that is still built would keep its checkpoint keys. */
    if (goes || pass->rule->action != ACTION_ERASE)
        layers_settle(pass, layer, is_edited ? LAYER_EDITED : LAYER_DONE, layer_site(layer));
}

/* Where most calls lack the insert, the source is no earlier result, and the few that have it were
 * written so: editing the live network would add it to them too. */
static void warn_of_done_calls(const Choice *choice)
{
    if (!rule_inserts(choice->pass->rule) ||
        choice->done_calls.count * 2 >= choice->edited_calls.count)
        return;
    VEC_EACH (DoneCall, call, &choice->done_calls)
        hazard_report(choice->pass, HAZARD_ALREADY_THERE, call->at, call->cls->short_name);
}

void edit_at_calls(RulePass *pass)
{
    const Rule *rule = pass->rule;
    if (!rule_acts_at_calls(rule))
        return;
    Choice choice = {pass};
    find_unfinished(&choice);
    exclude_out_of_sight(&choice);
    exclude_by_holding(&choice);
    spread_exclusions(&choice);
    VEC_EACH (Layer *, layer, &pass->layers) {
        if (is_candidate(&choice, *layer))
            carry_out(&choice, *layer);
    }
    warn_of_done_calls(&choice);
}
