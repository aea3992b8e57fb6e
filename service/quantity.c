#include "service/quantity.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_COUNT 1000000
#define MAX_QUANTITY 1e15

typedef struct {
    const char *name;
    uint64_t value;
} Word;

static const Word size_units[] = {
    {"", 1},
    {"B", 1},
    {"K", 1U << 10},
    {"KB", 1U << 10},
    {"KiB", 1U << 10},
    {"M", 1U << 20},
    {"MB", 1U << 20},
    {"MiB", 1U << 20},
    {"G", 1U << 30},
    {"GB", 1U << 30},
    {"GiB", 1U << 30},
    {"T", 1ULL << 40},
    {"TB", 1ULL << 40},
    {"TiB", 1ULL << 40},
    {0},
};
static const Word time_units[] = {
    {"", 1000000}, {"ms", 1000}, {"s", 1000000}, {"m", 60000000}, {"h", 3600000000}, {0},
};
static const Word switch_words[] = {
    {"true", 1}, {"1", 1}, {"yes", 1}, {"on", 1}, {"false"}, {"0"}, {"no"}, {"off"}, {0},
};

static bool look_up(const Word *words, const char *name, uint64_t *value)
{
    while (words->name && strcasecmp(words->name, name) != 0)
        words++;
    *value = words->value;
    return words->name != NULL;
}

static bool parse_with_unit(const char *text, const Word *units, uint64_t *value)
{
    char *rest;
    uint64_t unit;
    double number = strtod(text, &rest);
    if (!isdigit((unsigned char)*text) || !look_up(units, rest + strspn(rest, " "), &unit) ||
        number * (double)unit > MAX_QUANTITY)
        return false;
    *value = (uint64_t)(number * (double)unit);
    return true;
}

bool parse_count(const char *text, uint64_t *count)
{
    char *rest;
    *count = strtoull(text, &rest, 10);
    return isdigit((unsigned char)*text) && !*rest && *count <= MAX_COUNT;
}

bool parse_size(const char *text, uint64_t *bytes)
{
    return parse_with_unit(text, size_units, bytes);
}

bool parse_duration(const char *text, uint64_t *microseconds)
{
    return parse_with_unit(text, time_units, microseconds);
}

bool parse_switch(const char *text, uint64_t *on)
{
    return look_up(switch_words, text, on);
}
