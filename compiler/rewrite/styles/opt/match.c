/* A rule's match, as a test of a live layer. */
#include "compiler/python/parser.h"
#include "compiler/rewrite/styles/opt/plan.h"
#include <string.h>

void opt_write_string(Buffer *out, const char *text)
{
    buffer_putc(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            buffer_printf(out, "\\x%02x", (unsigned)*text);
        else
            buffer_putc(out, *text);
    }
    buffer_putc(out, '"');
}

static void write_constant(Buffer *out, const json_t *value)
{
    if (json_is_string(value)) {
        opt_write_string(out, json_string_value(value));
    } else if (json_is_integer(value)) {
        buffer_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        buffer_puts(out, python_float_repr(out->arena, json_real_value(value)));
    } else if (json_is_array(value)) {
        buffer_putc(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++) {
            buffer_puts(out, i > 0 ? ", " : "");
            write_constant(out, json_array_get(value, i));
        }
        buffer_putc(out, ']');
    } else {
        buffer_puts(out, json_is_null(value) ? "None" : json_is_true(value) ? "True" : "False");
    }
}

/* The module's own name is the only part of a path that every way of importing it keeps, and a
 * lone file may be imported under any. */
static const char *end_of_name(const Rewrite *rewrite, const char *qualified)
{
    const Class *cls = resolve_class_named(rewrite->resolution, qualified);
    const char *last = strrchr(qualified, '.');
    if (!cls || !cls->definition.node || rewrite->unit_count == 1)
        return last ? last + 1 : qualified;
    const char *module = strrchr(cls->definition.module->name, '.');
    return module ? qualified + (module - cls->definition.module->name) + 1 : qualified;
}

static void write_types(Rewrite *rewrite, Unit *unit, Buffer *out, const Match *match)
{
    buffer_puts(out, OPT_PREFIX "is_a(layer, [");
    const char *separator = "";
    VEC_EACH (const char *const, type, &match->types) {
        const ApiSymbol *symbol = api_lookup(str_from(*type));
        if (symbol && symbol->kind != API_LAYER && symbol->kind != API_PRIMITIVE)
            continue;
        buffer_puts(out, separator);
        separator = ", ";
        if (symbol)
            buffer_puts(out, names_spell(rewrite, unit, unit_tree(rewrite, unit)->root, *type));
        else
            opt_write_string(out, end_of_name(rewrite, *type));
    }
    buffer_puts(out, match->subclasses ? "], subclasses=True)" : "])");
}

static void write_globs(Buffer *out, const char *names, const StringVec *globs)
{
    if (globs->count == 0)
        return;
    buffer_printf(out, " and " OPT_PREFIX "is_named(%s, [", names);
    VEC_EACH (const char *const, glob, globs) {
        buffer_puts(out, glob == globs->items ? "" : ", ");
        opt_write_string(out, *glob);
    }
    buffer_puts(out, "])");
}

void opt_write_test(Rewrite *rewrite, Unit *unit, Buffer *out, const Match *match)
{
    buffer_puts(out, "lambda layer, owner, names: ");
    if (match->types.count > 0)
        write_types(rewrite, unit, out, match);
    else
        buffer_puts(out, "True");
    write_globs(out, "names", &match->attrs);
    write_globs(out, OPT_PREFIX "holders(owner, names)", &match->classes);
    write_globs(out, OPT_PREFIX "holders(owner, names)", &rewrite->options.classes);
    const char *name;
    json_t *wanted;
    json_object_foreach ((json_t *)match->args, name, wanted) {
        buffer_puts(out, " and " OPT_PREFIX "plain(" OPT_PREFIX "argument(layer, ");
        opt_write_string(out, name);
        buffer_puts(out, ", ...)) == " OPT_PREFIX "plain(");
        write_constant(out, wanted);
        buffer_putc(out, ')');
    }
}
