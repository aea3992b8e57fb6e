/* How a constructor names a layer that it has built, as `self.body[0]`, and from which statement on
 * it no longer needs the plain one. */
#ifndef COMPILER_REWRITE_EMIT_LAYERS_PATHS_H
#define COMPILER_REWRITE_EMIT_LAYERS_PATHS_H
#include "compiler/rewrite/match/rule_pass.h"

enum {
    MAX_PATH_LENGTH = 6, /* containers between an attribute and the layer */
};

/* The way from `self` to a layer, and the layers that take it. */
typedef struct {
    const Class *holder; /* whose constructor it is */
    Origin constructor;
    const AstNode *holding; /* the code that sets the attribute */
    Name attribute;
    const Placement *steps[MAX_PATH_LENGTH]; /* in containers, the innermost first */
    size_t step_count;
    bool is_any_item; /* the last index is not known, so a loop goes over them */
    const char *text; /* without that index */
    LayerVec layers;
} Path;

/* What else stands at a path, in all instances. */
typedef struct {
    bool has_others;    /* which a test of the class tells from the path's layers */
    bool has_unknown;   /* which only a test of the exact class tells from them */
    bool is_impossible; /* something that must stay would be taken for them */
} Company;

/* Adds the layer to its Path in the map, by constructor, class and text. False if it has none. */
bool paths_add(RulePass *pass, Map *paths, Layer *layer);
/* `0` or `"head"`; NULL if it is not the same in every run. */
const char *index_text(Arena *arena, const Construction *container, size_t index);
Company path_company(RulePass *pass, const Path *path);
/* The statement of the constructor to follow; NULL if there is none. Unless it `has_to_wait`, also
 * if nothing after the layer's assignment needs the plain layer. */
const AstNode *path_last_touch(RulePass *pass, const Path *path, bool has_to_wait);
#endif
