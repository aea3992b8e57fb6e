/* Chains of layers that stand side by side in a Sequential. A chain is edited whole or not at all,
 * and a replaced link leaves an Identity, so that no child is renumbered. Where a variable holds a
 * link's class, the edits go under a test of it: see chain_guard.h. */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/reads.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/emit/layers/edits.h"
#include "compiler/rewrite/match/chain_guard.h"
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/plan/plan.h"

typedef struct {
    RulePass *pass;
    const MatchVec *links;
    Map chains; /* the expressions of the links, to their Chain */
} Finder;

typedef struct {
    EditTarget *targets; /* one for each link */
    bool needs_guard;    /* in some container, the links are not sure to be these */
    bool allows_guard;   /* whenever the classes are these, the layers stand side by side */
} Chain;

/* One child of a container, against one link. */
typedef struct {
    Verdict verdict;
    ConstructionVec layers;
    const AstNode *written; /* the child's expression, or NULL */
} Fit;

static bool is_placed(RulePass *pass, const Match *link, const Construction *built,
                      Verdict at_least)
{
    return match_place(pass, link, built) >= at_least &&
           match_place(pass, &pass->rule->match, built) >= at_least;
}

static Fit fit_link(RulePass *pass, const Match *link, const Element *element)
{
    Fit fit = {VERDICT_NO, .written = element->written.node};
    bool has_others = false;
    VALUE_EACH (atom, element->value) {
        const Construction *built = atom->kind == ATOM_INSTANCE ? atom->construction : NULL;
        const char *doubt = NULL;
        Verdict verdict = built && built->call.node && match_class(link, built->cls) &&
                                  is_placed(pass, link, built, VERDICT_SOMETIMES)
                              ? match_arguments(pass, link, built, &doubt)
                              : VERDICT_NO;
        if (verdict != VERDICT_NO)
            VEC_PUSH(pass->arena, &fit.layers, built);
        has_others |= verdict != VERDICT_YES && atom->kind != ATOM_EXTERNAL;
    }
    if (fit.layers.count)
        fit.verdict = has_others ? VERDICT_UNDECIDED : VERDICT_YES;
    return fit;
}

/* The statement `xs.append(item)` or `xs += [..., item, ...]`; NULL if it is listed otherwise. */
static const AstNode *adding_statement(const AstNode *item)
{
    const AstNode *holder = item->parent;
    const AstNode *statement = ast_statement_of(item);
    if (holder->kind == AST_CALL)
        return holder->parent == statement && statement->kind == AST_EXPR ? statement : NULL;
    return holder->kind == AST_LIST && holder->parent == statement &&
                   statement->kind == AST_AUG_ASSIGN
               ? statement
               : NULL;
}

/* Items of one list, or of two statements in a row that add to it. */
static bool are_written_together(const AstNode *first, const AstNode *second)
{
    if (!first || !second)
        return false;
    if (first->next_sibling == second ||
        (first->parent->kind == AST_TUPLE && first->parent->next_sibling == second->parent))
        return true;
    const AstNode *statement = adding_statement(first);
    if (!statement || first->next_sibling)
        return false;
    const AstList *block = ast_block_of(statement);
    size_t next = statement_index(statement) + 1;
    return next < block->count && adding_statement(second) == block->items[next];
}

static bool always_follows(const Element *first, const Element *second)
{
    if (first->unordered || second->unordered)
        return false;
    return !(first->optional || first->repeated || second->optional || second->repeated) ||
           are_written_together(first->written.node, second->written.node);
}

static size_t outermost_depth(RulePass *pass, const Construction *built)
{
    size_t depth = 0;
    while (depth < MAX_HELPER_DEPTH && target_origin(pass, built, depth + 1).node)
        depth++;
    return depth;
}

static const AstNode *link_expression(RulePass *pass, const Fit *fit)
{
    const Construction *built = fit->layers.items[0];
    return target_origin(pass, built, outermost_depth(pass, built)).node;
}

/* `if norm is not None:` or `if norm:`, which a guard on `norm` implies. */
static bool asks_for_callee(const AstNode *statement, const AstNode *call)
{
    const AstNode *test = statement->kind == AST_IF ? statement->branch.test : NULL;
    if (test && test->kind == AST_COMPARE && test->compare.ops.items[0] == OP_IS_NOT &&
        ast_is_constant(test->compare.comparators.items[0], CONSTANT_NONE))
        test = test->compare.left;
    return test && ast_equal(test, call->call.func);
}

/* Whether the statement after the one that ends a list with `first` appends `second`. */
static bool is_appended_next(const AstNode *first, const AstNode *second, const AstNode *call)
{
    const AstNode *statement = ast_statement_of(first);
    const AstList *block = ast_block_of(statement);
    size_t index = statement_index(statement) + 1;
    if (first->next_sibling || first->parent->parent != statement || index == block->count)
        return false;
    const AstNode *next = block->items[index];
    next = asks_for_callee(next, call) ? next->branch.body.items[0] : next;
    return next->kind == AST_EXPR && second->parent->parent == next;
}

