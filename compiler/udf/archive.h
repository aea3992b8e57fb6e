/* Zip archives in memory, through minizip. Their bytes depend on their members alone. */
#ifndef COMPILER_UDF_ARCHIVE_H
#define COMPILER_UDF_ARCHIVE_H
#include "compiler/embedded.h"

typedef struct {
    Str bytes;
    size_t directory; /* the offset at which the members end */
} Archive;

/* Compresses the files. */
Archive archive_create(Arena *arena, const EmbeddedFile *files, size_t count);
/* A copy with further files, which are stored as they are. The old ones cost only their copying. */
Archive archive_extend(Arena *arena, const Archive *base, const EmbeddedFile *files, size_t count);
#endif
