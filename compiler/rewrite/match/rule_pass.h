/* One rule on its way through match/, plan/ and emit/, and the layers that it concerns. */
#ifndef COMPILER_REWRITE_MATCH_RULE_PASS_H
#define COMPILER_REWRITE_MATCH_RULE_PASS_H
#include "compiler/rewrite/analysis/analysis.h"
#include "compiler/rewrite/rules/action.h"
#include "compiler/rewrite/state/hazards.h"

typedef enum {
    LAYER_PENDING,
    LAYER_EDITED,
    LAYER_DONE,       /* it already had the form */
    LAYER_LEFT,       /* it does not match after all, or no text can say its edit */
    LAYER_HARMED,     /* the edit would break it, so no writer makes it */
    LAYER_IRRELEVANT, /* only unsubmitted code could build it, so an edit may or may not reach it */
} LayerState;

/* The instances that one Construction stands for. */
typedef struct {
    const Construction *built;
    LayerState state;
    Verdict arguments;  /* against the match's `args` */
    bool guarded;       /* it is edited under a test of its arguments */
    bool subclassed;    /* the edit made it an instance of a generated subclass */
    bool is_in_call;    /* that subclass has the operation in `__call__`, outside the hooks */
    bool is_kept;       /* only its calls were edited, and it is still built */
    bool is_moved;      /* its attribute is gone, and any new layer has another */
    bool is_of_context; /* a context file both names and builds it */
    bool is_gap;        /* a later link of a replaced chain: it becomes an Identity */
    Origin site;        /* once edited; for a rule at calls, from the start */
    UseList early_uses; /* that need the plain layer while the network is built */
    const AstNode *wrapped_in; /* the constructor at whose end it is edited, or NULL */
    UseList idle_uses;         /* that only initialise weights which the edit removes */
} Layer;

typedef VEC(Layer *) LayerVec;

/* A matched call of a layer. */
typedef struct {
    const char *label;       /* the name that `as` gave, or NULL; $layer is the first of a list */
    const AstNode *callee;   /* `self.conv`, `self.blocks[0]` */
    const ApiSymbol *symbol; /* its class, if that is the framework's */
} MatchedLayer;

/* An attribute that a rule at call sites makes a constructor set: to the rule's `layer`, or for
 * `set_args` to the changed layer. */
typedef struct {
    Unit *unit;
    const AstNode *class_def;
    const char *attribute;
    VEC(MatchedLayer) matched;
} AddedLayer;

typedef struct RulePass {
    Rewrite *rewrite;
    Arena *arena;
    const Rule *rule;
    const Resolution *resolution;
    Analysis *analysis;
    bool edits_live_layers; /* for style `opt` */
    bool picks_by_calls;  /* layers match by their calls, which are edited if the layers are not */
    bool seeks_spellings; /* of a ban, which are no match where they take no tensor */
    bool may_miss_layers; /* some that match may be out of the source's reach */

    LayerVec layers; /* in the resolver's order */
    Map by_construction;
    Map warned; /* node to the messages given there */

    Map unsent_reported; /* the names of unsent code that a warning is about */

    /* For a match among nodes. */
    const struct RulePass *whole_layers; /* the pass that went first, or NULL */
    Map graphs;                          /* by def */
    Map node_names;                      /* by graph */
    Map only_lambdas; /* a body that is searched just in some lambdas, to those */
    Map respelled;    /* the Namings that were edited in place of their calls */
    Map matched;      /* the last link of each site that is to be edited */
    Map erased;       /* an expression, to the input that stands for it */
    Map dropped;      /* the inner nodes of sites that went with the dead work */
    Map results;      /* a node, to the variable that keeps its result */
    Map classes;      /* a class statement, to what new_layer.c knows of it */
    Map defaults;     /* the text of a parameter's default, to its tree */

    /* What planning and writing work out once. */
    Map new_classes, stateful_code, fusions;        /* plan/ */
    Map adapters, replacements, tested_classes;     /* replacement.c */
    Map returns, given_at;                          /* edit_target.c, at_constructions.c */
    Map *path_parts, outside_reads;                 /* see attribute_has_blind_use */
    Map new_attributes, taken_attributes, mentions; /* layer_attribute.c */
    Map handed_attributes;                          /* done.c */

    VEC(AddedLayer) added_layers;
} RulePass;

/* For the current rule and texts. It shares the analysis of `earlier`, which may be NULL. */
RulePass *pass_create(Rewrite *rewrite, const RulePass *earlier);

Unit *pass_unit(const RulePass *pass, const Module *module);
/* Counts a match of the current rule at `span.start`; a position counts once. Call it for every
 * site that is edited or already has the wanted form. For a `forbid` rule it reports the error. */
void rewrite_record_site(Rewrite *rewrite, const Unit *unit, Span span);

/* A new, pending layer. */
Layer *layers_add(RulePass *pass, const Construction *built);
/* NULL if the rule does not concern it. */
Layer *layers_find(const RulePass *pass, const Construction *built);
bool layers_include(const LayerVec *layers, const Construction *built);
/* Whether an edit of the pending layers may take this construction along. */
bool layers_may_edit(const RulePass *pass, const Construction *built);
/* The pending layers, in LayerVecs under the pointer that `key` gives for each, if not NULL. */
Map layers_group(RulePass *pass, const void *(*key)(const Layer *));
/* Counts the match, unless the layer's own arguments rule it out. */
void layers_settle(RulePass *pass, Layer *layer, LayerState state, Origin site);

/* Where the class was named, or else where the layer is built. */
Origin layer_site(const Layer *layer);
/* "line 12", or "net.py:12" if there are several files. In the source as it was sent. */
const char *place_in_words(const RulePass *pass, Origin at);

/* The arguments are those of the hazard's message. Each is given once at a node. */
void hazard_report(RulePass *pass, Hazard hazard, Origin at, ...);
/* Reports it at the layer's site, which stays as it is. Returns false. */
bool layer_leave(RulePass *pass, Layer *layer, Hazard hazard, ...);
#endif
