#include "compiler/rewrite/text/edit_set.h"
#include "compiler/rewrite/text/syntax.h"

/* New lines go in at the start of a line, so those after one statement and those before the next
 * meet at one offset. Ranks below this are for the former. */
#define RANK_AFTER (INT64_MIN / 2)

static bool continues_previous_line(const SourceFile *file, const AstNode *statement)
{
    uint32_t line = source_line_at(file, statement->span.start);
    if (line == 1)
        return false;
    Str previous = source_slice(file, source_line_span(file, line - 1));
    return str_ends_with(previous, "\\") && !text_shape(previous).has_comment;
}

static bool starts_logical_line(const SourceFile *file, const AstNode *statement)
{
    return layout_starts_line(file, statement->span.start) &&
           !continues_previous_line(file, statement);
}

static bool is_compound(const AstNode *statement)
{
    AST_EACH_CHILD (child, statement) {
        if (ast_is_statement(child) || child->kind == AST_MATCH_CASE)
            return true;
    }
    return false;
}

static bool has_own_lines(const SourceFile *file, const AstNode *statement)
{
    return is_compound(statement) ||
           (starts_logical_line(file, statement) && layout_ends_line(file, statement->span.end));
}

static Code *surround(EditSet *edits, const char *before, const Code *code, const char *after)
{
    Code *whole = code_format(edits->arena, "%s", before);
    code_append(whole, code, PRECEDENCE_YIELD);
    code_puts(whole, after);
    return whole;
}

static void insert_ranked(EditSet *edits, uint32_t offset, const Code *code, int64_t rank)
{
    edits_add(edits, (Span){offset, offset}, code)->rank = rank;
}

void edit_statement_before_ranked(EditSet *edits, const AstNode *statement, const Code *code,
                                  int64_t rank)
{
    const SourceFile *file = edits->file;
    uint32_t start = layout_statement_start(file, statement);
    if (!starts_logical_line(file, statement)) {
        insert_ranked(edits, start, surround(edits, "", code, "; "), rank);
        return;
    }
    const char *indent = str_copy(edits->arena, source_indent_at(file, start));
    insert_ranked(edits, span_of_lines(file, (Span){start, start}).start,
                  surround(edits, indent, code, "\n"), rank);
}

void edit_statement_before(EditSet *edits, const AstNode *statement, const Code *code)
{
    edit_statement_before_ranked(edits, statement, code, INT64_MAX);
}

static void insert_after(EditSet *edits, const AstNode *statement, const Code *code, int64_t lead)
{
    const SourceFile *file = edits->file;
    if (!has_own_lines(file, statement)) {
        insert_ranked(edits, statement->span.end, surround(edits, "; ", code, ""),
                      RANK_AFTER / 2 - lead);
        return;
    }
    Str indent = source_indent_at(file, statement->span.start);
    bool is_last_line = source_line_at(file, statement->span.end) == file->line_count;
    const char *before =
        string_format(edits->arena, "%s%.*s", is_last_line ? "\n" : "", STR_ARG(indent));
    /* Where blocks end together, the inner one is continued first. */
    insert_ranked(edits, span_of_lines(file, statement->span).end,
                  surround(edits, before, code, is_last_line ? "" : "\n"),
                  (is_last_line ? INT64_MAX / 2 : RANK_AFTER) - 2 * (int64_t)indent.length - lead);
}

void edit_statement_after(EditSet *edits, const AstNode *statement, const Code *code)
{
    insert_after(edits, statement, code, 0);
}

void edit_statement_directly_after(EditSet *edits, const AstNode *statement, const Code *code)
{
    insert_after(edits, statement, code, 1);
}

void edit_remove_statement(EditSet *edits, const AstNode *statement)
{
    const SourceFile *file = edits->file;
    const AstList *block = ast_block_of(statement);
    Map *removed = map_get_pointer(&edits->removals, block);
    if (!removed) {
        removed = ARENA_NEW(edits->arena, Map);
        map_put_pointer(edits->arena, &edits->removals, block, removed);
    }
    if (map_get_pointer(removed, statement))
        return;
    map_put_pointer(edits->arena, removed, statement, removed);

    Span span = {layout_statement_start(file, statement), statement->span.end};
    uint32_t rest = layout_skip_blanks(file, span.end);
    bool empties_block = removed->count == block->count && statement->parent->kind != AST_MODULE;
    const AstNode *next = statement->next_sibling;
    uint32_t after = layout_skip_blanks(file, rest + (file->text.data[rest] == ';'));
    if (!empties_block && after > rest && next && next->span.start == after)
        edit_delete(edits, (Span){span.start, after});
    else if (empties_block || !has_own_lines(file, statement))
        edits_add(edits, span, code_format(edits->arena, "pass"))->level = LEVEL_PLACE;
    else if (file->text.data[rest] == '#')
        edit_delete(edits, (Span){span.start, rest});
    else
        edit_delete(edits, span_of_lines(file, span));
}
