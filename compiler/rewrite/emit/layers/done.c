/* Recognises layers that already have the form which the rule would give them, so that a result
 * can be sent back and stays as it is. */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/emit/layers/edits.h"
#include "compiler/rewrite/emit/layers/factory.h"
#include "compiler/rewrite/emit/layers/set_args.h"
#include "compiler/rewrite/plan/plan.h"

static const AstNode *call_around(const AstNode *node)
{
    const AstNode *parent = node->parent->kind == AST_KEYWORD ? node->parent->parent : node->parent;
    return parent->kind == AST_CALL && parent->call.func != node ? parent : NULL;
}

/* Whether a call is one that some rule puts around a layer. */
static bool is_wrapper(RulePass *pass, Origin call)
{
    VALUE_EACH (callee, resolve_call(pass->resolution, call.module, call.node)->callees) {
        bool is_pair = callee->kind == ATOM_CLASS && callee->cls->symbol &&
                       callee->cls->symbol->traits & API_SEQUENTIAL &&
                       call.node->call.args.count == 2;
        if (is_pair || callee->kind == ATOM_FUNCTION)
            return true;
    }
    for (size_t i = 0; i < pass->rewrite->rule_count; i++) {
        const Template *layer = pass->rewrite->rules[i].layer;
        if (layer &&
            template_matches(pass->rewrite, pass_unit(pass, call.module), layer, call.node, NULL))
            return true;
    }
    return false;
}

static bool wraps(RulePass *pass, const AstNode *outer, Origin inner)
{
    while (inner.node != outer) {
        inner.node = call_around(inner.node);
        if (!inner.node || !is_wrapper(pass, inner))
            return false;
    }
    return true;
}

/* Whether `whole`, which is or holds the layer's expression, is what the template would write. */
static bool is_form(RulePass *pass, const Construction *built, const Template *template, Origin at,
                    const AstNode *whole)
{
    const AstNode **found =
        ARENA_ARRAY(pass->arena, const AstNode *, template->placeholders.count + 1);
    if (!template_matches(pass->rewrite, pass_unit(pass, at.module), template, whole, found))
        return false;
    for (size_t i = 0; i < template->placeholders.count; i++) {
        const char *member = template->placeholders.items[i].member;
        if (whole == at.node && member &&
            found[i] != argument_in_call(pass->analysis, built, member))
            return false;
        if (whole != at.node && found[i] && span_contains(found[i]->span, at.node->span))
            return !member && wraps(pass, found[i], at);
    }
    return true;
}

static bool stands_in_form(RulePass *pass, const Construction *built,
                           const Replacement *replacement, Origin at)
{
    if (!replacement->template || (replacement->adapter && !replacement->adapter->is_defined))
        return false;
    AstKind kind = replacement->template->tree->root->kind;
    for (const AstNode *whole = at.node; !ast_is_statement(whole); whole = whole->parent) {
        if (whole->kind == kind && is_form(pass, built, replacement->template, at, whole))
            return true;
    }
    return false;
}

/* Tries each replacement that an earlier pass may have chosen. */
static bool any_replacement_stands(RulePass *pass, const Construction *built, Origin at)
{
    const Rule *rule = pass->rule;
    ReplacementKey key = {at.module, built->cls};
    if (rule_inserts(rule) && !rule->call &&
        stands_in_form(
            pass, built,
            replacement_for(pass, (ReplacementKey){at.module, built->cls, .nests = true}), at))
        return true;
    while (!stands_in_form(pass, built, replacement_for(pass, key), at)) {
        if (!rule_inserts(rule) ||
            !layer_has_attribute(pass, built, replacement_attribute(pass, key.serial++)))
            return false;
    }
    return true;
}

/* `self.head = Wrapper(self.head)`, or the same of an item in a loop. */
static bool takes_its_place(const AstNode *call)
{
    const AstNode *statement = call->parent;
    if (statement->kind != AST_ASSIGN)
        return false;
    const AstNode *assigned = statement->first_child;
    for (const AstNode *node = call; node; node = ast_next(node, call)) {
        if (ast_equal(node, assigned))
            return true;
    }
    return assigned->kind == AST_SUBSCRIPT && ast_ancestor(statement, AST_FOR);
}

