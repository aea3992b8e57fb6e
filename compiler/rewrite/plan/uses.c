/* What other code needs of a layer, against what the object in its place can give. */
#include "compiler/rewrite/analysis/constructor_code.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/hooks.h"
#include "compiler/rewrite/analysis/key_paths.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/analysis/walks.h"
#include "compiler/rewrite/plan/checks.h"

/* A read that the old layer cannot answer is meant for something else that the variable holds. */
static bool is_read_of_another(const Construction *built, const Use *use)
{
    const ApiSymbol *symbol = built->cls->symbol;
    return symbol && symbol->attributes && !(symbol->traits & API_CONTAINER) &&
           !api_has_attribute(symbol, use->name);
}

/* The attribute that a use needs of the object, or NULL. */
static Name needed_attribute(const RulePass *pass, const Layer *layer, const Use *use)
{
    if (use->kind == USE_INDEX || use->kind == USE_ITERATE)
        return intern_string(pass->rewrite->comp, use->kind == USE_INDEX ? "[...]" : "iteration");
    const ApiSymbol *callee = use->kind == USE_ESCAPE && use->other.count == 1 &&
                                      use->other.items[0]->kind == ATOM_FOREIGN
                                  ? use->other.items[0]->symbol
                                  : NULL;
    if (callee && api_returns_layer(callee))
        return intern_string(pass->rewrite->comp, "weight");
    bool is_needed = use->kind == USE_READ && !is_read_of_another(layer->built, use);
    return is_needed ? use->name : NULL;
}

/* A use, of the layer or of a member that may be the layer, against what takes its place. */
typedef struct {
    RulePass *pass;
    Layer *layer;
    const NewClass *new_class;
    const Use *use;
    Name attribute;
    bool is_guarded; /* by a test that the new class is taken to fail */
} Need;

static Stage stage_of(const Need *need)
{
    return use_stage(need->pass->analysis, need->layer->built, need->use);
}

static Answer is_met(const Need *need)
{
    const NewClass *new_class = need->new_class;
    if (!need->attribute || need->is_guarded)
        return ANSWER_YES;
    if (need->use->kind == USE_INDEX || need->use->kind == USE_ITERATE) {
        if (new_class->is_same || (new_class->symbol && new_class->symbol->traits & API_CONTAINER))
            return ANSWER_YES;
        return new_class->symbol && !new_class->cls ? ANSWER_NO : ANSWER_UNKNOWN;
    }
    Answer answer = new_class_has_attribute(need->pass, new_class, need->attribute);
    bool is_none = answer == ANSWER_YES && !use_allows_none(need->use) &&
                   edit_empties_weight(need->pass, need->layer, need->attribute);
    return is_none ? ANSWER_NO : answer;
}

static bool is_weight(const Need *need)
{
    const ApiSymbol *base = need->layer->built->cls->framework_base;
    for (size_t i = 0; base && i < base->key_count; i++) {
        if (string_equal(base->keys[i].name, need->attribute))
            return true;
    }
    return false;
}

/* `nn.init.zeros_(self.norm.bias)` or `self.norm.bias.data.zero_()`, beside the layer's assignment.
 */
static bool only_initialises(const Need *need)
{
    const Construction *built = need->layer->built;
    const AstNode *read = need->use->at.node;
    const AstNode *statement = ast_statement_of(read);
    const AstNode *held = built->placements.count == 1 ? built->placements.items[0].at.node : NULL;
    if (!held || read->kind != AST_ATTRIBUTE || statement->kind != AST_EXPR || !is_weight(need) ||
        !ast_equal(held, read->attribute.value) || held->parent->kind != AST_ASSIGN ||
        held->parent->assign.value->kind != AST_CALL ||
        ast_block_of(held->parent) != ast_block_of(statement))
        return false;
    const AstNode *call = statement->wrapper.value;
    Name callee = call->kind == AST_CALL ? graph_last_name(call->call.func) : NULL;
    if (!callee || !(str_ends_with(str_from(callee), "_") || string_equal(callee, "set_data")))
        return false;
    bool is_receiver = span_contains(call->call.func->span, read->span);
    return is_receiver ||
           (call->call.args.count && span_contains(call->call.args.items[0]->span, read->span));
}

/* As a test of `track_running_stats` stands beside the use of `running_var`. */
static bool stands_beside_lost_weight(const Need *need)
{
    const AstNode *function = ast_ancestor(need->use->at.node, AST_FUNCTION_DEF);
    Need other = *need;
    for (const AstNode *node = function; node; node = ast_next(node, function)) {
        other.attribute = node->kind == AST_ATTRIBUTE ? node->attribute.attr : NULL;
        if (other.attribute && is_weight(&other) &&
            new_class_has_attribute(need->pass, need->new_class, other.attribute) == ANSWER_NO)
            return true;
    }
    return false;
}

