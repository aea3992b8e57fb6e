/* Whether an edit adds, removes or renames checkpoint keys. */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/plan/checks.h"
#include "compiler/rewrite/plan/new_class.h"

static bool class_has_state(RulePass *pass, const Class *cls);
static bool code_makes_state(RulePass *pass, Origin definition);

static bool call_makes_state(RulePass *pass, Origin call)
{
    const AstNode *callee = call.node->call.func;
    Str name = str_from(callee->kind == AST_ATTRIBUTE ? callee->attribute.attr
                        : callee->kind == AST_NAME    ? callee->name.id
                                                      : "");
    if (str_starts_with(name, "Parameter") || str_is(name, "register_buffer") ||
        str_is(name, "register_parameter"))
        return true;
    VALUE_EACH (atom, resolve_call(pass->resolution, call.module, call.node)->callees) {
        const Atom *inner = atom_unwrapped(atom);
        bool is_layer = inner->kind == ATOM_CLASS && inner->cls->is_network;
        if (is_layer ? class_has_state(pass, inner->cls)
                     : inner->kind == ATOM_FUNCTION && !inner->cls &&
                           code_makes_state(pass, inner->definition))
            return true;
    }
    return false;
}

static bool code_makes_state(RulePass *pass, Origin definition)
{
    bool *answer = map_get_pointer(&pass->stateful_code, definition.node);
    if (answer)
        return *answer;
    answer = ARENA_NEW(pass->arena, bool);
    map_put_pointer(pass->arena, &pass->stateful_code, definition.node, answer);
    for (const AstNode *node = definition.node; node && !*answer;
         node = ast_next(node, definition.node))
        *answer =
            node->kind == AST_CALL && call_makes_state(pass, (Origin){definition.module, node});
    return *answer;
}

/* Whether submitted code, of the class or of its bases but not those of `except`, makes keys. */
static bool adds_state(RulePass *pass, const Class *cls, const Class *except)
{
    for (size_t i = 0; cls && i < cls->mro.count; i++) {
        const Class *ancestor = cls->mro.items[i];
        if (ancestor->definition.node && !(except && class_derives_from(except, ancestor)) &&
            code_makes_state(pass, ancestor->definition))
            return true;
    }
    return false;
}

static bool class_has_state(RulePass *pass, const Class *cls)
{
    return (cls->framework_base && cls->framework_base->traits & API_HAS_STATE) ||
           adds_state(pass, cls, NULL);
}

static bool instance_has_state(RulePass *pass, const Construction *built, int depth)
{
    ElementVec elements = resolve_elements(built);
    for (size_t i = 0; depth > 0 && i < elements.count; i++) {
        VALUE_EACH (atom, elements.items[i].value) {
            if (atom->kind == ATOM_INSTANCE &&
                instance_has_state(pass, atom->construction, depth - 1))
                return true;
        }
    }
    return class_has_state(pass, built->cls);
}

static bool new_class_has_state(RulePass *pass, const NewClass *new_class)
{
    return new_class->has_stateful_part ||
           (new_class->cls && class_has_state(pass, new_class->cls));
}

/* ---- The keys of one layer, before and after ---- */

typedef struct {
    bool is_known;
    StringVec names;
} Keys;

typedef const char *Setting(RulePass *pass, const Construction *built, const ApiSymbol *symbol,
                            const char *name);

static const char *old_setting(RulePass *pass, const Construction *built, const ApiSymbol *symbol,
                               const char *name)
{
    (void)symbol;
    const char *literal = argument_literal(pass->analysis, built, name);
    return literal ? literal : name;
}

static const char *changed_setting(RulePass *pass, const Construction *built,
                                   const ApiSymbol *symbol, const char *name)
{
    const ArgumentChange *change = rule_change_of(pass->rule, name);
    if (!change)
        return old_setting(pass, built, symbol, name);
    return change->value ? change->value->text : NULL;
}

