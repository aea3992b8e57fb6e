/* Edits where layers are built: the call itself, the call under a guard, or a helper's call. */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/emit/layers/edits.h"
#include "compiler/rewrite/emit/layers/factory.h"
#include "compiler/rewrite/emit/layers/set_args.h"
#include "compiler/rewrite/match/guard.h"
#include "compiler/rewrite/text/syntax.h"

static const char unreachable_arguments[] =
    "the rule needs arguments of it that cannot be named where it is built";
static const char skipped_effect[] =
    "the expression that picks its class also has an effect, which an edit would skip";

void settle_edited(RulePass *pass, const LayerVec *layers, const Replacement *replacement,
                   Origin site)
{
    if (replacement)
        adapter_define(pass, replacement->adapter);
    if (replacement && replacement->script_obstacle)
        hazard_report(pass, HAZARD_NOT_SCRIPTABLE, site, replacement->key.cls->short_name,
                      replacement->script_obstacle);
    VEC_EACH (Layer *, layer, layers) {
        (*layer)->subclassed = replacement && replacement->subclasses;
        (*layer)->is_in_call = replacement && replacement->key.is_in_call;
        layers_settle(pass, *layer, LAYER_EDITED, site);
        VEC_EACH (const Use *, use, &(*layer)->idle_uses)
            edit_remove_statement(pass_unit(pass, (*use)->at.module)->edits,
                                  ast_statement_of((*use)->at.node));
    }
}

/* ---- One target ---- */

/* `New($args, key=value)`: the call keeps its layout and its comments. */
static bool extends_call(const Template *template)
{
    const AstNode *root = template->tree->root;
    if (root->kind != AST_CALL || root->call.args.count != 1 || call_unpacks(root))
        return false;
    const Placeholder *first = template_placeholder_at(template, root->call.args.items[0]);
    return first && first == template->placeholders.items && first->kind == PLACEHOLDER_ARGS;
}

static bool keyword_may_repeat(RulePass *pass, const EditTarget *target, const Template *template)
{
    if (!extends_call(template))
        return false;
    AST_EACH (keyword, template->tree->root->call.keywords) {
        Name name = keyword->keyword.name;
        VEC_EACH (Layer *, layer, &target->layers) {
            const Construction *built = (*layer)->built;
            Supply supply = argument_supply(pass->analysis, built, name);
            if (constructor_param(pass->analysis, built->cls, name) &&
                (supply.last || !supply.is_certain) && !target_written(pass, target, name))
                return true;
        }
    }
    return false;
}

static void extend_call(RulePass *pass, const EditTarget *target, const Template *template,
                        const TemplateValue *values)
{
    Origin at = target_at(pass, target);
    Unit *unit = pass_unit(pass, at.module);
    const AstNode *root = template->tree->root;
    AST_EACH (keyword, root->call.keywords) {
        Code *value = template_expand_part(pass->rewrite, unit, at.node, template,
                                           keyword->keyword.value, values);
        const AstNode *written = target_written(pass, target, keyword->keyword.name);
        Code *argument = code_format(pass->arena, "%s=", keyword->keyword.name);
        code_append(argument, value, PRECEDENCE_LAMBDA);
        if (written)
            edit_expression(unit->edits, written, value);
        else
            edit_append_argument(unit->edits, at.node, argument);
    }
    edit_expression(
        unit->edits, at.node->call.func,
        template_expand_part(pass->rewrite, unit, at.node, template, root->call.func, values));
}

static void replace_target(RulePass *pass, Origin at, const Code *code, const Code *guard)
{
    Code *guarded = code_create(pass->arena);
    guarded->precedence = PRECEDENCE_CONDITIONAL;
    if (guard) {
        code_append(guarded, code, PRECEDENCE_OR);
        code_puts(guarded, " if ");
        code_append(guarded, guard, PRECEDENCE_OR);
        code_puts(guarded, " else ");
        code_expression(guarded, at.node, PRECEDENCE_CONDITIONAL);
    }
    edit_expression(pass_unit(pass, at.module)->edits, at.node, guard ? guarded : code);
}

