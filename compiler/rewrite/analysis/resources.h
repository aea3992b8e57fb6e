/* Objects that act when their last reference goes, as a file is flushed and closed. A temporary
 * variable would put that off until its function returns. */
#ifndef COMPILER_REWRITE_ANALYSIS_RESOURCES_H
#define COMPILER_REWRITE_ANALYSIS_RESOURCES_H
#include "compiler/rewrite/state/units.h"

/* Whether the statement makes such an object and drops it, as `open(path, "w").write(text)` does.
 * The statements of its blocks do not count. */
bool resource_dies_in(Rewrite *rewrite, Unit *unit, const AstNode *statement);
#endif
