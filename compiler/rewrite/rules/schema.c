#include "compiler/rewrite/rules/schema.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/rules/rule.h"
#include "compiler/rewrite/text/layout.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_RULES = 1000,
    MOST_MATCH_DEPTH = 8,
    MOST_TEMPLATE_BYTES = 16384,
    MOST_FORMS = 64,
    PATH_SIZE = 256,
};

const char *const action_names[] = {
    [ACTION_REPLACE] = "replace",
    [ACTION_INSERT_BEFORE] = "insert_before",
    [ACTION_INSERT_AFTER] = "insert_after",
    [ACTION_ERASE] = "erase",
    [ACTION_SET_ARGS] = "set_args",
    [ACTION_SET_INPUT] = "set_input",
    [ACTION_FORBID] = "forbid",
    [ACTION_FIND] = "find",
    NULL,
};

/* For `return refused(result, refuse(...))`, which releases what has been built. */
static json_t *refused(json_t *partial, json_t *nothing)
{
    json_decref(partial);
    return nothing;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

json_t *normalise_set(const json_t *strings, const char *where, Refusal *refusal)
{
    size_t count = json_array_size(strings);
    const char **sorted = (const char **)calloc(count + 1, sizeof *sorted);
    if (!sorted)
        return refuse(refusal, "%s is too long", where);
    for (size_t i = 0; i < count; i++)
        sorted[i] = json_string_value(json_array_get(strings, i));
    qsort((void *)sorted, count, sizeof *sorted, compare_strings);
    json_t *set = json_array();
    for (size_t i = 0; i < count; i++) {
        if (!string_equal(sorted[i], sorted[i + 1]))
            json_array_append_new(set, json_string(sorted[i]));
    }
    free((void *)sorted);
    return set;
}

json_t *normalise_choice(const json_t *strings, const char *where, Refusal *refusal)
{
    if (json_array_size(strings) == 0)
        return refuse(refusal, "%s is an empty list, which nothing can match", where);
    return normalise_set(strings, where, refusal);
}

static json_t *normalise_items(const json_t *list, OptionNormaliser *normalise, const char *where,
                               Refusal *refusal)
{
    json_t *result = json_array();
    for (size_t i = 0; i < json_array_size(list); i++) {
        char path[PATH_SIZE];
        (void)snprintf(path, sizeof path, "%.200s[%zu]", where, i);
        json_t *item = normalise(json_array_get(list, i), path, refusal);
        if (!item)
            return refused(result, NULL);
        json_array_append_new(result, item);
    }
    return result;
}

static bool is_identifier(const char *name)
{
    static const char keywords[] =
        "False None True and as assert async await break class continue def del elif else except "
        "finally for from global if import in is lambda nonlocal not or pass raise return try "
        "while with yield";
    for (const char *at = name; *at; at++) {
        if (!text_is_word_byte(*at))
            return false;
    }
    return *name && (*name < '0' || *name > '9') && !text_mentions(keywords, name);
}

static json_t *normalise_identifier(const json_t *name, const char *where, Refusal *refusal)
{
    if (!is_identifier(json_string_value(name)))
        return refuse(refusal, "%s must be a Python name, not \"%.80s\"", where,
                      json_string_value(name));
    return json_deep_copy(name);
}

static json_t *normalise_label(const json_t *label, const char *where, Refusal *refusal)
{
    const char *name = json_string_value(label);
    if (is_identifier(name) && text_mentions("layer args callee node new", name))
        return refuse(refusal, "%s cannot be \"%s\": $%s has a meaning already", where, name, name);
    return normalise_identifier(label, where, refusal);
}

/* `decoder.*.q` is a path in a checkpoint, and would silently match nothing. */
static json_t *normalise_attributes(const json_t *globs, const char *where, Refusal *refusal)
{
    for (size_t i = 0; i < json_array_size(globs); i++) {
        const char *glob = json_string_value(json_array_get(globs, i));
        if (strchr(glob, '.'))
            return refuse(refusal,
                          "%s: \"%.80s\" is a path, but `attr` is the name of one attribute; "
                          "write \"%.80s\", and narrow it with `class`",
                          where, glob, dotted_last(glob));
    }
    return normalise_choice(globs, where, refusal);
}

static json_t *normalise_template(const json_t *text, const char *where, Refusal *refusal)
{
    if (json_string_length(text) > MOST_TEMPLATE_BYTES)
        return refuse(refusal, "%s is longer than %d bytes", where, MOST_TEMPLATE_BYTES);
    if (strlen(json_string_value(text)) != json_string_length(text))
        return refuse(refusal, "%s holds a NUL", where);
    return json_deep_copy(text);
}

static bool is_constant(const json_t *value, int depth)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (depth == MOST_MATCH_DEPTH || !is_constant(json_array_get(value, i), depth + 1))
            return false;
    }
    return !json_is_object(value);
}

