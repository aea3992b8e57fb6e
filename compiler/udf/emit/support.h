/* The small functions and classes that compiled programs call, from support.pxi. A program gets
 * only those that it needs, since Cython translates all that it is given. */
#ifndef COMPILER_UDF_EMIT_SUPPORT_H
#define COMPILER_UDF_EMIT_SUPPORT_H
#include "compiler/base/text.h"

/* Call it once, before any support_write. */
void support_prepare(void);
/* Appends what defines the py_ names in `code`. */
void support_write(Buffer *out, Str code);
#endif
