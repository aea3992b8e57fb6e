/* Import statements: what one binds, and where a new one goes. */
#ifndef COMPILER_REWRITE_NAMES_IMPORTS_H
#define COMPILER_REWRITE_NAMES_IMPORTS_H
#include "compiler/rewrite/state/units.h"

/* `from module import member as alias`, or `import module as alias`. */
typedef struct {
    const char *module; /* with its leading dots, if it is relative */
    const char *member; /* or NULL */
    const char *alias;  /* or NULL */
} Import;

typedef VEC(Import) ImportVec;

Import import_of(Arena *arena, const AstNode *alias);
/* `import a.b` binds `a`, which stands for "a". */
const char *import_bound_name(Arena *arena, const Import *import);
const char *import_target(Arena *arena, const Import *import);
bool import_equal(const Import *left, const Import *right);

/* Adds imports that the file lacks to those at its top, and then module-level definitions. */
void imports_insert(Rewrite *rewrite, Unit *unit, const ImportVec *imports,
                    const StringVec *definitions);
#endif
