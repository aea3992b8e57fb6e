/* Slips in sending a file that can leave valid Python, to which the answer would be "nothing to
 * change". They are warnings, since someone may mean to send just that text. */
#ifndef COMPILER_SLIPS_H
#define COMPILER_SLIPS_H
#include "compiler/compilation.h"

/* After the compile, whose errors are a clue. */
void slips_report(Compilation *comp, const SourceFile *file);
#endif