static const char *template_setting(RulePass *pass, const Construction *built,
                                    const ApiSymbol *symbol, const char *name)
{
    const Template *template = pass->rule->layer;
    const AstNode *root = template->tree->root;
    const ApiParam *param = api_param(&symbol->params, name);
    const AstNode *given = ast_keyword_value(root, name);
    if (!given && template_count(template, PLACEHOLDER_ARGS)) {
        Supply supply = argument_supply(pass->analysis, built, name);
        return supply.is_certain && !supply.last ? NULL : old_setting(pass, built, symbol, name);
    }
    size_t position = param ? (size_t)(param - symbol->params.items) : SIZE_MAX;
    if (!given && position < root->call.args.count)
        given = root->call.args.items[position];
    const Placeholder *placeholder = given ? template_placeholder_at(template, given) : NULL;
    if (placeholder && placeholder->member)
        return old_setting(pass, built, symbol, placeholder->member);
    return given ? str_copy(pass->arena,
                            str_slice(str_from(template->text), given->span.start, given->span.end))
                 : NULL;
}

/* A flag that is no constant counts as `unknown`, so that both sides can be tried. */
static Keys keys_with(RulePass *pass, const Construction *built, const ApiSymbol *symbol,
                      Setting *setting, const char *unknown)
{
    const char **values = ARENA_ARRAY(pass->arena, const char *, symbol->key_switch_count + 1);
    for (size_t i = 0; i < symbol->key_switch_count; i++) {
        values[i] = setting(pass, built, symbol, symbol->key_switches[i]);
        bool is_literal =
            !values[i] || string_equal(values[i], "True") || string_equal(values[i], "False");
        values[i] = is_literal || i >= symbol->key_flag_count ? values[i] : unknown;
    }
    Keys keys = {0};
    keys.is_known = api_keys(pass->arena, symbol, values, &keys.names);
    return keys;
}

/* Of the object that takes the layer's own place. */
static Keys new_keys(RulePass *pass, const Layer *layer, const char *unknown)
{
    const Construction *built = layer->built;
    NewClass new_class = new_class_of(pass, layer);
    if (pass->rule->action == ACTION_SET_ARGS && built->cls->framework_base)
        return keys_with(pass, built, built->cls->framework_base, changed_setting, unknown);
    if (new_class.is_same || new_class.wraps || !new_class.symbol || new_class.cls)
        return (Keys){0};
    if (!pass->rule->layer || layer->is_gap || pass->rule->call)
        return (Keys){.is_known = !pass->rule->layer || layer->is_gap};
    return new_class.symbol->traits & API_CONTAINER
               ? (Keys){0}
               : keys_with(pass, built, new_class.symbol, template_setting, unknown);
}

static bool has_key(const Keys *keys, const char *name)
{
    VEC_EACH (const char *const, key, &keys->names) {
        if (string_equal(*key, name))
            return true;
    }
    return false;
}

bool edit_empties_weight(RulePass *pass, const Layer *layer, const char *name)
{
    const ApiSymbol *base = layer->built->cls->framework_base;
    if (!base || !base->key_count)
        return false;
    Keys before = keys_with(pass, layer->built, base, old_setting, "True");
    Keys after = new_keys(pass, layer, "True");
    return has_key(&before, name) && after.is_known && !has_key(&after, name);
}

static void list_missing(Buffer *out, const Keys *keys, const Keys *others, const char *verb)
{
    size_t count = 0;
    VEC_EACH (const char *const, key, &keys->names) {
        if (!has_key(others, *key))
            buffer_printf(out, "%s`%s`", count++ ? ", " : out->length ? "; " : "", *key);
    }
    if (count)
        buffer_printf(out, " %s%s", verb, count > 1 ? "" : string_equal(verb, "go") ? "es" : "s");
}

