#include "compiler/rewrite/analysis/clause.h"
#include "compiler/rewrite/text/layout.h"

uint32_t clause_colon_end(const SourceFile *file, uint32_t offset)
{
    offset = layout_next_token(file, offset);
    while (offset < file->text.length && file->text.data[offset] != ':')
        offset = layout_next_token(file, offset + 1);
    return offset + 1;
}

/* The keyword that follows a block, whose last statement may end in a semicolon. */
static uint32_t keyword_after(const SourceFile *file, uint32_t offset)
{
    uint32_t start = layout_next_token(file, offset);
    return file->text.data[start] == ';' ? layout_next_token(file, start + 1) : start;
}

static const AstNode *previous_sibling(const AstNode *node)
{
    const AstNode *previous = node->parent->first_child;
    while (previous->next_sibling != node)
        previous = previous->next_sibling;
    return previous;
}

Span clause_header(const SourceFile *file, const AstNode *first)
{
    uint32_t start = keyword_after(file, previous_sibling(first)->span.end);
    return (Span){start, clause_colon_end(file, start)};
}

uint32_t clause_case_start(const SourceFile *file, const AstNode *previous)
{
    uint32_t end = previous->span.end;
    return keyword_after(file,
                         previous->kind == AST_MATCH_CASE ? end : clause_colon_end(file, end));
}
