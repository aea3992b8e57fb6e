#include "compiler/rewrite/rules/weights.h"
#include "compiler/rewrite/state/messages.h"
#include <string.h>

static void check_parameter(Rewrite *rewrite, const Rule *rule, const char *name)
{
    const char *callee = template_callee(rule->layer);
    const ApiSymbol *layer = callee ? api_lookup(str_from(callee)) : NULL;
    if (!layer || !layer->state || strchr(name, '.') || api_has_attribute(layer, name))
        return;
    Nearest nearest = {.wanted = name};
    for (const char *at = layer->state; *(at += strspn(at, " "));) {
        Str key = {at, strcspn(at, " ")};
        nearest_offer(&nearest, str_copy(rewrite->arena, key));
        at += key.length;
    }
    rule_report(rewrite, RULE_UNKNOWN_NAME, NULL, (Span){0},
                string_format(rewrite->arena, "%s.weights", rule->where), layer->name, name,
                rule_suggestion(rewrite, nearest.best));
}

static void check_template(Rewrite *rewrite, const Rule *rule, const Template *template)
{
    VEC_EACH (const Placeholder, placeholder, &template->placeholders) {
        if (placeholder->kind != PLACEHOLDER_LAYER)
            rule_report(rewrite, RULE_MISPLACED_PLACEHOLDER, NULL, (Span){0}, template->where,
                        placeholder->text, "weights come from the matched layers alone");
        else if (placeholder->label && !match_labelled(&rule->match, placeholder->label))
            rule_report_unknown_label(rewrite, rule, template, placeholder->label);
    }
    VEC_EACH (const TemplateName, name, &template->names) {
        if (!name->qualified && !template->trusts_names && !names_is_builtin(name->node->name.id))
            rule_report(rewrite, RULE_UNKNOWN_NAME, NULL, (Span){0}, template->where,
                        "the rule's `imports`", name->node->name.id, "");
    }
}

void weights_check(Rewrite *rewrite, const Rule *rule, const json_t *weights)
{
    const char *name;
    json_t *text;
    json_object_foreach ((json_t *)weights, name, text) {
        const char *where = string_format(rewrite->arena, "%s.weights.%s", rule->where, name);
        const Template *template =
            template_parse(rewrite, where, json_string_value(text), &rule->imports);
        if (template)
            check_template(rewrite, rule, template);
        if (rule->layer)
            check_parameter(rewrite, rule, name);
    }
}
