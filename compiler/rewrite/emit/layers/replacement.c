#include "compiler/rewrite/emit/layers/replacement.h"
#include "compiler/rewrite/analysis/hooks.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/plan/plan.h"

/* The last name of what the template calls, or its operator; NULL for anything else. */
static const char *outermost_name(const Template *template)
{
    const AstNode *root = template ? template->tree->root : NULL;
    if (root && root->kind == AST_BIN_OP)
        return operator_info(root->bin_op.op)->function;
    if (!root || root->kind != AST_CALL || template_placeholder_at(template, root->call.func))
        return NULL;
    const AstNode *callee = root->call.func;
    if (callee->kind == AST_ATTRIBUTE)
        return callee->attribute.attr;
    return callee->kind == AST_NAME ? callee->name.id : NULL;
}

const char *rule_operation_name(RulePass *pass)
{
    const Rule *rule = pass->rule;
    const char *name = rule->name ? rule->name : outermost_name(rule->layer);
    name = name ? name : outermost_name(rule->call);
    return snake_case(pass->arena, name ? name : "step");
}

const char *replacement_attribute(RulePass *pass, size_t serial)
{
    const Rule *rule = pass->rule;
    const char *prefix = rule->action == ACTION_INSERT_BEFORE  ? "pre_"
                         : rule->action == ACTION_INSERT_AFTER ? "post_"
                                                               : "";
    const char *name = rule->name
                           ? rule->name
                           : string_format(pass->arena, "%s%s", prefix, rule_operation_name(pass));
    return serial ? string_format(pass->arena, "%s_%zu", name, serial) : name;
}

static size_t count_held(RulePass *pass, const Construction *built, const char *name)
{
    size_t count = 0;
    VALUE_EACH (atom, resolve_instance_attribute(pass->resolution, built,
                                                 intern_string(pass->rewrite->comp, name)))
        count += atom->kind != ATOM_UNKNOWN;
    return count;
}

bool layer_has_attribute(RulePass *pass, const Construction *built, const char *name)
{
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind == USE_WRITE && string_equal(use->name, name))
            return true;
    }
    const Class *cls = built->cls;
    if (cls->framework_base && api_has_attribute(cls->framework_base, name))
        return true;
    /* A class that sets attributes by computed names would seem to have every one. */
    return cls->definition.node &&
           count_held(pass, built, name) > count_held(pass, built, "<none>");
}

static const Framework *framework_of(const RulePass *pass, const Class *cls)
{
    return cls->framework_base ? cls->framework_base->framework : pass->rewrite->framework;
}

static void by_identity(RulePass *pass, Replacement *replacement)
{
    const ApiSymbol *identity = framework_of(pass, replacement->key.cls)->identity;
    replacement->template =
        template_derive(pass->rewrite, string_format(pass->arena, "%s()", identity->name));
    replacement->takes_anything = true;
}

static void by_nesting(RulePass *pass, Replacement *replacement)
{
    const char *added = pass->rule->layer->text;
    bool is_first = pass->rule->action == ACTION_INSERT_BEFORE;
    const char *text = string_format(pass->arena, "%s(%s, %s)",
                                     framework_of(pass, replacement->key.cls)->sequential->name,
                                     is_first ? added : "$layer", is_first ? "$layer" : added);
    replacement->template = template_derive(pass->rewrite, text);
}

static void choose_insert(RulePass *pass, Replacement *replacement)
{
    const Rule *rule = pass->rule;
    const Class *cls = replacement->key.cls;
    bool is_container = cls->framework_base && cls->framework_base->traits & API_CONTAINER;
    if (replacement->key.nests) {
        by_nesting(pass, replacement);
    } else if (!is_container || !rule->layer) {
        bool hooks = framework_of(pass, cls)->has_reliable_hooks && !replacement->key.is_in_call;
        (hooks ? replacement_by_hook : replacement_by_subclass)(pass, replacement);
    } else if (rule->action == ACTION_INSERT_AFTER && !rule->call &&
               cls->framework_base->traits & API_SEQUENTIAL &&
               !entry_method(pass->analysis, cls).node) {
        replacement_by_appending(pass, replacement);
    } else {
        replacement->obstacle =
            "it is a container, so it cannot hold the new layer without running it "
            "or renumbering its children";
    }
}

