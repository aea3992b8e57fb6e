#include "compiler/rewrite/emit/layers/set_args.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/emit/layers/adapters.h"
#include "compiler/rewrite/emit/settings.h"
#include "compiler/rewrite/names/names.h"
#include "compiler/rewrite/text/syntax.h"

static bool change_is_done(RulePass *pass, const Construction *built, const ArgumentChange *change)
{
    Supply supply = argument_supply(pass->analysis, built, change->name);
    if (!supply.is_certain || !supply.last)
        return supply.is_certain && !change->value;
    Origin written = supply.last->written;
    if (!change->value) {
        /* Before `*args`, an argument is removed by spelling out its default. */
        const ApiParam *param = constructor_param(pass->analysis, built->cls, change->name);
        return param && call_unpacks(built->call.node) &&
               supply.last->passing == PASSED_BY_POSITION &&
               string_equal(param->default_text,
                            argument_literal(pass->analysis, built, change->name));
    }
    return written.node && !change->value->placeholders.count &&
           template_matches(pass->rewrite, pass_unit(pass, written.module), change->value,
                            written.node, NULL);
}

bool set_args_is_applied(RulePass *pass, const Construction *built)
{
    VEC_EACH (ArgumentChange, change, &pass->rule->changes) {
        if (!change_is_done(pass, built, change))
            return false;
    }
    return true;
}

static bool partial_supplies(const Construction *built, const char *name)
{
    for (const Partial *partial = built->partial; partial;
         partial = partial->callee->kind == ATOM_PARTIAL ? partial->callee->partial : NULL) {
        VEC_EACH (Argument, argument, &partial->arguments) {
            if (!argument->name || string_equal(argument->name, name))
                return true;
        }
    }
    return false;
}

static bool has_starred(const AstNode *call)
{
    AST_EACH (argument, call->call.args) {
        if (argument->kind == AST_STARRED)
            return true;
    }
    return false;
}

static bool can_change(RulePass *pass, const Construction *built, const ArgumentChange *change,
                       const AstNode *written)
{
    const AstNode *call = built->call.node;
    if (!change->value && partial_supplies(built, change->name))
        return false;
    if (written) {
        bool shifts_others = !change->value && written->parent == call;
        return !(shifts_others && has_starred(call)) &&
               !expression_has_effect(pass->resolution, (Origin){built->call.module, written});
    }
    Supply supply = argument_supply(pass->analysis, built, change->name);
    if (call_unpacks(call) && !supply.is_certain)
        return false;
    return !supply.last || (supply.last->partial && supply.last->passing != PASSED_BY_POSITION);
}

/* The call stays, so a value may only repeat arguments that are mere lookups. */
static TemplateValue *repeatable_values(RulePass *pass, const EditTarget *target,
                                        const Template *template)
{
    TemplateValue *values =
        ARENA_ARRAY(pass->arena, TemplateValue, template->placeholders.count + 1);
    for (size_t i = 0; i < template->placeholders.count; i++) {
        const char *name = template->placeholders.items[i].member;
        Code *code = name ? target_repeated_argument(pass, target, name) : NULL;
        if (!code)
            return NULL;
        values[i].code = code;
    }
    return values;
}

bool set_args_fits(RulePass *pass, const EditTarget *target)
{
    VEC_EACH (ArgumentChange, change, &pass->rule->changes) {
        const AstNode *written = target_written(pass, target, change->name);
        VEC_EACH (Layer *, layer, &target->layers) {
            if (!can_change(pass, (*layer)->built, change, written))
                return false;
        }
        if (change->value && !repeatable_values(pass, target, change->value))
            return false;
    }
    return target_can_inline(pass, target);
}

static SettingVec settings_at(RulePass *pass, const EditTarget *target)
{
    Origin at = target_at(pass, target);
    SettingVec settings = {0};
    VEC_EACH (ArgumentChange, change, &pass->rule->changes) {
        Setting setting = {change->name, target_written(pass, target, change->name)};
        if (change->value)
            setting.value =
                template_expand(pass->rewrite, pass_unit(pass, at.module), at.node, change->value,
                                repeatable_values(pass, target, change->value));
        VEC_PUSH(pass->arena, &settings, setting);
    }
    return settings;
}

void set_args_in_place(RulePass *pass, const EditTarget *target)
{
    const Construction *built = target_built(target);
    SettingVec settings = settings_at(pass, target);
    settings_write(pass->arena, pass_unit(pass, built->call.module), built->call.node,
                   constructor_signature(pass->analysis, built->cls), &settings);
}

/* Whether the call hands on the `**kwargs` of its function, which has no other use for them, and
 * the name can only come that way. */
static bool forwards_keyword(Origin call, const char *name)
{
    const AstNode *helper = function_around(call.node);
    const AstNode *parameters =
        helper->kind == AST_LAMBDA ? helper->lambda.args : helper->function.args;
    const AstNode *rest = parameters->arguments.kwarg;
    const Variable *variable = rest ? scopes_variable(call.module->scopes, rest) : NULL;
    if (!variable || variable->definitions.count != 1 || variable->uses.count != 1)
        return false;
    AST_EACH_CHILD (parameter, parameters) {
        if (parameter->kind == AST_ARG && string_equal(parameter->arg.name, name))
            return false;
    }
    const AstNode *keyword = variable->uses.items[0]->parent;
    return keyword->kind == AST_KEYWORD && !keyword->keyword.name && keyword->parent == call.node;
}

