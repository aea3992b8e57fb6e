/* Options in a query string. An option's type tells whether its value is text or JSON. */
#include "handlers/submission.h"
#include "storage/percent.h"
#include <string.h>

static Str decode_component(char *text)
{
    for (char *plus = text; (plus = strchr(plus, '+'));)
        *plus = ' ';
    return (Str){text, percent_decode(text)};
}

static json_t *text_value(Submission *submission, Str text)
{
    json_t *value = json_stringn(text.data, text.length);
    if (!value)
        problem_set(&submission->problem, PROBLEM_MALFORMED, "the query string is not UTF-8");
    return value;
}

/* emit=["code","diff"], emit=code,diff or class=Head*. A glob may hold a comma or a bracket. */
static json_t *strings_value(Submission *submission, const OptionSpec *spec, Str text)
{
    json_t *list = json_loadb(text.data, text.length, 0, NULL);
    if (list)
        return list;
    list = json_array();
    do {
        Str item = spec->choices ? header_next(&text, ',') : text;
        if (json_array_append_new(list, text_value(submission, item)) != 0) {
            json_decref(list);
            return NULL;
        }
    } while (spec->choices && text.length);
    return list;
}

/* As Python spells them too, and `?strict` alone. What is neither is left for the type check. */
static json_t *boolean_value(Submission *submission, Str text)
{
    if (!text.length || header_token_is(text, "true") || str_is(text, "1"))
        return json_true();
    if (header_token_is(text, "false") || str_is(text, "0"))
        return json_false();
    return text_value(submission, text);
}

static json_t *value_of(Submission *submission, const OptionSpec *spec, Str text)
{
    if (!spec || spec->type == OPTION_STRING)
        return text_value(submission, text);
    if (spec->type == OPTION_STRINGS)
        return strings_value(submission, spec, text);
    if (spec->type == OPTION_BOOLEAN)
        return boolean_value(submission, text);
    return submission_parse_json(submission, text,
                                 string_format(submission->arena, "the option \"%s\"", spec->name));
}

static bool add_option(Submission *submission, Str name, Str text)
{
    const OptionSpec *spec = options_find(job_option_specs(submission->kind), name.data);
    json_t *value = value_of(submission, spec, text);
    if (!value)
        return false;
    json_t *earlier = json_object_get(submission->options, name.data);
    if (spec && spec->type == OPTION_STRINGS && json_array_extend(earlier, value) == 0) {
        json_decref(value);
        return true;
    }
    json_t *option = strlen(name.data) == name.length ? json_pack("{sO}", name.data, value) : NULL;
    bool added = option ? submission_add_options(submission, option)
                        : problem_set(&submission->problem, PROBLEM_MALFORMED,
                                      "a name in the query string is not UTF-8 text");
    json_decref(option);
    json_decref(value);
    return added;
}

bool decode_query(Submission *submission, const char *query, Str *filename)
{
    for (char *rest = str_copy(submission->arena, str_from(query)), *pair;
         (pair = strsep(&rest, "&"));) {
        if (!*pair)
            continue;
        Str name = decode_component(strsep(&pair, "="));
        Str text = pair ? decode_component(pair) : STR("");
        if (!str_is(name, "filename")) {
            if (!add_option(submission, name, text))
                return false;
        } else if (filename->data) {
            return problem_set(&submission->problem, PROBLEM_MALFORMED,
                               "\"filename\" is given twice");
        } else {
            *filename = text;
        }
    }
    return true;
}