static bool edit_plainly(RulePass *pass, const EditTarget *target, const Replacement *replacement,
                         const Code *guard)
{
    Origin at = target_at(pass, target);
    bool in_place = !guard && target->depth == 0;
    const Code *code = NULL;
    if (replacement) {
        const Template *template = replacement->template;
        const TemplateValue *values = target_values(pass, target, template);
        if (!values || keyword_may_repeat(pass, target, template))
            return false;
        if (in_place && !target_built(target)->partial && extends_call(template)) {
            extend_call(pass, target, template, values);
            return true;
        }
        code =
            template_expand(pass->rewrite, pass_unit(pass, at.module), at.node, template, values);
    } else if (!guard && target->depth > 0 && set_args_through_helpers(pass, target)) {
        return true;
    } else if (set_args_fits(pass, target)) {
        if (in_place) {
            set_args_in_place(pass, target);
            return true;
        }
        code = set_args_call(pass, target);
    }
    if (code)
        replace_target(pass, at, code, guard);
    return code;
}

/* A callable that takes the same arguments as the class; NULL if there can be none. */
static Code *stand_in(RulePass *pass, const EditTarget *target, const Replacement *replacement)
{
    Origin at = target_at(pass, target);
    if (replacement && replacement->takes_anything)
        return template_expand_part(pass->rewrite, pass_unit(pass, at.module), at.node,
                                    replacement->template,
                                    replacement->template->tree->root->call.func, NULL);
    VEC_EACH (Layer *, layer, &target->layers) {
        if ((*layer)->built->partial || target->depth > 0)
            return NULL;
    }
    Adapter *factory = replacement
                           ? factory_for_replacement(pass, replacement)
                           : factory_for_set_args(pass, at.module, target_built(target)->cls);
    adapter_define(pass, factory && replacement ? replacement->adapter : NULL);
    adapter_define(pass, factory);
    return factory ? code_format(pass->arena, "%s", factory->name) : NULL;
}

const char *edit_target(RulePass *pass, const EditTarget *target, const Replacement *replacement,
                        const Code *guard)
{
    if (replacement && replacement->obstacle)
        return replacement->obstacle;
    /* `table[options.pop("type")](**options)`: a new callee would leave the key among the
     * arguments. */
    bool callee_has_effect = expression_consumes(target_at(pass, target).node->call.func);
    if (callee_has_effect && replacement && rule_drops_old_layer(pass->rule))
        return skipped_effect;
    if (edit_plainly(pass, target, replacement, guard))
        return NULL;
    if (callee_has_effect)
        return skipped_effect;
    Code *callee = stand_in(pass, target, replacement);
    if (!callee)
        return unreachable_arguments;
    Origin at = target_at(pass, target);
    if (!guard) {
        edit_expression(pass_unit(pass, at.module)->edits, at.node->call.func, callee);
        return NULL;
    }
    Code *call = code_create(pass->arena);
    code_append(call, callee, PRECEDENCE_ATOM);
    code_puts(call, "(");
    code_span(call, span_of_arguments(at.module->file, at.node));
    code_puts(call, ")");
    replace_target(pass, at, call, guard);
    return NULL;
}

/* ---- Choosing targets ---- */

static const CallSite *building_call(RulePass *pass, const EditTarget *target)
{
    Origin call = target_built(target)->call;
    return resolve_call(pass->resolution, call.module, call.node);
}

/* None is no alternative: calling it raises. */
static bool gives_only(Value callees, const Class *cls)
{
    VALUE_EACH (callee, callees) {
        const Atom *inner = atom_unwrapped(callee);
        if (inner->kind != ATOM_CONSTANT &&
            (inner->kind != ATOM_CLASS || (cls && inner->cls != cls)))
            return false;
    }
    return true;
}