static json_t *normalise_constants(const json_t *arguments, const char *where, Refusal *refusal)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)arguments, name, value) {
        if (!is_constant(value, 0))
            return refuse(refusal, "%s.%.80s must be a number, string, boolean, null or list",
                          where, name);
    }
    return json_deep_copy(arguments);
}

static json_t *normalise_members(const json_t *object, OptionNormaliser *normalise,
                                 const char *where, Refusal *refusal)
{
    if (json_object_size(object) > MOST_FORMS)
        return refuse(refusal, "%s has more than %d names", where, MOST_FORMS);
    json_t *result = json_object();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)object, name, value) {
        char path[PATH_SIZE];
        (void)snprintf(path, sizeof path, "%.150s.%.80s", where, name);
        json_t *member =
            is_identifier(name)
                ? normalise(value, path, refusal)
                : refuse(refusal, "%s: \"%.80s\" is not a name; leave out any `$`", where, name);
        if (!member)
            return refused(result, NULL);
        json_object_set_new(result, name, member);
    }
    return result;
}

static json_t *normalise_code(const json_t *text, const char *where, Refusal *refusal)
{
    return json_is_string(text) ? normalise_template(text, where, refusal)
                                : refuse(refusal, "%s must be Python code in a string", where);
}

static json_t *normalise_definitions(const json_t *definitions, const char *where, Refusal *refusal)
{
    return normalise_members(definitions, normalise_code, where, refusal);
}

static json_t *normalise_form(const json_t *form, const char *where, Refusal *refusal)
{
    static const OptionSpec specs[] = {
        {.name = "code", .type = OPTION_STRING, .normalise = normalise_template},
        {.name = "let", .type = OPTION_OBJECT, .normalise = normalise_definitions},
        {.name = "then", .type = OPTION_STRING, .normalise = normalise_template},
        {0},
    };
    if (!json_is_object(form)) {
        json_t *code = normalise_code(form, where, refusal);
        return code ? json_pack("{s:o}", "code", code) : NULL;
    }
    json_t *result = options_normalise(form, specs, where, refusal);
    if (result && !json_object_get(result, "code"))
        return refused(result, refuse(refusal, "%s needs `code`", where));
    return result;
}

static json_t *normalise_forms(const json_t *forms, const char *where, Refusal *refusal)
{
    if (!json_is_array(forms)) {
        json_t *form = normalise_form(forms, where, refusal);
        return form ? json_pack("[o]", form) : NULL;
    }
    if (json_array_size(forms) == 0 || json_array_size(forms) > MOST_FORMS)
        return refuse(refusal, "%s needs from 1 to %d forms", where, MOST_FORMS);
    return normalise_items(forms, normalise_form, where, refusal);
}

static json_t *normalise_hole(const json_t *hole, const char *where, Refusal *refusal)
{
    const char *kind = json_string_value(hole);
    if (string_equal(kind, "number") || string_equal(kind, "tensor"))
        return json_deep_copy(hole);
    if (kind && is_identifier(kind))
        return refuse(refusal,
                      "%s must be \"number\", \"tensor\" or a list of forms, not \"%.80s\"", where,
                      kind);
    return normalise_forms(hole, where, refusal);
}

static json_t *normalise_holes(const json_t *holes, const char *where, Refusal *refusal)
{
    return normalise_members(holes, normalise_hole, where, refusal);
}

static json_t *normalise_match(const json_t *match, const char *where, Refusal *refusal);

static json_t *normalise_link(const json_t *link, const char *where, Refusal *refusal)
{
    if (json_object_get(link, "chain"))
        return refuse(refusal, "%s: a chain can only be a rule's whole match", where);
    if (json_object_get(link, "pattern"))
        return refuse(refusal, "%s: a pattern can only be a rule's whole match", where);
    return normalise_match(link, where, refusal);
}

static json_t *normalise_input(const json_t *input, const char *where, Refusal *refusal)
{
    return json_is_null(input) ? json_null() : normalise_link(input, where, refusal);
}

static json_t *normalise_inputs(const json_t *inputs, const char *where, Refusal *refusal)
{
    size_t depth = 0;
    for (const char *at = where; *at; at++)
        depth += *at == '[';
    if (depth > MOST_MATCH_DEPTH)
        return refuse(refusal, "%s: patterns nest at most %d deep", where, MOST_MATCH_DEPTH);
    if (json_array_size(inputs) == 0)
        return refuse(refusal, "%s needs at least one match, or null", where);
    return normalise_items(inputs, normalise_input, where, refusal);
}

