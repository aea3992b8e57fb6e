/* The state of one rule on a layer class, which the files of this folder share. */
#ifndef COMPILER_REWRITE_LAYERS_LAYER_PASS_H
#define COMPILER_REWRITE_LAYERS_LAYER_PASS_H
#include "compiler/rewrite/layers/expressions.h"
#include "compiler/rewrite/layers/messages.h"
#include "compiler/rewrite/rules/rule.h"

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

typedef enum {
    LAYER_PENDING,
    LAYER_EDITED,
    LAYER_DONE,       /* it already had the form */
    LAYER_LEFT,       /* it does not match after all, or was left with a warning */
    LAYER_IRRELEVANT, /* only unsubmitted code could build it, so an edit may or may not reach it */
} LayerState;

/* The instances that one Construction stands for. */
typedef struct {
    const Construction *built;
    LayerState state;
    Verdict arguments; /* against the match's `args` */
    bool guarded;      /* it is edited under a test of its arguments */
    bool subclassed;   /* the edit made it an instance of a generated subclass */
    bool is_kept;      /* only its calls were edited, and it is still built */
    bool is_moved;     /* its attribute is gone, and any new layer has another */
    bool is_gap;       /* a later link of a replaced chain: it becomes an Identity */
    Origin site;       /* once edited */
} Layer;

typedef VEC(Layer *) LayerVec;

typedef struct {
    Rewrite *rewrite;
    Arena *arena;
    const Rule *rule;
    const Resolution *resolution;
    LayerVec layers; /* in the resolver's order */
    Map by_construction;
    Map warned; /* node to the messages given there */

    /* What each file works out once. */
    Map adapters, recipes, successors;
    Map tested_classes;                             /* recipe.c */
    Map literals, signatures;                       /* arguments.c */
    Map returns, given_at;                          /* anchor.c, at_anchors.c */
    Map *path_parts;                                /* see attribute_has_blind_use */
    Map new_attributes, taken_attributes, mentions; /* holding.c */
    Map outside_reads;                              /* holding.c */
    Map handed_attributes;                          /* done.c */
    Map aliases[CERTAINTY_COUNT];                   /* aliases.c */
    Map arrivals[CERTAINTY_COUNT];                  /* passage.c */
    Map result_mutators, in_place_layers;           /* in_place.c */
    Map *observers[CERTAINTY_COUNT], *callers;      /* in_place.c */
    Map stateful_code;                              /* keys.c */
    unsigned alias_depth;                           /* see MAX_ALIAS_DEPTH */
} LayerPass;

Unit *layers_unit(const LayerPass *pass, const Module *module);
/* A new, pending layer. */
Layer *layers_add(LayerPass *pass, const Construction *built);
/* NULL if the rule does not concern it. */
Layer *layers_find(const LayerPass *pass, const Construction *built);
/* Whether an edit of the pending layers may take this construction along. */
bool layers_may_edit(const LayerPass *pass, const Construction *built);
/* The pending layers, in LayerVecs under the pointer that `key` gives for each, if not NULL. */
Map layers_group(LayerPass *pass, const void *(*key)(const Layer *));
/* Counts the match, unless the layer's own arguments rule it out. */
void layers_settle(LayerPass *pass, Layer *layer, LayerState state, Origin site);

/* Where the class was named, or else where the layer is built. */
Origin layer_site(const Layer *layer);
/* "line 12", with the path if it is not that of `from`. In the source as it was sent. */
const char *layer_location(const LayerPass *pass, const Layer *layer, Origin from);

/* Each message is given once at a node. Returns NULL for a repeat. */
Diagnostic *layers_report(LayerPass *pass, LayerMessage message, Origin at, ...);
#endif
