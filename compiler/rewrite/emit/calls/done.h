/* Whether a site already has the form that the action would give it. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_DONE_H
#define COMPILER_REWRITE_EMIT_CALLS_DONE_H
#include "compiler/rewrite/match/node_site.h"

/* Each appends to `parts` the expressions that the rule's template accounts for: an earlier run
 * wrote them, so they are no sites of their own. */
bool replacement_is_done(const NodeSite *site, AstVec *parts);
bool insert_after_is_done(const NodeSite *site, AstVec *parts);
bool insert_before_is_done(const NodeSite *site, const GraphInput *input, AstVec *parts);
/* Whether a match by kind has met what its own rule inserts, beside whatever node. */
bool site_is_own_insert(const NodeSite *site);
#endif
