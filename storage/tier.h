/* What the cache's tiers have in common. */
#ifndef STORAGE_TIER_H
#define STORAGE_TIER_H
#include "storage/entry.h"

/* An entry is found by its key, or by an alias: any other digest that its user gives it. */
typedef enum {
    BY_KEY,
    BY_ALIAS,
} Lookup;

enum {
    ALIASES_PER_ENTRY = 4,
    ENTRY_OVERHEAD = 512, /* bytes charged for an entry's aliases and its place in the indexes */
};

typedef struct {
    atomic_size_t hits;
    atomic_size_t evictions;
    atomic_size_t errors;
    atomic_size_t bytes;
    atomic_size_t entries;
    atomic_size_t writable; /* 1 or 0 */
} TierStats;

/* Tells the operator of a fault that the cache works around. */
typedef __attribute__((format(printf, 1, 2))) void TierWarning(const char *format, ...);
#endif
