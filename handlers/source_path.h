/* The paths that clients give their files. The service never opens one, but a client writes
 * results under them and applies diffs that name them. */
#ifndef HANDLERS_SOURCE_PATH_H
#define HANDLERS_SOURCE_PATH_H
#include "handlers/problem.h"

/* Drops "./" and doubled slashes. Returns NULL unless the path names a file under its root. */
const char *source_path_normalise(Arena *arena, Str path, Problem *problem);
#endif