static void choose(RulePass *pass, Replacement *replacement)
{
    const Rule *rule = pass->rule;
    const Class *cls = replacement->key.cls;
    if (rule->action == ACTION_REPLACE && !rule->call)
        replacement->template = rule->layer;
    else if (!framework_of(pass, cls)->root)
        replacement->obstacle = "no framework is known for it; set the `framework` option";
    else if (rule->action == ACTION_ERASE)
        by_identity(pass, replacement);
    else if (!template_runs_in_layer(pass, replacement->key.module, rule->call))
        replacement->obstacle =
            "`call` uses a local name, and not every call of the layer is written "
            "where that name is defined";
    else if (rule_inserts(rule))
        choose_insert(pass, replacement);
    else
        (rule_calls_old_layer(rule) ? replacement_by_subclass
                                    : replacement_by_new_class)(pass, replacement);
}

static const char *factory_name(RulePass *pass, const Class *cls)
{
    const char *old = snake_case(pass->arena, cls->short_name);
    const char *new = rule_operation_name(pass);
    if (pass->rule->action == ACTION_INSERT_BEFORE)
        return string_format(pass->arena, "%s_then_%s", new, old);
    if (pass->rule->action == ACTION_INSERT_AFTER)
        return string_format(pass->arena, "%s_then_%s", old, new);
    return string_format(pass->arena, "%s_for_%s", new, old);
}

const Replacement *replacement_for(RulePass *pass, ReplacementKey key)
{
    uintptr_t words[] = {(uintptr_t)key.module, (uintptr_t)key.cls, key.nests, key.is_in_call,
                         key.serial};
    Str bytes = {(const char *)words, sizeof words};
    Replacement *replacement = map_get(&pass->replacements, bytes);
    if (replacement)
        return replacement;
    replacement = ARENA_NEW(pass->arena, Replacement);
    *replacement = (Replacement){.key = key, .factory_name = factory_name(pass, key.cls)};
    choose(pass, replacement);
    if (!replacement->template && !replacement->obstacle)
        replacement->obstacle = "the rule's template cannot be used for it";
    map_put(pass->arena, &pass->replacements, (Str){str_copy(pass->arena, bytes), bytes.length},
            replacement);
    return replacement;
}

const Replacement *replacement_for_gap(RulePass *pass, ReplacementKey key)
{
    Replacement *replacement = ARENA_NEW(pass->arena, Replacement);
    replacement->key = key;
    by_identity(pass, replacement);
    return replacement;
}

/* A test of a network's `children()` would meet the Sequential in place of the layer. */
static bool is_ever_tested(RulePass *pass, const Class *cls)
{
    bool *answer = map_get_pointer(&pass->tested_classes, cls);
    if (answer)
        return *answer;
    answer = ARENA_NEW(pass->arena, bool);
    map_put_pointer(pass->arena, &pass->tested_classes, cls, answer);
    VEC_EACH (const Naming *, naming, &cls->namings) {
        VEC_EACH (Use, use, &(*naming)->uses)
            *answer |= use->kind == USE_TYPE_TEST || use->kind == USE_COMPARE;
    }
    return *answer;
}

/* A layer with no keys, which is only ever run by a Sequential, loses nothing by being wrapped. */
static bool can_nest(const Construction *built)
{
    const ApiSymbol *symbol = built->cls->symbol;
    if (!symbol || symbol->traits & (API_HAS_STATE | API_CONTAINER) || symbol->inputs.count != 1 ||
        holder_refuses_containers(built))
        return false;
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind != USE_CALL && use->kind != USE_EXTERNAL)
            return false;
    }
    return true;
}

/* A new `forward` runs inside the layer's hooks, and a new hook inside the class's own `__call__`.
 */
static bool needs_own_call(RulePass *pass, const Construction *built)
{
    const Rule *rule = pass->rule;
    bool is_around = rule->action == ACTION_REPLACE && rule_calls_old_layer(rule);
    if (!framework_of(pass, built->cls)->has_reliable_hooks || !(is_around || rule_inserts(rule)))
        return false;
    return has_own_call(built->cls) || (is_around && layer_has_hook(pass->analysis, built));
}

const Replacement *replacement_for_layers(RulePass *pass, const Module *module,
                                          const LayerVec *layers)
{
    const Rule *rule = pass->rule;
    ReplacementKey key = {module, layers->items[0]->built->cls,
                          .nests = rule_inserts(rule) && !rule->call};
    VEC_EACH (Layer *, layer, layers) {
        key.nests &= can_nest((*layer)->built);
        key.is_in_call |= needs_own_call(pass, (*layer)->built);
    }
    key.nests = key.nests && !is_ever_tested(pass, key.cls);
    bool adds_attribute = !key.nests && (rule_inserts(rule) || rule_calls_old_layer(rule));
    for (size_t i = 0; adds_attribute && i < layers->count; i++) {
        while (layer_has_attribute(pass, layers->items[i]->built,
                                   replacement_attribute(pass, key.serial)))
            key.serial++;
    }
    return replacement_for(pass, key);
}
