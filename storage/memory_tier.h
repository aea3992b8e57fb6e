/* The most recently used entries, up to a number of bytes. Safe in any thread. */
#ifndef STORAGE_MEMORY_TIER_H
#define STORAGE_MEMORY_TIER_H
#include "storage/tier.h"

typedef struct MemoryTier MemoryTier;

MemoryTier *memory_tier_create(size_t capacity, TierStats *stats);
void memory_tier_destroy(MemoryTier *tier);

/* Returns a new reference, or NULL. */
Entry *memory_tier_find(MemoryTier *tier, Lookup lookup, const Digest *digest);
/* Keeps a copy of what a lower tier has, if it fits. `alias` may be NULL. */
void memory_tier_offer(MemoryTier *tier, Entry *entry, const Digest *alias);

/* Keeps an entry whatever its size, until it is unpinned. */
void memory_tier_pin(MemoryTier *tier, Entry *entry, const Digest *alias);
/* An entry that was not `stored` elsewhere stays at least until the next one arrives. */
void memory_tier_unpin(MemoryTier *tier, const Digest *key, bool stored);
#endif