/* All that the building call gives by way of the target. */
static const ConstructionVec *given_at(RulePass *pass, const EditTarget *target)
{
    const CallSite *site = building_call(pass, target);
    if (target->depth == 0)
        return &site->constructions;
    Map *by_depth = map_get_pointer(&pass->given_at, site);
    if (!by_depth) {
        by_depth = ARENA_ARRAY(pass->arena, Map, MAX_HELPER_DEPTH + 1);
        map_put_pointer(pass->arena, &pass->given_at, site, by_depth);
    }
    Map *by_node = &by_depth[target->depth];
    for (size_t i = 0, count = by_node->count ? 0 : site->constructions.count; i < count; i++) {
        const Construction *built = site->constructions.items[i];
        const AstNode *node = target_origin(pass, built, target->depth).node;
        ConstructionVec *given = node ? map_get_pointer(by_node, node) : NULL;
        if (node && !given) {
            given = ARENA_NEW(pass->arena, ConstructionVec);
            map_put_pointer(pass->arena, by_node, node, given);
        }
        if (given)
            VEC_PUSH(pass->arena, given, built);
    }
    const ConstructionVec *given = map_get_pointer(by_node, target_at(pass, target).node);
    return given ? given : &site->constructions;
}

static bool is_edited_where_named(const Layer *layer)
{
    return layer->state == LAYER_EDITED && !layer->wrapped_in && !layer->is_kept &&
           !layer->is_moved;
}

/* Whether the target also gives an instance that must stay. Those of another class, and those
 * whose class an edit has already changed, do not count if a guard will test the class. */
static bool gives_others(RulePass *pass, const EditTarget *target, bool tests_class)
{
    const Class *cls = target_built(target)->cls;
    const ConstructionVec *given = given_at(pass, target);
    VEC_EACH (const Construction *const, built, given) {
        const Layer *layer = layers_find(pass, *built);
        bool is_harmless =
            layer && layer->state == LAYER_DONE && pass->rule->action == ACTION_SET_ARGS;
        bool is_other_class = (*built)->cls != cls || (layer && is_edited_where_named(layer));
        if (is_other_class ? !tests_class : !layers_may_edit(pass, *built) && !is_harmless)
            return true;
    }
    return false;
}

bool target_is_exclusive(RulePass *pass, const EditTarget *target)
{
    return gives_only(building_call(pass, target)->real_callees, NULL) &&
           !gives_others(pass, target, false);
}

static bool is_guarded(const LayerVec *layers)
{
    VEC_EACH (Layer *, layer, layers) {
        if ((*layer)->guarded)
            return true;
    }
    return false;
}

static Code *both(Arena *arena, Code *left, Code *right)
{
    if (!left || !right)
        return left ? left : right;
    Code *code = code_create(arena);
    code->precedence = PRECEDENCE_AND;
    code_append(code, left, PRECEDENCE_AND);
    code_puts(code, " and ");
    code_append(code, right, PRECEDENCE_AND);
    return code;
}

/* Whether an edit can be confined to the target's layers; if so, `guard` gets the test, if any. */
static bool confine(RulePass *pass, const EditTarget *target, Code **guard)
{
    const Construction *built = target_built(target);
    if (target->depth > 0)
        return !is_guarded(&target->layers) && target_is_exclusive(pass, target);
    if (gives_others(pass, target, true))
        return false;
    bool is_certain = guard_facts(pass, &pass->rule->match, built).knows_class ||
                      (gives_only(building_call(pass, target)->callees, built->cls) &&
                       !gives_others(pass, target, false));
    Code *on_class = is_certain ? NULL : guard_on_class(pass, &target->layers);
    if (!is_certain && !on_class && !target_is_exclusive(pass, target))
        return false;
    *guard = both(pass->arena, on_class,
                  is_guarded(&target->layers) ? guard_on_arguments(pass, &target->layers) : NULL);
    return true;
}

/* ---- Layers that the building function goes on to use ---- */

