/* The matched layers as the constructor holds them, and what a `layer` template's placeholders
 * stand for there. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_HELD_H
#define COMPILER_REWRITE_EMIT_CALLS_HELD_H
#include "compiler/rewrite/emit/calls/constructor.h"
#include "compiler/rewrite/emit/layers/edit_target.h"

/* A matched call's layer, as the constructor has it. */
typedef struct {
    const GraphNode *node;
    Name attribute;            /* NULL unless it is called as `self.attribute` */
    const AstNode *assignment; /* NULL unless one statement of `__init__` assigns that */
    const Construction *built; /* NULL unless that statement's own call builds it */
    const EditTarget *helper;  /* NULL unless that statement calls a helper which does */
    bool is_owned;             /* nothing but the matched calls uses it, so it can go */
} Held;

typedef struct {
    NodeSite *site;
    Constructor *constructor;
    VEC(Held) held;        /* the links first, then other labelled layers */
    const AstNode *anchor; /* the statement that the new one replaces or follows */
    const char *place;     /* the first link's own, as in `blocks[0]`, if its wrapper goes there */
    bool has_overrides;    /* of a fusion: subclasses use the links in another way */
    const Code *guard;     /* of a fusion: that the links are of their classes; or NULL */
} Build;

/* Whether the action puts the new layer where the matched one was. */
bool action_takes_place(const NodeSite *site);
/* NAME, for a call of the layer `self.NAME`; else NULL. */
Name held_attribute(const NodeSite *site, const GraphNode *node);
/* The layers that a node calls; of a link, only those of its class. */
ConstructionVec held_instances(const NodeSite *site, const GraphNode *node);
/* Whether the node calls several layers in turn, as `layer(x)` does in a loop. */
bool held_varies(const NodeSite *site, const GraphNode *node);
Held held_by(const NodeSite *site, const Constructor *constructor, const GraphNode *node);
/* Fills `held`. `site_count` is how many matched sites call these same layers. */
void held_collect(Build *build, size_t site_count);
/* A layer whose construction cannot move to the anchor is not owned. */
void held_choose_anchor(Build *build);
/* NULL after a diagnostic. A layer that must stay to give a value is no longer owned. */
TemplateValue *held_bind(const Build *build, const Template *template);
/* `value`, or `value if self.a is not None else None` where it is made from a layer that some
 * instances lack. Those never make the matched call. */
const Code *held_guard(const Build *build, const Code *value);
#endif
