/* What becomes of the text once the rules have edited it: `fold`, and the styles `flat` and `opt`.
 */
#ifndef COMPILER_REWRITE_STYLES_STYLE_H
#define COMPILER_REWRITE_STYLES_STYLE_H
#include "compiler/rewrite/frameworks/framework.h"
#include "compiler/rewrite/rules/rule.h"

/* Call it once, before the first rule. */
void style_prepare(Rewrite *rewrite);

/* Call it once, after the last rule is committed. It leaves each unit's final text current, and
 * emits the graphs on the way, since `opt` ends by putting the source back. */
void style_apply(Rewrite *rewrite);

/* In style `opt` the constructors never run again, so layers are edited on copies of the live
 * ones. The driver calls this in place of layers_apply. */
void opt_apply_layer_rule(Rewrite *rewrite);

/* A matched call of a layer. */
typedef struct {
    const char *label;       /* the name that `as` gave, or NULL; $layer is the first of a list */
    const AstNode *callee;   /* `self.conv`, `self.blocks[0]` */
    const ApiSymbol *symbol; /* its class, if that is the framework's */
} MatchedLayer;

/* Says that the current rule, at a call site, has made the constructor of `class_def` set
 * `attribute` to the rule's `layer` (for `set_args`, to the changed layer). Does nothing unless
 * the style is `opt`. */
void opt_note_layer(Rewrite *rewrite, Unit *unit, const AstNode *class_def, const char *attribute,
                    const MatchedLayer *layers, size_t layer_count);
#endif