static bool is_late_wrapper(RulePass *pass, const Construction *built, Origin call)
{
    if (!call.node || call.node->kind != AST_CALL)
        return false;
    const Replacement *replacement =
        replacement_for(pass, (ReplacementKey){call.module, built->cls});
    if (!template_wraps(replacement->template) ||
        (replacement->adapter && !replacement->adapter->is_defined) ||
        !template_matches(pass->rewrite, pass_unit(pass, call.module), replacement->template,
                          call.node, NULL))
        return false;
    VEC_EACH (Placement, placement, &built->placements) {
        const AstNode *placed = placement->at.node;
        bool is_of_wrapper = placement->holder->call.node == call.node ||
                             (placed && ast_statement_of(placed) == ast_statement_of(call.node));
        if (!is_of_wrapper)
            return takes_its_place(call.node);
    }
    return true;
}

/* A wrapper that goes on after the layer's early uses does not stand around its construction. */
static bool is_wrapped_later(RulePass *pass, const Construction *built)
{
    if (!template_wraps(pass->rule->layer) && !rule_inserts(pass->rule))
        return false;
    VEC_EACH (Placement, placement, &built->placements) {
        if (is_late_wrapper(pass, built, placement->holder->call))
            return true;
    }
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind != USE_CALL &&
            (is_late_wrapper(pass, built, use->at) ||
             (use->activation && is_late_wrapper(pass, built, use->activation->call))))
            return true;
    }
    return false;
}

static bool is_own_subclass(RulePass *pass, const Construction *built)
{
    for (const Class *cls = built->cls; cls != adapter_plain_class(cls);
         cls = cls->bases.items[0]) {
        const Class *owner = NULL;
        resolve_method(cls, intern_string(pass->rewrite->comp, "__call__"), &owner);
        ReplacementKey key = {cls->definition.module, cls->bases.items[0],
                              .is_in_call = owner == cls};
        do {
            const Adapter *adapter = replacement_for(pass, key)->adapter;
            if (adapter && adapter->is_defined && string_equal(adapter->name, cls->short_name))
                return true;
        } while (layer_has_attribute(pass, built, replacement_attribute(pass, key.serial++)));
    }
    return false;
}

static bool is_in_own_factory(RulePass *pass, const Construction *built)
{
    const AstNode *function = function_around(built->call.node);
    const Replacement *replacement =
        replacement_for(pass, (ReplacementKey){built->call.module, built->cls});
    if (!function || function->kind == AST_LAMBDA || !replacement->template ||
        !str_starts_with(str_from(function->function.name), replacement->factory_name))
        return false;
    const Adapter *factory = factory_for_replacement(pass, replacement);
    return factory && factory->is_defined && string_equal(factory->name, function->function.name);
}

/* Whether the attribute is named as `edit_at_calls` names a new layer. */
static bool follows_its_layer(RulePass *pass, const Placement *placement)
{
    const char *suffix = string_format(pass->arena, "_%s", rule_operation_name(pass));
    Str name = str_from(placement->name);
    if (pass->rule->name)
        return str_starts_with(name, pass->rule->name);
    if (!str_ends_with(name, suffix))
        return false;
    Name owner =
        intern(pass->rewrite->comp, str_slice(name, 0, name.length - str_from(suffix).length));
    VALUE_EACH (atom, resolve_instance_attribute(pass->resolution, placement->holder, owner)) {
        if (atom->kind == ATOM_INSTANCE && layers_find(pass, atom->construction))
            return true;
    }
    return false;
}

/* The new layer of an insert, if it is of the matched class, must not get an insert of its own. */
static bool is_inserted_layer(RulePass *pass, const Construction *built)
{
    const Template *layer = pass->rule->layer;
    if (!layer || !rule_acts_at_calls(pass->rule))
        return false;
    VEC_EACH (Placement, placement, &built->placements) {
        bool has_its_name = placement->name && (str_starts_with(str_from(placement->name),
                                                                replacement_attribute(pass, 0)) ||
                                                follows_its_layer(pass, placement));
        if (has_its_name && template_matches(pass->rewrite, pass_unit(pass, built->call.module),
                                             layer, built->call.node, NULL))
            return true;
    }
    return false;
}