static json_t *normalise_chain(const json_t *chain, const char *where, Refusal *refusal)
{
    if (json_array_size(chain) == 0)
        return refuse(refusal, "%s needs at least one match", where);
    return normalise_items(chain, normalise_link, where, refusal);
}

static json_t *normalise_exception(const json_t *match, const char *where, Refusal *refusal)
{
    if (json_object_get(match, "not") || json_object_get(match, "as"))
        return refuse(refusal, "%s cannot have `as`, or a `not` of its own", where);
    json_t *result = normalise_link(match, where, refusal);
    /* `subclasses` is always there. */
    if (json_object_size(result) == 1)
        return refused(result,
                       refuse(refusal, "%s is empty, so it would rule out everything", where));
    return result;
}

static json_t *normalise_exceptions(const json_t *matches, const char *where, Refusal *refusal)
{
    if (json_is_array(matches))
        return normalise_items(matches, normalise_exception, where, refusal);
    json_t *match = normalise_exception(matches, where, refusal);
    return match ? json_pack("[o]", match) : NULL;
}

static const OptionSpec match_specs[] = {
    {.name = "type", .type = OPTION_STRINGS, .normalise = normalise_choice},
    {.name = "subclasses", .type = OPTION_BOOLEAN, .fallback = "false"},
    {.name = "attr", .type = OPTION_STRINGS, .normalise = normalise_attributes},
    {.name = "class", .type = OPTION_STRINGS, .normalise = normalise_choice},
    {.name = "function", .type = OPTION_STRINGS, .normalise = normalise_choice},
    {.name = "file", .type = OPTION_STRINGS, .normalise = normalise_choice},
    {.name = "args", .type = OPTION_OBJECT, .normalise = normalise_constants},
    {.name = "node", .type = OPTION_STRINGS, .normalise = normalise_choice},
    {.name = "kind",
     .type = OPTION_STRINGS,
     .choices = node_kind_names,
     .normalise = normalise_choice},
    {.name = "outermost", .type = OPTION_BOOLEAN},
    {.name = "reused", .type = OPTION_BOOLEAN},
    {.name = "inputs", .type = OPTION_LIST, .normalise = normalise_inputs},
    {.name = "chain", .type = OPTION_LIST, .normalise = normalise_chain},
    {.name = "not", .type = OPTION_ANY, .normalise = normalise_exceptions},
    {.name = "pattern", .type = OPTION_ANY, .normalise = normalise_forms},
    {.name = "where", .type = OPTION_OBJECT, .normalise = normalise_holes},
    {.name = "like", .type = OPTION_STRING},
    {.name = "as", .type = OPTION_STRING, .normalise = normalise_label},
    {0},
};

/* The first key that says what is matched, rather than where; but for `chain`. */
static const char *selector_of(const json_t *match)
{
    static const char *const selectors[] = {"type", "attr", "args", "node", "kind", "inputs"};
    for (size_t i = 0; i < COUNT_OF(selectors); i++) {
        if (json_object_get(match, selectors[i]))
            return selectors[i];
    }
    return NULL;
}

static json_t *normalise_match(const json_t *match, const char *where, Refusal *refusal)
{
    if (!json_is_object(match))
        return refuse(refusal, "%s must be an object", where);
    if (strlen(where) >= PATH_SIZE / 2)
        return refuse(refusal, "%.80s: matches nest too deeply", where);
    json_t *result = options_normalise(match, match_specs, where, refusal);
    if (json_object_size(json_object_get(result, "args")) == 0)
        json_object_del(result, "args");
    const char *selector = json_object_get(result, "as")    ? "as"
                           : json_object_get(result, "not") ? "not"
                                                            : selector_of(result);
    if (selector && json_object_get(result, "chain"))
        return refused(result, refuse(refusal, "%s: `%s` belongs in a link, not beside `chain`",
                                      where, selector));
    if (json_object_get(result, "pattern") &&
        (json_object_get(result, "inputs") || json_object_get(result, "as") ||
         json_object_get(result, "chain")))
        return refused(
            result,
            refuse(refusal, "%s: `inputs`, `chain` and `as` cannot stand beside `pattern`", where));
    if ((json_object_get(result, "where") || json_object_get(result, "like")) &&
        !json_object_get(result, "pattern"))
        return refused(
            result,
            refuse(refusal, "%s: `where` and `like` describe the holes of a `pattern`", where));
    return result;
}

