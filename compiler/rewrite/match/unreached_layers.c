/* Warnings for layers that may match, and that the submitted code does not build in plain sight. */
#include "compiler/rewrite/match/layers.h"

/* ---- Classes that leave the submitted code ---- */

static const char *receiver_name(const RulePass *pass, const Use *use)
{
    Name name =
        use->other.count == 1 ? atom_qualified_name(pass->resolution, use->other.items[0]) : NULL;
    return name ? name : "code";
}

static bool goes_to_submitted_code(const Use *use)
{
    return use->other.count == 1 && use->other.items[0]->kind == ATOM_FUNCTION;
}

/* The first argument of `super(Block, self)`, or `Block.__name__ = ...`. */
static bool only_names_itself(const AstNode *name)
{
    const AstNode *parent = name->parent;
    return (parent->kind == AST_CALL && ast_is_name(parent->call.func, "super")) ||
           (parent->kind == AST_ATTRIBUTE && parent->context == CONTEXT_STORE);
}

Origin outside_consumer(const Naming *naming)
{
    VEC_EACH (Use, use, &naming->uses) {
        if (use->kind == USE_EXTERNAL && !use->speculative && use->at.node->kind == AST_CALL)
            return use->at;
    }
    return (Origin){0};
}

/* An edit where the class is built does not reach `block(act=act)`, with a block from outside. */
static void check_outside_consumer(RulePass *pass, const Naming *naming)
{
    Origin consumer = outside_consumer(naming);
    const Layer *layer = consumer.node && naming->constructions.count
                             ? layers_find(pass, naming->constructions.items[0])
                             : NULL;
    if (layer && layer->state == LAYER_EDITED && layer->site.node != naming->at.node)
        hazard_report(pass, HAZARD_CLASS_GOES_OUTSIDE, consumer, naming->cls->short_name);
}

static void check_naming(RulePass *pass, const Naming *naming)
{
    check_outside_consumer(pass, naming);
    bool is_consumed = naming->constructions.count > 0 || only_names_itself(naming->at.node);
    VEC_EACH (Use, use, &naming->uses) {
        is_consumed |= use->kind != USE_EXTERNAL;
        if (use->kind != USE_ESCAPE || (use->speculative && naming->constructions.count))
            continue;
        const char *receiver = receiver_name(pass, use);
        map_put_pointer(pass->arena, &pass->unsent_reported, receiver, pass);
        hazard_report(
            pass, goes_to_submitted_code(use) ? HAZARD_CLASS_NOT_FOLLOWED : HAZARD_CLASS_ESCAPES,
            naming->at, naming->cls->short_name, receiver);
    }
    if (!is_consumed)
        hazard_report(pass, HAZARD_NEVER_BUILT, naming->at, naming->cls->short_name);
}

/* ---- What the resolver did not follow ---- */

/* Whether the module that a computed name is looked up in has one of the match's classes. */
static bool may_hold_match(const Match *match, Name searched)
{
    const ApiSymbol *module = searched ? api_lookup(str_from(searched)) : NULL;
    for (size_t i = 0; module && i < module->member_count; i++) {
        const ApiSymbol *symbol = module->members[i].symbol;
        if (symbol->kind == API_LAYER && match_symbol(match, symbol))
            return true;
    }
    VEC_EACH (const char *const, type, &match->types) {
        if (!module && (!searched || str_starts_with(str_from(*type), searched)))
            return true;
    }
    return false;
}

/* Whether a test of the class, made by this rule or an earlier one, decides at run time. */
static bool is_under_guard(const RulePass *pass, Origin at)
{
    const AstNode *parent = at.node->parent;
    if (parent->kind == AST_COMPARE)
        return true;
    if (parent->kind != AST_CALL || parent->call.func != at.node)
        return false;
    VEC_EACH (const Construction *const, built,
              &resolve_call(pass->resolution, at.module, parent)->constructions) {
        const Layer *layer = layers_find(pass, *built);
        if (layer && layer->state == LAYER_EDITED)
            return true;
    }
    const AstNode *choice = ast_ancestor(parent, AST_IF_EXP);
    const AstNode *test = choice ? choice->if_exp.test : NULL;
    return test && test->kind == AST_COMPARE && ast_equal(test->compare.left, at.node);
}

static void check_gaps(RulePass *pass, const Match *match)
{
    Map unfinished = {0};
    VEC_EACH (Gap, gap, &pass->resolution->gaps) {
        const Module *module = gap->at.module;
        if (gap->speculative || !match_position(pass, match, gap->at))
            continue;
        if (gap->kind == GAP_COMPUTED_NAME) {
            if (may_hold_match(match, gap->name) && !is_under_guard(pass, gap->at))
                hazard_report(pass, HAZARD_COMPUTED_CLASS, gap->at);
        } else if (!map_get_pointer(&unfinished, module)) {
            map_put_pointer(pass->arena, &unfinished, module, (void *)module);
            hazard_report(pass, HAZARD_NOT_FOLLOWED, gap->at,
                          gap->kind == GAP_BUDGET ? "the work ran out" : "it is nested too deeply");
        }
    }
}

/* Whether the match can mean a layer at all, and not only a function or an operator. */
static bool may_mean_layer(const RulePass *pass, const Match *match)
{
    VEC_EACH (const char *const, type, &match->types) {
        const ApiSymbol *symbol = api_lookup(str_from(*type));
        const Class *cls = symbol ? NULL : resolve_class_named(pass->resolution, *type);
        if (symbol ? symbol->kind == API_LAYER : cls && match_class(match, cls))
            return true;
    }
    return false;
}

static void check_namings(RulePass *pass, const Match *match)
{
    VEC_EACH (const Naming *const, item, &pass->resolution->namings) {
        const Naming *naming = *item;
        if (naming->cls && !naming->computed && match_class(match, naming->cls) &&
            match_position(pass, match, naming->at))
            check_naming(pass, naming);
    }
}

void warn_of_unreached(RulePass *pass, const Match *match)
{
    if (may_mean_layer(pass, match)) {
        check_namings(pass, match);
        check_gaps(pass, match);
    }
    warn_of_built_elsewhere(pass, match);
}
