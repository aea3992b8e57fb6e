/* What becomes of the text once the rules have edited it: `fold`, and the styles `flat` and `opt`.
 */
#ifndef COMPILER_REWRITE_STYLES_STYLE_H
#define COMPILER_REWRITE_STYLES_STYLE_H
#include "compiler/rewrite/frameworks/framework.h"
#include "compiler/rewrite/match/rule_pass.h"

/* Call it once, before the first rule. */
void style_prepare(Rewrite *rewrite);

/* Call it once, after the last rule is committed. It leaves each unit's final text current, and
 * emits the graphs on the way, since `opt` ends by putting the source back. */
void style_apply(Rewrite *rewrite);

/* In style `opt` the constructors never run again, so layers are edited on copies of the live
 * ones. The driver calls this in place of layers_apply. */
void opt_apply_layer_rule(RulePass *pass);

/* The same for the layers that a rule at call sites has added to constructors. */
void opt_note_added_layers(const RulePass *pass);
#endif
