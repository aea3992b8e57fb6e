/* Lays out the statements that the edits changed or added. One that a formatter would have left
 * as it was is kept so. In any other, only a changed line that is too long is broken. */
#include "compiler/rewrite/analysis/reads.h"
#include "compiler/rewrite/emit/tidy/tidy.h"
#include "compiler/rewrite/text/format.h"
#include "compiler/rewrite/text/layout.h"
#include "compiler/rewrite/text/page.h"
#include <string.h>

/* A function or an outer statement as it was sent. To parse the whole file again costs too much. */
typedef struct {
    const AstNode *now;
    uint32_t start; /* in the file as sent */
    const SourceFile *file;
    AstVec statements; /* in order */
} Excerpt;

typedef struct {
    Rewrite *rewrite;
    Unit *unit;
    FormatStyle style;
    Arena *scratch;
    Excerpt sent; /* the last that was needed */
    bool is_off;  /* after `# fmt: off` */
} Wrapper;

/* With the file's own line breaks. */
static Str text_of(Arena *arena, const SourceFile *file, Formatted formatted)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < formatted.text.length; i++) {
        if (formatted.text.data[i] == '\n')
            buffer_puts(&out, file->newline);
        else
            buffer_putc(&out, formatted.text.data[i]);
    }
    return buffer_text(&out);
}

/* Only the lines that differ are replaced, so that the diff finds the others. */
static bool replace(Wrapper *wrapper, Formatted formatted)
{
    const SourceFile *file = wrapper->unit->file;
    if (!formatted.text.data)
        return false;
    Str old = source_slice(file, formatted.span);
    Str new = text_of(wrapper->rewrite->arena, file, formatted);
    size_t shorter = old.length < new.length ? old.length : new.length;
    size_t head = 0;
    size_t tail = 0;
    for (size_t i = 0; i < shorter && old.data[i] == new.data[i]; i++)
        head = old.data[i] == '\n' ? i + 1 : head;
    for (size_t i = 1; i + head <= shorter && old.data[old.length - i] == new.data[new.length - i];
         i++)
        tail = old.data[old.length - i] == '\n' ? i - 1 : tail;
    if (!str_equal(old, new))
        edit_replace(
            wrapper->unit->edits,
            (Span){formatted.span.start + (uint32_t)head, formatted.span.end - (uint32_t)tail},
            code_format(wrapper->rewrite->arena, "%.*s",
                        STR_ARG(str_slice(new, head, new.length - tail))));
    return true;
}

static const Excerpt *excerpt_around(Wrapper *wrapper, const AstNode *statement)
{
    while (!ast_is_function(statement) && statement->parent->kind != AST_MODULE)
        statement = statement->parent;
    Excerpt *excerpt = &wrapper->sent;
    if (excerpt->now == statement)
        return excerpt;
    const Unit *unit = wrapper->unit;
    Span now = {layout_statement_start(unit->file, statement), statement->span.end};
    Span lines = span_of_lines(unit->sent, rewrite_span_as_sent(wrapper->rewrite, unit->file, now));
    *excerpt = (Excerpt){
        statement, lines.start,
        source_create(wrapper->scratch, unit->sent->path, source_slice(unit->sent, lines))};
    SyntaxFault fault;
    const AstTree *tree =
        try_parse_module(wrapper->rewrite->comp, wrapper->scratch, excerpt->file, &fault);
    for (const AstNode *node = tree ? tree->root : NULL; node; node = ast_next(node, NULL)) {
        if (ast_is_statement(node))
            VEC_PUSH(wrapper->scratch, &excerpt->statements, node);
    }
    return excerpt;
}

static const AstNode *statement_at(const Excerpt *excerpt, uint32_t offset)
{
    size_t next = nodes_first_from(&excerpt->statements, offset + 1);
    return next ? excerpt->statements.items[next - 1] : NULL;
}

/* Whether what stood in the statement's place was laid out as we would. */
static bool was_formatted(Wrapper *wrapper, const AstNode *now, Span span)
{
    Span sent = rewrite_span_as_sent(wrapper->rewrite, wrapper->unit->file, span);
    if (sent.start == sent.end)
        return true;
    const Excerpt *excerpt = excerpt_around(wrapper, now);
    const SourceFile *file = excerpt->file;
    const AstNode *statement = statement_at(excerpt, sent.start - excerpt->start);
    if (!statement || format_span_of(file, statement).end <= sent.start - excerpt->start)
        return true;
    Arena *arena = wrapper->rewrite->arena;
    Formatted formatted = format_statement(arena, file, statement, wrapper->style);
    return formatted.text.data &&
           str_equal(text_of(arena, file, formatted), source_slice(file, formatted.span));
}

static bool is_changed(const Wrapper *wrapper, Span span)
{
    const Unit *unit = wrapper->unit;
    Span sent = rewrite_span_as_sent(wrapper->rewrite, unit->file, span);
    return !str_equal(source_slice(unit->sent, sent), source_slice(unit->file, span));
}

