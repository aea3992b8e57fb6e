/* The expression that an edit replaces. It is the call that builds the layers or, where a helper
 * builds them for several callers, one call of that helper:
 *
 *     def conv3x3(i, o): return nn.Conv2d(i, o, 3)    depth 0
 *     self.conv1 = conv3x3(64, width)                 depth 1 */
#ifndef COMPILER_REWRITE_LAYERS_ANCHOR_H
#define COMPILER_REWRITE_LAYERS_ANCHOR_H
#include "compiler/rewrite/layers/layer_pass.h"

enum {
    MAX_ANCHOR_DEPTH = 4,
};

typedef struct Anchor Anchor;

struct Anchor {
    LayerVec layers; /* all that it gives, which one call builds */
    size_t depth;
    const Anchor *links; /* for a chain, the anchor of each link */
    bool can_go;         /* for the value of `self.NAME = ...`: the statement may be removed */
};

/* The call that gives the instance from `depth` helpers away, or nowhere. */
Origin anchor_origin(LayerPass *pass, const Construction *built, size_t depth);
/* The same for an anchor. */
Origin anchor_at(LayerPass *pass, const Anchor *anchor);
const Construction *anchor_built(const Anchor *anchor);

/* An expression of the building call, as it would be written at the anchor; NULL if it cannot be.
 */
Code *anchor_expression(LayerPass *pass, const Anchor *anchor, const AstNode *expression);
/* The same for one of that call's `args` or `keywords`. */
Code *anchor_argument(LayerPass *pass, const Anchor *anchor, const AstNode *argument);
/* Whether the building call could stand in place of the anchor: the helpers do nothing else. */
bool anchor_can_inline(LayerPass *pass, const Anchor *anchor);

/* The expression in the building call that gives all of the layers an argument, or NULL. */
const AstNode *anchor_written(LayerPass *pass, const Anchor *anchor, const char *name);
/* An argument's value, to be evaluated again beside the call; NULL if that might be noticed. */
Code *anchor_repeated_argument(LayerPass *pass, const Anchor *anchor, const char *name);
/* What a template's placeholders stand for at the anchor; NULL if one cannot be written there, or
 * if an argument would be evaluated other than once. */
TemplateValue *anchor_values(LayerPass *pass, const Anchor *anchor, const Template *template);
#endif
