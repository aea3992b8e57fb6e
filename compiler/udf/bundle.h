/* The .gar: a zip of the program, its configuration and the runtime. */
#ifndef COMPILER_UDF_BUNDLE_H
#define COMPILER_UDF_BUNDLE_H
#include "compiler/udf/program.h"

typedef struct {
    const char *module; /* named after all that the bundle holds */
    Str bytes;
    size_t constant_size; /* of the runtime's members, which come first */
} Bundle;

/* Hashes and compresses the runtime's files, which are the same in every bundle. Call it once. */
bool bundle_prepare(void);
Bundle bundle_create(const Program *program, Str code);
#endif
