#include "compiler/rewrite/styles/reindent.h"
#include "compiler/rewrite/text/layout.h"

/* The offset of the next line that starts outside a string. */
static uint32_t next_line(const SourceFile *file, uint32_t at, uint32_t end)
{
    const char *text = file->text.data;
    while (at < end && text[at] != '\n' && text[at] != '\r' && text[at] != '#')
        at = text[at] == '"' || text[at] == '\'' ? (uint32_t)text_skip_string(file->text, at)
                                                 : at + 1;
    return span_of_lines(file, (Span){at, at}).end;
}

void dedent_lines(EditSet *edits, AstList block, Span lines, Str wanted)
{
    const SourceFile *file = edits_file(edits);
    Str indent = source_indent_at(file, layout_statement_start(file, block.items[0]));
    /* Python refuses tabs and spaces whose order would matter, so lengths tell depth. */
    for (uint32_t at = lines.start; at < lines.end; at = next_line(file, at, lines.end)) {
        if (source_indent_at(file, at).length >= indent.length)
            edit_delete(edits, (Span){at + (uint32_t)wanted.length, at + (uint32_t)indent.length});
    }
}
