/* Code that goes over the layers of a network without naming them, as `modules()` and `apply` do.
 */
#ifndef COMPILER_REWRITE_ANALYSIS_WALKS_H
#define COMPILER_REWRITE_ANALYSIS_WALKS_H
#include "compiler/rewrite/analysis/analysis.h"

/* The uses, among the resolution's `member_uses`, that may meet the layer. */
UseList walks_over(Analysis *analysis, const Construction *built);
/* The submitted classes that hold a layer in that place, at any depth. */
ClassVec classes_holding(Analysis *analysis, const Placement *place);
/* The class that a member has been tested for, or NULL. */
const Class *walk_tested_class(const Use *use);
/* Whether it sees only the children, and not what they hold. */
bool walk_is_shallow(const Use *use);
/* Whether its function picks layers by the name of their class. */
bool walk_reads_class_name(const Use *use);
/* Whether a test around it has a string that is a part of `name`. */
bool walk_may_pick_name(const Use *use, const char *name);
/* The assignments of the layer's attribute, on the layer itself or in a walk that may meet it. */
UseList writes_of(Analysis *analysis, const Construction *built, const char *name);
/* Whether an instance of `cls` passes `isinstance` for that class. */
bool class_passes_test(const Class *cls, const Class *tested);
/* The first of those that runs while the network is built, or NULL. */
const Use *early_write_of(Analysis *analysis, const Construction *built, const char *name);
/* The `name` of a sole `if hasattr(m, "name"):` around it, or NULL. */
Name walk_asks_for(Compilation *comp, const Use *use);
/* Whether a constructor that builds the layer makes the walk, over a network that holds it. */
bool walk_meets_while_built(Analysis *analysis, const Construction *built, const Use *walk);
/* Whether the expression has `children()` or one of its kin in it. */
bool lists_only_children(const AstNode *iterable);
/* The test of a walk that puts another layer in its place, in such a constructor; or NULL. */
const Use *early_swap_of(Analysis *analysis, const Construction *built);

#endif
