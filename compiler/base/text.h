/* Slices of UTF-8 text, and buffers that build it in an arena. */
#ifndef COMPILER_BASE_TEXT_H
#define COMPILER_BASE_TEXT_H
#include "compiler/base/arena.h"
#include <stdarg.h>

#define PRINTF_LIKE(format_index, first_index)                                                     \
    __attribute__((format(printf, format_index, first_index)))

/* Borrowed bytes, not necessarily followed by a NUL. */
typedef struct {
    const char *data;
    size_t length;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
/* The arguments of a "%.*s". */
#define STR_ARG(str) (int)(str).length, (str).data

typedef VEC(const char *) StringVec;

static inline bool utf8_is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

Str str_from(const char *string);
Str str_slice(Str text, size_t start, size_t end);
bool str_equal(Str left, Str right);
bool str_is(Str text, const char *string);
bool str_starts_with(Str text, const char *prefix);
bool str_ends_with(Str text, const char *suffix);
Str str_without_bom(Str text);
/* Without the white space that it starts with. */
Str str_skip_space(Str text);
size_t str_count_characters(Str text);
/* A NUL-terminated copy. */
char *str_copy(Arena *arena, Str text);

/* Either may be NULL, which equals no string. */
bool string_equal(const char *left, const char *right);
/* `choices` ends with NULL. */
bool string_is_one_of(const char *string, const char *const *choices);
char *string_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *string_vformat(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* For names such as `a.b.c`. A prefix ends at a dot. */
bool dotted_starts_with(const char *name, const char *prefix);
bool dotted_ends_with(const char *name, const char *suffix);
const char *dotted_first(Arena *arena, const char *name);
const char *dotted_last(const char *name);

/* Start one as `Buffer out = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    char *data;
    size_t length;
    size_t capacity;
} Buffer;

void buffer_append(Buffer *buffer, Str text);
void buffer_puts(Buffer *buffer, const char *string);
void buffer_putc(Buffer *buffer, char byte);
void buffer_repeat(Buffer *buffer, char byte, size_t count);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* The text so far, followed by a NUL. Valid until the next append. */
Str buffer_text(Buffer *buffer);

/* Finds the valid name that a mistyped one most resembles:
 *     Nearest nearest = {.wanted = typed};
 *     nearest_offer(&nearest, choice);  // for each choice
 * `best` is NULL only if nothing was offered. */
typedef struct {
    const char *wanted;
    const char *best;
    size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *choice);
/* `choices` ends with NULL. */
const char *nearest_of(const char *wanted, const char *const *choices);
#endif
