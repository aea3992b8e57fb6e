/* Code that relies on a list of a network's children. */
#ifndef COMPILER_REWRITE_ANALYSIS_CHILDREN_H
#define COMPILER_REWRITE_ANALYSIS_CHILDREN_H
#include "compiler/rewrite/analysis/analysis.h"

/* Whether any code runs the class's children, counts them or puts them in a container, from a list
 * of them. Their number and order then matter. */
bool children_are_listed(Analysis *analysis, const Class *cls);
/* Whether every such list ends at a child of a given name, so that none has a new last child. */
bool children_are_listed_up_to_name(Analysis *analysis, const Class *cls);
/* Whether code of the class touches an attribute that holds children from such a list, as in
 * `self.last = list(self.children())[-1]`. */
bool code_keeps_children(Analysis *analysis, const Class *cls, const AstNode *code,
                         const char *self);
#endif
