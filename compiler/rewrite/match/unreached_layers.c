/* Warnings for layers that may match, and that the submitted code does not build in plain sight. */
#include "compiler/rewrite/analysis/layer_arguments.h"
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

/* The first argument of `super(Block, self)`. */
static bool only_names_itself(const AstNode *name)
{
    return name->parent->kind == AST_CALL && ast_is_name(name->parent->call.func, "super");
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
        if (use->kind == USE_ESCAPE && (!use->speculative || !naming->constructions.count))
            hazard_report(pass,
                          goes_to_submitted_code(use) ? HAZARD_CLASS_NOT_FOLLOWED
                                                      : HAZARD_CLASS_ESCAPES,
                          naming->at, naming->cls->short_name, receiver_name(pass, use));
    }
    if (!is_consumed)
        hazard_report(pass, HAZARD_NEVER_BUILT, naming->at, naming->cls->short_name);
}

/* ---- Layers that the framework builds ---- */

static void check_inner_layer(RulePass *pass, const Construction *built, const Construction *whole,
                              const ApiInnerLayer *inner)
{
    const char *name = api_last_name(inner->layer);
    if (!inner->param) {
        hazard_report(pass, HAZARD_BUILT_INSIDE, whole->call, whole->cls->short_name, name);
        return;
    }
    json_t *wanted = json_string(inner->value);
    Verdict verdict = argument_verdict(pass->analysis, built, inner->param, wanted);
    json_decref(wanted);
    /* What only an outside caller's `**options` could ask for is that caller's own. */
    bool may_ask =
        argument_supply(pass->analysis, built, inner->param).last || built->arguments.open_unknown;
    if (verdict >= VERDICT_SOMETIMES ||
        (verdict == VERDICT_UNDECIDED && may_ask && !whole->speculative))
        hazard_report(pass, HAZARD_BUILT_BY_NAME, whole->call, whole->cls->short_name,
                      verdict == VERDICT_UNDECIDED ? "may build" : "builds", name, inner->param);
}

static void check_construction(RulePass *pass, const Match *match, const Construction *whole)
{
    const ApiSymbol *symbol = whole->cls->framework_base;
    const Construction *built = whole->base ? whole->base : whole;
    for (size_t i = 0; symbol && whole->call.node && i < symbol->inner_layer_count; i++) {
        if (match_symbol(match, symbol->inner_layers[i].layer) &&
            match_position(pass, match, whole->call))
            check_inner_layer(pass, built, whole, &symbol->inner_layers[i]);
    }
}

/* Whether a call of `nn.get_activation` may be given that name. */
static bool may_ask_for(const Invocation *invocation, const ApiInnerLayer *inner)
{
    VEC_EACH (Argument, argument, &invocation->arguments) {
        VALUE_EACH (atom,
                    string_equal(argument->name, inner->param) ? argument->value : (Value){0}) {
            if (atom->kind == ATOM_CONSTANT ? atom->constant->kind == CONSTANT_STR &&
                                                  str_is(atom->constant->text, inner->value)
                                            : !invocation->activation->speculative)
                return true;
        }
    }
    return false;
}

static void check_function(RulePass *pass, const Match *match, const Naming *naming)
{
    const ApiSymbol *function = naming->symbol;
    VEC_EACH (Use, use, &naming->uses) {
        if (use->kind != USE_CALL)
            continue;
        VEC_EACH (Invocation, invocation,
                  &resolve_call(pass->resolution, use->at.module, use->at.node)->invocations) {
            for (size_t i = 0; invocation->symbol == function && i < function->inner_layer_count;
                 i++) {
                const ApiInnerLayer *inner = &function->inner_layers[i];
                if (match_symbol(match, inner->layer) && may_ask_for(invocation, inner))
                    hazard_report(pass, HAZARD_BUILT_BY_NAME, use->at, api_last_name(function),
                                  "may build", api_last_name(inner->layer), inner->param);
            }
        }
    }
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

void warn_of_unreached(RulePass *pass, const Match *match)
{
    if (!may_mean_layer(pass, match))
        return;
    VEC_EACH (const Naming *const, item, &pass->resolution->namings) {
        const Naming *naming = *item;
        bool is_class = naming->cls && !naming->computed && match_class(match, naming->cls);
        bool is_factory = !naming->cls && naming->symbol && naming->symbol->inner_layer_count;
        if (is_class && match_position(pass, match, naming->at))
            check_naming(pass, naming);
        else if (is_factory && match_position(pass, match, naming->at))
            check_function(pass, match, naming);
    }
    for (size_t i = 0; !match->attrs.count && i < pass->resolution->constructions.count; i++)
        check_construction(pass, match, pass->resolution->constructions.items[i]);
    check_gaps(pass, match);
}