/* Code that works on the old weights when it is asked to, as `fuse` does, goes with the checkpoint.
 */
static bool can_wait(const Need *need)
{
    return stage_of(need) == STAGE_LATER &&
           (need->new_class->wraps || is_weight(need) || stands_beside_lost_weight(need));
}

static const char *lacker(const Need *need)
{
    return need->new_class->is_same ? "the changed layer" : need->new_class->name;
}

static bool check_need(const Need *need)
{
    RulePass *pass = need->pass;
    Layer *layer = need->layer;
    bool is_early = stage_of(need) == STAGE_BUILDING;
    if (is_early && need->new_class->wraps)
        VEC_PUSH(pass->arena, &layer->early_uses, need->use);
    if ((is_early && need->new_class->wraps) || is_met(need) != ANSWER_NO || can_wait(need))
        return true;
    if (is_early && only_initialises(need)) {
        VEC_PUSH(pass->arena, &layer->idle_uses, need->use);
        return true;
    }
    return layer_leave(pass, layer, is_early ? HAZARD_READ_WHILE_BUILT : HAZARD_BREAKS_READ,
                       layer->built->cls->short_name, place_in_words(pass, need->use->at),
                       need->attribute, lacker(need));
}

static void warn_of_need(const Need *need)
{
    RulePass *pass = need->pass;
    const Use *use = need->use;
    const char *name = need->layer->built->cls->short_name;
    Stage stage = stage_of(need);
    if (stage == STAGE_BUILDING && (need->new_class->wraps || pass->edits_live_layers))
        return;
    Answer answer = is_met(need);
    if (answer == ANSWER_NO && stage == STAGE_LATER)
        hazard_report(pass, HAZARD_LOST_READ, use->at, need->attribute, name, lacker(need));
    else if (answer == ANSWER_UNKNOWN)
        hazard_report(pass, HAZARD_UNKNOWN_READ, use->at, need->attribute, name);
    else if (use->kind == USE_WRITE && need->new_class->wraps)
        hazard_report(pass, HAZARD_WRITE_TO_WRAPPER, use->at, use->name, name);
}

/* ---- Walks ---- */

/* The `weight` of `m.norm.weight`, where `m` is a member and the layer is held as `norm`. */
static const AstNode *read_through_holder(const Construction *built, const Use *walk)
{
    const Placement *placement = built->placements.items;
    const Class *tested = walk_tested_class(walk);
    for (const AstNode *node = walk->at.node; node->kind == AST_ATTRIBUTE; node = node->parent) {
        bool may_hold =
            node != walk->at.node || !tested || class_passes_test(placement->holder->cls, tested);
        if (node->attribute.attr == placement->name && node->parent->kind == AST_ATTRIBUTE &&
            may_hold)
            return node->parent;
    }
    return NULL;
}

bool walk_meets_new_class(RulePass *pass, const Use *walk, const NewClass *new_class)
{
    const Class *tested = walk_tested_class(walk);
    if (tested)
        return new_class_is_instance(new_class, tested);
    if (walk_reads_class_name(walk))
        return new_class->is_same || walk_may_pick_name(walk, new_class->name);
    Name asked = walk_asks_for(pass->rewrite->comp, walk);
    if (asked && asked != walk->name)
        return new_class_has_attribute(pass, new_class, asked) == ANSWER_YES;
    return !ast_ancestor(walk->at.node, AST_IF);
}

/* False if the walk is the same to the layer before and after the edit. */
static bool need_of_walk(const Use *walk, Need *need)
{
    const Construction *built = need->layer->built;
    const AstNode *read = walk->kind == USE_READ ? read_through_holder(built, walk) : NULL;
    if (read) {
        Use *inner = ARENA_NEW(need->pass->arena, Use);
        *inner = (Use){USE_READ, .at = {walk->at.module, read}, .name = read->attribute.attr,
                       .activation = walk->activation};
        *need = (Need){need->pass,
                       need->layer,
                       need->new_class,
                       inner,
                       needed_attribute(need->pass, need->layer, inner),
                       use_is_cautious(inner)};
        return need->attribute;
    }
    const Class *tested = walk_tested_class(walk);
    const ApiSymbol *base = need->pass->rewrite->framework->layer_base;
    if (walk->kind != USE_READ || !walk->name || !base || api_has_attribute(base, walk->name) ||
        str_starts_with(str_from(walk->name), "__") ||
        (tested && !class_passes_test(built->cls, tested)) || !built->cls->framework_base ||
        !api_has_attribute(built->cls->framework_base, walk->name))
        return false;
    *need = (Need){need->pass, need->layer, need->new_class, walk, walk->name};
    if (need->new_class->wraps && walk_is_shallow(walk))
        return stage_of(need) == STAGE_BUILDING;
    return walk_meets_new_class(need->pass, walk, need->new_class);
}

