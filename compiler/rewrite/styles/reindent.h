/* Moves a block of statements to the left. */
#ifndef COMPILER_REWRITE_STYLES_REINDENT_H
#define COMPILER_REWRITE_STYLES_REINDENT_H
#include "compiler/rewrite/text/edit.h"

/* Gives the block, which fills the whole lines `lines`, the indentation `wanted`. Lines that
 * continue a string stay, and so does a comment or continuation that is indented less. */
void dedent_lines(EditSet *edits, AstList block, Span lines, Str wanted);
#endif