static bool helpers_pass_on(RulePass *pass, const EditTarget *target, const ArgumentChange *change,
                            const AstNode *written)
{
    Origin at = target_at(pass, target);
    if ((change->value && change->value->placeholders.count) || call_unpacks(at.node) ||
        (written && expression_has_effect(pass->resolution, (Origin){at.module, written})))
        return false;
    VEC_EACH (Layer *const, layer, &target->layers) {
        Supply supply = argument_supply(pass->analysis, (*layer)->built, change->name);
        if (!supply.is_certain || (supply.last ? supply.last->written.node : NULL) != written ||
            (supply.last && !written))
            return false;
        for (size_t level = 0; level < target->depth; level++) {
            if (!forwards_keyword(target_origin(pass, (*layer)->built, level), change->name))
                return false;
        }
    }
    return true;
}

bool set_args_through_helpers(RulePass *pass, const EditTarget *target)
{
    Origin at = target_at(pass, target);
    Unit *unit = pass_unit(pass, at.module);
    VEC_EACH (ArgumentChange, change, &pass->rule->changes) {
        if (!helpers_pass_on(pass, target, change, ast_keyword_value(at.node, change->name)))
            return false;
    }
    SettingVec settings = {0};
    VEC_EACH (ArgumentChange, change, &pass->rule->changes) {
        Setting setting = {change->name, ast_keyword_value(at.node, change->name)};
        if (change->value)
            setting.value = template_expand(pass->rewrite, unit, at.node, change->value, NULL);
        VEC_PUSH(pass->arena, &settings, setting);
    }
    settings_write(pass->arena, unit, at.node, &(ApiSignature){0}, &settings);
    return true;
}

static void list_argument(Code *list, const Code *argument)
{
    if (list->pieces.count)
        code_puts(list, ", ");
    code_append(list, argument, PRECEDENCE_YIELD);
}

static Code *call_code(Arena *arena, const Code *callee, const Code *arguments)
{
    Code *code = code_create(arena);
    code_append(code, callee, PRECEDENCE_ATOM);
    code_puts(code, "(");
    code_append(code, arguments, PRECEDENCE_YIELD);
    code_puts(code, ")");
    return code;
}

Code *set_args_call(RulePass *pass, const EditTarget *target)
{
    const Construction *built = target_built(target);
    const AstNode *call = built->call.node;
    SettingVec settings = settings_at(pass, target);
    Code *list = code_create(pass->arena);
    for (const AstNode *argument = call->call.func->next_sibling; argument;
         argument = argument->next_sibling) {
        const Setting *setting = setting_of(&settings, argument);
        if (setting && !setting->value)
            continue;
        const char *keyword = keyword_needed(constructor_signature(pass->analysis, built->cls),
                                             &settings, call, argument);
        if (setting && argument->kind == AST_KEYWORD)
            keyword = setting->name;
        const Code *value = setting ? setting->value : target_argument(pass, target, argument);
        if (!value)
            return NULL;
        list_argument(list, keyword ? keyword_code(pass->arena, keyword, value) : value);
    }
    VEC_EACH (Setting, setting, &settings) {
        if (!setting->written && setting->value)
            list_argument(list, keyword_code(pass->arena, setting->name, setting->value));
    }
    Code *callee = target_expression(pass, target, call->call.func);
    return callee ? call_code(pass->arena, callee, list) : NULL;
}

static bool partial_can_bind(RulePass *pass, const LayerVec *layers, const AstNode *partial,
                             const ArgumentChange *change)
{
    const Template *value = change->value;
    const Module *module = layers->items[0]->built->naming->at.module;
    if (value && (value->placeholders.count || !expression_is_repeatable(value->tree->root) ||
                  !template_is_global(pass, module, value)))
        return false;
    VEC_EACH (Layer *, layer, layers) {
        Supply supply = argument_supply(pass->analysis, (*layer)->built, change->name);
        const Argument *last = supply.last;
        if (!supply.is_certain || (last && !(partial && last->passing == PASSED_BY_KEYWORD &&
                                             is_argument_of(last->written.node, partial))))
            return false;
    }
    return true;
}

bool set_args_at_naming(RulePass *pass, const LayerVec *layers, const AstNode *partial)
{
    Origin naming = layers->items[0]->built->naming->at;
    Unit *unit = pass_unit(pass, naming.module);
    VEC_EACH (ArgumentChange, change, &pass->rule->changes) {
        if (!partial_can_bind(pass, layers, partial, change))
            return false;
    }
    SettingVec settings = {0};
    Code *list = code_of(pass->arena, naming.node);
    VEC_EACH (ArgumentChange, change, &pass->rule->changes) {
        Setting setting = {change->name, partial ? ast_keyword_value(partial, change->name) : NULL};
        if (change->value) {
            setting.value = template_expand(pass->rewrite, unit, naming.node, change->value, NULL);
            list_argument(list, keyword_code(pass->arena, change->name, setting.value));
        }
        VEC_PUSH(pass->arena, &settings, setting);
    }
    if (partial) {
        settings_write(pass->arena, unit, partial, &(ApiSignature){0}, &settings);
        return true;
    }
    const char *binder = names_spell(pass->rewrite, unit, naming.node, "functools.partial");
    edit_expression(unit->edits, naming.node,
                    call_code(pass->arena, code_format(pass->arena, "%s", binder), list));
    return true;
}