typedef VEC(Need) NeedVec;

static NeedVec needs_of(RulePass *pass, Layer *layer, const NewClass *new_class)
{
    static const unsigned kinds = 1U << USE_READ | 1U << USE_WRITE | 1U << USE_INDEX |
                                  1U << USE_ITERATE | 1U << USE_ESCAPE | 1U << USE_TYPE_TEST;
    NeedVec needs = {0};
    VEC_EACH (Use, use, &layer->built->uses) {
        if (kinds & 1U << use->kind)
            VEC_PUSH(pass->arena, &needs,
                     (Need){pass, layer, new_class, use, needed_attribute(pass, layer, use),
                            use->kind == USE_READ && use_is_cautious(use)});
    }
    bool keeps_weights = new_class->is_same && pass->rule->action != ACTION_SET_ARGS;
    if (keeps_weights || !(new_class->wraps || layer_has_state(pass, layer->built)))
        return needs;
    UseList walks = walks_over(pass->analysis, layer->built);
    VEC_EACH (const Use *, walk, &walks) {
        Need need = {pass, layer, new_class};
        if (need_of_walk(*walk, &need))
            VEC_PUSH(pass->arena, &needs, need);
    }
    return needs;
}

/* ---- Calls ---- */

static bool passes_one_input(const AstNode *call)
{
    return call->kind != AST_CALL ||
           (call->call.args.count == 1 && !call->call.keywords.count && !call_unpacks(call));
}

/* An Identity takes one input, and a hook sees only those that are passed by position. */
static const char *call_obstacle(const RulePass *pass, const Layer *layer, const AstNode *call)
{
    const Rule *rule = pass->rule;
    if (rule->action == ACTION_ERASE && !layer->is_kept && !passes_one_input(call))
        return "it is called with more than an input, which an Identity in its place would refuse";
    if (rule->action == ACTION_INSERT_BEFORE && pass->rewrite->framework->has_reliable_hooks &&
        call->kind == AST_CALL &&
        (rule->all_inputs ? call->call.keywords.count > 0
                          : call->call.args.count <= rule->index && !call_unpacks(call)))
        return "it is not given that input by position";
    return NULL;
}

static const char *use_obstacle(const RulePass *pass, const Layer *layer, const NewClass *new_class,
                                const Use *use)
{
    if (use->kind == USE_REBUILD && !new_class->is_same && !pass->edits_live_layers)
        return string_format(pass->arena, "%s builds another layer of its class",
                             place_in_words(pass, use->at));
    return use->kind == USE_CALL && !pass->edits_live_layers
               ? call_obstacle(pass, layer, use->at.node)
               : NULL;
}

/* Whether the rule's operation has to go into a subclass of the layer's class. */
static bool needs_subclass(const RulePass *pass)
{
    return (pass->rule->action == ACTION_REPLACE && rule_calls_old_layer(pass->rule)) ||
           (rule_inserts(pass->rule) && !pass->rewrite->framework->has_reliable_hooks);
}

/* Whether a hook that is added after an insert's own would run on the wrong side of it. */
static bool would_pass_insert(const Rule *rule, const Use *hook)
{
    const AstNode *call = hook->at.node->parent;
    if (rule->action == ACTION_INSERT_AFTER)
        return string_equal(hook->name, "register_forward_hook");
    return rule->action == ACTION_INSERT_BEFORE &&
           string_equal(hook->name, "register_forward_pre_hook") && call->kind == AST_CALL &&
           ast_keyword_value(call, "prepend");
}

/* A subclass gets outside the hooks only through `__call__`, which graph mode never runs. */
static bool check_hooks(RulePass *pass, Layer *layer)
{
    if (needs_subclass(pass) && !pass->rewrite->framework->has_reliable_hooks &&
        has_own_call(layer->built->cls))
        return layer_leave(pass, layer, HAZARD_CANNOT_EDIT, layer->built->cls->short_name,
                           "its own `__call__` would run around the new operation");
    UseList hooks = hooks_of(pass->analysis, layer->built);
    VEC_EACH (const Use *, hook, &hooks) {
        if (needs_subclass(pass) && !pass->rewrite->framework->has_reliable_hooks)
            return layer_leave(pass, layer, HAZARD_CANNOT_EDIT, layer->built->cls->short_name,
                               string_format(pass->arena,
                                             "the hook of %s would run around the new operation",
                                             place_in_words(pass, (*hook)->at)));
        if (would_pass_insert(pass->rule, *hook) && !has_own_call(layer->built->cls) &&
            (*hook)->activation && use_stage(pass->analysis, layer->built, *hook) == STAGE_BUILDING)
            VEC_PUSH(pass->arena, &layer->early_uses, *hook);
    }
    return true;
}