static json_t *normalise_index(const json_t *index, const char *where, Refusal *refusal)
{
    if (json_is_integer(index) && json_integer_value(index) >= 0)
        return json_deep_copy(index);
    return refuse(refusal, "%s must be a whole number from 0", where);
}

static json_t *normalise_index_or_all(const json_t *index, const char *where, Refusal *refusal)
{
    if (json_is_null(index))
        return json_integer(0);
    if (string_equal(json_string_value(index), "all") ||
        (json_is_integer(index) && json_integer_value(index) >= 0))
        return json_deep_copy(index);
    return refuse(refusal, "%s must be a whole number from 0, or \"all\"", where);
}

/* `index` is for insert_before alone; the others' table starts after it. */
static const OptionSpec addition_specs[] = {
    {.name = "index", .type = OPTION_ANY, .fallback = "0", .normalise = normalise_index_or_all},
    {.name = "layer", .type = OPTION_STRING, .normalise = normalise_template},
    {.name = "call", .type = OPTION_STRING, .normalise = normalise_template},
    {.name = "name", .type = OPTION_STRING, .normalise = normalise_identifier},
    {0},
};

static json_t *check_addition(json_t *addition, const char *where, Refusal *refusal)
{
    if (!addition || json_object_get(addition, "layer"))
        return addition;
    if (!json_object_get(addition, "call"))
        return refused(addition, refuse(refusal, "%s needs `layer`, `call` or both", where));
    if (json_object_get(addition, "name"))
        return refused(addition, refuse(refusal, "%s has a `name` but no `layer` to name", where));
    return addition;
}

static json_t *normalise_addition(const json_t *addition, const char *where, Refusal *refusal)
{
    return check_addition(options_normalise(addition, addition_specs + 1, where, refusal), where,
                          refusal);
}

static json_t *normalise_insert_before(const json_t *addition, const char *where, Refusal *refusal)
{
    return check_addition(options_normalise(addition, addition_specs, where, refusal), where,
                          refusal);
}

static json_t *normalise_true(const json_t *flag, const char *where, Refusal *refusal)
{
    return json_is_true(flag) ? json_true() : refuse(refusal, "%s can only be true", where);
}

/* The shortest literal that reads back as `value`, and is a float. */
static json_t *float_literal(double value)
{
    enum {
        MOST_DIGITS = 17
    };
    char text[40];
    for (int digits = 1; digits <= MOST_DIGITS; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    return json_sprintf("%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

/* A JSON number or boolean is taken for the template that spells it. */
static json_t *normalise_argument(const json_t *value, const char *where, Refusal *refusal)
{
    if (json_is_string(value))
        return normalise_template(value, where, refusal);
    if (json_is_boolean(value))
        return json_string(json_is_true(value) ? "True" : "False");
    if (json_is_integer(value))
        return json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return float_literal(json_real_value(value));
    if (json_is_null(value))
        return json_null();
    return refuse(refusal, "%s must be a template such as \"(3, 3)\", or null", where);
}

static json_t *normalise_set_args(const json_t *arguments, const char *where, Refusal *refusal)
{
    if (json_object_size(arguments) == 0)
        return refuse(refusal, "%s needs at least one argument", where);
    json_t *result = json_object();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)arguments, name, value) {
        if (!is_identifier(name))
            return refused(result,
                           refuse(refusal, "%s: \"%.80s\" is not a parameter's name", where, name));
        char path[PATH_SIZE];
        (void)snprintf(path, sizeof path, "%.100s.%.80s", where, name);
        json_t *template = normalise_argument(value, path, refusal);
        if (!template)
            return refused(result, NULL);
        json_object_set_new(result, name, template);
    }
    return result;
}

static json_t *normalise_set_input(const json_t *input, const char *where, Refusal *refusal)
{
    static const OptionSpec specs[] = {
        {.name = "index", .type = OPTION_INTEGER, .fallback = "0", .normalise = normalise_index},
        {.name = "node", .type = OPTION_STRING},
        {0},
    };
    json_t *result = options_normalise(input, specs, where, refusal);
    if (result && !json_object_get(result, "node"))
        return refused(result, refuse(refusal, "%s needs a `node`", where));
    return result;
}

static json_t *normalise_expect(const json_t *expect, const char *where, Refusal *refusal)
{
    static const OptionSpec specs[] = {
        {.name = "min", .type = OPTION_INTEGER, .fallback = "0", .normalise = normalise_index},
        {.name = "max", .type = OPTION_INTEGER, .normalise = normalise_index},
        {0},
    };
    json_t *result = options_normalise(expect, specs, where, refusal);
    const json_t *max = json_object_get(result, "max");
    if (max && json_integer_value(max) < json_integer_value(json_object_get(result, "min")))
        return refused(result, refuse(refusal, "%s: `max` is less than `min`", where));
    return result;
}

static json_t *normalise_weights(const json_t *weights, const char *where, Refusal *refusal)
{
    if (json_object_size(weights) == 0)
        return refuse(refusal, "%s needs at least one parameter", where);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)weights, name, value) {
        char path[PATH_SIZE];
        (void)snprintf(path, sizeof path, "%.100s.%.80s", where, name);
        json_t *template = json_is_string(value) ? normalise_template(value, path, refusal)
                                                 : refuse(refusal, "%s must be a template", path);
        if (!template)
            return NULL;
        json_decref(template);
    }
    return json_deep_copy(weights);
}

