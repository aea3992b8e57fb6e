/* A chain whose rule has `weights` becomes one layer under the first link's attribute, since a
 * checkpoint is converted key by key. This settles what that means for other code that names the
 * links. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_FUSION_H
#define COMPILER_REWRITE_EMIT_CALLS_FUSION_H
#include "compiler/rewrite/emit/calls/held.h"

bool site_fuses(const NodeSite *site);
/* Decides which links are owned. False, after a warning, if the first cannot be. */
bool fusion_claim_links(Build *build, size_t site_count);
/* Edits the links' assignments, and the code that tests them. `value` builds the fused layer. */
void fusion_write(const Build *build, const Code *value);
#endif
