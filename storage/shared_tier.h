/* Entries in Redis or Valkey, for every replica. Calls block, and are safe in any thread. While
 * the server does not answer they return at once, and one of them tries it again now and then. */
#ifndef STORAGE_SHARED_TIER_H
#define STORAGE_SHARED_TIER_H
#include "storage/tier.h"

typedef struct SharedTier SharedTier;

/* `url` is redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. Warns and returns NULL if not. */
SharedTier *shared_tier_create(const char *url, TierStats *stats, TierWarning *warn);
void shared_tier_destroy(SharedTier *tier);

/* Returns a new reference, or NULL. */
Entry *shared_tier_find(SharedTier *tier, const Digest *key);
void shared_tier_put(SharedTier *tier, const Entry *entry);
#endif
