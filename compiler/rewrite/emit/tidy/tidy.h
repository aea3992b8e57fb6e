/* What a careful person does to a file after editing it. Nothing here changes what the code means,
 * and only lines that the edits touched or left behind change. */
#ifndef COMPILER_REWRITE_EMIT_TIDY_TIDY_H
#define COMPILER_REWRITE_EMIT_TIDY_TIDY_H
#include "compiler/rewrite/state/units.h"

/* For each changed file, after the rules. It precedes `fold`, whose comments are meant to go. */
void tidy_after_rules(Rewrite *rewrite);
/* For each changed file, once all rules and the style are done. */
void tidy_files(Rewrite *rewrite);

/* The steps. Each records edits of the unit's current text. */
void tidy_comments(Rewrite *rewrite, Unit *unit);
void tidy_variables(Rewrite *rewrite, Unit *unit);
void tidy_imports(Rewrite *rewrite, Unit *unit);
void tidy_blank_lines(Rewrite *rewrite, Unit *unit);
void tidy_line_breaks(Rewrite *rewrite, Unit *unit);

/* Whether another file of the request may get the name from this one. */
bool name_is_taken_from(Rewrite *rewrite, Unit *unit, const char *name);
#endif
