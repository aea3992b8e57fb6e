/* The text that style `opt` adds to a file. */
#ifndef COMPILER_REWRITE_STYLES_OPT_SECTION_H
#define COMPILER_REWRITE_STYLES_OPT_SECTION_H
#include "compiler/rewrite/styles/opt/copies.h"

/* Empty if the unit gets nothing; else it starts with two blank lines. It uses up the unit's edits.
 */
Str section_write(Rewrite *rewrite, Unit *unit, const Copies *copies);

/* The names that the copies of one unit need. */
typedef struct {
    Rewrite *rewrite;
    Unit *unit;
    Map mentioned; /* the Names that they read */
    Map imported;  /* qualified name to the one that it is imported as */
    Map taken;
    StringVec imports; /* statements */
} Transplant;

/* transplant.c: records the edits that let a definition stand in the generated code. */
void transplant_definition(Transplant *transplant, const Definition *definition);
/* How the unit can name a class's generated subclass. */
const char *transplant_subclass_name(Transplant *transplant, const Class *cls);
#endif
