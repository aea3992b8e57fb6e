/* What `__init__` has done by each of its statements, in its own body and in the methods that it
 * calls. That decides where a new layer can be built, and what its template can read there. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_BUILDING_H
#define COMPILER_REWRITE_EMIT_CALLS_BUILDING_H
#include "compiler/rewrite/emit/calls/constructor.h"

/* The statement of `__init__` after which a layer for `method` is built: the last that builds
 * anything, before it may return or run that method. NULL if there is no `__init__`. */
const AstNode *building_end(Constructor *constructor, const AstNode *method);
/* Whether `__init__` is done with the attribute after `anchor`; NULL stands for its end. */
bool building_has(Constructor *constructor, Name attribute, const AstNode *anchor);
/* Whether constructors assign it, and nothing else does. */
bool building_is_final(Constructor *constructor, Name attribute);
/* Whether every path to the end of `anchor` is known to assign it. */
bool building_always_has(Constructor *constructor, Name attribute, const AstNode *anchor);
/* Why `method` cannot rely on a new attribute, or NULL. */
const char *building_obstacle(Constructor *constructor, const AstNode *method);
#endif
