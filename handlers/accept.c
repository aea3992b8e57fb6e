#include "handlers/accept.h"
#include <stdlib.h>
#include <strings.h>

typedef enum {
    MATCH_NONE,
    MATCH_ANY,
    MATCH_FAMILY,
    MATCH_EXACT,
    MATCH_COUNT,
} Match;

enum {
    FULL_WEIGHT = 1000
};

static Match match_range(Str range, const char *media_type)
{
    if (str_is(range, "*/*") || str_is(range, "*"))
        return MATCH_ANY;
    if (str_ends_with(range, "/*") && strncasecmp(range.data, media_type, range.length - 1) == 0)
        return MATCH_FAMILY;
    return header_token_is(range, media_type) ? MATCH_EXACT : MATCH_NONE;
}

static unsigned weight_of(Str item)
{
    Str weight = header_parameter(item, "q");
    double value = weight.length ? strtod(weight.data, NULL) : 1;
    if (value >= 1)
        return FULL_WEIGHT;
    return value > 0 ? (unsigned)(value * FULL_WEIGHT) : 0;
}

unsigned accept_preference(const char *accept, const char *media_type)
{
    Match best = MATCH_NONE;
    unsigned weight = 0;
    for (Str rest = str_from(*accept ? accept : "*/*"); rest.length;) {
        Str item = header_next(&rest, ',');
        Match match = match_range(header_main_value(item), media_type);
        if (match > best) {
            best = match;
            weight = weight_of(item);
        }
    }
    return weight ? weight * MATCH_COUNT + best : 0;
}
