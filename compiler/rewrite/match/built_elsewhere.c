/* Layers that a class of the run holds, and that the framework, a context file or a library builds.
 */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/match/layers.h"
#include <string.h>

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

static bool is_inner_layer(const ApiSymbol *owner, const ApiSymbol *symbol)
{
    for (size_t i = 0; i < owner->inner_layer_count; i++) {
        if (owner->inner_layers[i].layer == symbol)
            return true;
    }
    return false;
}

/* A child that is no inner layer is of a private subclass, as the `out_proj` of attention is. */
static bool matches_child(const Match *match, const ApiSymbol *owner, const ApiChild *child)
{
    if (!child->symbol || !match_symbol(match, child->symbol))
        return false;
    if (child->symbol->kind != API_LAYER)
        return !match->attrs.count;
    bool is_exact = is_inner_layer(owner, child->symbol);
    return (is_exact || match->subclasses) && globs_admit(&match->attrs, dotted_last(child->path));
}

/* Whether the argument that chooses a child is left out, or names the default by a string. */
static bool may_keep_default(RulePass *pass, const Construction *built, const ApiChild *child)
{
    Supply supply = argument_supply(pass->analysis, built, child->param);
    json_t *name = json_string(api_last_name(child->symbol));
    Verdict is_named = argument_verdict(pass->analysis, built, child->param, name);
    json_decref(name);
    return !supply.last || !supply.is_certain || is_named >= VERDICT_SOMETIMES;
}

/* A subclass may put its own layer in a child's place. */
static bool is_overridden(const RulePass *pass, const Construction *whole, const char *path)
{
    Name first = intern(pass->rewrite->comp, (Str){path, strcspn(path, ".")});
    Value held = whole->cls->definition.node
                     ? resolve_instance_attribute(pass->resolution, whole, first)
                     : (Value){0};
    return held.count == 1 && held.items[0]->kind == ATOM_INSTANCE;
}

static void check_children(RulePass *pass, const Match *match, const Construction *built,
                           const Construction *whole)
{
    const ApiSymbol *owner = whole->cls->framework_base;
    for (size_t i = 0; i < owner->child_count; i++) {
        const ApiChild *child = &owner->children[i];
        if (matches_child(match, owner, child) && !is_overridden(pass, whole, child->path) &&
            (!child->param || may_keep_default(pass, built, child)))
            hazard_report(pass, HAZARD_BUILT_INSIDE, whole->call, whole->cls->short_name,
                          api_last_name(child->symbol));
    }
}

