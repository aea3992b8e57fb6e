/* The .gar: a zip of the program, its configuration and the runtime. */
#ifndef COMPILER_UDF_BUNDLE_H
#define COMPILER_UDF_BUNDLE_H
#include "compiler/udf/program.h"

typedef struct {
    const char *module; /* named after all that the bundle holds */
    Str rest;           /* what follows bundle_start() */
} Bundle;

/* Hashes and compresses the runtime's files, which are the same in every bundle. Call it once. */
bool bundle_prepare(void);
/* The runtime's members, with which every bundle starts. */
Str bundle_start(void);
Bundle bundle_create(const Program *program, const Storage *value, const json_t *interface,
                     Str code);
#endif
