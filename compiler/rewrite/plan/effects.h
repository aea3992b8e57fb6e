/* Operations in place: an edit must not lose their effect, and may expose a value to it. */
#ifndef COMPILER_REWRITE_PLAN_EFFECTS_H
#define COMPILER_REWRITE_PLAN_EFFECTS_H
#include "compiler/rewrite/match/node_site.h"

/* Whether the node can go on another value than its first input, with nobody missing what it did
 * to that one. False after a warning. */
bool effects_allow_detaching(const NodeSite *site, const GraphNode *node);
/* Whether an input of an earlier matched node still holds the same numbers at `place`. False after
 * a warning. */
bool effects_allow_reading_late(const NodeSite *site, const AstNode *operand,
                                const GraphNode *place);
/* Whether the inner nodes of a matched tree give what the nodes above them read, untouched. False
 * after a warning. */
bool effects_allow_skipping(const NodeSite *site);

/* Whether the arguments that a replacement (NULL: an erasure) leaves out do nothing that later code
 * needs. False after a warning. */
bool effects_allow_dropping(const NodeSite *site, const GraphNode *node, const Template *template);
/* Whether the template writes to $0 at any site. */
bool template_overwrites(const Rewrite *rewrite, const Template *template);
/* Whether it does where the matched node did. */
bool template_mutates(const Rewrite *rewrite, const Template *template);
/* Whether the backward pass of what replaces a pattern will find its result. False after a warning.
 */
bool effects_allow_new_result(const NodeSite *site);
/* Warns if the node's result, which is about to be another tensor, is then changed in place. */
void effects_warn_if_mutated(const NodeSite *site, const GraphNode *node);
/* The same for an erased site, whose users get its input, of which others may have a part. */
void effects_warn_of_alias(const NodeSite *site);
/* Warns if other code reads the input that the node is about to overwrite. */
void effects_warn_if_overwriting(const NodeSite *site, const GraphNode *node);
#endif