/* Whether a def ends by returning its first parameter, and returns nothing else. */
static bool returns_first_parameter(Origin def)
{
    const AstNode *function = def.node;
    const AstNode *first =
        function->kind == AST_FUNCTION_DEF ? function->function.args->first_child : NULL;
    if (!first || first->kind != AST_ARG ||
        scopes_variable(def.module->scopes, first)->definitions.count != 1)
        return false;
    for (const AstNode *node = function; node; node = ast_next(node, function)) {
        if (node->kind == AST_RETURN && function_around(node) == function &&
            !ast_is_name(node->wrapper.value, first->arg.name))
            return false;
    }
    return function->function.body.items[function->function.body.count - 1]->kind == AST_RETURN;
}

static bool returns_its_layer(const RulePass *pass, Origin call)
{
    Value callees = resolve_call(pass->resolution, call.module, call.node)->callees;
    const Atom *callee = callees.count == 1 ? callees.items[0] : NULL;
    if (callee && callee->kind == ATOM_FUNCTION)
        return !callee->receiver.count && returns_first_parameter(callee->definition);
    return callee && callee->kind == ATOM_FOREIGN && callee->symbol &&
           api_returns_layer(callee->symbol);
}

/* The last expression that gives the layer in its function: `weight_norm(nn.Linear())`, or the last
 * read of the variable that it is assigned to. */
static const AstNode *last_carrier(const RulePass *pass, Origin at)
{
    const AstNode *parent = at.node->parent;
    if (parent->kind == AST_CALL && parent->call.args.count &&
        parent->call.args.items[0] == at.node &&
        returns_its_layer(pass, (Origin){at.module, parent}))
        return last_carrier(pass, (Origin){at.module, parent});
    bool is_named = parent->kind == AST_ASSIGN && parent->assign.targets.count == 1 &&
                    parent->first_child->kind == AST_NAME;
    const Variable *variable =
        is_named ? scopes_variable(at.module->scopes, parent->first_child) : NULL;
    if (!variable || variable->definitions.count != 1 || variable->captured ||
        !variable->uses.count)
        return at.node;
    const AstNode *last = variable->uses.items[variable->uses.count - 1];
    bool runs_once = ast_block_of(ast_statement_of(last)) == ast_block_of(parent);
    return runs_once && last->parent->kind != AST_ATTRIBUTE
               ? last_carrier(pass, (Origin){at.module, last})
               : at.node;
}

/* Whether the early uses are over, and the layer is held nowhere yet, once `carrier` has run. */
static bool follows_early_uses(const EditTarget *target, const AstNode *carrier)
{
    VEC_EACH (Layer *const, layer, &target->layers) {
        VEC_EACH (const Use *const, use, &(*layer)->early_uses) {
            const AstNode *step = use_step_in(*use, function_around(carrier));
            if (!step || step->span.end > carrier->span.end)
                return false;
        }
        VEC_EACH (Placement, placement, &(*layer)->built->placements) {
            const AstNode *placed = placement->at.node;
            if (placed && function_around(placed) == function_around(carrier) &&
                ast_statement_of(placed)->span.end <= carrier->span.start)
                return false;
        }
    }
    return true;
}

static bool is_used_early(const LayerVec *layers)
{
    VEC_EACH (Layer *, layer, layers) {
        if ((*layer)->early_uses.count)
            return true;
    }
    return false;
}

static void try_carrier(RulePass *pass, const EditTarget *target)
{
    Origin at = target_at(pass, target);
    const AstNode *carrier = last_carrier(pass, at);
    const Replacement *replacement = replacement_for_layers(pass, at.module, &target->layers);
    if (!template_wraps(replacement->template) || is_guarded(&target->layers) ||
        !target_is_exclusive(pass, target) || !follows_early_uses(target, carrier))
        return;
    const TemplateValue *values =
        wrapper_values(pass, &target->layers, replacement->template, code_of(pass->arena, carrier),
                       carrier->kind == AST_NAME);
    if (!values)
        return;
    Unit *unit = pass_unit(pass, at.module);
    edit_expression(unit->edits, carrier,
                    template_expand(pass->rewrite, unit, carrier, replacement->template, values));
    settle_edited(pass, &target->layers, replacement, at);
}

