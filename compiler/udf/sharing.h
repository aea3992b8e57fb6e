/* What the threads of a query would share. Decides which functions run without the interpreter's
 * lock, whether the program can use threads, and whether recipients can share a message. */
#ifndef COMPILER_UDF_SHARING_H
#define COMPILER_UDF_SHARING_H
#include "compiler/udf/api.h"

/* The last pass over the typed tree. */
void sharing_analyse(Arena *arena, Unit *unit, Model model);
#endif
