/* Strings and numbers. */
#include "compiler/rewrite/text/formatter.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

static bool is_string(const AstNode *node)
{
    return node->kind == AST_JOINED_STR || ast_is_constant(node, CONSTANT_STR) ||
           ast_is_constant(node, CONSTANT_BYTES);
}

static bool has_byte(Str text, char byte)
{
    return memchr(text.data, byte, text.length) != NULL;
}

/* Whether either quote would do for a literal, given from its first quote on. */
static bool can_choose_quote(Str literal)
{
    Str body = str_slice(literal, 1, literal.length > 1 ? literal.length - 1 : 1);
    return !has_byte(body, '"') && !has_byte(body, '\'');
}

char format_quote_of(const SourceFile *file)
{
    char found = 0;
    for (uint32_t at = 0; (at = layout_next_token(file, at)) < file->text.length;) {
        char byte = file->text.data[at];
        uint32_t end = at + 1;
        if (byte == '"' || byte == '\'') {
            end = (uint32_t)text_skip_string(file->text, at);
            if (can_choose_quote(source_slice(file, (Span){at, end}))) {
                if (found && found != byte)
                    return 0;
                found = byte;
            }
        }
        at = end;
    }
    return found ? found : '"';
}

static uint32_t first_quote(const SourceFile *file, uint32_t start)
{
    return start + (uint32_t)strcspn(file->text.data + start, "\"'");
}

bool format_is_concatenation(const SourceFile *file, const AstNode *node)
{
    return is_string(node) &&
           text_skip_string(file->text, first_quote(file, node->span.start)) < node->span.end;
}

static uint32_t put_string(Formatter *formatter, uint32_t start)
{
    const SourceFile *file = formatter->file;
    uint32_t quote = first_quote(file, start);
    uint32_t end = (uint32_t)text_skip_string(file->text, quote);
    Str whole = source_slice(file, (Span){start, end});
    char *text = str_copy(formatter->page.arena, whole);
    if (formatter->style.quote && can_choose_quote(source_slice(file, (Span){quote, end})))
        text[quote - start] = text[whole.length - 1] = formatter->style.quote;
    formatter->is_declined |= has_byte(whole, '\n') || has_byte(whole, '\r');
    format_puts(formatter, text);
    return end;
}

static void put_strings(Formatter *formatter, const AstNode *node)
{
    page_open(&formatter->page, GROUP_OPERATORS);
    uint32_t at = put_string(formatter, node->span.start);
    while (at < node->span.end) {
        uint32_t next = layout_next_token(formatter->file, at);
        /* Before Python 3.12 no f-string holds its own quote, and we split them as if none did. */
        formatter->is_declined |= first_quote(formatter->file, next) > next + 2 ||
                                  (next == at && node->kind == AST_JOINED_STR);
        if (formatter->is_declined)
            break;
        page_break(&formatter->page, " ");
        at = put_string(formatter, next);
    }
    page_close(&formatter->page);
}

/* .5 -> 0.5, 1. -> 1.0, 1E+3 -> 1e3 */
static void put_float(Formatter *formatter, Str text)
{
    Buffer out = {.arena = formatter->page.arena};
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if (byte == '.' && i == 0)
            buffer_putc(&out, '0');
        if (byte != '+')
            buffer_putc(&out, (char)(byte == 'E' ? 'e' : byte));
        if (byte == '.' && (i + 1 == text.length || strchr("eE", text.data[i + 1])))
            buffer_putc(&out, '0');
    }
    page_text(&formatter->page, buffer_text(&out));
}

void format_literal(Formatter *formatter, const AstNode *node)
{
    Str text = source_slice(formatter->file, node->span);
    if (is_string(node))
        put_strings(formatter, node);
    else if (formatter->style.quote && ast_is_constant(node, CONSTANT_FLOAT))
        put_float(formatter, text);
    else
        page_text(&formatter->page, text);
}
