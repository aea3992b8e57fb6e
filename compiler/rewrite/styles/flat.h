/* One operation a statement, wherever that keeps the meaning. */
#ifndef COMPILER_REWRITE_STYLES_FLAT_H
#define COMPILER_REWRITE_STYLES_FLAT_H
#include "compiler/rewrite/state/units.h"

/* Records the edits for a def. The defs and classes inside it are left alone. */
void flatten_function(Rewrite *rewrite, Unit *unit, const AstNode *function);
#endif
