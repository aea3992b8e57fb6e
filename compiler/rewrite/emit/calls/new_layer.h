/* The layer that a rule at call sites builds in the constructor.
 *
 * A replaced layer that only the matched calls use is edited where it is assigned, and keeps its
 * attribute. One that other code shares stays, and the new layer gets an attribute of its own. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_NEW_LAYER_H
#define COMPILER_REWRITE_EMIT_CALLS_NEW_LAYER_H
#include "compiler/rewrite/match/node_site.h"

/* The rule's `call`; or, if it has only a `layer`, the call of that. NULL if it has neither. */
const Template *call_template_of(const NodeSite *site, const Rule *rule);

/* Whether the rule builds a layer for this site. */
bool new_layer_is_needed(const NodeSite *site);
/* Announce every site before building for any, since sharing decides where the layer goes. */
void new_layer_announce(NodeSite *site);
/* Sets the site's `new_attribute`. False after a diagnostic. */
bool new_layer_build(NodeSite *site);
/* How the site's function spells the new layer. */
Code *new_layer_code(const NodeSite *site);

/* Whether an expression names an attribute that holds the rule's `layer`. */
bool new_layer_is(const NodeSite *site, const Rule *rule, const AstNode *expression);
/* Whether the called layer is already built as `set_args` asks. */
bool new_layer_has_arguments(const NodeSite *site);
#endif
