/* Notes what each rule must do to the live layers. */
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/emit/layers/layers.h"
#include "compiler/rewrite/styles/messages.h"
#include "compiler/rewrite/styles/opt/plan.h"

enum {
    MAX_CONTAINERS = 16,
};

Str opt_site_key(Arena *arena, const Site *site)
{
    return str_from(string_format(arena, "%zu:%u", site->unit->index, site->offset));
}

MatchVec opt_links_of(Arena *arena, Rule *rule)
{
    MatchVec links = rule->match.chain;
    if (links.count == 0)
        VEC_PUSH(arena, &links, &rule->match);
    return links;
}

Matched opt_matched_constructions(Rewrite *rewrite)
{
    Map sites = {0};
    VEC_EACH (const Site, site, &rewrite->rule->sites)
        map_put(rewrite->arena, &sites, opt_site_key(rewrite->arena, site), &sites);
    Matched matched = {0};
    VEC_EACH (const Construction *const, built, &rewrite_resolution(rewrite)->constructions) {
        if (!(*built)->naming || (*built)->speculative)
            continue;
        Origin at = (*built)->naming->at;
        Site site = {rewrite_unit_of(rewrite, at.module->file),
                     rewrite_span_as_sent(rewrite, at.module->file, at.node->span).start};
        if (map_get(&sites, opt_site_key(rewrite->arena, &site)))
            VEC_PUSH(rewrite->arena, &matched, *built);
    }
    return matched;
}

static Step *current_step(Rewrite *rewrite)
{
    OptPlan *plan = rewrite->opt;
    Step *step = plan->steps.count > 0 ? plan->steps.items[plan->steps.count - 1] : NULL;
    if (step && step->rule == rewrite->rule)
        return step;
    step = ARENA_NEW(rewrite->arena, Step);
    *step = (Step){
        .rule = rewrite->rule,
        .framework = rewrite->framework,
        .number = (size_t)(rewrite->rule - rewrite->rules),
    };
    VEC_PUSH(rewrite->arena, &plan->steps, step);
    return step;
}

static bool takes_one_input(Rewrite *rewrite, const char *type)
{
    const ApiSymbol *symbol = api_lookup(str_from(type));
    const Class *cls = resolve_class_named(rewrite_resolution(rewrite), type);
    if (symbol || !cls)
        return symbol && symbol->inputs.count == 1 &&
               api_param(&symbol->inputs, symbol->inputs.items[0].name);
    Origin entry =
        resolve_method(cls, intern_string(rewrite->comp, rewrite->framework->entry), NULL);
    if (!entry.node)
        return cls->framework_base && takes_one_input(rewrite, cls->framework_base->name);
    const AstList *parameters = &entry.node->function.args->arguments.args;
    return parameters->count == 2 && !parameters->items[1]->next_sibling;
}

static bool all_take_one_input(Rewrite *rewrite, const Match *match)
{
    VEC_EACH (const char *const, type, &match->types) {
        if (!takes_one_input(rewrite, *type))
            return false;
    }
    return match->types.count > 0;
}

static bool is_held_by_network(const Construction *built)
{
    VEC_EACH (const Placement, placement, &built->placements) {
        if (!placement->holder || opt_may_be_layer(placement->holder->cls))
            return true;
    }
    return false;
}

/* One that a forward pass builds for itself is edited in the copy of that method. */
static bool is_kept_and_called(const Construction *built)
{
    bool is_called = false;
    VEC_EACH (const Use, use, &built->uses) {
        if (use->kind == USE_CALL && !use->speculative && ast_ancestor(use->at.node, AST_CLASS_DEF))
            is_called |= ast_ancestor(use->at.node, AST_FUNCTION_DEF) !=
                         ast_ancestor(built->call.node, AST_FUNCTION_DEF);
    }
    return is_called;
}

/* A global, a class variable or a field of a plain object is no part of the copy. */
static void warn_of_loose_layers(Rewrite *rewrite)
{
    Matched matched = opt_matched_constructions(rewrite);
    VEC_EACH (const Construction *const, built, &matched) {
        Origin at = (*built)->naming->at;
        if (!is_held_by_network(*built) && is_kept_and_called(*built))
            diag_report(rewrite->comp, &opt_layer_not_held, at.module->file, at.node->span);
    }
}

/* The text's edits let later rules see the new layers. They are dropped where they could reach the
 * methods, since the live layer would then be edited a second time. */
