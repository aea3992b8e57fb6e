/* New text for an edit. It may quote spans of the file, which are written with whatever edits
 * lie inside them, so nested edits compose in whichever order they are made. Parentheses are
 * decided when the text is written, once it is known what each quoted span has become. */
#ifndef COMPILER_REWRITE_TEXT_CODE_H
#define COMPILER_REWRITE_TEXT_CODE_H
#include "compiler/python/precedence.h"

typedef struct Code Code;

typedef enum {
    PIECE_TEXT,
    PIECE_SPAN,
    PIECE_EXPRESSION,
    PIECE_EXTRACTED, /* an expression, as it was before edit_extract took it */
    PIECE_CODE,
} PieceKind;

typedef struct {
    PieceKind kind;
    Precedence needed; /* of an expression or nested code: it is parenthesised if looser */
    Str text;
    Span span;
    const AstNode *expression;
    const Code *code;
} Piece;

struct Code {
    Arena *arena;
    Precedence precedence; /* how tightly the whole binds, if it is an expression */
    VEC(Piece) pieces;
};

/* Empty, with PRECEDENCE_ATOM. */
Code *code_create(Arena *arena);
/* Only text, with PRECEDENCE_ATOM. */
Code *code_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Only an expression of the file; it binds as that does. */
Code *code_of(Arena *arena, const AstNode *expression);

/* Text is copied. Each "\n" in it becomes the file's own line break; nothing is indented. */
void code_puts(Code *code, const char *text);
void code_printf(Code *code, const char *format, ...) PRINTF_LIKE(2, 3);
/* Quotes the file that the code will be an edit of. Within an edit of that very span, this is
 * the span as earlier edits of it left it, so wrapping twice works. */
void code_span(Code *code, Span span);
/* The same for an expression. A call's argument needs PRECEDENCE_LAMBDA. */
void code_expression(Code *code, const AstNode *expression, Precedence needed);
/* `inner` is held, not copied. */
void code_append(Code *code, const Code *inner, Precedence needed);
#endif
