/* Values of settings, as people type them. Each returns false if the text is not one. */
#ifndef SERVICE_QUANTITY_H
#define SERVICE_QUANTITY_H
#include <stdbool.h>
#include <stdint.h>

/* A whole number up to a million. */
bool parse_count(const char *text, uint64_t *count);
/* 65536, 512K, 1.5GiB: K, M, G and T, with or without iB or B, are powers of 1024. */
bool parse_size(const char *text, uint64_t *bytes);
/* 30, 30s, 500ms, 2m, 1h. */
bool parse_duration(const char *text, uint64_t *microseconds);
/* true or false, also as 1 and 0, yes and no, on and off. */
bool parse_switch(const char *text, uint64_t *on);
#endif
