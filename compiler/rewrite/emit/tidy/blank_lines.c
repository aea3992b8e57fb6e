/* Where a statement has gone, the blank lines on either side of it would add up. */
#include "compiler/rewrite/emit/tidy/tidy.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

static Str line_text(const SourceFile *file, uint32_t line)
{
    return source_slice(file, source_line_span(file, line));
}

static bool is_import(Str line)
{
    return str_starts_with(line, "import ") || str_starts_with(line, "from ");
}

static bool opens_definition(Str line)
{
    return str_starts_with(line, "def ") || str_starts_with(line, "class ") ||
           str_starts_with(line, "async ") || str_starts_with(line, "@") ||
           str_starts_with(line, "#");
}

/* Between the lines `above` and `below`, either of which may be past the file's ends. */
static uint32_t most_blank_lines(const SourceFile *file, uint32_t above, uint32_t below)
{
    if (above == 0 || below > file->line_count)
        return 0;
    Str before = line_text(file, above);
    Str after = line_text(file, below);
    if (str_skip_space(after).length < after.length)
        return !str_ends_with(before, ":") || text_shape(before).has_comment;
    bool follows_code = str_skip_space(before).length < before.length;
    return opens_definition(after) || (follows_code && !is_import(after)) ? 2 : 1;
}

/* Whether text was deleted within the span, or from the start of the file. */
static bool has_seam(const Rewrite *rewrite, const SourceFile *file, Span span)
{
    Span sent = rewrite_span_as_sent(rewrite, file, span);
    return sent.end - sent.start > span.end - span.start ||
           (span.start == file->line_starts[0] && sent.start > span.start);
}

void tidy_blank_lines(Rewrite *rewrite, Unit *unit)
{
    const SourceFile *file = unit->file;
    uint32_t above = 0;
    for (uint32_t line = 1; line <= file->line_count; line++) {
        bool is_blank = str_skip_space(line_text(file, line)).length == 0;
        if (is_blank && line < file->line_count)
            continue;
        uint32_t most = line > above + 1 ? most_blank_lines(file, above, line + is_blank) : 0;
        Span run = {file->line_starts[above], file->line_starts[line - 1]};
        if (line > above + 1 + most &&
            has_seam(rewrite, file, (Span){run.start - (above > 0), run.end}))
            edit_delete(unit->edits, (Span){file->line_starts[above + most], run.end});
        above = line;
    }
}
