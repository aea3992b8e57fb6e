#include "compiler/rewrite/text/code.h"

Code *code_create(Arena *arena)
{
    Code *code = ARENA_NEW(arena, Code);
    *code = (Code){.arena = arena, .precedence = PRECEDENCE_ATOM};
    return code;
}

static void push_text(Code *code, const char *text)
{
    if (*text)
        VEC_PUSH(code->arena, &code->pieces, (Piece){.kind = PIECE_TEXT, .text = str_from(text)});
}

Code *code_format(Arena *arena, const char *format, ...)
{
    Code *code = code_create(arena);
    va_list arguments;
    va_start(arguments, format);
    push_text(code, string_vformat(arena, format, arguments));
    va_end(arguments);
    return code;
}

Code *code_of(Arena *arena, const AstNode *expression)
{
    Code *code = code_create(arena);
    code_expression(code, expression, PRECEDENCE_YIELD);
    return code;
}

void code_puts(Code *code, const char *text)
{
    push_text(code, str_copy(code->arena, str_from(text)));
}

void code_printf(Code *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    push_text(code, string_vformat(code->arena, format, arguments));
    va_end(arguments);
}

void code_span(Code *code, Span span)
{
    VEC_PUSH(code->arena, &code->pieces, (Piece){.kind = PIECE_SPAN, .span = span});
}

void code_expression(Code *code, const AstNode *expression, Precedence needed)
{
    VEC_PUSH(code->arena, &code->pieces,
             (Piece){.kind = PIECE_EXPRESSION,
                     .needed = needed,
                     .span = expression->span,
                     .expression = expression});
}

void code_append(Code *code, const Code *inner, Precedence needed)
{
    VEC_PUSH(code->arena, &code->pieces,
             (Piece){.kind = PIECE_CODE, .needed = needed, .code = inner});
}