static void check_construction(RulePass *pass, const Match *match, const Construction *whole)
{
    const ApiSymbol *symbol = whole->cls->framework_base;
    if (!symbol || !(symbol->inner_layer_count || symbol->child_count || symbol->becomes) ||
        !whole->call.node || !match_position(pass, match, whole->call))
        return;
    const Construction *built = whole->base ? whole->base : whole;
    for (size_t i = 0; !match->attrs.count && i < symbol->inner_layer_count; i++) {
        if (match_symbol(match, symbol->inner_layers[i].layer))
            check_inner_layer(pass, built, whole, &symbol->inner_layers[i]);
    }
    check_children(pass, match, built, whole);
    if (symbol->becomes && match_symbol(match, symbol->becomes) &&
        !match_class(match, whole->cls) && match_place(pass, match, whole) != VERDICT_NO)
        hazard_report(pass, HAZARD_LAZY_LAYER, whole->call, whole->cls->short_name,
                      api_last_name(symbol->becomes));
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

/* ---- Layers that a context file builds ---- */

static Str package_of(Name name)
{
    return (Str){name, strcspn(name, ".")};
}

/* The top-level packages of the files that may be edited. */
static Map own_packages(const RulePass *pass)
{
    Map packages = {0};
    VEC_EACH (const Module *const, module, &pass->resolution->modules) {
        if ((*module)->file && !(*module)->is_context)
            map_put(pass->arena, &packages, package_of((*module)->name), pass->arena);
    }
    return packages;
}

static bool is_of_library(const Map *own, const Module *module)
{
    bool is_script = !module->is_package && !strchr(module->name, '.');
    return !is_script && !map_get(own, package_of(module->name));
}

typedef struct {
    RulePass *pass;
    const Map *own;
    const Construction *layer;
    Map seen;
} Ascent;

/* Where a class of the run comes by the layer: at its own statement, if a base class places it. */
static Origin own_place(const Placement *placement)
{
    bool is_own = placement->at.node && !placement->at.module->is_context;
    Origin place = is_own ? placement->at : placement->holder->cls->definition;
    return place.node && !place.module->is_context ? place : (Origin){0};
}

/* Goes up through containers and libraries' classes. A class of the project answers for itself. */
static void report_at_holders(Ascent *ascent, const Construction *built)
{
    RulePass *pass = ascent->pass;
    if (map_get_pointer(&ascent->seen, built))
        return;
    map_put_pointer(pass->arena, &ascent->seen, built, ascent);
    VEC_EACH (Placement, placement, &built->placements) {
        const Module *defined = placement->holder->cls->definition.module;
        Origin place = own_place(placement);
        /* A setter such as `set_output_embeddings` may hand any network the layer of any other. */
        if (placement->at.node && placement->at.module->is_context &&
            runs_later(pass->analysis, built, placement->activation))
            continue;
        if (place.node)
            hazard_report(pass, HAZARD_BUILT_IN_CONTEXT, place, ascent->layer->cls->short_name,
                          ascent->layer->call.module->file->path);
        else if (!defined || is_of_library(ascent->own, defined))
            report_at_holders(ascent, placement->holder);
    }
}

static void check_context_layers(RulePass *pass, const Map *own)
{
    VEC_EACH (Layer *const, item, &pass->layers) {
        const Layer *layer = *item;
        if (layer->is_of_context && layer->arguments != VERDICT_NO && !layer->built->speculative)
            report_at_holders(&(Ascent){pass, own, layer->built}, layer->built);
    }
}

/* ---- Layers of libraries that were not sent ---- */

static bool template_names(const Template *template, const char *last)
{
    for (size_t i = 0; template && i < template->names.count; i++) {
        const char *qualified = template->names.items[i].qualified;
        if (qualified && string_equal(dotted_last(qualified), last))
            return true;
    }
    return false;
}

/* The user knows what a rule itself builds or matches. */
static bool is_named_by_rules(const RulePass *pass, Name name)
{
    for (size_t i = 0; i < pass->rewrite->rule_count; i++) {
        if (template_names(pass->rewrite->rules[i].layer, dotted_last(name)))
            return true;
    }
    return match_has_type(&pass->rule->match, name);
}

static const ApiSymbol *first_framework_layer(const Match *match)
{
    VEC_EACH (const char *const, type, &match->types) {
        const ApiSymbol *symbol = api_lookup(str_from(*type));
        if (symbol && symbol->kind == API_LAYER)
            return symbol;
    }
    return NULL;
}

/* With `class` or `file`, a match cannot mean what a library's class builds and holds. */
static void check_unsent_layers(RulePass *pass, const Match *match, const Map *own)
{
    const ApiSymbol *sought = first_framework_layer(match);
    if (!sought || match->classes.count || match->files.count)
        return;

    VEC_EACH (const UnsentLayer, unsent, &pass->resolution->unsent_layers) {
        if (map_get_pointer(&pass->unsent_reported, unsent->name) ||
            map_get(own, package_of(unsent->name)) || *unsent->name == '.' ||
            is_named_by_rules(pass, unsent->name) || !match_position(pass, match, unsent->at))
            continue;
        map_put_pointer(pass->arena, &pass->unsent_reported, unsent->name, pass);
        hazard_report(pass, HAZARD_PERHAPS_IN_LIBRARY, unsent->at, unsent->name,
                      api_last_name(sought));
    }
}

void warn_of_built_elsewhere(RulePass *pass, const Match *match)
{
    if (!match->types.count)
        return;
    VEC_EACH (const Naming *const, item, &pass->resolution->namings) {
        const Naming *naming = *item;
        if (!naming->cls && naming->symbol && naming->symbol->inner_layer_count &&
            match_position(pass, match, naming->at))
            check_function(pass, match, naming);
    }
    VEC_EACH (const Construction *const, built, &pass->resolution->constructions)
        check_construction(pass, match, *built);
    Map own = own_packages(pass);
    check_context_layers(pass, &own);
    check_unsent_layers(pass, match, &own);
}