/* Whether a link is built, and follows the one before, whenever that is and the classes fit. An
 * earlier rule may have put both under one guard. */
static bool follows_by_class(RulePass *pass, const Fit *before, const Fit *fit)
{
    const AstNode *first = before->written;
    const AstNode *second = fit->written;
    const AstNode *call = link_expression(pass, fit);
    if (!first || !second ||
        !(are_written_together(first, second) || is_appended_next(first, second, call)))
        return false;
    while (first->kind == AST_IF_EXP && second->kind == AST_IF_EXP &&
           ast_equal(first->if_exp.test, second->if_exp.test)) {
        first = first->if_exp.orelse;
        second = second->if_exp.orelse;
    }
    return first == link_expression(pass, before) && second == call;
}

static Chain *record_chain(Finder *finder, const Fit *fits)
{
    RulePass *pass = finder->pass;
    size_t count = finder->links->count;
    const void **nodes = ARENA_ARRAY(pass->arena, const void *, count);
    for (size_t i = 0; i < count; i++)
        nodes[i] = link_expression(pass, &fits[i]);
    Str key = {(const char *)nodes, count * sizeof *nodes};
    Chain *chain = map_get(&finder->chains, key);
    if (!chain) {
        chain = ARENA_NEW(pass->arena, Chain);
        *chain = (Chain){ARENA_ARRAY(pass->arena, EditTarget, count), .allows_guard = true};
        map_put(pass->arena, &finder->chains, key, chain);
    }
    EditTarget *targets = chain->targets;
    for (size_t i = 0; i < count; i++) {
        targets[i].depth = outermost_depth(pass, fits[i].layers.items[0]);
        targets[i].links = targets;
        VEC_EACH (const Construction *, built, &fits[i].layers) {
            Layer *layer = layers_find(pass, *built);
            layer = layer ? layer : layers_add(pass, *built);
            layer->is_gap = i > 0 && pass->rule->action == ACTION_REPLACE;
            VEC_PUSH(pass->arena, &targets[i].layers, layer);
        }
    }
    return chain;
}

static bool runs_in_order(RulePass *pass, const Construction *container)
{
    const ApiSymbol *base = container->cls->framework_base;
    return base && base->traits & API_SEQUENTIAL &&
           !entry_method(pass->analysis, container->cls).node;
}

/* As in `Sequential(*list(net.children())[:-1])`, where the cut may fall inside a chain. */
static bool is_taken_apart(RulePass *pass, const Construction *container)
{
    VEC_EACH (const Use, use, &container->uses) {
        const AstNode *at = use->at.node;
        bool is_sliced = at->kind == AST_SUBSCRIPT && at->subscript.slice->kind == AST_SLICE;
        for (; use->kind != USE_INDEX && !is_sliced && ast_is_expression(at); at = at->parent)
            is_sliced = at->kind == AST_SUBSCRIPT && at->subscript.slice->kind == AST_SLICE &&
                        (use->kind == USE_ITERATE || string_equal(use->name, "children"));
        if (is_sliced && use_stage(pass->analysis, container, use) != STAGE_LATER)
            return true;
    }
    return false;
}

/* Returns the index after a chain that starts at `start`, or 0. Children that may be absent are
 * passed over, which leaves the chain undecided. */
static size_t find_chain(Finder *finder, const Construction *container, const ElementVec *elements,
                         size_t start)
{
    RulePass *pass = finder->pass;
    Fit first = fit_link(pass, finder->links->items[0], &elements->items[start]);
    if (first.verdict == VERDICT_NO)
        return 0;
    Fit *fits = ARENA_ARRAY(pass->arena, Fit, finder->links->count);
    fits[0] = first;
    bool is_certain = first.verdict == VERDICT_YES && runs_in_order(pass, container);
    bool allows_guard =
        runs_in_order(pass, container) && !pass->edits_live_layers &&
        (pass->rule->action == ACTION_REPLACE || pass->rule->action == ACTION_ERASE);
    size_t at = start + 1;
    for (size_t link = 1; link < finder->links->count; at++) {
        if (at == elements->count)
            return 0;
        const Element *element = &elements->items[at];
        fits[link] = fit_link(pass, finder->links->items[link], element);
        bool follows = always_follows(element - 1, element);
        if (fits[link].verdict == VERDICT_NO && (follows || !element->optional))
            return 0;
        is_certain &= follows && fits[link].verdict == VERDICT_YES;
        allows_guard = allows_guard && fits[link].verdict != VERDICT_NO && !element->unordered &&
                       follows_by_class(pass, &fits[link - 1], &fits[link]);
        link += fits[link].verdict != VERDICT_NO;
    }
    const Construction *built = first.layers.items[0];
    if ((!is_certain && !allows_guard) || is_taken_apart(pass, container)) {
        if (!built->speculative)
            hazard_report(pass, HAZARD_UNDECIDED_CHAIN, built->call, built->cls->short_name);
        return 0;
    }
    Chain *chain = record_chain(finder, fits);
    chain->needs_guard |= !is_certain;
    chain->allows_guard &= allows_guard;
    return at;
}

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
            (!(*built)->placements.count || !is_placed(pass, link, *built, VERDICT_YES)))
            return false;
        VEC_EACH (Placement, placement, &(*built)->placements) {
            if (!runs_in_order(pass, placement->holder))
                return false;
        }
    }
    return true;
}

