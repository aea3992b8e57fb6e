/* Which variables and attributes may get a new value in the middle of a statement. Attributes are
 * told by name alone, over all submitted files; code that was not submitted is assumed to rebind
 * nothing. */
#ifndef COMPILER_REWRITE_ANALYSIS_REBINDING_H
#define COMPILER_REWRITE_ANALYSIS_REBINDING_H
#include "compiler/rewrite/state/units.h"

/* `name` reads the variable. */
bool rebinding_reaches_variable(Rewrite *rewrite, Unit *unit, const AstNode *name);
/* Also true of a property, which may give another value each time. */
bool rebinding_reaches_attribute(Rewrite *rewrite, Unit *unit, Name attribute);
/* Whether anything but a constructor's own body assigns the attribute, even between calls. */
bool rebinding_follows_construction(Rewrite *rewrite, Unit *unit, Name attribute);
/* Whether anything assigns it. `config.DEBUG = True` rebinds a variable of another module. */
bool rebinding_stores_attribute(Rewrite *rewrite, Name attribute);
/* Whether a submitted class has a def of this name. */
bool rebinding_knows_method(Rewrite *rewrite, Name attribute);
#endif
