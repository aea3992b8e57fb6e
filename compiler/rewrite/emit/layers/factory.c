#include "compiler/rewrite/emit/layers/factory.h"
#include "compiler/rewrite/analysis/layer_arguments.h"

typedef struct {
    RulePass *pass;
    const Module *module;
    const Class *cls;
    const ApiSignature *signature;
    size_t positional_count;        /* of the parameters that the factory declares before *args */
    VEC(const ApiParam *) keywords; /* and after it */
    Buffer preamble;
    bool has_failed;
} Factory;

static Factory start_factory(RulePass *pass, const Module *module, const Class *cls)
{
    return (Factory){pass, module, cls, constructor_signature(pass->analysis, cls),
                     .preamble = {.arena = pass->arena}};
}

/* -1 for a parameter that can only be given by keyword. */
static ptrdiff_t position_of(const Factory *factory, const char *name)
{
    const ApiParam *param = api_param(factory->signature, name);
    return param && param->kind <= API_PARAM_ORDINARY ? param - factory->signature->items : -1;
}

static void declare(Factory *factory, const char *name)
{
    ptrdiff_t position = position_of(factory, name);
    if (position >= (ptrdiff_t)factory->positional_count)
        factory->positional_count = (size_t)position + 1;
    if (position >= 0)
        return;
    const ApiParam *param = constructor_param(factory->pass->analysis, factory->cls, name);
    VEC_EACH (const ApiParam *, keyword, &factory->keywords) {
        if (*keyword == param)
            return;
    }
    factory->has_failed |= !param;
    if (param)
        VEC_PUSH(factory->pass->arena, &factory->keywords, param);
}

/* Reads an argument and leaves `args` and `kwargs` as they came, for `$args` to pass on. */
static const char *peek(Factory *factory, const char *name)
{
    Arena *arena = factory->pass->arena;
    const ApiParam *param = constructor_param(factory->pass->analysis, factory->cls, name);
    if (!param || (!param->required && !param->default_text)) {
        factory->has_failed = true;
        return name;
    }
    const char *by_keyword =
        param->required ? string_format(arena, "kwargs[\"%s\"]", name)
                        : string_format(arena, "kwargs.get(\"%s\", %s)", name, param->default_text);
    ptrdiff_t position = position_of(factory, name);
    buffer_printf(&factory->preamble, "    %s = ", name);
    if (position >= 0)
        buffer_printf(&factory->preamble, "args[%td] if len(args) > %td else ", position, position);
    buffer_printf(&factory->preamble, "%s\n", by_keyword);
    return name;
}

static const char *own_name(Factory *factory, const char *name)
{
    const char *own = constructor_own_name(factory->pass->analysis, factory->cls, name);
    factory->has_failed |= !own;
    return own ? own : name;
}

static void declare_members(Factory *factory, const Template *template)
{
    bool forwards = template_count(template, PLACEHOLDER_ARGS);
    Map seen = {0};
    VEC_EACH (Placeholder, placeholder, &template->placeholders) {
        const char *name = placeholder->member ? own_name(factory, placeholder->member) : NULL;
        if (!name || map_get(&seen, str_from(name)))
            continue;
        map_put(factory->pass->arena, &seen, str_from(name), placeholder);
        if (forwards)
            peek(factory, name);
        else
            declare(factory, name);
    }
}

static void write_parameter(Factory *factory, Buffer *out, const ApiParam *param)
{
    factory->has_failed |= !param->required && !param->default_text;
    buffer_puts(out, param->name);
    if (param->default_text)
        buffer_printf(out, "=%s", param->default_text);
    buffer_puts(out, ", ");
}

static Adapter *finish(Factory *factory, const char *name, const char *purpose, const char *result)
{
    Buffer text = {.arena = factory->pass->arena};
    buffer_puts(&text, "def " ADAPTER_NAME "(");
    for (size_t i = 0; i < factory->positional_count; i++)
        write_parameter(factory, &text, &factory->signature->items[i]);
    buffer_puts(&text, "*args, ");
    VEC_EACH (const ApiParam *, keyword, &factory->keywords)
        write_parameter(factory, &text, *keyword);
    buffer_printf(
        &text, "**kwargs):\n    \"\"\"Takes the arguments of %s, and %s.\"\"\"\n%s    return %s\n",
        factory->cls->short_name, purpose, buffer_text(&factory->preamble).data, result);
    return factory->has_failed
               ? NULL
               : adapter_plan(factory->pass, factory->module, name, buffer_text(&text).data, NULL);
}

/* What to pass for a parameter: its own name, unless `changed` has something else. */
static const char *passed_value(const Map *changed, const char *name)
{
    const char *value = map_get(changed, str_from(name));
    return value ? value : name;
}

