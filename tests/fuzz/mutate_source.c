/* Most changes of bytes give a syntax error, which never reaches a compiler. These move whole
 * lines and expressions about, so the result is usually still Python. */
#include "tests/fuzz/fuzz.h"
#include <ctype.h>
#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Each @ stands for the expression that is replaced. */
static const char *const wrappings[] = {
    "None",
    "0",
    "-1",
    "2.5",
    "True",
    "9223372036854775807",
    "'é'",
    "b'x'",
    "[]",
    "{}",
    "()",
    "(@, @)",
    "[@]",
    "{@}",
    "{'k': @}",
    "[*@]",
    "(-@)",
    "(not @)",
    "(@ + @)",
    "(@ // 0)",
    "(@ ** 2)",
    "(@ < @ < 1)",
    "(@ or @)",
    "(@ if @ else None)",
    "(w := @)",
    "(lambda: @)",
    "(lambda a=@: a)()",
    "[e for e in @ if e]",
    "(@ for e in range(2))",
    "f'{@!r:>3}'",
    "@[0]",
    "@[1:]",
    "@.x",
    "@()",
    "@(*@, **@)",
    "len(@)",
    "str(@)",
    "sum(@)",
    "sorted(@)",
    "getattr(self, @)",
    "(yield @)",
    "(\n@  # c\n)",
};

static const char *const openings[] = {
    "",           "",          "",     "if x: ",  "while x: ", "for x in x: ", "with x as y: ",
    "def f(x): ", "class C: ", "x = ", "return ", "del ",      "pass; ",       "break; ",
    "global x; ",
};

typedef struct {
    size_t start;
    size_t end;
} Range;

static size_t below(unsigned *seed, size_t limit)
{
    return (size_t)rand_r(seed) % limit;
}

static bool is_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* A name, with the calls and subscripts that follow it. It may be empty. */
static Range pick_expression(Str text, unsigned *seed)
{
    Range range = {below(seed, text.length)};
    while (range.start < text.length && !is_word(text.data[range.start]))
        range.start++;
    while (range.start && is_word(text.data[range.start - 1]))
        range.start--;
    size_t depth = 0;
    for (range.end = range.start; range.end < text.length; range.end++) {
        char byte = text.data[range.end];
        if (byte == '(' || byte == '[')
            depth++;
        else if (depth)
            depth -= byte == ')' || byte == ']';
        else if (!is_word(byte) && byte != '.')
            break;
    }
    return range;
}

/* A line without its indentation and its end. */
static Range pick_statement(Str text, unsigned *seed, size_t *indentation)
{
    size_t start = below(seed, text.length);
    while (start && text.data[start - 1] != '\n')
        start--;
    Range range = {start, start};
    while (range.start < text.length && text.data[range.start] == ' ')
        range.start++;
    for (range.end = range.start; range.end < text.length && text.data[range.end] != '\n';)
        range.end++;
    *indentation = range.start - start;
    return range;
}

static Str text_at(Str text, Range range)
{
    return str_slice(text, range.start, range.end);
}

/* These write a replacement, and return what it replaces. */

static Range change_expression(Str text, unsigned *seed, Buffer *out)
{
    Range place = pick_expression(text, seed);
    Str inside = text_at(text, below(seed, 2) ? place : pick_expression(text, seed));
    for (const char *next = below(seed, 3) ? wrappings[below(seed, COUNT_OF(wrappings))] : "@";
         *next; next++)
        buffer_append(out, *next == '@' ? inside : (Str){next, 1});
    return place;
}

static Range change_statement(Str text, unsigned *seed, Buffer *out)
{
    size_t indentation;
    Range other = pick_statement(text, seed, &indentation);
    Range place = pick_statement(text, seed, &indentation);
    buffer_puts(out, openings[below(seed, COUNT_OF(openings))]);
    buffer_append(out, text_at(text, other));
    if (below(seed, 2))
        return place;
    buffer_putc(out, '\n');
    buffer_repeat(out, ' ', indentation);
    return (Range){place.start, place.start};
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (!size || below(&seed, 8) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    Str text = {(const char *)data, size};
    Buffer replacement = {.arena = arena_create()};
    Range place = below(&seed, 3) ? change_expression(text, &seed, &replacement)
                                  : change_statement(text, &seed, &replacement);
    size_t new_size = size - (place.end - place.start) + replacement.length;
    if (new_size <= max_size) {
        memmove(data + place.start + replacement.length, data + place.end, size - place.end);
        memcpy(data + place.start, buffer_text(&replacement).data, replacement.length);
        size = new_size;
    }
    arena_destroy(replacement.arena);
    return size;
}
