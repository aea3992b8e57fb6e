#include "compiler/base/options.h"
#include <stdio.h>
#include <string.h>

enum {
    PATH_SIZE = 200,
};

static const char *const type_names[] = {
    [OPTION_BOOLEAN] = "true or false", [OPTION_INTEGER] = "an integer",
    [OPTION_STRING] = "a string",       [OPTION_STRINGS] = "a string or a list of strings",
    [OPTION_LIST] = "a list",           [OPTION_OBJECT] = "an object",
    [OPTION_ANY] = "any value",
};

static const char *const json_type_names[] = {
    [JSON_OBJECT] = "an object",   [JSON_ARRAY] = "a list",  [JSON_STRING] = "a string",
    [JSON_INTEGER] = "an integer", [JSON_REAL] = "a number", [JSON_TRUE] = "true",
    [JSON_FALSE] = "false",        [JSON_NULL] = "null",
};

static size_t character_length(unsigned char lead)
{
    return 1 + (size_t)(lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
}

/* The text was UTF-8 until a precision or the buffer's end cut it. */
static void drop_cut_characters(char *text)
{
    char *kept = text;
    for (const char *at = text; *at;) {
        size_t length = 1;
        while (utf8_is_continuation(at[length]))
            length++;
        if (length == character_length((unsigned char)*at) && !utf8_is_continuation(*at)) {
            memmove(kept, at, length);
            kept += length;
        }
        at += length;
    }
    *kept = '\0';
}

json_t *refuse(Refusal *refusal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal->message, sizeof refusal->message, format, arguments);
    va_end(arguments);
    drop_cut_characters(refusal->message);
    return NULL;
}

const OptionSpec *options_find(const OptionSpec *specs, const char *name)
{
    for (; specs->name; specs++) {
        if (string_equal(specs->name, name))
            return specs;
    }
    return NULL;
}

static bool has_type(const json_t *value, OptionType type)
{
    switch (type) {
    case OPTION_BOOLEAN:
        return json_is_boolean(value);
    case OPTION_INTEGER:
        return json_is_integer(value);
    case OPTION_STRING:
        return json_is_string(value);
    case OPTION_STRINGS:
        return json_is_string(value) || json_is_array(value);
    case OPTION_LIST:
        return json_is_array(value);
    case OPTION_OBJECT:
        return json_is_object(value);
    case OPTION_ANY:
        break;
    }
    return true;
}

static json_t *refuse_type(const json_t *value, OptionType type, const char *where,
                           Refusal *refusal)
{
    return refuse(refusal, "'%s' must be %s, not %s", where, type_names[type],
                  json_type_names[json_typeof(value)]);
}

static json_t *normalise_string(const json_t *value, const OptionSpec *spec, const char *where,
                                Refusal *refusal)
{
    const char *string = json_string_value(value);
    if (!string)
        return refuse(refusal, "'%s' must hold only strings, not %s", where,
                      json_type_names[json_typeof(value)]);
    if (strlen(string) != json_string_length(value))
        return refuse(refusal, "'%s' holds a NUL character", where);
    if (spec->choices && !string_is_one_of(string, spec->choices))
        return refuse(refusal, "'%s' cannot be '%.80s'; the nearest valid value is '%s'", where,
                      string, nearest_of(string, spec->choices));
    return json_incref((json_t *)value);
}

static json_t *normalise_strings(const json_t *value, const OptionSpec *spec, const char *where,
                                 Refusal *refusal)
{
    bool is_list = json_is_array(value);
    json_t *list = json_array();
    for (size_t i = 0; i < (is_list ? json_array_size(value) : 1); i++) {
        const json_t *item = is_list ? json_array_get(value, i) : value;
        if (json_array_append_new(list, normalise_string(item, spec, where, refusal)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *normalise_value(const json_t *value, const OptionSpec *spec, const char *where,
                               Refusal *refusal)
{
    if (!has_type(value, spec->type))
        return refuse_type(value, spec->type, where, refusal);
    json_t *checked;
    if (spec->type == OPTION_STRING)
        checked = normalise_string(value, spec, where, refusal);
    else if (spec->type == OPTION_STRINGS)
        checked = normalise_strings(value, spec, where, refusal);
    else
        checked = json_incref((json_t *)value);
    if (!checked || !spec->normalise)
        return checked;
    json_t *normal = spec->normalise(checked, where, refusal);
    json_decref(checked);
    return normal;
}

static bool add_option(json_t *normal, const json_t *given, const OptionSpec *spec,
                       const char *where, Refusal *refusal)
{
    const json_t *value = json_object_get(given, spec->name);
    json_t *fallback = NULL;
    if (!value || (json_is_null(value) && spec->type != OPTION_ANY)) {
        if (!spec->fallback)
            return true;
        value = fallback = json_loads(spec->fallback, JSON_DECODE_ANY, NULL);
    }
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s%s%s", where, *where ? "." : "", spec->name);
    json_t *result = normalise_value(value, spec, path, refusal);
    json_decref(fallback);
    return json_object_set_new(normal, spec->name, result) == 0;
}

static json_t *refuse_key(const char *key, const OptionSpec *specs, const char *where,
                          Refusal *refusal)
{
    Nearest nearest = {.wanted = key};
    for (; specs->name; specs++)
        nearest_offer(&nearest, specs->name);
    if (!*where)
        return refuse(refusal, "unknown option '%.80s'; the nearest valid one is '%s'", key,
                      nearest.best);
    return refuse(refusal, "unknown key '%.80s' in '%s'; the nearest valid one is '%s'", key, where,
                  nearest.best);
}

json_t *options_normalise(const json_t *given, const OptionSpec *specs, const char *where,
                          Refusal *refusal)
{
    if (given && !json_is_object(given))
        return refuse_type(given, OPTION_OBJECT, *where ? where : "options", refusal);
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)given, key, value) {
        if (!options_find(specs, key))
            return refuse_key(key, specs, where, refusal);
    }
    json_t *normal = json_object();
    for (; specs->name; specs++) {
        if (!add_option(normal, given, specs, where, refusal)) {
            json_decref(normal);
            return NULL;
        }
    }
    return normal;
}

const char *option_string(const json_t *options, const char *name)
{
    return json_string_value(json_object_get(options, name));
}

bool option_flag(const json_t *options, const char *name)
{
    return json_is_true(json_object_get(options, name));
}

bool option_has_string(const json_t *options, const char *name, const char *string)
{
    const json_t *list = json_object_get(options, name);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (string_equal(json_string_value(json_array_get(list, i)), string))
            return true;
    }
    return false;
}
