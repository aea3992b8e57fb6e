/* What libFuzzer calls, and what the targets share. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H
#include "compiler/job/job.h"
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Takes the text before the first `separator`, and the separator, off the front of `rest`. */
static inline Str take_until(Str *rest, char separator)
{
    const char *end = memchr(rest->data, separator, rest->length);
    Str taken = str_slice(*rest, 0, end ? (size_t)(end - rest->data) : rest->length);
    *rest = str_slice(*rest, taken.length + (end != NULL), rest->length);
    return taken;
}

/* The first line is the options, as JSON. The rest is up to three files, parted by the byte 1. */
void compile_input(JobKind kind, Str input);
#endif
