/* Results by key: memory, then this machine's SQLite file, then a server that replicas share.
 * A tier that fails is a miss, never an error. Safe in any thread. */
#ifndef STORAGE_CACHE_H
#define STORAGE_CACHE_H
#include "storage/tier.h"

typedef struct Cache Cache;

typedef enum {
    TIER_MEMORY,
    TIER_DISK,
    TIER_SHARED,
    TIER_COUNT,
} Tier;

typedef struct {
    const char *path;       /* NULL for no file */
    const char *shared_url; /* NULL for no shared tier */
    size_t disk_capacity;
    size_t memory_capacity;
    TierWarning *warn;
} CacheConfig;

/* Warns and returns NULL if the configuration cannot be honoured. */
Cache *cache_open(const CacheConfig *config);
/* Writes what is pending first. */
void cache_close(Cache *cache);

/* These return a new reference, or NULL. */

/* Looks on this machine alone, so it is quick. */
Entry *cache_find_local(Cache *cache, Lookup lookup, const Digest *digest);
/* Looks in every tier, so it may wait on the network. What it finds gains `alias`, if given. */
Entry *cache_find(Cache *cache, const Digest *key, const Digest *alias);

/* When this returns, any replica finds the entry. `alias` may be NULL. */
void cache_put(Cache *cache, Entry *entry, const Digest *alias);

/* NULL if the tier is not configured. */
const TierStats *cache_stats(const Cache *cache, Tier tier);
#endif
