#include "compiler/rewrite/text/diff.h"
#include <string.h>

enum {
    CONTEXT_LINES = 3,
};

/* As git and patch see them: only LF ends one. */
typedef struct {
    Str text;
    VEC(uint32_t) starts; /* and the end of the text */
    size_t count;
} Lines;

/* Lines [old_start, old_end) became [new_start, new_end). */
typedef struct {
    size_t old_start, old_end, new_start, new_end;
} Change;

typedef struct {
    Buffer *out;
    Lines old;
    Lines new;
    VEC(Change) changes;
} Diff;

static Lines split_lines(Arena *arena, Str text)
{
    Lines lines = {.text = text};
    for (size_t at = 0; at < text.length; lines.count++) {
        VEC_PUSH(arena, &lines.starts, (uint32_t)at);
        const char *end = memchr(text.data + at, '\n', text.length - at);
        at = end ? (size_t)(end - text.data) + 1 : text.length;
    }
    VEC_PUSH(arena, &lines.starts, (uint32_t)text.length);
    return lines;
}

static Str line_at(const Lines *lines, size_t index)
{
    return str_slice(lines->text, lines->starts.items[index], lines->starts.items[index + 1]);
}

static bool same_line(const Diff *diff, size_t old, size_t new)
{
    return str_equal(line_at(&diff->old, old), line_at(&diff->new, new));
}

/* The last line that starts at or before `offset`. */
static size_t line_holding(const Lines *lines, uint32_t offset)
{
    size_t low = 0;
    size_t high = lines->count;
    while (low < high) {
        size_t middle = low + (high - low + 1) / 2;
        if (lines->starts.items[middle] <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static void add_change(Diff *diff, Change change)
{
    while (change.old_start < change.old_end && change.new_start < change.new_end &&
           same_line(diff, change.old_end - 1, change.new_end - 1)) {
        change.old_end--;
        change.new_end--;
    }
    if (change.old_start < change.old_end || change.new_start < change.new_end)
        VEC_PUSH(diff->out->arena, &diff->changes, change);
}

static void find_changes(Diff *diff, DiffOrigin *origin, const void *context)
{
    size_t old = 0; /* the first lines not yet accounted for */
    size_t new = 0;
    for (size_t line = 0; line < diff->new.count &&old < diff->old.count; line++) {
        size_t source = old;
        if (line != new || !same_line(diff, old, line) || line_at(&diff->new, line).length <= 2)
            source = line_holding(&diff->old, origin(context, diff->new.starts.items[line]));
        if (source < old || source >= diff->old.count || !same_line(diff, source, line))
            continue;
        add_change(diff, (Change){old, source, new, line});
        old = source + 1;
        new = line + 1;
    }
    add_change(diff, (Change){old, diff->old.count, new, diff->new.count});
}

static void write_lines(Buffer *out, char mark, const Lines *lines, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++) {
        Str line = line_at(lines, i);
        buffer_putc(out, mark);
        buffer_append(out, line);
        if (!str_ends_with(line, "\n"))
            buffer_puts(out, "\n\\ No newline at end of file\n");
    }
}

static void write_range(Buffer *out, char mark, size_t start, size_t end)
{
    buffer_printf(out, " %c%zu", mark, start + (end > start));
    if (end - start != 1)
        buffer_printf(out, ",%zu", end - start);
}

static size_t at_most_context(size_t lines)
{
    return lines < CONTEXT_LINES ? lines : CONTEXT_LINES;
}

static void write_hunk(const Diff *diff, const Change *first, const Change *last)
{
    size_t before = at_most_context(first->old_start);
    size_t after = at_most_context(diff->old.count - last->old_end);
    buffer_puts(diff->out, "@@");
    write_range(diff->out, '-', first->old_start - before, last->old_end + after);
    write_range(diff->out, '+', first->new_start - before, last->new_end + after);
    buffer_puts(diff->out, " @@\n");
    size_t at = first->old_start - before;
    for (const Change *change = first; change <= last; change++) {
        write_lines(diff->out, ' ', &diff->old, at, change->old_start);
        write_lines(diff->out, '-', &diff->old, change->old_start, change->old_end);
        write_lines(diff->out, '+', &diff->new, change->new_start, change->new_end);
        at = change->old_end;
    }
    write_lines(diff->out, ' ', &diff->old, at, at + after);
}

static bool needs_escape(char byte)
{
    return (unsigned char)byte < ' ' || byte == '"' || byte == '\\' || byte == '\x7f';
}

/* Quoted as git quotes it. A name with a space ends in a tab, or patch would cut it there. */
static void write_header(Buffer *out, const char *mark, char side, const char *path)
{
    bool quoted = str_ends_with(str_from(path), " ");
    for (const char *at = path; *at; at++)
        quoted |= needs_escape(*at);
    buffer_printf(out, "%s %s%c/", mark, quoted ? "\"" : "", side);
    for (const char *at = path; *at; at++) {
        if (needs_escape(*at))
            buffer_printf(out, "\\%03o", (unsigned char)*at);
        else
            buffer_putc(out, *at);
    }
    buffer_puts(out, quoted ? "\"" : "");
    buffer_puts(out, strchr(path, ' ') ? "\t\n" : "\n");
}

void diff_append(Buffer *out, const char *path, Str before, Str after, DiffOrigin *origin,
                 const void *context)
{
    if (str_equal(before, after))
        return;
    Diff diff = {out, split_lines(out->arena, before), split_lines(out->arena, after), {0}};
    find_changes(&diff, origin, context);
    write_header(out, "---", 'a', path);
    write_header(out, "+++", 'b', path);
    const Change *changes = diff.changes.items;
    for (size_t first = 0, last = 0; first < diff.changes.count; first = ++last) {
        while (last + 1 < diff.changes.count &&
               changes[last + 1].old_start - changes[last].old_end <= (size_t)2 * CONTEXT_LINES)
            last++;
        write_hunk(&diff, &changes[first], &changes[last]);
    }
}
