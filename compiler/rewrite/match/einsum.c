#include "compiler/rewrite/match/einsum.h"
#include <ctype.h>
#include <string.h>

/* Its operands and result, without blanks. Empty if it leaves the result to be inferred, since that
 * goes by the order of the alphabet. */
static StringVec terms_of(Arena *arena, const char *equation)
{
    StringVec terms = {0};
    Buffer term = {.arena = arena};
    for (const char *at = equation; strstr(equation, "->"); at++) {
        if (*at == ',' || *at == '>' || !*at) {
            VEC_PUSH(arena, &terms, buffer_text(&term).data);
            term = (Buffer){.arena = arena};
        } else if (*at != ' ' && *at != '-') {
            buffer_putc(&term, *at);
        }
        if (!*at)
            break;
    }
    return terms;
}

/* Extends a one-to-one renaming by a pair of letters. */
static bool rename_letter(char *forward, char *backward, unsigned char from, unsigned char to)
{
    if (!isalpha(from) || !isalpha(to))
        return from == to;
    if (!forward[from] && !backward[to]) {
        forward[from] = (char)to;
        backward[to] = (char)from;
    }
    return forward[from] == (char)to;
}

/* Whether the first `length` letters of a term occur in it just once. */
static bool starts_with_batch(const char *term, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (term[i] != '.' && strchr(term + i + 1, term[i]))
            return false;
    }
    return true;
}

bool einsum_fits(Arena *arena, const char *equation, const char *wanted)
{
    StringVec terms = terms_of(arena, equation);
    StringVec wanted_terms = terms_of(arena, wanted);
    if (terms.count == 0 || terms.count != wanted_terms.count)
        return string_equal(equation, wanted);
    char forward[256] = {0};
    char backward[256] = {0};
    Str batch = {0};
    for (size_t i = 0; i < terms.count; i++) {
        const char *term = terms.items[i];
        const char *rest = wanted_terms.items[i];
        if (str_starts_with(str_from(rest), "...") && strlen(term) + 3 >= strlen(rest)) {
            rest += 3;
            Str own = {term, strlen(term) - strlen(rest)};
            if ((batch.data && !str_equal(batch, own)) || !starts_with_batch(term, own.length))
                return false;
            batch = own;
            term += own.length;
        }
        if (strlen(term) != strlen(rest))
            return false;
        for (; *rest; rest++, term++) {
            if (!rename_letter(forward, backward, (unsigned char)*term, (unsigned char)*rest))
                return false;
        }
    }
    return true;
}
