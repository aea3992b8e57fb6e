#include "compiler/udf/schema.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* GraphScope's names for columns and for value types, in any case, and the getter of each. */
static const struct {
    const char *name;
    const char *getter;
} column_types[] = {
    {"long", "get_int"},       {"int", "get_int"},      {"short", "get_int"},
    {"ulong", "get_int"},      {"uint", "get_int"},     {"int64", "get_int"},
    {"int32", "get_int"},      {"uint64", "get_int"},   {"uint32", "get_int"},
    {"int64_t", "get_int"},    {"int32_t", "get_int"},  {"uint64_t", "get_int"},
    {"uint32_t", "get_int"},   {"bool", "get_int"},     {"char", "get_int"},
    {"double", "get_double"},  {"float", "get_double"}, {"float64", "get_double"},
    {"float32", "get_double"}, {"string", "get_str"},   {"str", "get_str"},
};

static const char *getter_of(const char *column_type)
{
    for (size_t i = 0; i < COUNT_OF(column_types); i++)
        if (strcasecmp(column_types[i].name, column_type) == 0)
            return column_types[i].getter;
    return NULL;
}

static const char *column_name(const json_t *column)
{
    return json_string_value(json_array_get(column, 0));
}

static const char *column_type(const json_t *column)
{
    return json_string_value(json_array_get(column, 1));
}

static json_t *refuse_type(Refusal *refusal, const char *where, const char *label, const char *type)
{
    Nearest nearest = {.wanted = type};
    for (size_t i = 0; i < COUNT_OF(column_types); i++)
        nearest_offer(&nearest, column_types[i].name);
    return refuse(refusal, "%s.%.80s has the unknown type '%.80s'; did you mean '%s'?", where,
                  label, type, nearest.best);
}

static json_t *normalise_labels(const json_t *labels, const char *where, Refusal *refusal)
{
    const char *label = NULL;
    const json_t *columns = NULL;
    json_object_foreach ((json_t *)labels, label, columns) {
        if (!json_is_array(columns))
            return refuse(refusal, "%s.%.80s must be a list of [NAME, TYPE]", where, label);
        for (size_t i = 0; i < json_array_size(columns); i++) {
            const json_t *column = json_array_get(columns, i);
            if (json_array_size(column) != 2 || !column_name(column) || !column_type(column))
                return refuse(refusal, "%s.%.80s[%zu] must be [NAME, TYPE]", where, label, i);
            if (!getter_of(column_type(column)))
                return refuse_type(refusal, where, label, column_type(column));
        }
    }
    /* Sorted, so that a result does not depend on the order of keys any more than its key does. */
    char *sorted = json_dumps(labels, JSON_SORT_KEYS);
    json_t *copy = sorted ? json_loads(sorted, JSON_ALLOW_NUL, NULL) : NULL;
    free(sorted);
    return copy ? copy : refuse(refusal, "%s is too large", where);
}

json_t *schema_normalise(const json_t *value, const char *where, Refusal *refusal)
{
    static const OptionSpec elements[] = {
        {.name = "vertex", .type = OPTION_OBJECT, .normalise = normalise_labels},
        {.name = "edge", .type = OPTION_OBJECT, .normalise = normalise_labels},
        {0},
    };
    return options_normalise(value, elements, where, refusal);
}

void schema_check_label(const Program *program, const char *element, const Expr *label)
{
    json_t *labels = json_object_get(program->schema, element);
    if (!labels || !expr_is_constant(label, TYPE_TEXT))
        return;
    Nearest nearest = {.wanted = label->constant->text.data};
    if (json_object_get(labels, nearest.wanted))
        return;
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at))
        nearest_offer(&nearest, json_object_iter_key(at));
    program_suggest(program,
                    program_report(program, UDF_SCHEMA_LABEL, label->node, element, nearest.wanted),
                    nearest.best);
}

/* Offers every other name to `nearest`. */
static const json_t *find_column(const json_t *columns, const Constant *property, Nearest *nearest)
{
    if (property->kind == TYPE_INT) {
        bool exists =
            property->integer >= 0 && property->integer < (WideInt)json_array_size(columns);
        return exists ? json_array_get(columns, (size_t)property->integer) : NULL;
    }
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        if (str_is(property->text, column_name(column)))
            return column;
        nearest_offer(nearest, column_name(column));
    }
    return NULL;
}

static void report_missing(const Program *program, const char *element, const char *label,
                           const Expr *property, const char *nearest)
{
    Arena *arena = program->comp->arena;
    const Constant *wanted = property->constant;
    const char *name = wanted->kind == TYPE_INT
                           ? string_format(arena, "%lld", (long long)wanted->integer)
                           : string_format(arena, "'%s'", wanted->text.data);
    const char *place = label ? string_format(arena, " under the label '%s'", label) : "";
    program_suggest(
        program, program_report(program, UDF_SCHEMA_PROPERTY, property->node, element, name, place),
        nearest);
}

static bool can_read(const ApiMethod *getter, const json_t *column)
{
    const char *own = getter_of(column_type(column));
    return string_equal(getter->name, own) ||
           (string_equal(getter->name, "get_double") && string_equal(own, "get_int"));
}

void schema_check_getter(const Program *program, const char *element, const char *label,
                         const ApiMethod *getter, const Expr *property)
{
    json_t *labels = json_object_get(program->schema, element);
    if (!labels || (label && !json_object_get(labels, label)) ||
        (!expr_is_constant(property, TYPE_INT) && !expr_is_constant(property, TYPE_TEXT)))
        return;
    Nearest nearest = {.wanted = property->constant->text.data};
    const json_t *misfit = NULL;
    const char *name = NULL;
    const json_t *columns = NULL;
    json_object_foreach (labels, name, columns) {
        if (label && strcmp(name, label) != 0)
            continue;
        const json_t *column = find_column(columns, property->constant, &nearest);
        if (column && can_read(getter, column))
            return;
        misfit = column ? column : misfit;
    }
    if (!misfit) {
        report_missing(program, element, label, property, nearest.best);
        return;
    }
    Diagnostic *error = program_report(program, UDF_SCHEMA_GETTER, property->node, getter->name,
                                       element, column_name(misfit), column_type(misfit));
    diag_hint(program->comp, error, "use %s()", getter_of(column_type(misfit)));
}