static const char *original_call(Factory *factory, const Map *changed)
{
    Buffer out = {.arena = factory->pass->arena};
    buffer_printf(&out, "%s(", adapter_spell(factory->pass, factory->module, factory->cls->name));
    for (size_t i = 0; i < factory->positional_count; i++)
        buffer_printf(&out, "%s, ", passed_value(changed, factory->signature->items[i].name));
    buffer_puts(&out, "*args, ");
    VEC_EACH (const ApiParam *, keyword, &factory->keywords)
        buffer_printf(&out, "%s=%s, ", (*keyword)->name, passed_value(changed, (*keyword)->name));
    buffer_puts(&out, "**kwargs)");
    return buffer_text(&out).data;
}

static bool comes_by_position(const Factory *factory, const char *name)
{
    VEC_EACH (Layer *const, layer, &factory->pass->layers) {
        const Construction *built = (*layer)->built;
        const Argument *last =
            (*layer)->state == LAYER_PENDING && built->cls == factory->cls && built->call.node
                ? argument_supply(factory->pass->analysis, built, name).last
                : NULL;
        bool is_direct = last && !built->partial &&
                         built->naming->at.node == built->call.node->call.func &&
                         !call_unpacks(built->call.node);
        if (last && !is_direct &&
            (last->passing == PASSED_BY_POSITION || last->passing == PASSED_BY_STAR))
            return true;
    }
    return false;
}

/* The template's own keywords win over those that `$args` brings. */
static const char *forwarded_arguments(Factory *factory, const Placeholder *placeholder)
{
    AST_EACH (keyword, placeholder->node->parent->call.keywords) {
        Name name = keyword->keyword.name;
        if (!name || !api_param(factory->signature, name))
            continue;
        factory->has_failed |= comes_by_position(factory, name);
        buffer_printf(&factory->preamble, "    kwargs.pop(\"%s\", None)\n", name);
    }
    return "*args, **kwargs";
}

static const char *expand(Factory *factory, const Template *template)
{
    size_t count = template->placeholders.count;
    const char **texts = ARENA_ARRAY(factory->pass->arena, const char *, count + 1);
    size_t instances = 0;
    VEC_EACH (Placeholder, placeholder, &template->placeholders)
        instances += placeholder->kind == PLACEHOLDER_LAYER && !placeholder->member;
    const char *layer = instances ? original_call(factory, &(Map){0}) : NULL;
    if (instances > 1) {
        buffer_printf(&factory->preamble, "    layer = %s\n", layer);
        layer = "layer";
    }
    for (size_t i = 0; i < count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        if (placeholder->kind == PLACEHOLDER_ARGS)
            texts[i] = forwarded_arguments(factory, placeholder);
        else
            texts[i] = placeholder->member ? own_name(factory, placeholder->member) : layer;
    }
    return template_text(factory->pass, factory->module, template, texts);
}

Adapter *factory_for_replacement(RulePass *pass, const Replacement *replacement)
{
    if (!template_is_global(pass, replacement->key.module, pass->rule->layer) ||
        pass->rule->match.chain.count)
        return NULL;
    Factory factory = start_factory(pass, replacement->key.module, replacement->key.cls);
    declare_members(&factory, replacement->template);
    const char *result = expand(&factory, replacement->template);
    const char *purpose = rule_inserts(pass->rule) ? string_format(pass->arena, "builds it with %s",
                                                                   rule_operation_name(pass))
                                                   : "builds what stands in its place";
    return finish(&factory, replacement->factory_name, purpose, result);
}

Adapter *factory_for_set_args(RulePass *pass, const Module *module, const Class *cls)
{
    Factory factory = start_factory(pass, module, cls);
    VEC_EACH (ArgumentChange, change, &pass->rule->changes) {
        if (!template_is_global(pass, module, change->value))
            return NULL;
        declare(&factory, change->name);
        if (change->value)
            declare_members(&factory, change->value);
    }
    Map changed = {0};
    Buffer names = {.arena = pass->arena};
    VEC_EACH (ArgumentChange, change, &pass->rule->changes) {
        const ApiParam *param = constructor_param(pass->analysis, cls, change->name);
        const char *fallback = param ? param->default_text : NULL;
        const char *value = change->value ? expand(&factory, change->value) : fallback;
        factory.has_failed |= !value;
        map_put(pass->arena, &changed, str_from(change->name), (void *)value);
        buffer_printf(&names, "%s%s", names.length ? ", " : "", change->name);
    }
    const char *name =
        string_format(pass->arena, "%s_with_%s", snake_case(pass->arena, cls->short_name),
                      pass->rule->changes.items[0].name);
    const char *purpose = string_format(pass->arena, "overrides %s", buffer_text(&names).data);
    return finish(&factory, name, purpose, original_call(&factory, &changed));
}
