#include "compiler/rewrite/emit/layers/chain_finder.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/reads.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/analysis/walks.h"
#include "compiler/rewrite/match/layers.h"

typedef struct {
    RulePass *pass;
    const MatchVec *links;
    Map chains; /* the expressions of the links, to their Chain */
} Finder;

/* One child of a container, against one link. */
typedef struct {
    Verdict verdict;
    ConstructionVec layers;
    bool may_be_given;      /* an outside caller may pass another layer for it */
    const AstNode *written; /* the child's expression, or NULL */
} Fit;

bool link_is_placed(RulePass *pass, const Match *link, const Construction *built, Verdict at_least)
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
                                  link_is_placed(pass, link, built, VERDICT_SOMETIMES)
                              ? match_arguments(pass, link, built, &doubt)
                              : VERDICT_NO;
        if (verdict != VERDICT_NO)
            VEC_PUSH(pass->arena, &fit.layers, built);
        has_others |= verdict != VERDICT_YES && atom->kind != ATOM_EXTERNAL;
        /* If it only chooses the class of a call, a guard can test that. */
        fit.may_be_given |= atom->kind == ATOM_EXTERNAL && fit.written &&
                            fit.written->kind != AST_CALL && fit.written->kind != AST_IF_EXP;
    }
    if (fit.layers.count)
        fit.verdict = has_others || fit.may_be_given ? VERDICT_UNDECIDED : VERDICT_YES;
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

bool runs_in_order(RulePass *pass, const Construction *container)
{
    const ApiSymbol *base = container->cls->framework_base;
    return base && base->traits & API_SEQUENTIAL &&
           !entry_method(pass->analysis, container->cls).node;
}

static bool is_slice(const AstNode *node)
{
    return node->kind == AST_SUBSCRIPT && node->subscript.slice->kind == AST_SLICE;
}

/* As in `Sequential(*list(net.children())[:-1])`, where the cut may fall inside a chain. */
static bool is_taken_apart(RulePass *pass, const Construction *container)
{
    VEC_EACH (const Use, use, &container->uses) {
        bool lists = use->kind == USE_ITERATE || string_equal(use->name, "children");
        const AstNode *at = use->at.node;
        while (lists && !is_slice(at) && ast_is_expression(at))
            at = at->parent;
        if (is_slice(at) && use_stage(pass->analysis, container, use) != STAGE_LATER)
            return true;
    }
    return false;
}

/* Whether later code may put a child between the links, or in the place of one. */
static bool is_rearranged(RulePass *pass, const ElementVec *elements, const Fit *fits)
{
    VEC_EACH (const Element, element, elements) {
        if (element->unordered)
            return true;
    }
    for (size_t i = 0; i < pass->rule->match.chain.count; i++) {
        if (early_swap_of(pass->analysis, fits[i].layers.items[0]))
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
    if ((!is_certain && !allows_guard) || is_taken_apart(pass, container) ||
        is_rearranged(pass, elements, fits)) {
        bool matters = !built->speculative;
        for (size_t link = 0; link < finder->links->count; link++)
            matters |= fits[link].may_be_given;
        if (matters)
            hazard_report(pass, HAZARD_UNDECIDED_CHAIN, built->call, built->cls->short_name);
        return 0;
    }
    Chain *chain = record_chain(finder, fits);
    VEC_PUSH(pass->arena, &chain->stands, (Stand){container, start});
    chain->needs_guard |= !is_certain;
    chain->allows_guard &= allows_guard;
    return at;
}

static bool stands_before(const Construction *first, const Construction *second)
{
    VEC_EACH (const Placement, one, &first->placements) {
        VEC_EACH (const Placement, other, &second->placements) {
            if (one->kind == PLACED_IN_CONTAINER && one->holder == other->holder &&
                one->element < other->element)
                return true;
        }
    }
    return false;
}

/* `Sequential(conv) + Sequential(norm)` has a chain that neither of the two has. */
static void report_chain_across(Finder *finder, const Element *elements)
{
    const Construction *first = NULL;
    const Construction *last = NULL;
    bool is_across = false;
    for (size_t link = 0; link < finder->links->count; link++) {
        Fit fit = fit_link(finder->pass, finder->links->items[link], &elements[link]);
        if (fit.verdict == VERDICT_NO)
            return;
        is_across |= last && !stands_before(last, fit.layers.items[0]);
        last = fit.layers.items[0];
        first = first ? first : last;
    }
    if (is_across && !first->speculative)
        hazard_report(finder->pass, HAZARD_UNDECIDED_CHAIN, first->call, first->cls->short_name);
}

Map find_chains(RulePass *pass)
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
    VEC_EACH (const Atom *const, join, &pass->resolution->joins) {
        ElementVec elements = resolve_items(*join);
        for (size_t start = 0; start + finder.links->count <= elements.count; start++)
            report_chain_across(&finder, elements.items + start);
    }
    VEC_EACH (const Construction *const, built, &pass->resolution->constructions) {
        if ((*built)->speculative && !layers_find(pass, *built))
            layers_add(pass, *built)->state = LAYER_IRRELEVANT;
    }
    return finder.chains;
}
