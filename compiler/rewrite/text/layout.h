/* What the tree leaves out of a file: parentheses, commas, comments and indentation. */
#ifndef COMPILER_REWRITE_TEXT_LAYOUT_H
#define COMPILER_REWRITE_TEXT_LAYOUT_H
#include "compiler/python/ast.h"

typedef VEC(Span) SpanVec;

/* The span of an expression with the parentheses that group it alone. */
Span span_with_parentheses(const SourceFile *file, const AstNode *expression);
/* Between a call's parentheses. */
Span span_of_arguments(const SourceFile *file, const AstNode *call);
/* Of each argument with its parentheses, in the order of the text. */
SpanVec spans_of_arguments(Arena *arena, const SourceFile *file, const AstNode *call);
/* The whole lines that a span touches, with the last one's break. */
Span span_of_lines(const SourceFile *file, Span span);
/* One level of indentation as the file writes it. */
Str indent_step(const AstTree *tree);

/* The first offset from `offset` on that is not white space, a comment or a continuation. */
uint32_t layout_next_token(const SourceFile *file, uint32_t offset);
/* Moves `span` to the first comment from its end on, which must be outside any string. */
bool layout_next_comment(const SourceFile *file, Span *span);
/* The first offset from `offset` on that is not a space or a tab. */
uint32_t layout_skip_blanks(const SourceFile *file, uint32_t offset);
/* Whether only white space precedes `offset` on its line. */
bool layout_starts_line(const SourceFile *file, uint32_t offset);
/* Whether only white space and a comment follow `offset` on its line. */
bool layout_ends_line(const SourceFile *file, uint32_t offset);
/* Where a statement starts, decorators included. */
uint32_t layout_statement_start(const SourceFile *file, const AstNode *statement);
/* The generator in `f(x for x in y)`, whose parentheses are the call's. */
bool layout_shares_parentheses(const AstNode *expression);

/* Of Python text that starts outside any string. */
typedef struct {
    int depth;         /* brackets opened less brackets closed */
    bool bare_newline; /* a line break outside brackets and strings, with no backslash */
    bool has_comment;
} TextShape;

TextShape text_shape(Str text);
/* The offset after the string literal whose first quote is at `start`. */
size_t text_skip_string(Str text, size_t start);
bool text_is_word_byte(char byte);
/* Whether the text has the word, other than after a dot. */
bool text_mentions(const char *text, const char *word);
#endif
