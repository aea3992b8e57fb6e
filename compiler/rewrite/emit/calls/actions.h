/* The rule's action at one site. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_ACTIONS_H
#define COMPILER_REWRITE_EMIT_CALLS_ACTIONS_H
#include "compiler/rewrite/match/node_site.h"

/* Whether nothing is left to do. See done.h for `parts`. */
bool action_is_done(const NodeSite *site, AstVec *parts);
/* False after a diagnostic. Nothing is edited, so no layer is built for a site that is left. */
bool action_is_possible(const NodeSite *site);
/* False after a diagnostic. Any new layer has been built. */
bool action_apply(const NodeSite *site);

bool replace_is_possible(const NodeSite *site);
void replace_site(const NodeSite *site);
bool erase_site(const NodeSite *site);
bool insert_after_is_possible(const NodeSite *site);
void insert_after_site(const NodeSite *site);
bool insert_before_is_possible(const NodeSite *site);
void insert_before_site(const NodeSite *site);
/* The inputs that the rule inserts before, by index: [start, end). */
Span insert_before_range(const NodeSite *site);
/* `"all"` means the values that flow, and not such constants as an axis or a flag. */
bool input_takes_insert(const NodeSite *site, const GraphInput *input);
#endif
