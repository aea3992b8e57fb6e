#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/analysis/aliases/call_aliases.h"
#include "compiler/rewrite/analysis/hooks.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/placements.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/match/guard.h"
#include "compiler/rewrite/match/nodes.h"
#include <string.h>

enum {
    MAX_CONTAINER_DEPTH = 16,
    MAX_PROOFS = 8, /* for one layer, that a place which matches takes all its objects */
};

bool match_symbol(const Match *match, const ApiSymbol *symbol)
{
    VEC_EACH (Match *const, exception, &match->exceptions) {
        if (match_is_only_types(*exception) && match_symbol(*exception, symbol))
            return false;
    }
    if (match_has_type(match, symbol->name))
        return true;
    for (const ApiSymbol *const *base = symbol->bases; match->subclasses && *base; base++) {
        if (match_has_type(match, (*base)->name))
            return true;
    }
    return false;
}

static bool is_generated_subclass(const Class *cls)
{
    if (!cls->definition.node || cls->bases.count != 1)
        return false;
    const AstNode *first = cls->definition.node->class_def.body.items[0];
    return ast_is_docstring(first) && strstr(cls->short_name, cls->bases.items[0]->short_name) &&
           str_ends_with(first->wrapper.value->constant.text, SUBCLASS_PROMISE);
}

const Class *adapter_plain_class(const Class *cls)
{
    while (is_generated_subclass(cls))
        cls = cls->bases.items[0];
    return cls;
}

static bool is_layer_class(const Match *match, const Class *cls)
{
    if (cls->framework_base && cls->framework_base->kind == API_LAYER)
        return true;
    /* A class from another library is taken for a layer if a rule names it. */
    return match->types.count && !cls->symbol && (!cls->definition.node || cls->has_unknown_base);
}

bool match_class(const Match *match, const Class *cls)
{
    if (!is_layer_class(match, cls))
        return false;
    VEC_EACH (Match *const, exception, &match->exceptions) {
        if (match_is_only_types(*exception) && match_class(*exception, cls))
            return false;
    }
    if (match_has_type(match, cls->name) || match_has_type(match, adapter_plain_class(cls)->name))
        return true;
    if (!match->subclasses)
        return false;
    VEC_EACH (const Class *, ancestor, &cls->mro) {
        if (match_has_type(match, (*ancestor)->name))
            return true;
    }
    return cls->framework_base && match_symbol(match, cls->framework_base);
}

static bool admits_class_name(const RulePass *pass, const Match *match, const char *name)
{
    return globs_admit(&match->classes, name) && rewrite_admits_class(pass->rewrite, name);
}

static const char *class_around(const AstNode *node)
{
    const AstNode *class_def = node ? ast_ancestor(node, AST_CLASS_DEF) : NULL;
    return class_def ? class_def->class_def.name : NULL;
}

/* The holder's own class, or the base class in whose code the layer is placed. */
static bool admits_holder(const RulePass *pass, const Match *match, const Construction *holder,
                          const AstNode *at)
{
    if (!holder)
        return admits_class_name(pass, match, class_around(at));
    if (admits_class_name(pass, match, holder->cls->short_name))
        return true;
    const char *written_in = class_around(at);
    VEC_EACH (const Class *, ancestor, &holder->cls->mro) {
        if ((*ancestor)->definition.node && string_equal((*ancestor)->short_name, written_in))
            return admits_class_name(pass, match, written_in);
    }
    return false;
}

static Verdict attribute_verdict(const Match *match, const Placement *placement)
{
    if (globs_admit(&match->attrs, placement->name))
        return VERDICT_YES;
    if (placement->name)
        return VERDICT_NO;
    if (placement->kind != PLACED_IN_CONTAINER)
        return VERDICT_UNDECIDED;
    ElementVec elements = resolve_elements(placement->holder);
    bool is_named = placement->element < elements.count && elements.items[placement->element].named;
    return is_named ? VERDICT_UNDECIDED : VERDICT_NO;
}

static Verdict better(Verdict left, Verdict right)
{
    return left > right ? left : right;
}

