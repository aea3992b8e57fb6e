/* Drops the branches that a constant test rules out. */
#ifndef COMPILER_REWRITE_STYLES_FOLD_H
#define COMPILER_REWRITE_STYLES_FOLD_H
#include "compiler/rewrite/state/units.h"

/* Records the edits for a def. The defs and classes inside it are left alone. */
void fold_function(Rewrite *rewrite, Unit *unit, const AstNode *function);
#endif
