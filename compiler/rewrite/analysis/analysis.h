/* What has been worked out about one revision of the program. No answer depends on a rule, and
 * each is worked out once, when it is first asked for. */
#ifndef COMPILER_REWRITE_ANALYSIS_ANALYSIS_H
#define COMPILER_REWRITE_ANALYSIS_ANALYSIS_H
#include "compiler/rewrite/analysis/expressions.h"
#include "compiler/rewrite/state/units.h"

typedef enum {
    VERDICT_NO,
    VERDICT_UNDECIDED, /* no known value matches, and some are not known */
    VERDICT_SOMETIMES, /* a known value matches, and there are others */
    VERDICT_YES,
} Verdict;

/* Which aliases of a tensor are followed. */
typedef enum {
    ALIAS_POSSIBLE, /* also those that depend on how a network is built, or on an index */
    ALIAS_SURE,
    CERTAINTY_COUNT,
} Certainty;

typedef VEC(const Use *) UseList;

typedef struct {
    Rewrite *rewrite;
    Arena *arena;
    const Resolution *resolution;

    Map walks_by_holder, walks, swapping_tests;   /* walks.c */
    UseList *hooking_walks;                       /* hooks.c */
    Map own_hooks;                                /* hooks.c */
    Map *listed_classes, listed_up_to_name;       /* children.c */
    Map fates;                                    /* aliases/fate.c */
    Map literals, signatures;                     /* layer_arguments.c */
    Map aliases[CERTAINTY_COUNT];                 /* aliases/aliases.c */
    Map arrivals[CERTAINTY_COUNT];                /* aliases/call_aliases.c */
    Map result_mutators, in_place_layers;         /* aliases/in_place.c */
    Map *observers[CERTAINTY_COUNT], *callers;    /* aliases/in_place.c */
    unsigned alias_depth;                         /* see MAX_ALIAS_DEPTH */
    Map keys;                                     /* see key_paths.c */
    Map constructor_runs, mentions, weight_loops; /* constructor_code.c */
    Map builders;                                 /* see stage.c */
} Analysis;
#endif
