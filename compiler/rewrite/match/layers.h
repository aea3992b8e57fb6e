/* Which layers a match means. */
#ifndef COMPILER_REWRITE_MATCH_LAYERS_H
#define COMPILER_REWRITE_MATCH_LAYERS_H
#include "compiler/rewrite/match/rule_pass.h"

/* How the docstring of a generated subclass ends. */
#define SUBCLASS_PROMISE "under the same checkpoint keys."

/* The class behind any generated subclasses: to a later rule, their instances are still of it. */
const Class *adapter_plain_class(const Class *cls);

/* Whether the match's `type` admits a layer class. */
bool match_class(const Match *match, const Class *cls);
bool match_symbol(const Match *match, const ApiSymbol *symbol);
/* `attr`, `class` and `file`. `class` is the innermost submitted class that holds the layer; `attr`
 * its attribute, or the layer's key in a container; `file` where the layer's class is named.
 * Sometimes, if `built` may stand both for layers that match and for layers that do not. */
Verdict match_place(RulePass *pass, const Match *match, const Construction *built);
/* `class` and `file`, for a position that builds nothing that is known. */
bool match_position(const RulePass *pass, const Match *match, Origin at);
/* `args`. Unless the verdict is yes, `doubt` gets the name that decided it. */
Verdict match_arguments(RulePass *pass, const Match *match, const Construction *built,
                        const char **doubt);

/* Fills the pass with the layers of a match that is no chain, and warns of undecided ones. */
void match_collect(RulePass *pass);

/* Layers that may match, and that no edit can reach. See unreached_layers.c. */
void warn_of_unreached(RulePass *pass, const Match *match);
/* The part of them that other code builds. See built_elsewhere.c. */
void warn_of_built_elsewhere(RulePass *pass, const Match *match);
/* A call that hands the class to something that only an outside caller supplies, or nowhere. */
Origin outside_consumer(const Naming *naming);
#endif