/* NULL if the chain needs none, or can have none. */
static const Code *guard_of(RulePass *pass, const Chain *chain, size_t count)
{
    BuiltLink *links = ARENA_ARRAY(pass->arena, BuiltLink, count);
    bool is_wanted = chain->needs_guard;
    for (size_t i = 0; i < count; i++) {
        const EditTarget *target = &chain->targets[i];
        if (!chain->allows_guard || !is_only_in_sequences(pass, target))
            return NULL;
        links[i] = (BuiltLink){target_built(target), target_at(pass, target).node};
        is_wanted |= !target_is_exclusive(pass, target) || link_may_vary(pass, &links[i]);
    }
    return is_wanted ? chain_guard(pass, links) : NULL;
}

/* Whether each of the target's layers is run only as this link. */
static bool is_only_link(RulePass *pass, const EditTarget *target)
{
    const AstNode *node = target_at(pass, target).node;
    const Match *link = pass->rule->match.chain.items[target - target->links];
    VEC_EACH (Layer *, layer, &target->layers) {
        const Construction *built = (*layer)->built;
        VEC_EACH (Placement, placement, &built->placements) {
            if (placement->at.node != built->placements.items[0].at.node)
                return false;
        }
        VEC_EACH (Use, use, &built->uses) {
            if (use->kind == USE_CALL)
                return false;
        }
        if ((*layer)->state != LAYER_PENDING || !is_placed(pass, link, built, VERDICT_YES) ||
            target_origin(pass, built, target->depth).node != node)
            return false;
    }
    return true;
}

static bool is_editable(RulePass *pass, const EditTarget *target, const Code *guard)
{
    if (!is_only_link(pass, target) || (!guard && !target_is_exclusive(pass, target))) {
        hazard_report(pass, HAZARD_SHARED_LINK, target_at(pass, target),
                      target_built(target)->cls->short_name);
        return false;
    }
    VEC_EACH (Layer *, layer, &target->layers) {
        bool is_first = target == target->links;
        if ((is_first && !plan_allows_action(pass, *layer)) || !plan_allows_swap(pass, *layer))
            return false;
        if ((*layer)->early_uses.count)
            return leave_used_early(pass, *layer);
    }
    return true;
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
static void leave_gap(RulePass *pass, const EditTarget *target, const Code *guard)
{
    Origin at = target_at(pass, target);
    edit_target(pass, target,
                replacement_for_gap(pass, (ReplacementKey){at.module, target_built(target)->cls}),
                guard);
    VEC_EACH (Layer *, layer, &target->layers) {
        (*layer)->state = LAYER_EDITED;
        (*layer)->site = at;
    }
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
    const Code *guard = guard_of(pass, chain, count);
    if (!guard && chain->needs_guard) {
        hazard_report(pass, HAZARD_UNDECIDED_CHAIN, at, target_built(targets)->cls->short_name);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_editable(pass, &targets[i], guard))
            return;
    }
    const Replacement *replacement = rule->action == ACTION_SET_ARGS
                                         ? NULL
                                         : replacement_for_layers(pass, at.module, &edited->layers);
    const char *obstacle = edit_target(pass, edited, replacement, guard);
    if (obstacle) {
        hazard_report(pass, HAZARD_CANNOT_WRITE, at, target_built(edited)->cls->short_name,
                      obstacle);
        return;
    }
    settle_edited(pass, &edited->layers, replacement, at);
    for (size_t i = 1;
         i < count && (rule->action == ACTION_REPLACE || rule->action == ACTION_ERASE); i++)
        leave_gap(pass, &targets[i], guard);
}

void edit_chains(RulePass *pass)
{
    Finder finder = {pass, &pass->rule->match.chain};
    VEC_EACH (const Construction *const, container, &pass->resolution->constructions) {
        const ApiSymbol *base = (*container)->cls->framework_base;
        ElementVec elements =
            base && base->traits & API_SEQUENTIAL ? resolve_elements(*container) : (ElementVec){0};
        for (size_t start = 0; start < elements.count;) {
            size_t end = find_chain(&finder, *container, &elements, start);
            start = end ? end : start + 1;
        }
    }
    VEC_EACH (const Construction *const, built, &pass->resolution->constructions) {
        if ((*built)->speculative && !layers_find(pass, *built))
            layers_add(pass, *built)->state = LAYER_IRRELEVANT;
    }
    MAP_EACH (entry, &finder.chains)
        edit_chain(pass, entry->value, finder.links->count);
}
