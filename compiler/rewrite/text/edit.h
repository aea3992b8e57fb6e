/* Edits of one file, as spans of its text: every byte outside them stays. Spans must nest or be
 * apart, as those of a tree do. An edit inside a replaced span shows only where the new text
 * quotes it. Of two edits of one span the later is outermost. Insertions at one offset keep the
 * order in which they were made, and stand outside any span that starts or ends there. */
#ifndef COMPILER_REWRITE_TEXT_EDIT_H
#define COMPILER_REWRITE_TEXT_EDIT_H
#include "compiler/rewrite/text/code.h"

typedef struct EditSet EditSet;

EditSet *edits_create(Arena *arena, const SourceFile *file);
const SourceFile *edits_file(const EditSet *edits);
size_t edits_count(const EditSet *edits);
/* Whether any edit's own text has the word, other than after a dot. */
bool edits_mention(const EditSet *edits, const char *word);

void edit_replace(EditSet *edits, Span span, const Code *code);
void edit_insert(EditSet *edits, uint32_t offset, const Code *code);
/* Ahead of the other insertions at that offset. */
void edit_insert_first(EditSet *edits, uint32_t offset, const Code *code);
void edit_delete(EditSet *edits, Span span);
/* Adds parentheses if `code` binds too loosely for the place. */
void edit_expression(EditSet *edits, const AstNode *expression, const Code *code);
/* Puts `variable` in the expression's place, and returns the expression for the assignment that
 * defines it. Other edits of the expression, earlier or later, go with it. */
Code *edit_extract(EditSet *edits, const AstNode *expression, const char *variable);

/* Bytes of the new text, and the bytes of the old that they came from or replaced. */
typedef struct {
    Span now;
    Span before;
    bool copied;
} Segment;

typedef struct {
    Str text;
    VEC(Segment) segments; /* in order; they cover the text */
    const Span *conflict;  /* an edit that straddles another and was dropped, or NULL */
} EditedText;

EditedText edits_apply(EditSet *edits);
Span edited_span_before(const EditedText *edited, Span now);
/* What `code` would be written as, given the edits so far. */
Str edits_preview(EditSet *edits, const Code *code);
#endif
