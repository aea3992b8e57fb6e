#include "compiler/rewrite/rules/rule.h"
#include "compiler/python/parser.h"
#include "compiler/rewrite/rules/schema.h"
#include "compiler/rewrite/rules/slips.h"
#include "compiler/rewrite/rules/weights.h"
#include "compiler/rewrite/state/messages.h"
#include <stdlib.h>
#include <string.h>

StringVec strings_decode(Arena *arena, const json_t *object, const char *key)
{
    StringVec strings = {0};
    const json_t *list = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        VEC_PUSH(arena, &strings, json_string_value(json_array_get(list, i)));
    return strings;
}

static Match decode_match(Arena *arena, const json_t *json);

static MatchVec decode_matches(Arena *arena, const json_t *list)
{
    MatchVec matches = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        Match *match = json_is_null(item) ? NULL : ARENA_NEW(arena, Match);
        if (match)
            *match = decode_match(arena, item);
        VEC_PUSH(arena, &matches, match);
    }
    return matches;
}

static Match decode_match(Arena *arena, const json_t *json)
{
    return (Match){
        .written_types = strings_decode(arena, json, "type"),
        .subclasses = option_flag(json, "subclasses"),
        .attrs = strings_decode(arena, json, "attr"),
        .classes = strings_decode(arena, json, "class"),
        .functions = strings_decode(arena, json, "function"),
        .files = strings_decode(arena, json, "file"),
        .args = json_object_get(json, "args"),
        .nodes = strings_decode(arena, json, "node"),
        .kinds = strings_decode(arena, json, "kind"),
        .is_outermost = option_flag(json, "outermost"),
        .is_reused = option_flag(json, "reused"),
        .inputs = decode_matches(arena, json_object_get(json, "inputs")),
        .chain = decode_matches(arena, json_object_get(json, "chain")),
        .exceptions = decode_matches(arena, json_object_get(json, "not")),
        .label = option_string(json, "as"),
    };
}

static void decode_import(Rewrite *rewrite, Rule *rule, const char *text)
{
    SyntaxFault fault;
    const SourceFile *file = source_create(rewrite->arena, rule->where, str_from(text));
    const AstTree *tree = try_parse_module(rewrite->comp, rewrite->arena, file, &fault);
    const AstNode *statement = tree ? tree->root->first_child : NULL;
    if (!statement || statement->next_sibling ||
        (statement->kind != AST_IMPORT && statement->kind != AST_IMPORT_FROM)) {
        rule_report(rewrite, RULE_INVALID_IMPORT, NULL, (Span){0}, rule->where, text);
        return;
    }
    AST_EACH (alias, statement->import.names)
        VEC_PUSH(rewrite->arena, &rule->imports, import_of(rewrite->arena, alias));
}

static void offer_labels(Arena *arena, const Match *match, Nearest *nearest)
{
    if (!match)
        return;
    if (match->label)
        nearest_offer(nearest, string_format(arena, "$%s", match->label));
    VEC_EACH (Match *const, link, &match->chain)
        offer_labels(arena, *link, nearest);
    VEC_EACH (Match *const, input, &match->inputs)
        offer_labels(arena, *input, nearest);
}

void rule_report_unknown_label(Rewrite *rewrite, const Rule *rule, const Template *template,
                               const char *label)
{
    static const char *const placeholders[] = {"$0", "$layer", "$args", "$callee", "$node", "$new"};
    Nearest nearest = {.wanted = string_format(rewrite->arena, "$%s", label)};
    offer_labels(rewrite->arena, &rule->match, &nearest);
    for (size_t i = 0; i < COUNT_OF(placeholders); i++)
        nearest_offer(&nearest, placeholders[i]);
    rule_report(rewrite, RULE_UNKNOWN_PLACEHOLDER, NULL, (Span){0}, template->where, nearest.wanted,
                rule_suggestion(rewrite, nearest.best));
}

/* Why a placeholder can never have a value in this template, or NULL. */
static const char *misplacement(const Rule *rule, const Template *template,
                                const Placeholder *placeholder)
{
    PlaceholderKind kind = placeholder->kind;
    if (kind == PLACEHOLDER_NEW && (template != rule->call || !rule->layer))
        return "it is for a `call` that has a `layer` beside it";
    if (template == rule->layer && kind != PLACEHOLDER_LAYER && kind != PLACEHOLDER_ARGS)
        return "a `layer` is built with the network, and has only `$layer` and `$args`; use `call`";
    bool inserts = rule->action == ACTION_INSERT_BEFORE || rule->action == ACTION_INSERT_AFTER;
    if (inserts && kind == PLACEHOLDER_INPUT && placeholder->input > 0)
        return "an insert has only `$0`, the value that flows through";
    return NULL;
}

static void check_placeholders(Rewrite *rewrite, const Rule *rule, const Template *template)
{
    if (!template)
        return;
    VEC_EACH (const Placeholder, placeholder, &template->placeholders) {
        const char *reason = misplacement(rule, template, placeholder);
        if (placeholder->label && rule->match.pattern &&
            map_get(&rule->match.pattern->holes, str_from(placeholder->label)))
            rule_report(rewrite, RULE_MISPLACED_PLACEHOLDER, NULL, (Span){0}, template->where,
                        placeholder->text, "only the `call` of a `replace` has a pattern's holes");
        else if (placeholder->label && !match_labelled(&rule->match, placeholder->label))
            rule_report_unknown_label(rewrite, rule, template, placeholder->label);
        else if (reason)
            rule_report(rewrite, RULE_MISPLACED_PLACEHOLDER, NULL, (Span){0}, template->where,
                        placeholder->text, reason);
    }
}