bool check_uses(RulePass *pass, Layer *layer, const NewClass *new_class)
{
    VEC_EACH (Use, use, &layer->built->uses) {
        const char *obstacle = use_obstacle(pass, layer, new_class, use);
        if (obstacle)
            return layer_leave(pass, layer, HAZARD_CANNOT_WRITE, layer->built->cls->short_name,
                               obstacle);
    }
    if (!check_hooks(pass, layer))
        return false;

    UseList keys = new_class->wraps ? uses_by_key(pass->analysis, layer->built) : (UseList){0};
    VEC_EACH (const Use *, key, &keys)
        VEC_PUSH(pass->arena, &layer->early_uses, *key);
    const Use *swap = new_class->wraps ? early_swap_of(pass->analysis, layer->built) : NULL;
    if (swap)
        VEC_PUSH(pass->arena, &layer->early_uses, swap);
    NeedVec needs = needs_of(pass, layer, new_class);
    /* What harms every writer comes first. */
    for (int early = 0; early < 2; early++) {
        VEC_EACH (Need, need, &needs) {
            if ((stage_of(need) == STAGE_BUILDING) == early && !check_need(need))
                return false;
        }
    }
    return true;
}

/* `F.linear(x, self.qkv.weight)` and `self.conv.forward(x)` go round whatever is tied to a call. */
static void warn_of_bypass(RulePass *pass, const Layer *layer)
{
    const Construction *built = layer->built;
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind != USE_READ)
            continue;
        bool skips_hook = string_equal(use->name, pass->rewrite->framework->entry) &&
                          (layer->subclassed ? layer->is_in_call : rule_inserts(pass->rule));
        if (skips_hook || (string_equal(use->name, "weight") && !layer_is_run(built) &&
                           use_stage(pass->analysis, layer->built, use) == STAGE_RUNNING))
            hazard_report(pass, HAZARD_CALL_BYPASSED, use->at, use->name, built->cls->short_name);
    }
}

/* Whether the use is over when the layer comes, or when its wrapper does. */
static bool precedes_wrapper(const Layer *layer, const Use *use)
{
    const AstNode *site = layer_site(layer).node;
    const AstNode *step = use_step_in(use, function_around(site));
    return (step && step->span.end < site->span.start) ||
           (layer->wrapped_in && use_step_in(use, layer->wrapped_in));
}

/* A walk that runs after the layer is wrapped also meets the layers that the wrapper adds. */
static void warn_of_initialisers(RulePass *pass, const Layer *layer, const NewClass *new_class)
{
    UseList loops = rule_layer_has_state(pass, layer_site(layer).module)
                        ? loops_over_weights(pass->analysis, layer->built)
                        : (UseList){0};
    VEC_EACH (const Use *, loop, &loops) {
        if (!precedes_wrapper(layer, *loop))
            hazard_report(pass, HAZARD_WRAPPER_INITIALISED, (*loop)->at, new_class->name);
    }
    UseList walks = walks_over(pass->analysis, layer->built);
    VEC_EACH (const Use *, item, &walks) {
        const Use *walk = *item;
        const Class *tested = walk_tested_class(walk);
        if (walk->kind != USE_READ || !string_equal(walk->name, "weight") ||
            use_stage(pass->analysis, layer->built, walk) != STAGE_BUILDING ||
            precedes_wrapper(layer, walk))
            continue;
        if (tested ? new_class_builds(pass, new_class, tested)
                   : walk_reads_class_name(walk) &&
                         walk_may_pick_name(walk, layer->built->cls->short_name) &&
                         new_class_builds(pass, new_class, layer->built->cls)) {
            hazard_report(pass, HAZARD_WRAPPER_INITIALISED, walk->at, new_class->name);
            return;
        }
    }
}

void warn_of_uses(RulePass *pass, const Layer *layer, const NewClass *new_class)
{
    NeedVec needs = needs_of(pass, (Layer *)layer, new_class);
    VEC_EACH (Need, need, &needs)
        warn_of_need(need);
    if (pass->rule->action != ACTION_SET_ARGS && (new_class->is_same || new_class->wraps))
        warn_of_bypass(pass, layer);
    if (pass->edits_live_layers && (rule_inserts(pass->rule) || rule_calls_old_layer(pass->rule)) &&
        (layer_has_hook(pass->analysis, layer->built) || has_own_call(layer->built->cls)))
        hazard_report(pass, HAZARD_NOT_COMPILABLE, layer->site, layer->built->cls->short_name);
    if (new_class->wraps && new_class->cls)
        warn_of_initialisers(pass, layer, new_class);
}
