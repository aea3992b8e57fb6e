/* The options of /rewrite, and their normal form. */
#include "compiler/rewrite/driver/rewrite.h"
#include "compiler/rewrite/frameworks/framework.h"
#include "compiler/rewrite/rules/schema.h"

static const char *const styles[] = {"patch", "flat", "opt", NULL};
static const char *const forms[] = {"code", "diff", "graph", "dot", "table", NULL};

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
    {.name = "partial", .type = OPTION_BOOLEAN, .fallback = "false"},
    {.name = "strict", .type = OPTION_BOOLEAN, .fallback = "false"},
    {0},
};

json_t *rewrite_normalise_options(const json_t *options, Refusal *refusal)
{
    return options_normalise(options, rewrite_option_specs, "", refusal);
}
