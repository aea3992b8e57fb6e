/* Packs: the rule files under packs/, which are built into the server. */
#ifndef COMPILER_REWRITE_RULES_PACKS_H
#define COMPILER_REWRITE_RULES_PACKS_H
#include "compiler/base/options.h"

/* A rule as it is applied: one of the request's, or of a pack that the request uses. */
typedef struct {
    const json_t *json; /* normalised */
    const char *where;  /* "rules[2]", or "rules[2](sdpa)[0]" */
    size_t entry;       /* the index in the request's `rules` */
} ListedRule;

typedef VEC(ListedRule) ListedRuleVec;

/* Of the request's normalised `rules`. They borrow from `packs`, an object that this fills. */
ListedRuleVec packs_expand(Arena *arena, const json_t *rules, json_t *packs);

/* The rest is safe in any thread of the front process. */

/* The file as it is written; no data, after a refusal, if there is no such pack. */
Str pack_text(const char *name, const char *where, Refusal *refusal);
/* A new array, with each pack's name and all of its file but the rules. */
json_t *packs_list(void);
#endif
