#include "compiler/rewrite/graph/clause.h"
#include "compiler/rewrite/edit/layout.h"

uint32_t clause_colon_end(const SourceFile *file, uint32_t offset)
{
    offset = layout_next_token(file, offset);
    while (offset < file->text.length && file->text.data[offset] != ':')
        offset = layout_next_token(file, offset + 1);
    return offset + 1;
}

Span clause_header(const SourceFile *file, const AstNode *first)
{
    const AstNode *previous = first->parent->first_child;
    while (previous->next_sibling != first)
        previous = previous->next_sibling;
    uint32_t start = layout_next_token(file, previous->span.end);
    if (file->text.data[start] == ';')
        start = layout_next_token(file, start + 1);
    return (Span){start, clause_colon_end(file, start)};
}
