/* The names that new text uses: spelled as the file imports them, and captured by nothing. An
 * import is added at the commit, and only if an edit then uses the name that it binds. */
#ifndef COMPILER_REWRITE_NAMES_NAMES_H
#define COMPILER_REWRITE_NAMES_NAMES_H
#include "compiler/rewrite/names/imports.h"

/* How to write `qualified` ("torch.nn.GELU", "functools.partial") where `at` stands. */
const char *names_spell(Rewrite *rewrite, Unit *unit, const AstNode *at, const char *qualified);
/* The same, with the import to add if the file has none that serves. */
const char *names_spell_imported(Rewrite *rewrite, Unit *unit, const AstNode *at,
                                 const char *qualified, const Import *import);
/* Adds an import as it stands if the file is edited and lacks it, whether or not it is used. */
void names_require_import(Rewrite *rewrite, Unit *unit, const Import *import);
/* The one name of whatever `qualified` spells. */
const char *names_canonical(Rewrite *rewrite, const char *qualified);
/* `name` in full if it starts at a framework or, by custom, inside one (`nn.ReLU`, `F.relu`,
 * `ms.float16`); else NULL. */
const char *names_in_framework(Rewrite *rewrite, const char *name);

/* `base`, or `base_1` and so on: a variable that neither the function around `at` (or else the
 * module) nor an earlier call of this mentions. */
Name names_fresh_variable(Rewrite *rewrite, Unit *unit, const AstNode *at, const char *base);

bool names_is_builtin(const char *name);

/* Adds a module-level definition below the imports, once however often it is asked for.
 * `text` is whole lines, indented by four spaces a level; it is adapted to the file. */
void names_add_definition(Rewrite *rewrite, Unit *unit, const char *text);

/* For rewrite_commit: turns the imports and definitions into edits. */
void names_flush(Rewrite *rewrite, Unit *unit);
#endif
