/* Slips in sending a file that can leave valid Python, to which the answer would be "nothing to
 * change". They are warnings, since someone may mean to send just that text. */
#ifndef COMPILER_JOB_UPLOAD_MISTAKES_H
#define COMPILER_JOB_UPLOAD_MISTAKES_H
#include "compiler/base/compilation.h"

/* After the compile, whose errors are a clue. */
void upload_mistakes_report(Compilation *comp, const SourceFile *file);
#endif
