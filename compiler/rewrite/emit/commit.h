/* The end of a pass: its edits become the current text. */
#ifndef COMPILER_REWRITE_EMIT_COMMIT_H
#define COMPILER_REWRITE_EMIT_COMMIT_H
#include "compiler/rewrite/state/units.h"

/* Applies all recorded edits, with the imports that they need. A changed file loses its tree and
 * scopes, and any change drops the resolution. Returns whether anything changed. */
bool rewrite_commit(Rewrite *rewrite);
#endif
