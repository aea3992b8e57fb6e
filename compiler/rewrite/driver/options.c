/* The options of /rewrite, and their normal form. */
#include "compiler/rewrite/driver/rewrite.h"
#include "compiler/rewrite/frameworks/framework.h"
#include "compiler/rewrite/rules/schema.h"

static const char *const styles[] = {"patch", "flat", "opt", NULL};
static const char *const forms[] = {"code", "diff", "graph", "dot", "table", NULL};

static json_t *normalise_length(const json_t *value, const char *where, Refusal *refusal)
{
    if (json_integer_value(value) < 1)
        return refuse(refusal, "%s must be at least 1", where);
    return json_integer(json_integer_value(value));
}

static json_t *normalise_isort(const json_t *value, const char *where, Refusal *refusal)
{
    static const OptionSpec specs[] = {
        {.name = "known_first_party", .type = OPTION_STRINGS, .normalise = normalise_set},
        {.name = "known_third_party", .type = OPTION_STRINGS, .normalise = normalise_set},
        {.name = "combine_as_imports", .type = OPTION_BOOLEAN},
        {.name = "force_single_line", .type = OPTION_BOOLEAN},
        {.name = "force_sort_within_sections", .type = OPTION_BOOLEAN},
        {.name = "order_by_type", .type = OPTION_BOOLEAN},
        {0},
    };
    return options_normalise(value, specs, where, refusal);
}

const OptionSpec rewrite_option_specs[] = {
    {.name = "rules", .type = OPTION_LIST, .fallback = "[]", .normalise = rules_normalise},
    {.name = "style", .type = OPTION_STRING, .choices = styles, .fallback = "\"patch\""},
    {.name = "emit",
     .type = OPTION_STRINGS,
     .choices = forms,
     .fallback = "[\"code\", \"diff\"]",
     .normalise = normalise_set},
    {.name = "framework", .type = OPTION_STRING, .choices = framework_names},
    {.name = "class", .type = OPTION_STRINGS, .fallback = "[\"*\"]", .normalise = normalise_choice},
    {.name = "entry",
     .type = OPTION_STRINGS,
     .fallback = "[\"construct\", \"forward\"]",
     .normalise = normalise_choice},
    {.name = "context", .type = OPTION_STRINGS, .fallback = "[]", .normalise = normalise_set},
    {.name = "fold", .type = OPTION_BOOLEAN, .fallback = "false"},
    {.name = "line_length", .type = OPTION_INTEGER, .normalise = normalise_length},
    {.name = "isort", .type = OPTION_OBJECT, .normalise = normalise_isort},
    {.name = "partial", .type = OPTION_BOOLEAN, .fallback = "false"},
    {.name = "strict", .type = OPTION_BOOLEAN, .fallback = "false"},
    {0},
};

json_t *rewrite_normalise_options(const json_t *options, Refusal *refusal)
{
    return options_normalise(options, rewrite_option_specs, "", refusal);
}
