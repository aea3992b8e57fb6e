#include "compiler/base/text.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>

Str str_from(const char *string)
{
    return (Str){string, strlen(string)};
}

Str str_slice(Str text, size_t start, size_t end)
{
    return (Str){text.data + start, end - start};
}

bool str_equal(Str left, Str right)
{
    return left.length == right.length &&
           (left.length == 0 || memcmp(left.data, right.data, left.length) == 0);
}

bool str_is(Str text, const char *string)
{
    return str_equal(text, str_from(string));
}

bool str_starts_with(Str text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text.length >= length && str_is((Str){text.data, length}, prefix);
}

bool str_ends_with(Str text, const char *suffix)
{
    size_t length = strlen(suffix);
    return text.length >= length &&
           str_is(str_slice(text, text.length - length, text.length), suffix);
}

Str str_without_bom(Str text)
{
    return str_starts_with(text, "\xEF\xBB\xBF") ? str_slice(text, 3, text.length) : text;
}

Str str_skip_space(Str text)
{
    while (text.length && isspace((unsigned char)*text.data))
        text = str_slice(text, 1, text.length);
    return text;
}

size_t str_count_characters(Str text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += !utf8_is_continuation(text.data[i]);
    return count;
}

char *str_copy(Arena *arena, Str text)
{
    char *copy = arena_alloc(arena, text.length + 1);
    if (text.length)
        memcpy(copy, text.data, text.length);
    return copy;
}

bool string_equal(const char *left, const char *right)
{
    return left && right && strcmp(left, right) == 0;
}

bool string_is_one_of(const char *string, const char *const *choices)
{
    while (*choices && !string_equal(string, *choices))
        choices++;
    return *choices != NULL;
}

char *string_vformat(Arena *arena, const char *format, va_list arguments)
{
    Buffer out = {.arena = arena};
    buffer_vprintf(&out, format, arguments);
    return out.data;
}

char *string_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = string_vformat(arena, format, arguments);
    va_end(arguments);
    return string;
}

/* Returns where `length` more bytes go, with room for a NUL after them. */
static char *buffer_extend(Buffer *buffer, size_t length)
{
    size_t needed = buffer->length + length + 1;
    if (needed > buffer->capacity) {
        size_t doubled = buffer->capacity ? buffer->capacity * 2 : 32;
        buffer->capacity = needed > doubled ? needed : doubled;
        char *grown = arena_alloc(buffer->arena, buffer->capacity);
        if (buffer->length)
            memcpy(grown, buffer->data, buffer->length);
        buffer->data = grown;
    }
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
    return buffer->data + buffer->length - length;
}

void buffer_append(Buffer *buffer, Str text)
{
    char *end = buffer_extend(buffer, text.length);
    if (text.length)
        memcpy(end, text.data, text.length);
}

void buffer_puts(Buffer *buffer, const char *string)
{
    buffer_append(buffer, str_from(string));
}

void buffer_putc(Buffer *buffer, char byte)
{
    *buffer_extend(buffer, 1) = byte;
}

void buffer_repeat(Buffer *buffer, char byte, size_t count)
{
    memset(buffer_extend(buffer, count), byte, count);
}

static bool takes_only_strings(const char *format)
{
    const char *at = strchr(format, '%');
    while (at && at[1] == 's')
        at = strchr(at + 2, '%');
    return !at;
}

static void append_with_strings(Buffer *buffer, const char *format, va_list strings)
{
    for (const char *at; (at = strchr(format, '%')); format = at + 2) {
        buffer_append(buffer, (Str){format, (size_t)(at - format)});
        buffer_puts(buffer, va_arg(strings, const char *));
    }
    buffer_puts(buffer, format);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    /* Most generated code is written so, and vsnprintf would take a third of that time. */
    if (takes_only_strings(format)) {
        append_with_strings(buffer, format, arguments);
        return;
    }
    char brief[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(brief, sizeof brief, format, arguments);
    if (length < 0)
        arena_exhausted();
    if ((size_t)length < sizeof brief)
        buffer_append(buffer, (Str){brief, (size_t)length});
    else
        vsnprintf(buffer_extend(buffer, (size_t)length), (size_t)length + 1, format, again);
    va_end(again);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

Str buffer_text(Buffer *buffer)
{
    buffer_extend(buffer, 0);
    return (Str){buffer->data, buffer->length};
}

enum {
    COMPARED_LENGTH = 80,
    EDIT_COST = 4,
    CASE_COST = 1,
};

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

static size_t substitution_cost(char left, char right)
{
    if (left == right)
        return 0;
    return tolower((unsigned char)left) == tolower((unsigned char)right) ? CASE_COST : EDIT_COST;
}

/* Edit distance, in which a swap of neighbours is one edit and a change of case much less. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t rows = strnlen(from, COMPARED_LENGTH);
    size_t columns = strnlen(to, COMPARED_LENGTH);
    size_t table[3][COMPARED_LENGTH + 1] = {0};
    for (size_t j = 0; j <= columns; j++)
        table[0][j] = j * EDIT_COST;
    for (size_t i = 1; i <= rows; i++) {
        size_t *row = table[i % 3];
        const size_t *above = table[(i + 2) % 3];
        const size_t *two_above = table[(i + 1) % 3];
        row[0] = i * EDIT_COST;
        for (size_t j = 1; j <= columns; j++) {
            row[j] = smaller(smaller(above[j], row[j - 1]) + EDIT_COST,
                             above[j - 1] + substitution_cost(from[i - 1], to[j - 1]));
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + EDIT_COST);
        }
    }
    return table[rows % 3][columns];
}

void nearest_offer(Nearest *nearest, const char *choice)
{
    size_t distance = edit_distance(nearest->wanted, choice);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = choice;
        nearest->distance = distance;
    }
}

const char *nearest_of(const char *wanted, const char *const *choices)
{
    Nearest nearest = {.wanted = wanted};
    for (; *choices; choices++)
        nearest_offer(&nearest, *choices);
    return nearest.best;
}

bool dotted_starts_with(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 && (name[length] == '.' || name[length] == '\0');
}

bool dotted_ends_with(const char *name, const char *suffix)
{
    size_t length = strlen(name);
    size_t tail = strlen(suffix);
    return length >= tail && strcmp(name + length - tail, suffix) == 0 &&
           (length == tail || name[length - tail - 1] == '.');
}

const char *dotted_first(Arena *arena, const char *name)
{
    return str_copy(arena, (Str){name, strcspn(name, ".")});
}

const char *dotted_last(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}