static Verdict holder_verdict(const RulePass *pass, const Match *match, const Construction *built,
                              Verdict named, int depth);

/* Looks through the framework's containers. `named` is the verdict on the keys so far. */
static Verdict placement_verdict(const RulePass *pass, const Match *match,
                                 const Placement *placement, Verdict named, int depth)
{
    const Construction *holder = placement->holder;
    Verdict here = better(named, attribute_verdict(match, placement));
    if (!holder->cls->definition.node)
        return holder_verdict(pass, match, holder, here, depth + 1);
    return admits_holder(pass, match, holder, placement->at.node) ? here : VERDICT_NO;
}

/* An object matches by any of its places. Where those disagree, one that matches has to take all
 * the objects that `built` stands for. */
static Verdict holder_verdict(const RulePass *pass, const Match *match, const Construction *built,
                              Verdict named, int depth)
{
    if (built->placements.count == 0 || depth == MAX_CONTAINER_DEPTH)
        return admits_holder(pass, match, built->owner, built->call.node) ? named : VERDICT_NO;
    const Placement *matching[MAX_PROOFS];
    size_t count = 0;
    Verdict best = VERDICT_NO;
    bool all_match = named == VERDICT_YES || !placements_may_omit_some(built);
    VEC_EACH (Placement, placement, &built->placements) {
        Verdict here = placement_verdict(pass, match, placement, named, depth);
        best = better(best, here);
        all_match &= here == VERDICT_YES || placement_is_passing(placement);
        if (here == VERDICT_YES && count < MAX_PROOFS)
            matching[count++] = placement;
    }
    if (best != VERDICT_YES || all_match)
        return best;
    for (size_t i = 0; i < count; i++) {
        if (placement_takes_all(pass->resolution, built, matching[i]))
            return VERDICT_YES;
    }
    return VERDICT_SOMETIMES;
}

static Verdict place_verdict(RulePass *pass, const Match *match, const Construction *built)
{
    Layer layer = {.built = built};
    if (!globs_admit(&match->files, layer_site(&layer).module->file->path))
        return VERDICT_NO;
    if (!match->attrs.count && !match->classes.count && !pass->rewrite->options.classes.count)
        return VERDICT_YES;
    return holder_verdict(pass, match, built, match->attrs.count ? VERDICT_NO : VERDICT_YES, 0);
}

Verdict match_place(RulePass *pass, const Match *match, const Construction *built)
{
    Verdict verdict = place_verdict(pass, match, built);
    VEC_EACH (Match *const, exception, &match->exceptions) {
        if (verdict == VERDICT_NO || !match_class(*exception, built->cls))
            continue;
        Verdict place = place_verdict(pass, *exception, built);
        Verdict arguments = match_arguments(pass, *exception, built, &(const char *){NULL});
        if (place == VERDICT_YES && arguments == VERDICT_YES)
            verdict = VERDICT_NO;
        else if (place != VERDICT_NO && arguments != VERDICT_NO && verdict == VERDICT_YES)
            verdict = VERDICT_SOMETIMES;
    }
    return verdict;
}

bool match_position(const RulePass *pass, const Match *match, Origin at)
{
    const char *name = class_around(at.node);
    return globs_admit(&match->files, at.module->file->path) &&
           (!name || admits_class_name(pass, match, name));
}

Verdict match_arguments(RulePass *pass, const Match *match, const Construction *built,
                        const char **doubt)
{
    GuardFacts facts = guard_facts(pass, match, built);
    Verdict worst = facts.excludes ? VERDICT_NO : VERDICT_YES;
    const char *name = NULL;
    json_t *wanted = NULL;
    json_object_foreach ((json_t *)match->args, name, wanted) {
        Verdict verdict = guard_knows_argument(&facts, name)
                              ? VERDICT_YES
                              : argument_verdict(pass->analysis, built, name, wanted);
        if (verdict < worst) {
            worst = verdict;
            *doubt = name;
        }
    }
    return worst;
}