bool leave_used_early(RulePass *pass, Layer *layer)
{
    const Use *last = layer->early_uses.items[layer->early_uses.count - 1];
    return layer_leave(pass, layer, HAZARD_USED_WHILE_BUILT, layer->built->cls->short_name,
                       place_in_words(pass, last->at));
}

/* ---- All targets ---- */

static void try_target(RulePass *pass, const EditTarget *target)
{
    Code *guard = NULL;
    Origin at = target_at(pass, target);
    if (!at.module->is_context && is_used_early(&target->layers)) {
        try_carrier(pass, target);
        return;
    }
    if (at.module->is_context || !confine(pass, target, &guard))
        return;
    bool sets_args = pass->rule->action == ACTION_SET_ARGS;
    const Replacement *replacement =
        sets_args ? NULL : replacement_for_layers(pass, at.module, &target->layers);
    const char *obstacle = edit_target(pass, target, replacement, guard);
    if (!obstacle) {
        settle_edited(pass, &target->layers, replacement, at);
        return;
    }
    hazard_report(pass, HAZARD_CANNOT_WRITE, at, target_built(target)->cls->short_name, obstacle);
    VEC_EACH (Layer *, layer, &target->layers)
        (*layer)->state = LAYER_LEFT;
}

/* The pending layers, by their expression at that depth and their class. */
static Map targets_at_depth(RulePass *pass, size_t depth)
{
    Map targets = {0};
    VEC_EACH (Layer *, layer, &pass->layers) {
        const Construction *built = (*layer)->built;
        const AstNode *node =
            (*layer)->state == LAYER_PENDING ? target_origin(pass, built, depth).node : NULL;
        if (!node)
            continue;
        const void *words[] = {node, built->cls};
        Str key = {(const char *)words, sizeof words};
        EditTarget *target = map_get(&targets, key);
        if (!target) {
            target = ARENA_NEW(pass->arena, EditTarget);
            target->depth = depth;
            map_put(pass->arena, &targets, (Str){str_copy(pass->arena, key), key.length}, target);
        }
        VEC_PUSH(pass->arena, &target->layers, *layer);
    }
    return targets;
}

/* A layer that only unsubmitted code could build is not worth a warning of its own. */
static void warn_of_shared(RulePass *pass, const EditTarget *target)
{
    bool has_real_layer = false;
    VEC_EACH (const Construction *const, built, &building_call(pass, target)->constructions)
        has_real_layer |= !(*built)->speculative;
    VEC_EACH (Layer *, layer, &target->layers) {
        const Construction *built = (*layer)->built;
        (*layer)->state = LAYER_LEFT;
        if ((*layer)->early_uses.count)
            leave_used_early(pass, *layer);
        else if ((!built->speculative || !has_real_layer) && (*layer)->arguments != VERDICT_NO)
            hazard_report(pass, HAZARD_SHARED_SITE, built->call, built->cls->short_name);
    }
}

static void warn_of_context(RulePass *pass, const EditTarget *target)
{
    VEC_EACH (Layer *const, layer, &target->layers)
        hazard_report(pass, HAZARD_CANNOT_WRITE, layer_site(*layer),
                      (*layer)->built->cls->short_name,
                      "it is built in a file that is only context");
}

void edit_at_constructions(RulePass *pass)
{

    for (size_t depth = 0; depth <= MAX_HELPER_DEPTH; depth++) {
        Map targets = targets_at_depth(pass, depth);
        MAP_EACH (entry, &targets)
            try_target(pass, entry->value);
    }
    edit_at_ends(pass, true);
    Map left = targets_at_depth(pass, 0);
    MAP_EACH (entry, &left) {
        if (target_at(pass, entry->value).module->is_context)
            warn_of_context(pass, entry->value);
        else
            warn_of_shared(pass, entry->value);
    }
}