/* The item of a bracketed list that starts at the offset, or NULL. */
static const AstNode *item_at(const AstNode *statement, uint32_t offset)
{
    for (const AstNode *node = statement->first_child; node;) {
        AstKind holder = node->parent->kind;
        bool is_item = holder == AST_LIST || holder == AST_TUPLE ||
                       (holder == AST_CALL && node != node->parent->first_child);
        if (node->span.start == offset && is_item)
            return node;
        bool may_hold = node->span.start <= offset && offset < node->span.end;
        node = may_hold ? ast_next(node, statement) : ast_skip(node, statement);
    }
    return NULL;
}

/* A template's strings get the file's quotes, also in a statement that keeps its layout. */
static void match_quotes(Wrapper *wrapper, const AstNode *statement, Span span)
{
    char quote = wrapper->style.quote;
    for (const AstNode *node = statement; quote && node && node->span.start < span.end;
         node = node->kind == AST_JOINED_STR ? ast_skip(node, statement)
                                             : ast_next(node, statement)) {
        if (!ast_is_constant(node, CONSTANT_STR) || !is_changed(wrapper, node->span))
            continue;
        Arena *arena = wrapper->rewrite->arena;
        const char *text = str_copy(arena, source_slice(wrapper->unit->file, node->span));
        size_t plain = strcspn(text + 1, "'\"\\");
        if (*text != quote && strchr("'\"", *text) && plain + 2 == strlen(text))
            edit_replace(wrapper->unit->edits, node->span,
                         code_format(arena, "%c%.*s%c", quote, (int)plain, text + 1, quote));
    }
}

static void break_long_lines(Wrapper *wrapper, const AstNode *statement, Span span)
{
    Arena *arena = wrapper->rewrite->arena;
    const SourceFile *file = wrapper->unit->file;
    FormatStyle style = {wrapper->style.width, wrapper->style.step, 0};
    VEC(Formatted) items = {0};
    for (uint32_t number = source_line_at(file, span.start);
         number <= source_line_at(file, span.end); number++) {
        Span line = source_line_span(file, number);
        const char *text = str_copy(arena, source_slice(file, line));
        bool is_covered = items.count && items.items[items.count - 1].span.end > line.start;
        if (is_covered || text_width(str_from(text)) <= style.width || strstr(text, "# noqa") ||
            !is_changed(wrapper, line))
            continue;
        const AstNode *item = item_at(statement, layout_skip_blanks(file, line.start));
        Formatted formatted = item ? format_item(arena, file, item, style) : (Formatted){0};
        if (!formatted.text.data &&
            replace(wrapper, format_statement(arena, file, statement, style)))
            return;
        VEC_PUSH(arena, &items, formatted);
    }
    VEC_EACH (const Formatted, item, &items)
        replace(wrapper, *item);
}

/* Follows `# fmt: off` and `# fmt: on` over the lines before `end`, from `*line` on. */
static void follow_switches(Wrapper *wrapper, uint32_t *line, uint32_t end)
{
    const SourceFile *file = wrapper->unit->file;
    for (; *line < end; ++*line) {
        Str text = str_skip_space(source_slice(file, source_line_span(file, *line)));
        if (str_starts_with(text, "# fmt: o"))
            wrapper->is_off = str_starts_with(text, "# fmt: off");
    }
}

static void lay_out(Wrapper *wrapper, const AstNode *statement)
{
    Rewrite *rewrite = wrapper->rewrite;
    const SourceFile *file = wrapper->unit->file;
    Span span = format_span_of(file, statement);
    Str rest = str_slice(file->text, layout_skip_blanks(file, span.end), file->text.length);
    if (!is_changed(wrapper, span) || str_starts_with(rest, "# fmt: skip"))
        return;
    if (was_formatted(wrapper, statement, span) &&
        replace(wrapper, format_statement(rewrite->arena, file, statement, wrapper->style)))
        return;
    size_t edits = edits_count(wrapper->unit->edits);
    break_long_lines(wrapper, statement, span);
    if (edits_count(wrapper->unit->edits) == edits)
        match_quotes(wrapper, statement, span);
}

void tidy_line_breaks(Rewrite *rewrite, Unit *unit)
{

    const AstTree *tree = unit_tree(rewrite, unit);
    Wrapper wrapper = {
        rewrite,
        unit,
        {rewrite->options.line_length, indent_step(tree), format_quote_of(unit->sent)},
        arena_create()};
    uint32_t line = 1;
    for (const AstNode *node = tree->root; node; node = ast_next(node, NULL)) {
        if (!ast_is_statement(node))
            continue;
        follow_switches(&wrapper, &line, node->line);
        if (!wrapper.is_off)
            lay_out(&wrapper, node);
    }
    arena_destroy(wrapper.scratch);
}
