/* Finds the layers that stand side by side in a Sequential as a rule's chain says. */
#ifndef COMPILER_REWRITE_EMIT_LAYERS_CHAIN_FINDER_H
#define COMPILER_REWRITE_EMIT_LAYERS_CHAIN_FINDER_H
#include "compiler/rewrite/emit/layers/edit_target.h"

/* Where a chain stands in one container. */
typedef struct {
    const Construction *container;
    size_t start; /* the first link's index among the elements */
} Stand;

/* All that are built by the same expressions. */
typedef struct {
    EditTarget *targets; /* one for each link */
    VEC(Stand) stands;
    bool needs_guard;  /* in some container, the links are not sure to be these */
    bool allows_guard; /* whenever the classes are these, the layers stand side by side */
} Chain;

/* The Chains. It adds their layers to the pass, and warns of those that are undecided. */
Map find_chains(RulePass *pass);
/* Whether the link's match, and the rule's, admit the place where the layer is held. */
bool link_is_placed(RulePass *pass, const Match *link, const Construction *built, Verdict at_least);
bool runs_in_order(RulePass *pass, const Construction *container);
#endif