/* What is left of a layer whose calls have all been replaced. */
static bool is_left_behind(RulePass *pass, const Construction *built)
{
    return pass->rule->action == ACTION_REPLACE && rule_acts_at_calls(pass->rule) &&
           built->placements.count && !layer_is_run(built) &&
           entry_method(pass->analysis, built->placements.items[0].holder->cls).node;
}

/* The attributes that a class hands to the rule's `call`, as in `checkpoint(self.block, x)`. */
static const Map *handed_attributes(RulePass *pass, Origin class_def)
{
    Map *names = map_get_pointer(&pass->handed_attributes, class_def.node);
    if (names)
        return names;
    names = ARENA_NEW(pass->arena, Map);
    map_put_pointer(pass->arena, &pass->handed_attributes, class_def.node, names);
    const Template *call = pass->rule->call;
    const AstNode **found = ARENA_ARRAY(pass->arena, const AstNode *, call->placeholders.count);
    Unit *unit = pass_unit(pass, class_def.module);
    for (const AstNode *node = class_def.node; node; node = ast_next(node, class_def.node)) {
        if (node->kind != call->tree->root->kind ||
            !template_matches(pass->rewrite, unit, call, node, found))
            continue;
        for (size_t i = 0; i < call->placeholders.count; i++) {
            const AstNode *layer =
                call->placeholders.items[i].kind == PLACEHOLDER_INPUT ? NULL : found[i];
            if (layer && layer->kind == AST_ATTRIBUTE)
                map_put_pointer(pass->arena, names, layer->attribute.attr, names);
        }
    }
    return names;
}

/* Once it is handed over in place of being called, its calls are no longer in sight. */
static bool is_handed_to_call(RulePass *pass, const Construction *built)
{
    if (!rule_calls_old_layer(pass->rule) || built->placements.count != 1)
        return false;
    const Placement *placement = &built->placements.items[0];
    bool is_handed = false;
    VEC_EACH (Use, use, &built->uses) {
        Unit *unit = pass_unit(pass, use->at.module);
        if (use->kind == USE_ESCAPE)
            is_handed |=
                template_matches(pass->rewrite, unit, pass->rule->call, use->at.node, NULL);
        else if (use->kind == USE_CALL && use->at.node->kind == AST_CALL &&
                 use->at.node->call.func->kind != AST_NAME)
            return false;
    }
    Origin holder = placement->holder->cls->definition;
    return is_handed || (holder.node && placement->name &&
                         map_get_pointer(handed_attributes(pass, holder), placement->name));
}

/* A factory that is entered as if from outside may be passed anything. */
static bool is_applied_by_all_callers(RulePass *pass, const Construction *built)
{
    if (!built->speculative || built->placements.count || !built->arguments.open_external)
        return false;
    bool has_caller = false;
    const CallSite *site = resolve_call(pass->resolution, built->call.module, built->call.node);
    VEC_EACH (const Construction *const, other, &site->constructions) {
        bool counts = !(*other)->speculative || (*other)->placements.count;
        if (counts && !set_args_is_applied(pass, *other))
            return false;
        has_caller |= counts;
    }
    return has_caller;
}

void settle_if_done(RulePass *pass, Layer *layer)
{
    const Construction *built = layer->built;
    if (pass->rule->action == ACTION_SET_ARGS) {
        if (set_args_is_applied(pass, built) || is_applied_by_all_callers(pass, built))
            layers_settle(pass, layer, LAYER_DONE, layer_site(layer));
        return;
    }
    if (is_inserted_layer(pass, built)) {
        layer->state = LAYER_DONE;
        return;
    }
    if (is_wrapped_later(pass, built) || class_is_edited(pass, built->cls) ||
        is_left_behind(pass, built) || is_handed_to_call(pass, built) ||
        is_own_subclass(pass, built) || is_in_own_factory(pass, built)) {
        layers_settle(pass, layer, LAYER_DONE, layer_site(layer));
        return;
    }
    for (size_t depth = 0; depth <= MAX_HELPER_DEPTH; depth++) {
        Origin at = target_origin(pass, built, depth);
        if (!at.node)
            return;
        if (any_replacement_stands(pass, built, at)) {
            layers_settle(pass, layer, LAYER_DONE, at);
            return;
        }
    }
}