/* The submitted classes and defs that a template names. */
static void note_definitions(RulePass *pass, const Template *template, Map *definitions)
{
    if (!template)
        return;
    VEC_EACH (TemplateName, name, &template->names) {
        const AstNode *node = name->node;
        if (!name->qualified || !framework_owning(str_from(name->qualified))) {
            Name last = node->kind == AST_ATTRIBUTE ? node->attribute.attr : node->name.id;
            map_put(pass->arena, definitions, str_from(last), (void *)node);
        }
    }
}

/* What a new layer builds inside itself is no part of the network that the rule sees. Editing it
 * would make `nn.Linear` -> `LowRank($layer)` recurse without end. */
static bool is_part_of_new_layer(const Map *definitions, const Construction *built)
{
    const Activation *activation = definitions->count ? built->activation : NULL;
    for (; activation; activation = activation->caller) {
        const AstNode *function = activation->function.node;
        const char *name = ast_is_function(function) ? function->function.name : NULL;
        if (activation->cls)
            name = activation->cls->short_name;
        if (name && map_get(definitions, str_from(name)))
            return true;
    }
    return false;
}

/* `super().forward(x)` is a part of a call that has already begun. */
static bool continues_own_pass(const AstNode *call)
{
    const AstNode *callee = call->kind == AST_CALL ? call->call.func : NULL;
    const AstNode *object =
        callee && callee->kind == AST_ATTRIBUTE ? callee->attribute.value : NULL;
    return object && object->kind == AST_CALL && ast_is_name(object->call.func, "super");
}

static bool is_only_called_in_match(RulePass *pass, const Construction *built)
{
    bool is_called = false;
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind == USE_CALL && continues_own_pass(use->at.node))
            continue;
        bool is_admitted = use->at.node->kind == AST_CALL && !use->at.module->is_context &&
                           match_admits(pass, &pass->rule->match, pass_unit(pass, use->at.module),
                                        body_around(use->at.node));
        bool runs_entry =
            use->kind == USE_READ && string_equal(use->name, pass->rewrite->framework->entry);
        if ((use->kind == USE_CALL && !is_admitted) || runs_entry ||
            (use->kind == USE_ESCAPE && runs_first_argument(pass->analysis, use->at)))
            return false;
        is_called |= use->kind == USE_CALL;
    }
    VEC_EACH (Placement, placement, &built->placements) {
        const ApiSymbol *base = placement->holder->cls->framework_base;
        if (placement->kind == PLACED_IN_LAYER ||
            (base && base->traits & API_SEQUENTIAL && !placement_is_passing(placement)))
            return false;
    }
    return is_called;
}

/* Whether the layer has a hook or a second name, or a call of it may call another kind, as in a
 * loop. */
static bool needs_more_than_calls(RulePass *pass, const Construction *built)
{
    if ((pass->rule->match.attrs.count && built->placements.count > 1) ||
        (rule_drops_old_layer(pass->rule) && layer_has_hook(pass->analysis, built)))
        return true;
    VEC_EACH (Use, use, &built->uses) {
        VALUE_EACH (callee,
                    use->kind == USE_CALL
                        ? resolve_call(pass->resolution, use->at.module, use->at.node)->callees
                        : (Value){0}) {
            if (callee->kind == ATOM_INSTANCE &&
                !match_class(&pass->rule->match, callee->construction->cls))
                return true;
        }
    }
    return false;
}

/* If a match picks every call of a layer, it picks the layer. A new layer beside it is still one
 * for each call, where the calls can say that. */
static Verdict match_by_calls(RulePass *pass, const Construction *built)
{
    const Rule *rule = pass->rule;
    if (!is_only_called_in_match(pass, built) ||
        (rule->layer && rule_acts_at_calls(rule) && !needs_more_than_calls(pass, built)))
        return VERDICT_NO;
    return match_place(pass, &(Match){.attrs = rule->match.attrs}, built) == VERDICT_YES
               ? VERDICT_YES
               : VERDICT_NO;
}

