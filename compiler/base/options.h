/* Checks a request's options against a table, and gives them the one form that the cache key is
 * made from. This runs in the front process, so it uses neither CPython nor an arena. */
#ifndef COMPILER_BASE_OPTIONS_H
#define COMPILER_BASE_OPTIONS_H
#include "compiler/base/text.h"
#include <jansson.h>

/* Why a request is malformed. Always valid UTF-8. */
typedef struct {
    char message[512];
} Refusal;

/* Sets the message and returns NULL, for `return refuse(...)`. Quote users' text with
 * "%.80s": a character that is cut in two is dropped. */
json_t *refuse(Refusal *refusal, const char *format, ...) PRINTF_LIKE(2, 3);

typedef enum {
    OPTION_BOOLEAN,
    OPTION_INTEGER,
    OPTION_STRING,
    OPTION_STRINGS, /* a string or a list of them; normalised to a list */
    OPTION_LIST,
    OPTION_OBJECT,
    OPTION_ANY,
} OptionType;

/* Returns a new reference to the normal form of `value`, or refuses. `where` names the value
 * for messages, as in "rules[2].match". */
typedef json_t *OptionNormaliser(const json_t *value, const char *where, Refusal *refusal);

/* A table of these ends with a row that has no name. */
typedef struct {
    const char *name;
    OptionType type;
    const char *const *choices;  /* for strings; ends with NULL. Optional */
    const char *fallback;        /* the default, as JSON text. Optional */
    OptionNormaliser *normalise; /* runs after the type check. Optional */
} OptionSpec;

/* Returns a new object with the defaults filled in, or refuses an unknown key (with the nearest
 * valid one), a wrong type, a string with a NUL or a value outside the choices. A null counts as
 * absent, but for OPTION_ANY. `where` is "" for the options themselves. */
json_t *options_normalise(const json_t *given, const OptionSpec *specs, const char *where,
                          Refusal *refusal);

/* NULL if the table has no such option. */
const OptionSpec *options_find(const OptionSpec *specs, const char *name);

/* Readers of normalised options. An absent one gives NULL or false. */
const char *option_string(const json_t *options, const char *name);
bool option_flag(const json_t *options, const char *name);
bool option_has_string(const json_t *options, const char *name, const char *string);
#endif
