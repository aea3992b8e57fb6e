/* One statement, laid out as Black and `ruff format` would. It knows the syntax that model code is
 * made of, and declines the rest, such as a comment in the middle of an expression. */
#ifndef COMPILER_REWRITE_TEXT_FORMAT_H
#define COMPILER_REWRITE_TEXT_FORMAT_H
#include "compiler/python/ast.h"

typedef struct {
    size_t width;
    Str step;   /* one level of indentation */
    char quote; /* that strings should have; 0 leaves literals as they are */
} FormatStyle;

/* New text, with "\n" for line breaks, and the span that it replaces. `text.data` is NULL if the
 * code was declined. */
typedef struct {
    Span span;
    Str text;
} Formatted;

/* A simple statement, or the head of a compound one up to its colon. */
Span format_span_of(const SourceFile *file, const AstNode *statement);
Formatted format_statement(Arena *arena, const SourceFile *file, const AstNode *statement,
                           FormatStyle style);
/* An argument or an item that has its lines to itself, but for a comma and a comment. */
Formatted format_item(Arena *arena, const SourceFile *file, const AstNode *item, FormatStyle style);
/* The quote that all of a file's one-line strings have where they can choose; else 0. */
char format_quote_of(const SourceFile *file);
#endif
