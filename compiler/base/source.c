#include "compiler/base/source.h"
#include <string.h>

/* Bytes between milestones. With them, many positions on one long line take linear time. */
enum {
    STRIDE = 256
};

static size_t line_break_length(const char *at)
{
    return at[0] == '\r' && at[1] == '\n' ? 2 : 1;
}

/* Where the first line break at or after `offset` is, or the text's length. */
static uint32_t next_line_break(Str text, uint32_t offset)
{
    for (;; offset++) {
        offset += (uint32_t)strcspn(text.data + offset, "\r\n");
        if (offset == text.length || text.data[offset] != '\0')
            return offset;
    }
}

static uint32_t *count_milestones(Arena *arena, Str text)
{
    size_t count = text.length / STRIDE;
    uint32_t *milestones = ARENA_ARRAY(arena, uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        milestones[i + 1] = milestones[i] + (uint32_t)str_count_characters(
                                                str_slice(text, i * STRIDE, (i + 1) * STRIDE));
    return milestones;
}

SourceFile *source_create(Arena *arena, const char *path, Str text)
{
    SourceFile *file = ARENA_NEW(arena, SourceFile);
    file->path = path;
    file->text = (Str){str_copy(arena, text), text.length};
    file->newline = "\n";

    VEC(uint32_t) starts = {0};
    uint32_t offset = (uint32_t)(text.length - str_without_bom(text).length);
    for (;;) {
        VEC_PUSH(arena, &starts, offset);
        offset = next_line_break(file->text, offset);
        if (offset - starts.items[starts.count - 1] > STRIDE && !file->milestones)
            file->milestones = count_milestones(arena, text);
        if (offset == text.length)
            break;
        Str line_break = {file->text.data + offset, line_break_length(file->text.data + offset)};
        if (starts.count == 1)
            file->newline = str_copy(arena, line_break);
        offset += (uint32_t)line_break.length;
    }
    file->line_starts = starts.items;
    file->line_count = (uint32_t)starts.count;
    return file;
}

Str source_slice(const SourceFile *file, Span span)
{
    return str_slice(file->text, span.start, span.end);
}

uint32_t source_line_at(const SourceFile *file, uint32_t offset)
{
    uint32_t low = 1;
    uint32_t high = file->line_count;
    while (low < high) {
        uint32_t middle = low + (high - low + 1) / 2;
        if (file->line_starts[middle - 1] <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static uint32_t characters_before(const SourceFile *file, uint32_t offset)
{
    Str rest = str_slice(file->text, offset - offset % STRIDE, offset);
    return file->milestones[offset / STRIDE] + (uint32_t)str_count_characters(rest);
}

Position source_position(const SourceFile *file, uint32_t offset)
{
    uint32_t line = source_line_at(file, offset);
    uint32_t start = file->line_starts[line - 1];
    if (file->milestones && offset > start + STRIDE)
        return (Position){line,
                          characters_before(file, offset) - characters_before(file, start) + 1};
    Str before = str_slice(file->text, start, offset > start ? offset : start);
    return (Position){line, (uint32_t)str_count_characters(before) + 1};
}

Span source_line_span(const SourceFile *file, uint32_t line)
{
    uint32_t start = file->line_starts[line - 1];
    if (line == file->line_count)
        return (Span){start, (uint32_t)file->text.length};
    Span span = {start, file->line_starts[line]};
    span.end -= str_ends_with(source_slice(file, span), "\r\n") ? 2 : 1;
    return span;
}

uint32_t source_offset(const SourceFile *file, Position position)
{
    if (position.line > file->line_count)
        return (uint32_t)file->text.length;
    Span line = source_line_span(file, position.line ? position.line : 1);
    uint32_t offset = line.start;
    for (uint32_t column = 1; column < position.column && offset < line.end; column++) {
        offset++;
        while (offset < line.end && utf8_is_continuation(file->text.data[offset]))
            offset++;
    }
    return offset;
}

Str source_indent_at(const SourceFile *file, uint32_t offset)
{
    const char *line = file->text.data + file->line_starts[source_line_at(file, offset) - 1];
    return (Str){line, strspn(line, " \t\f")};
}

bool span_contains(Span outer, Span inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}
