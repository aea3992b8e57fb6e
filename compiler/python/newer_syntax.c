#include "compiler/python/newer_syntax.h"
#include <regex.h>

enum {
    LONGEST_LINE = 500,
};

typedef struct {
    int minor; /* the first Python 3.x that has it */
    const char *feature;
    const char *line;    /* a pattern for the faulty line */
    const char *message; /* a pattern for the parser's message */
} NewerSyntax;

#define SPACE "[ \t]*"
#define WORD "[^][ \t(=:]+"

static const NewerSyntax newer_syntax[] = {
    {10, "a match statement", "^" SPACE "match[ \t].*:" SPACE "(#.*)?$", "^invalid syntax"},
    {11, "except*", "^" SPACE "except" SPACE "\\*", ""},
    {12, "a type statement", "^" SPACE "type[ \t]+" WORD SPACE "[=[]", ""},
    {12, "a list of type parameters", "^" SPACE "(async[ \t]+)?(def|class)[ \t]+" WORD SPACE "\\[",
     ""},
    {12, "an f-string with its own quotes, a backslash or a line break in a field", "",
     "^f-string( expression part cannot|: unmatched|: expecting '\\}')"},
    {12, "an f-string with a line break in a field", "[fF][rR]?[\"'].*\\{[^}]*$", "^unterminated"},
    {13, "a default for a type parameter", "(def|class|type)[ \t]+" WORD SPACE "\\[[^]]*=", ""},
    {14, "a template string", "(^|[^[:alnum:]_\"'])([tT][rR]?|[rR][tT])[\"']", "^invalid syntax"},
    {14, "a list of exceptions without parentheses", "", "^multiple exception types"},
    {15, "a lazy import", "^" SPACE "lazy[ \t]+(import|from)[ \t]", ""},
};

static bool matches(const char *pattern, const char *text)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        arena_exhausted();
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

const char *newer_syntax_hint(Arena *arena, const SourceFile *file, const SyntaxFault *fault,
                              int minor)
{
    Str text = source_slice(file, source_line_span(file, source_line_at(file, fault->span.start)));
    if (text.length > LONGEST_LINE)
        text.length = LONGEST_LINE;
    const char *line = str_copy(arena, text);
    for (size_t i = 0; i < COUNT_OF(newer_syntax); i++) {
        const NewerSyntax *syntax = &newer_syntax[i];
        if (syntax->minor > minor && matches(syntax->message, fault->message) &&
            matches(syntax->line, line))
            return string_format(arena,
                                 "this looks like %s, which needs Python 3.%d; this server parses "
                                 "with 3.%d, so install it in a newer Python",
                                 syntax->feature, syntax->minor, minor);
    }
    return NULL;
}