/* "" if the keys stay; NULL if the tables cannot tell. */
static const char *compare_keys(RulePass *pass, const Layer *layer)
{
    static const char *const flags[] = {"True", "False"};
    const Construction *built = layer->built;
    if (!built->cls->framework_base || adds_state(pass, built->cls, NULL) || layer->is_moved ||
        built->cls->framework_base->traits & API_CONTAINER)
        return NULL;
    Buffer out = {.arena = pass->arena};
    for (size_t i = 0; i < COUNT_OF(flags) && !out.length; i++) {
        Keys before = keys_with(pass, built, built->cls->framework_base, old_setting, flags[i]);
        Keys after = new_keys(pass, layer, flags[i]);
        if (!before.is_known || !after.is_known)
            return NULL;
        list_missing(&out, &before, &after, "go");
        list_missing(&out, &after, &before, "come");
    }
    return buffer_text(&out).data;
}

static bool sets_switch(const RulePass *pass, const Construction *built)
{
    VEC_EACH (ArgumentChange, change, &pass->rule->changes) {
        if (built->cls->framework_base &&
            api_switches_state(built->cls->framework_base, change->name))
            return true;
    }
    return false;
}

/* A subclass that adds no weights has the keys of its base. */
static bool derives_without_weights(RulePass *pass, const Construction *built,
                                    const NewClass *new_class)
{
    const ApiSymbol *old = built->cls->framework_base;
    return old &&
           (old == new_class->symbol || string_equal(old->state, new_class->symbol->state)) &&
           !adds_state(pass, new_class->cls, built->cls) &&
           !adds_state(pass, built->cls, new_class->cls);
}

static const char *wrapped_keys(RulePass *pass, const NewClass *wrapper, bool adds)
{
    Name inner = new_class_inner_attribute(pass, wrapper);
    const char *moved = inner ? string_format(pass->arena, "they move under `%s`", inner)
                              : string_format(pass->arena, "they move into %s", wrapper->name);
    return string_format(pass->arena, "%s%s", moved, adds ? ", and the wrapper's own come" : "");
}

/* In words; "" if the keys stay. */
static const char *change_of_keys(RulePass *pass, const Layer *layer)
{
    const Rule *rule = pass->rule;
    const Construction *built = layer->built;
    const char *compared = compare_keys(pass, layer);
    if (compared)
        return compared;
    if (rule->action == ACTION_SET_ARGS)
        return sets_switch(pass, built) ? "some may come or go" : "";
    bool is_gone = !new_class_of(pass, layer).is_same && layer_has_state(pass, built);
    if (!rule->layer || layer->is_gap)
        return is_gone ? "all go" : "";
    NewClass added = new_class_of_template(pass, layer->site.module);
    bool adds = new_class_has_state(pass, &added);
    if (!is_gone)
        return adds ? string_format(pass->arena, "those of %s come", added.name) : "";
    if (added.wraps)
        return wrapped_keys(pass, &added, adds);
    if (!added.symbol)
        return string_format(pass->arena, "they become those of %s, which was not submitted",
                             added.name);
    if (!rule->call && !layer->is_moved && derives_without_weights(pass, built, &added))
        return "";
    return adds ? string_format(pass->arena, "all go, and those of %s come", added.name) : "all go";
}

bool layer_has_state(RulePass *pass, const Construction *built)
{
    return instance_has_state(pass, built, 4);
}

bool rule_layer_has_state(RulePass *pass, const Module *module)
{
    NewClass added = new_class_of_template(pass, module);
    const char *callee = template_callee(pass->rule->layer);
    bool is_known = added.cls || (callee && api_lookup(str_from(callee)));
    return !is_known || new_class_has_state(pass, &added);
}

void warn_of_changed_keys(RulePass *pass, const Layer *layer)
{
    const char *change = change_of_keys(pass, layer);
    if (*change)
        hazard_report(pass, HAZARD_KEYS_CHANGE, layer->site, pass->rule->where,
                      layer->built->cls->short_name, change);
}
