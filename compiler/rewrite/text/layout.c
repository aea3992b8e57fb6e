#include "compiler/rewrite/text/layout.h"
#include <string.h>

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\f';
}

static bool is_line_break(char byte)
{
    return byte == '\n' || byte == '\r';
}

bool text_is_word_byte(char byte)
{
    return byte == '_' || (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
           (byte >= 'A' && byte <= 'Z') || (unsigned char)byte >= 0x80;
}

bool text_mentions(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++) {
        bool starts = at == text || (!text_is_word_byte(at[-1]) && at[-1] != '.');
        if (starts && !text_is_word_byte(at[strlen(word)]))
            return true;
    }
    return false;
}

static size_t skip_comment(Str text, size_t at)
{
    while (at < text.length && !is_line_break(text.data[at]))
        at++;
    return at;
}

static bool is_triple_quote(Str text, size_t at, char quote)
{
    return at + 2 < text.length && text.data[at] == quote && text.data[at + 1] == quote &&
           text.data[at + 2] == quote;
}

size_t text_skip_string(Str text, size_t start)
{
    char quote = text.data[start];
    size_t width = is_triple_quote(text, start, quote) ? 3 : 1;
    for (size_t at = start + width; at < text.length; at++) {
        if (text.data[at] == '\\')
            at++;
        else if (width == 3 ? is_triple_quote(text, at, quote) : text.data[at] == quote)
            return at + width;
    }
    return text.length;
}

TextShape text_shape(Str text)
{
    TextShape shape = {0};
    for (size_t at = 0; at < text.length;) {
        char byte = text.data[at];
        if (byte == '"' || byte == '\'') {
            at = text_skip_string(text, at);
        } else if (byte == '#') {
            shape.has_comment = true;
            at = skip_comment(text, at);
        } else if (byte == '\\') {
            at += str_starts_with(str_slice(text, at, text.length), "\\\r\n") ? 3 : 2;
        } else {
            shape.depth += byte == '(' || byte == '[' || byte == '{';
            shape.depth -= byte == ')' || byte == ']' || byte == '}';
            shape.bare_newline |= is_line_break(byte) && shape.depth <= 0;
            at++;
        }
    }
    return shape;
}

uint32_t layout_next_token(const SourceFile *file, uint32_t offset)
{
    for (;;) {
        char byte = file->text.data[offset];
        if (byte == '#')
            offset = (uint32_t)skip_comment(file->text, offset);
        else if (is_blank(byte) || is_line_break(byte) || byte == '\\')
            offset++;
        else
            return offset;
    }
}

bool layout_next_comment(const SourceFile *file, Span *span)
{
    for (size_t at = span->end; at < file->text.length;) {
        char byte = file->text.data[at];
        if (byte == '#') {
            *span = (Span){(uint32_t)at, (uint32_t)skip_comment(file->text, at)};
            return true;
        }
        at = byte == '"' || byte == '\'' ? text_skip_string(file->text, at) : at + 1;
    }
    return false;
}

uint32_t layout_skip_blanks(const SourceFile *file, uint32_t offset)
{
    while (is_blank(file->text.data[offset]))
        offset++;
    return offset;
}

bool layout_starts_line(const SourceFile *file, uint32_t offset)
{
    uint32_t start = file->line_starts[source_line_at(file, offset) - 1];
    return layout_skip_blanks(file, start) >= offset;
}

bool layout_ends_line(const SourceFile *file, uint32_t offset)
{
    char byte = file->text.data[layout_skip_blanks(file, offset)];
    return byte == '\0' || byte == '#' || is_line_break(byte);
}

Span span_of_lines(const SourceFile *file, Span span)
{
    uint32_t last = source_line_at(file, span.end);
    return (Span){file->line_starts[source_line_at(file, span.start) - 1],
                  last < file->line_count ? file->line_starts[last] : (uint32_t)file->text.length};
}

