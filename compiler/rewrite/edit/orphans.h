/* Imports whose last use an edit took away. Those that were unused already are not ours to remove,
 * and a rewrite that orphans none parses nothing for this. */
#ifndef COMPILER_REWRITE_EDIT_ORPHANS_H
#define COMPILER_REWRITE_EDIT_ORPHANS_H
#include "compiler/rewrite/pass.h"

/* For rewrite_commit: `edited` is about to replace the unit's text. */
void orphans_note(Rewrite *rewrite, Unit *unit, const EditedText *edited);
/* Removes those that nothing has come to use since, and commits. */
void orphans_remove(Rewrite *rewrite);
#endif