static void apply_to_text(RulePass *pass)
{
    Rewrite *rewrite = pass->rewrite;
    Rule *rule = rewrite->rule;
    pass->edits_live_layers = !rule_only_looks(rule);
    layers_apply(pass);
    VEC_EACH (const Site, site, &rule->sites)
        map_put(rewrite->arena, &rewrite->opt->layer_sites, opt_site_key(rewrite->arena, site),
                rule);
    if (rule->call || rule_inserts(rule))
        rewrite_discard(rewrite);
}

/* The attribute under which a submitted class holds the layer, or the containers around it. */
static const Placement *holding_attribute(const Construction *built)
{
    const Placement *placement = built->placements.items;
    for (int depth = 0;
         placement && !placement->holder->cls->definition.node && depth < MAX_CONTAINERS; depth++)
        placement = placement->holder->placements.items;
    return placement && placement->name ? placement : NULL;
}

static bool is_spared(const Step *step, const Placement *placement)
{
    VEC_EACH (const Spared, spared, &step->spared) {
        if (placement && spared->attribute == placement->name &&
            spared->holder == placement->holder->cls->short_name)
            return true;
    }
    return false;
}

/* A live layer is known by its attribute, so all that share one with a harmed layer stay too. */
static void spare_harmed(RulePass *pass, Step *step)
{
    VEC_EACH (Layer *const, layer, &pass->layers) {
        const Placement *placement =
            (*layer)->state == LAYER_HARMED ? holding_attribute((*layer)->built) : NULL;
        if (placement && !is_spared(step, placement))
            VEC_PUSH(pass->arena, &step->spared,
                     (Spared){placement->holder->cls->short_name, placement->name});
    }
    VEC_EACH (Layer *const, layer, &pass->layers) {
        if ((*layer)->state == LAYER_EDITED && is_spared(step, holding_attribute((*layer)->built)))
            layer_leave(pass, *layer, HAZARD_CANNOT_EDIT, (*layer)->built->cls->short_name,
                        "its attribute also holds a layer that has to stay");
    }
}

void opt_apply_layer_rule(RulePass *pass)
{
    Rewrite *rewrite = pass->rewrite;
    size_t errors = rewrite->comp->error_count;
    apply_to_text(pass);
    bool may_match = rewrite->rule->sites.count > 0 || pass->may_miss_layers;
    if (!pass->edits_live_layers || !may_match || rewrite->comp->error_count > errors)
        return;
    warn_of_loose_layers(rewrite);
    MatchVec links = opt_links_of(rewrite->arena, rewrite->rule);
    opt_check_layer_rule(rewrite, &links);
    if (rewrite->comp->error_count > errors)
        return;
    Step *step = current_step(rewrite);
    step->edits_layers = true;
    opt_leave_forgetful_subclasses(pass, step);
    spare_harmed(pass, step);
    step->takes_one_input = links.count > 1 || all_take_one_input(rewrite, links.items[0]);
    for (size_t i = 0; i < rewrite->unit_count && opt_needs_forward(step); i++) {
        Unit *unit = &rewrite->units[i];
        if (unit->framework == step->framework && opt_classes_of(rewrite, unit).count > 0)
            opt_write_forward(rewrite, unit, step);
    }
}

static bool is_literal(const AstNode *index)
{
    return (index->kind == AST_UNARY_OP ? index->unary_op.operand : index)->kind == AST_CONSTANT;
}

/* `self.blocks[0]`, with `self` however the method spells it; NULL if it needs other variables. */
static const char *spell_held_layer(Rewrite *rewrite, Unit *unit, const AstNode *callee)
{
    const AstNode *root = callee;
    while (root->kind == AST_ATTRIBUTE ||
           (root->kind == AST_SUBSCRIPT && is_literal(root->subscript.slice)))
        root = root->first_child;
    if (root == callee || !order_is_self(unit_scopes(rewrite, unit), root) ||
        root->span.start != callee->span.start)
        return NULL;
    Str path = source_slice(unit->file, (Span){root->span.end, callee->span.end});
    return string_format(rewrite->arena, "self%.*s", STR_ARG(path));
}

void opt_note_added_layers(const RulePass *pass)
{
    Rewrite *rewrite = pass->rewrite;
    if (pass->added_layers.count > 0)
        opt_check_construction(rewrite);
    VEC_EACH (const AddedLayer, added, &pass->added_layers) {
        Addition addition = {added->unit, added->class_def->class_def.name, added->attribute};
        VEC_EACH (const MatchedLayer, layer, &added->matched)
            VEC_PUSH(
                rewrite->arena, &addition.layers,
                (LayerCode){layer->label, spell_held_layer(rewrite, added->unit, layer->callee)});
        Step *step = current_step(rewrite);
        VEC_PUSH(rewrite->arena, &step->additions, addition);
    }
}
