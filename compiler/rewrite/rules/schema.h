/* The shape of rules as JSON, and their one normal form. This runs in the front process. */
#ifndef COMPILER_REWRITE_RULES_SCHEMA_H
#define COMPILER_REWRITE_RULES_SCHEMA_H
#include "compiler/base/options.h"

json_t *rules_normalise(const json_t *rules, const char *where, Refusal *refusal);
/* A list of strings whose order means nothing: sorted, with no repeats. */
json_t *normalise_set(const json_t *strings, const char *where, Refusal *refusal);
/* The same for alternatives, of which there must be at least one. */
json_t *normalise_choice(const json_t *strings, const char *where, Refusal *refusal);

/* The keys of the actions, indexed by Action; ends with NULL. */
extern const char *const action_names[];
#endif
