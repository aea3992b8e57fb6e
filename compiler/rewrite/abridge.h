/* Compiling a whole file costs as much as parsing it, and most of it is as it was sent. */
#ifndef COMPILER_REWRITE_ABRIDGE_H
#define COMPILER_REWRITE_ABRIDGE_H
#include "compiler/rewrite/pass.h"

/* The current text, with a stand-in for the statements that no edit touched and that surely
 * compile. If it compiles, so does the whole. The reverse need not hold. */
const SourceFile *unit_abridged(const Rewrite *rewrite, const Unit *unit);
#endif