static const Template *decode_template(Rewrite *rewrite, const Rule *rule, const json_t *action,
                                       const char *key)
{
    const char *text = option_string(action, key);
    if (!text)
        return NULL;
    const char *where =
        string_format(rewrite->arena, "%s.%s.%s", rule->where, action_names[rule->action], key);
    return template_parse(rewrite, where, text, &rule->imports);
}

static void decode_addition(Rewrite *rewrite, Rule *rule, const json_t *action)
{
    rule->layer = decode_template(rewrite, rule, action, "layer");
    bool has_holes = rule->match.pattern && rule->action == ACTION_REPLACE;
    rule->call = has_holes ? pattern_decode_call(rewrite, rule, option_string(action, "call"))
                           : decode_template(rewrite, rule, action, "call");
    rule->name = option_string(action, "name");
    if (!rule->layer && option_string(action, "layer"))
        return;
    if (rule->layer)
        template_check_layer(rewrite, rule->layer);
    if (rule->call)
        template_check_call(rewrite, rule->call);
    check_placeholders(rewrite, rule, rule->layer);
    if (!has_holes)
        check_placeholders(rewrite, rule, rule->call);
    if (rule->layer && rule->call && template_count(rule->call, PLACEHOLDER_NEW) == 0)
        rule_report(rewrite, RULE_TEMPLATE_MISUSE, NULL, (Span){0}, rule->call->where,
                    "it never uses the `layer` beside it, which is `$new`");
    if (rule->call && rule->action == ACTION_INSERT_AFTER &&
        template_count(rule->call, PLACEHOLDER_INPUT) == 0)
        rule_report(rewrite, RULE_TEMPLATE_MISUSE, NULL, (Span){0}, rule->call->where,
                    "it never uses `$0`, so nothing flows through it; use `replace`");
}

static int compare_changes(const void *left, const void *right)
{
    return strcmp(((const ArgumentChange *)left)->name, ((const ArgumentChange *)right)->name);
}

static void decode_changes(Rewrite *rewrite, Rule *rule, const json_t *action)
{
    for (void *item = json_object_iter((json_t *)action); item;
         item = json_object_iter_next((json_t *)action, item)) {
        const char *name = json_object_iter_key(item);
        ArgumentChange change = {name, decode_template(rewrite, rule, action, name)};
        check_placeholders(rewrite, rule, change.value);
        VEC_PUSH(rewrite->arena, &rule->changes, change);
    }
    /* The order of JSON keys is not part of a request's identity. */
    if (rule->changes.count > 1)
        qsort(rule->changes.items, rule->changes.count, sizeof(ArgumentChange), compare_changes);
}

static void decode_action(Rewrite *rewrite, Rule *rule, const json_t *json)
{
    const json_t *action;
    while (!(action = json_object_get(json, action_names[rule->action])))
        rule->action++;
    if (rule->action == ACTION_SET_ARGS) {
        decode_changes(rewrite, rule, action);
        return;
    }
    const json_t *index = json_object_get(action, "index");
    rule->index = (size_t)json_integer_value(index);
    rule->all_inputs = json_is_string(index);
    rule->node = option_string(action, "node");
    rule->message = json_string_value(action);
    decode_addition(rewrite, rule, action);
}

static void check_labels(Rewrite *rewrite, const Rule *rule, const Match *match)
{
    if (!match)
        return;
    if (match->label && match_labelled(&rule->match, match->label) != match)
        rule_report(rewrite, RULE_TEMPLATE_MISUSE, NULL, (Span){0}, rule->where,
                    string_format(rewrite->arena, "two matches are named `%s`", match->label));
    VEC_EACH (Match *const, link, &match->chain)
        check_labels(rewrite, rule, *link);
    VEC_EACH (Match *const, input, &match->inputs)
        check_labels(rewrite, rule, *input);
}

bool rule_decode(Rewrite *rewrite, const ListedRule *listed, Rule *rule)
{
    const json_t *json = listed->json;
    size_t errors = rewrite->comp->error_count;
    const json_t *expect = json_object_get(json, "expect");
    const json_t *max = json_object_get(expect, "max");
    const char *framework = option_string(json, "framework");
    *rule = (Rule){
        .where = listed->where,
        .entry = listed->entry,
        .needs_mention = option_flag(listed->json, "if_named"),
        .framework = framework ? framework_named(framework) : NULL,
        .has_weights = json_object_get(json, "weights") != NULL,
        .match = decode_match(rewrite->arena, json_object_get(json, "match")),
        .expect_min = (size_t)json_integer_value(json_object_get(expect, "min")),
        .expect_max = max ? (size_t)json_integer_value(max) : SIZE_MAX,
    };
    match_check_types(rewrite, &rule->match, rule->where);
    check_labels(rewrite, rule, &rule->match);
    StringVec imports = strings_decode(rewrite->arena, json, "imports");
    VEC_EACH (const char *, import, &imports)
        decode_import(rewrite, rule, *import);
    rule->match.pattern = pattern_decode(rewrite, rule, json_object_get(json, "match"));
    if (!rule->match.pattern && json_object_get(json_object_get(json, "match"), "pattern"))
        return false;
    decode_action(rewrite, rule, json);
    weights_check(rewrite, rule, json_object_get(json, "weights"));
    return rewrite->comp->error_count == errors;
}

bool rule_uses_import(const Rule *rule, const Import *import)
{
    VEC_EACH (const ArgumentChange, change, &rule->changes) {
        if (template_uses_import(change->value, import))
            return true;
    }
    return (rule->match.pattern && pattern_uses_import(rule->match.pattern, import)) ||
           template_uses_import(rule->layer, import) || template_uses_import(rule->call, import);
}
