/* Zip archives that all start with the same members, which are compressed once. An archive's bytes
 * depend on its members alone. The headers are written here, since minizip can append only to a
 * whole archive, which would be copied and searched for every bundle. */
#ifndef COMPILER_UDF_ARCHIVE_H
#define COMPILER_UDF_ARCHIVE_H
#include "compiler/base/embedded.h"

typedef struct {
    Str members;
    Str directory; /* their rows in it */
    size_t count;
} ArchiveStart;

/* Compresses the files. */
ArchiveStart archive_start(Arena *arena, const EmbeddedFile *files, size_t count);
/* All that follows `start->members` in an archive with these further files, which are stored as
 * they are. */
Str archive_finish(Arena *arena, const ArchiveStart *start, const EmbeddedFile *files,
                   size_t count);
#endif
