/* The percent-encoding of URLs. */
#ifndef STORAGE_PERCENT_H
#define STORAGE_PERCENT_H
#include <stddef.h>

/* Decodes in place, ends the result with a NUL and returns its length, which tells of a NUL
 * inside it. A % that starts no escape stands for itself. */
size_t percent_decode(char *text);
#endif
