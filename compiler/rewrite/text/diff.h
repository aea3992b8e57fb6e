/* Unified diffs. The edits already say where each line came from, so no search is needed, and the
 * time is linear however much has changed. */
#ifndef COMPILER_REWRITE_TEXT_DIFF_H
#define COMPILER_REWRITE_TEXT_DIFF_H
#include "compiler/base/source.h"

/* Where the byte at `offset` of the new text may have been in the old. A wrong guess makes the
 * diff longer, never wrong. */
typedef uint32_t DiffOrigin(const void *context, uint32_t offset);

/* Appends nothing if the texts are equal. */
void diff_append(Buffer *out, const char *path, Str before, Str after, DiffOrigin *origin,
                 const void *context);
#endif
