#include "compiler/udf/emit/module.h"
#include "compiler/udf/declared.h"
#include "compiler/udf/emit/function.h"
#include "compiler/udf/emit/names.h"
#include "compiler/udf/emit/support.h"
#include "compiler/udf/emit/types.h"
#include <string.h>

enum {
    PAIRS_IN_A_LINE = 11,
};

/* Wherever Cython would infer, fold or rearrange by rules other than CPython's, it is told not to.
 */
static const char directives[] =
    "# cython: language_level=3, infer_types=False, cdivision=True, auto_pickle=False\n"
    "# cython: optimize.use_switch=False, optimize.inline_defnode_calls=False\n"
    "# cython: optimize.unpack_method_calls=False\n";

static const char *const mailboxes[FOLD_COUNT] = {
    [FOLD_NONE] = "Mailbox",   [FOLD_SUM] = "SumMailbox",        [FOLD_MIN] = "MinMailbox",
    [FOLD_MAX] = "MaxMailbox", [FOLD_MIN_NAN] = "MinNanMailbox", [FOLD_MAX_NAN] = "MaxNanMailbox",
};

static void write_state(Buffer *out, Printer *printer, const Program *program, const Unit *unit)
{
    const char *value = printed_storage(printer, &unit->value);
    if (program->model == MODEL_PREGEL)
        buffer_printf(out, "cdef graft.Values[%s] vertex_values\ncdef graft.%s[%s] mailbox\n",
                      value, unit->lends_messages ? "LendingMailbox" : mailboxes[unit->fold],
                      printer->message);
    else
        buffer_printf(out, "cdef graft.SyncBuffer[%s] vertex_values\n", value);
    VEC_EACH (Var *, var, &unit->globals)
        buffer_printf(out, "cdef %s %s\n", printed_type(printer, var_type(*var)), (*var)->spelled);
}

static void write_head(Buffer *out, Writer *writer, const Program *program, const Unit *unit)
{
    Buffer state = {.arena = out->arena};
    write_state(&state, &writer->printer, program, unit);
    buffer_puts(out, directives);
    buffer_puts(out, "cimport graft\n");
    if (strstr(buffer_text(&writer->printer.out).data, "libm."))
        buffer_puts(out, "from libc cimport math as libm\n");
    buffer_puts(out, "from libc.stdint cimport int64_t\n"
                     "from libcpp.string cimport string\n\n"
                     "# These carry nothing: the runtime's own functions take their place.\n"
                     "ctypedef int Context\n"
                     "ctypedef int Fragment\n");
    MAP_EACH (entry, &writer->printer.declarations)
        buffer_puts(out, entry->value);
    buffer_putc(out, '\n');
    buffer_append(out, buffer_text(&state));
}

static void write_line_table(Buffer *out, const Writer *writer, const Program *program,
                             size_t offset)
{
    buffer_puts(out, "    graft.source_lines(\n        ");
    print_bytes(out, str_from(program->file->path));
    buffer_puts(out, ",\n        b\"");
    for (size_t i = 0; i < writer->lines.count; i++) {
        const LinePair *pair = &writer->lines.items[i];
        buffer_puts(out, !i ? "" : i % PAIRS_IN_A_LINE ? " " : " \"\n        b\"");
        buffer_printf(out, "%zu:%u", pair->written + offset, pair->source);
    }
    buffer_puts(out, "\",\n    )\n");
}

/* Constants and parameters may name vertices, which a fragment learns in its first round. */
static void write_beginning(Buffer *out, const Unit *unit)
{
    buffer_puts(out, "\n\ncdef int begin_query() except -1:\n");
    if (unit->draws)
        buffer_puts(out, "    graft.start_draws()\n");
    if (unit->preparation)
        buffer_printf(out, "    %s()\n", unit->preparation->spelled);
    if (unit->constants)
        buffer_printf(out, "    %s()\n", unit->constants->spelled);
    buffer_puts(out, "    return 0\n");
}

static void write_start(Buffer *out, const Program *program, const Unit *unit)
{
    bool is_pregel = program->model == MODEL_PREGEL;
    buffer_printf(out, "    graft.describe_values(graft.%s, ",
                  unit->value.plain ? unit->value.plain->tag : "COMPOSITE");
    print_bytes(
        out, str_from(declared_shape(out->arena, declared_of_type(out->arena, unit->value.type))));
    buffer_puts(out, ")\n");
    if (unit->uses_threads)
        buffer_puts(out, "    graft.allow_threads()\n");
    if (unit->needs_all_vertices)
        buffer_puts(out, "    graft.need_all_vertices()\n");
    buffer_puts(out, "    graft.call_first(begin_query)\n");
    if (unit->closing)
        buffer_printf(out, "    graft.call_last(%s)\n", unit->closing->spelled);
    buffer_printf(out, "    graft.%s(&vertex_values%s", is_pregel ? "pregel" : "pie",
                  is_pregel ? ", &mailbox" : "");
    for (size_t i = 0; i < ENTRY_COUNT; i++)
        buffer_printf(out, ", %s", unit->entries[i] ? unit->entries[i]->spelled : "NULL");
    buffer_puts(out, ")\n    return 0\n");
}

/* The next query may have another interpreter, in which these objects would be dangling. */
static void write_end(Buffer *out, const Unit *unit)
{
    buffer_puts(out, "\n\ncdef int end_query() except -1:\n");
    VEC_EACH (Var *, var, &unit->globals)
        if (var_type(*var)->kind == TYPE_OBJECT)
            buffer_printf(out, "    global %s\n    %s = None\n", (*var)->spelled, (*var)->spelled);
    buffer_puts(out, "    return 0\n");
}

static void write_named(Writer *writer, const Unit *unit, const Function *function)
{
    if (!function)
        return;
    names_give_to_locals(writer->printer.out.arena, unit, function);
    write_function(writer, function);
}

static size_t count_lines(Str text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.data[i] == '\n';
    return count;
}

Str module_write(const Program *program, const Unit *unit)
{
    Arena *arena = program->comp->arena;
    Writer writer = {.printer = {.out = {.arena = arena}}};
    writer.printer.message = printed_storage(&writer.printer, &unit->message);
    VEC_EACH (Function *, function, &unit->functions)
        write_named(&writer, unit, *function);
    write_named(&writer, unit, unit->preparation);
    write_named(&writer, unit, unit->constants);
    write_named(&writer, unit, unit->closing);
    if (writer.too_deep_at)
        diag_report(program->comp, &udf_messages[UDF_TOO_COMPLEX], program->file,
                    source_line_span(program->file, writer.too_deep_at), "this code is");
    Str functions = buffer_text(&writer.printer.out);

    Buffer out = {.arena = arena};
    write_head(&out, &writer, program, unit);
    size_t offset = count_lines(buffer_text(&out));
    buffer_append(&out, functions);
    support_write(&out, functions);
    write_beginning(&out, unit);
    buffer_puts(&out, "\n\ncdef int start_query() except -1:\n");
    write_line_table(&out, &writer, program, offset);
    write_start(&out, program, unit);
    write_end(&out, unit);
    buffer_puts(&out, "\n\ninclude \"graft/frame.pxi\"\n");
    return buffer_text(&out);
}