/* Whether a class of the source holds it, in however many of the framework's containers. */
static bool has_holder(const Construction *built, int depth)
{
    VEC_EACH (Placement, placement, &built->placements) {
        if (placement->holder->cls->definition.node ||
            (depth < MAX_CONTAINER_DEPTH && has_holder(placement->holder, depth + 1)))
            return true;
    }
    return false;
}

static void consider(RulePass *pass, const Construction *built, const Map *definitions)
{
    const Match *match = &pass->rule->match;
    if (is_part_of_new_layer(definitions, built))
        return;
    Verdict place =
        pass->picks_by_calls ? match_by_calls(pass, built) : match_place(pass, match, built);
    if (place == VERDICT_UNDECIDED && !built->speculative)
        hazard_report(pass, HAZARD_UNDECIDED_ATTRIBUTE, built->call, built->cls->short_name);
    if (place < VERDICT_SOMETIMES) {
        /* A helper, entered as if from outside, says nothing of where its result goes. */
        if (built->speculative && !has_holder(built, 0))
            layers_add(pass, built)->state = LAYER_IRRELEVANT;
        return;
    }
    if (guard_facts(pass, match, built).excludes)
        return;
    const char *doubt = NULL;
    Verdict arguments = match_arguments(pass, match, built, &doubt);
    if (place == VERDICT_YES || rule_only_looks(pass->rule))
        layers_add(pass, built)->arguments = arguments;
    else if (arguments != VERDICT_NO)
        hazard_report(pass, HAZARD_SHARED_SITE, built->call, built->cls->short_name);
}

static const void *call_of(const Layer *layer)
{
    return layer->built->call.node;
}

static void drop_doubtful(RulePass *pass, Layer *layer, bool has_real_layer)
{
    const Construction *built = layer->built;
    bool is_hypothetical = built->speculative && has_real_layer;
    layer->state =
        is_hypothetical && layer->arguments != VERDICT_NO ? LAYER_IRRELEVANT : LAYER_LEFT;
    if (is_hypothetical || layer->arguments == VERDICT_NO)
        return;
    const char *doubt = NULL;
    match_arguments(pass, &pass->rule->match, built, &doubt);
    hazard_report(pass, HAZARD_UNDECIDED_ARGUMENTS, built->call, built->cls->short_name, doubt);
}

/* The layers of one call go under a guard if their arguments differ and can be tested. */
static void sort_by_arguments(RulePass *pass, const LayerVec *layers)
{
    Verdict best = VERDICT_NO;
    bool all_match = true;
    bool has_real_layer = false;
    VEC_EACH (Layer *, layer, layers) {
        best = better(best, (*layer)->arguments);
        all_match &= (*layer)->arguments == VERDICT_YES;
        has_real_layer |= !(*layer)->built->speculative;
    }
    if (all_match)
        return;
    bool forbids = rule_only_looks(pass->rule);
    bool is_guarded = !forbids && best >= VERDICT_SOMETIMES && guard_on_arguments(pass, layers);
    VEC_EACH (Layer *, layer, layers) {
        (*layer)->guarded = is_guarded;
        if (!is_guarded && (*layer)->arguments < (forbids ? VERDICT_SOMETIMES : VERDICT_YES))
            drop_doubtful(pass, *layer, has_real_layer);
    }
}

void match_collect(RulePass *pass)
{
    Map definitions = {0};
    note_definitions(pass, pass->rule->layer, &definitions);
    note_definitions(pass, pass->rule->call, &definitions);
    Map verdicts = {0};
    static const bool yes = true;
    static const bool no = false;
    VEC_EACH (const Construction *const, built, &pass->resolution->constructions) {
        const Class *cls = (*built)->cls;
        const bool *matches = map_get_pointer(&verdicts, cls);
        if (!matches) {
            matches = match_class(&pass->rule->match, cls) ? &yes : &no;
            map_put_pointer(pass->arena, &verdicts, cls, (void *)matches);
        }
        if (*matches && (*built)->call.node)
            consider(pass, *built, &definitions);
    }
    if (!pass->rule->match.args)
        return;
    Map calls = layers_group(pass, call_of);
    MAP_EACH (call, &calls)
        sort_by_arguments(pass, call->value);
}
