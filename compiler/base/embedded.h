/* Files that the build copies into the program, so that the server needs none at run time. */
#ifndef COMPILER_BASE_EMBEDDED_H
#define COMPILER_BASE_EMBEDDED_H
#include "compiler/base/text.h"

/* embed.py defines an array of these, which ends with a row that has no name. */
typedef struct {
    const char *name; /* without its folder */
    Str bytes;        /* followed by a NUL */
} EmbeddedFile;
#endif
