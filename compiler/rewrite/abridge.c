#include "compiler/rewrite/abridge.h"
#include "compiler/python/compilable.h"
#include <string.h>

/* It takes no decorator, `else` or indented line, so it compiles only where any statement would. */
#define STAND_IN "with 0:0\n"

typedef struct {
    const Rewrite *rewrite;
    const Unit *unit;
    const AstNode **starting_on; /* by line of the text as sent */
    Buffer text;
    Str last_stand_in; /* the indent of one that only comments have followed, or no data */
} Abridger;

static uint32_t first_line(const AstNode *statement)
{
    AstList decorators = {0};
    if (statement->kind == AST_CLASS_DEF)
        decorators = statement->class_def.decorators;
    else if (ast_is_function(statement))
        decorators = statement->function.decorators;
    return decorators.count ? decorators.items[0]->line : statement->line;
}

static bool ends_line(const char *text)
{
    return strchr("#\r\n", text[strspn(text, " \t")]) != NULL;
}

static bool has_lines_to_itself(const SourceFile *file, const AstNode *statement)
{
    uint32_t line_start = file->line_starts[statement->line - 1];
    return line_start + source_indent_at(file, line_start).length == statement->span.start &&
           ends_line(file->text.data + statement->span.end);
}

/* A docstring stays, since only that may stand before an import from __future__. */
static void index_statements(Abridger *abridger, AstList block)
{
    AST_EACH (statement, block) {
        if (!ast_is_docstring(statement) && has_lines_to_itself(abridger->unit->sent, statement))
            abridger->starting_on[first_line(statement)] = statement;
        if (statement->kind == AST_CLASS_DEF)
            index_statements(abridger, statement->class_def.body);
    }
}

static Str whole_lines(const SourceFile *file, uint32_t first, uint32_t last)
{
    uint32_t end = last < file->line_count ? file->line_starts[last] : (uint32_t)file->text.length;
    return source_slice(file, (Span){file->line_starts[first - 1], end});
}

/* How many lines, from this one of the current text, a stand-in can replace. */
static uint32_t replaceable_lines(const Abridger *abridger, uint32_t line)
{
    const SourceFile *file = abridger->unit->file;
    const SourceFile *sent = abridger->unit->sent;
    Span start = {file->line_starts[line - 1], file->line_starts[line - 1]};
    uint32_t first =
        source_line_at(sent, rewrite_span_as_sent(abridger->rewrite, file, start).start);
    const AstNode *statement = abridger->starting_on[first];
    if (!statement)
        return 0;
    uint32_t more = source_line_at(sent, statement->span.end) - first;
    bool is_untouched =
        str_equal(whole_lines(file, line, line + more), whole_lines(sent, first, first + more));
    return is_untouched && surely_compiles(statement) ? more + 1 : 0;
}

static void write_stand_in(Abridger *abridger, Str indent)
{
    if (!abridger->last_stand_in.data || !str_equal(indent, abridger->last_stand_in)) {
        buffer_append(&abridger->text, indent);
        buffer_puts(&abridger->text, STAND_IN);
    }
    abridger->last_stand_in = indent;
}

static void write_line(Abridger *abridger, Str line)
{
    buffer_append(&abridger->text, line);
    if (!ends_line(line.data))
        abridger->last_stand_in = (Str){0};
}

const SourceFile *unit_abridged(const Rewrite *rewrite, const Unit *unit)
{
    const SourceFile *file = unit->file;
    if (!statements_compile_apart(rewrite->comp, unit->sent_tree))
        return file;
    Arena *arena = rewrite->arena;
    Abridger abridger = {rewrite, unit,
                         ARENA_ARRAY(arena, const AstNode *, unit->sent->line_count + 1),
                         .text.arena = arena};
    index_statements(&abridger, unit->sent_tree->root->module.body);
    for (uint32_t line = 1; line <= file->line_count;) {
        uint32_t replaced = replaceable_lines(&abridger, line);
        if (replaced)
            write_stand_in(&abridger, source_indent_at(file, file->line_starts[line - 1]));
        else
            write_line(&abridger, whole_lines(file, line, line));
        line += replaced ? replaced : 1;
    }
    return source_create(arena, file->path, buffer_text(&abridger.text));
}
