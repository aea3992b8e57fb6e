/* The `graph`, `dot` and `table` forms of the entry functions' symbol trees. */
#ifndef COMPILER_REWRITE_STYLES_GRAPHS_EMIT_H
#define COMPILER_REWRITE_STYLES_GRAPHS_EMIT_H
#include "compiler/rewrite/state/units.h"

/* Adds the fields and artifacts of whichever of the three the `emit` option names. They describe
 * the current text. */
void graphs_emit(Rewrite *rewrite);
#endif
