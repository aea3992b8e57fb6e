#include "compiler/udf/cell.h"
#include "compiler/python/parser.h"
#include <ctype.h>
#include <string.h>

/* Enough of a tokenizer to know where a statement can start. */
typedef struct {
    unsigned brackets;
    char quote; /* of the open string, or 0 */
    bool triple;
    bool continued;
} Lexer;

static bool repeats(Str line, size_t at, char quote)
{
    return at + 2 < line.length && line.data[at + 1] == quote && line.data[at + 2] == quote;
}

static void lex_line(Lexer *lexer, Str line)
{
    lexer->continued = false;
    for (size_t at = 0; at < line.length; at++) {
        char byte = line.data[at];
        if (byte == '\\') {
            lexer->continued = ++at == line.length;
        } else if (lexer->quote) {
            if (byte == lexer->quote && (!lexer->triple || repeats(line, at, byte))) {
                at += lexer->triple ? 2 : 0;
                lexer->quote = 0;
            }
        } else if (byte == '"' || byte == '\'') {
            lexer->quote = byte;
            lexer->triple = repeats(line, at, byte);
            at += lexer->triple ? 2 : 0;
        } else if (byte == '#') {
            break;
        } else if (byte == '(' || byte == '[' || byte == '{') {
            lexer->brackets++;
        } else if ((byte == ')' || byte == ']' || byte == '}') && lexer->brackets) {
            lexer->brackets--;
        }
    }
    if (!lexer->triple && !lexer->continued)
        lexer->quote = 0;
}

static size_t skip_blanks(Str line, size_t at)
{
    while (at < line.length && (line.data[at] == ' ' || line.data[at] == '\t'))
        at++;
    return at;
}

static bool is_escape(Str line, size_t at)
{
    return at + 1 < line.length && line.data[at] && strchr("%!?", line.data[at]);
}

/* Turns a magic into a comment of the same length, and says whether the line was one.
 *     %pip install x   ->   #pip install x
 *         !ls          ->       0#s            (its block needs a statement)
 *     x = !ls          ->   x = _#s            (so that a use of x is reported) */
static bool hide_magic(char *text, Str line)
{
    size_t start = skip_blanks(line, 0);
    size_t end = start;
    while (end < line.length &&
           (isalnum((unsigned char)text[end]) || (text[end] && strchr("_., ", text[end]))))
        end++;
    bool asks_help = end > start && end < line.length && text[end] == '?';
    if (is_escape(line, start) || asks_help) {
        text[start] = start ? '0' : '#';
        if (start)
            text[start + 1] = '#';
        return true;
    }
    size_t value = skip_blanks(line, end + 1);
    if (end == start || end >= line.length || text[end] != '=' || !is_escape(line, value))
        return false;
    text[value] = '_';
    text[value + 1] = '#';
    return true;
}

/* NULL if the file has no magics. */
static const SourceFile *without_magics(Arena *arena, const SourceFile *file)
{
    char *text = str_copy(arena, file->text);
    Lexer lexer = {0};
    bool found = false;
    bool in_magic = false;
    for (uint32_t number = 1; number <= file->line_count; number++) {
        Span span = source_line_span(file, number);
        Str line = source_slice(file, span);
        bool starts_statement = !lexer.brackets && !lexer.quote && !lexer.continued;
        if (in_magic && line.length)
            text[span.start] = '#';
        if (in_magic || (starts_statement && hide_magic(text + span.start, line))) {
            found = true;
            in_magic = str_ends_with(line, "\\");
        } else {
            lex_line(&lexer, line);
        }
    }
    return found ? source_create(arena, file->path, (Str){text, file->text.length}) : NULL;
}

const AstTree *cell_parse(Compilation *comp, const SourceFile *file)
{
    SyntaxFault fault;
    const AstTree *tree = try_parse_module(comp, comp->arena, file, &fault);
    const SourceFile *python = tree ? NULL : without_magics(comp->arena, file);
    if (python)
        tree = try_parse_module(comp, comp->arena, python, &fault);
    if (!tree)
        syntax_fault_report(comp, file, &fault);
    return tree;
}