static json_t *normalise_pack(const json_t *name, const char *where, Refusal *refusal)
{
    return pack_text(json_string_value(name), where, refusal).data ? json_deep_copy(name) : NULL;
}

static const OptionSpec rule_specs[] = {
    {.name = "use", .type = OPTION_STRING, .normalise = normalise_pack},
    {.name = "match", .type = OPTION_OBJECT, .normalise = normalise_match},
    {.name = "replace", .type = OPTION_OBJECT, .normalise = normalise_addition},
    {.name = "insert_before", .type = OPTION_OBJECT, .normalise = normalise_insert_before},
    {.name = "insert_after", .type = OPTION_OBJECT, .normalise = normalise_addition},
    {.name = "erase", .type = OPTION_BOOLEAN, .normalise = normalise_true},
    {.name = "set_args", .type = OPTION_OBJECT, .normalise = normalise_set_args},
    {.name = "set_input", .type = OPTION_OBJECT, .normalise = normalise_set_input},
    {.name = "forbid", .type = OPTION_STRING},
    {.name = "find", .type = OPTION_BOOLEAN, .normalise = normalise_true},
    {.name = "weights", .type = OPTION_OBJECT, .normalise = normalise_weights},
    {.name = "if_named", .type = OPTION_BOOLEAN},
    {.name = "framework", .type = OPTION_STRING, .choices = framework_names},
    {.name = "imports", .type = OPTION_STRINGS, .fallback = "[]"},
    {.name = "expect",
     .type = OPTION_OBJECT,
     .fallback = "{\"min\": 0}",
     .normalise = normalise_expect},
    {0},
};

static bool check_rule(const json_t *rule, const char *where, Refusal *refusal)
{
    const json_t *match = json_object_get(rule, "match");
    if (!match)
        return refuse(refusal, "%s needs a `match`", where);
    if (!selector_of(match) && !json_object_get(match, "chain") &&
        !json_object_get(match, "pattern"))
        return refuse(refusal,
                      "%s.match needs one of type, attr, args, node, kind, inputs, chain, pattern",
                      where);
    if (option_flag(rule, "if_named") && !json_object_get(match, "type"))
        return refuse(refusal, "%s has `if_named`, but its match has no `type`", where);
    const char *action = NULL;
    for (const char *const *name = action_names; *name; name++) {
        if (json_object_get(rule, *name) && action)
            return refuse(refusal, "%s has both `%s` and `%s`; a rule has one action", where,
                          action, *name);
        action = json_object_get(rule, *name) ? *name : action;
    }
    if (!action)
        return refuse(refusal,
                      "%s needs an action: replace, insert_before, insert_after, erase, set_args, "
                      "set_input, forbid or find",
                      where);
    if (json_object_get(rule, "weights") && !option_string(json_object_get(rule, action), "layer"))
        return refuse(refusal, "%s has `weights`, but builds no `layer` to give them to", where);
    return true;
}

static json_t *normalise_rule(const json_t *rule, const char *where, Refusal *refusal)
{
    if (!json_is_object(rule))
        return refuse(refusal, "%s must be an object", where);
    json_t *result = options_normalise(rule, rule_specs, where, refusal);
    if (json_object_get(result, "use"))
        return refused(
            result,
            json_object_size(rule) == 1
                ? json_deep_copy(rule)
                : refuse(refusal,
                         "%s: `use` stands alone; to change a pack, copy its rules from /packs/%s",
                         where, option_string(rule, "use")));
    return result && check_rule(result, where, refusal) ? result : refused(result, NULL);
}

json_t *rules_normalise(const json_t *rules, const char *where, Refusal *refusal)
{
    if (json_array_size(rules) > MOST_RULES)
        return refuse(refusal, "%s holds more than %d rules", where, MOST_RULES);
    return normalise_items(rules, normalise_rule, where, refusal);
}
