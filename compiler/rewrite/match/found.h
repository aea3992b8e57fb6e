/* What a `find` rule says of each site. */
#ifndef COMPILER_REWRITE_MATCH_FOUND_H
#define COMPILER_REWRITE_MATCH_FOUND_H
#include "compiler/rewrite/match/node_site.h"

/* Each describes the site that was recorded last, if the rule is a `find`. A layer that is held in
 * several places gives a site for each. */
void found_layer(RulePass *pass, const Construction *built);
void found_node(const NodeSite *site);
#endif