uint32_t layout_statement_start(const SourceFile *file, const AstNode *statement)
{
    const AstList *decorators = NULL;
    if (ast_is_function(statement))
        decorators = &statement->function.decorators;
    else if (statement->kind == AST_CLASS_DEF)
        decorators = &statement->class_def.decorators;
    if (!decorators || decorators->count == 0)
        return statement->span.start;
    uint32_t at = decorators->items[0]->span.start;
    while (at > 0 && file->text.data[at] != '@')
        at--;
    return at;
}

bool layout_shares_parentheses(const AstNode *expression)
{
    const AstNode *call = expression->parent;
    return expression->kind == AST_GENERATOR_EXP && call && call->kind == AST_CALL &&
           call->span.end == expression->span.end;
}

Span span_of_arguments(const SourceFile *file, const AstNode *call)
{
    uint32_t at = layout_next_token(file, call->call.func->span.end);
    while (file->text.data[at] == ')')
        at = layout_next_token(file, at + 1);
    return (Span){at + 1, call->span.end - 1};
}

/* An offset before `expression` from which only punctuation, keywords and comments lead to it. */
static uint32_t gap_start(const SourceFile *file, const AstNode *expression)
{
    const AstNode *parent = expression->parent;
    if (!parent)
        return 0;
    /* A line holds no comment before code, so the line's start will do if code precedes. */
    uint32_t start = expression->span.start;
    while (start > 0 && (is_blank(file->text.data[start - 1]) || file->text.data[start - 1] == '('))
        start--;
    if (start > 0 && !is_line_break(file->text.data[start - 1]))
        return start;
    while (parent->parent && !ast_is_statement(parent) &&
           parent->span.start == expression->span.start)
        parent = parent->parent;
    start = parent->span.start;
    AST_EACH_CHILD (sibling, parent) {
        if (sibling->span.end <= expression->span.start && sibling->span.end > start)
            start = sibling->span.end;
    }
    return start;
}

Span span_with_parentheses(const SourceFile *file, const AstNode *expression)
{
    enum {
        MOST = 200
    }; /* CPython's own limit */
    Span span = expression->span;
    if (file->text.data[layout_next_token(file, span.end)] != ')' || !ast_is_expression(expression))
        return span;
    uint32_t from = gap_start(file, expression);
    const AstNode *parent = expression->parent;
    if (parent && parent->kind == AST_CALL && parent->call.func != expression) {
        uint32_t inside = span_of_arguments(file, parent).start;
        from = inside > from ? inside : from;
    }
    uint32_t opened[MOST];
    size_t count = 0;
    for (uint32_t at = layout_next_token(file, from); at < span.start;
         at = layout_next_token(file, at + 1)) {
        if (file->text.data[at] != '(')
            count = 0;
        else if (count < MOST)
            opened[count++] = at;
    }
    while (count > 0) {
        uint32_t next = layout_next_token(file, span.end);
        if (file->text.data[next] != ')')
            break;
        span = (Span){opened[--count], next + 1};
    }
    return span;
}

SpanVec spans_of_arguments(Arena *arena, const SourceFile *file, const AstNode *call)
{
    SpanVec spans = {0};
    for (const AstNode *node = call->first_child->next_sibling; node; node = node->next_sibling) {
        Span span = span_with_parentheses(file, node);
        VEC_PUSH(arena, &spans, span);
        /* A keyword may precede a starred argument. */
        size_t at = spans.count - 1;
        for (; at > 0 && spans.items[at - 1].start > span.start; at--)
            spans.items[at] = spans.items[at - 1];
        spans.items[at] = span;
    }
    return spans;
}

Str indent_step(const AstTree *tree)
{
    AST_EACH_CHILD (statement, tree->root) {
        Str outer = source_indent_at(tree->file, statement->span.start);
        AST_EACH_CHILD (child, statement) {
            Str inner = source_indent_at(tree->file, child->span.start);
            if (ast_is_statement(child) && inner.length > outer.length &&
                layout_starts_line(tree->file, child->span.start))
                return str_slice(inner, outer.length, inner.length);
        }
    }
    return STR("    ");
}
