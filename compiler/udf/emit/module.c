#include "compiler/udf/emit/module.h"
#include "compiler/udf/emit/function.h"
#include "compiler/udf/emit/names.h"
#include "compiler/udf/emit/support.h"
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
    if (program->model == MODEL_PREGEL)
        buffer_printf(out, "cdef graft.Values[%s] vertex_values\ncdef graft.%s[%s] mailbox\n",
                      program->vd_type->storage, mailboxes[unit->fold], program->md_type->storage);
    else
        buffer_printf(out, "cdef graft.SyncBuffer[%s] vertex_values\n", program->vd_type->storage);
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
    MAP_EACH (entry, &writer->printer.typedefs)
        buffer_printf(out, "ctypedef %s %s\n", (const char *)entry->value,
                      (const char *)entry->key);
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

static void write_start(Buffer *out, const Program *program, const Unit *unit)
{
    bool is_pregel = program->model == MODEL_PREGEL;
    buffer_printf(out, "    graft.%s(graft.%s, &vertex_values%s", is_pregel ? "pregel" : "pie",
                  program->vd_type->tag, is_pregel ? ", &mailbox" : "");
    for (size_t i = 0; i < ENTRY_COUNT; i++)
        buffer_printf(out, ", %s", unit->entries[i] ? unit->entries[i]->spelled : "NULL");
    buffer_puts(out, ")\n");
    if (unit->preparation)
        buffer_printf(out, "    %s()\n", unit->preparation->spelled);
    if (unit->constants)
        buffer_printf(out, "    %s()\n", unit->constants->spelled);
    buffer_puts(out, "    return 0\n");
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
    Writer writer = {.printer = {.out = {.arena = arena}, .message = program->md_type->storage}};
    VEC_EACH (Function *, function, &unit->functions)
        write_named(&writer, unit, *function);
    write_named(&writer, unit, unit->preparation);
    write_named(&writer, unit, unit->constants);
    if (writer.too_deep_at)
        diag_report(program->comp, &udf_messages[UDF_TOO_COMPLEX], program->file,
                    source_line_span(program->file, writer.too_deep_at), "this code is");
    Str functions = buffer_text(&writer.printer.out);

    Buffer out = {.arena = arena};
    write_head(&out, &writer, program, unit);
    size_t offset = count_lines(buffer_text(&out));
    buffer_append(&out, functions);
    support_write(&out, functions);
    buffer_puts(&out, "\n\ncdef int start_query() except -1:\n");
    write_line_table(&out, &writer, program, offset);
    write_start(&out, program, unit);
    write_end(&out, unit);
    buffer_puts(&out, "\n\ninclude \"graft/frame.pxi\"\n");
    return buffer_text(&out);
}
