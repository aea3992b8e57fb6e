#include "storage/cache.h"
#include "storage/disk_writer.h"
#include "storage/platform.h"
#include "storage/shared_tier.h"
#include <stdlib.h>

struct Cache {
    MemoryTier *memory;
    CacheFile *file;
    DiskWriter *writer;
    SharedTier *shared;
    TierStats stats[TIER_COUNT];
};

static bool open_lower_tiers(Cache *cache, const CacheConfig *config)
{
    if (config->shared_url) {
        cache->shared =
            shared_tier_create(config->shared_url, &cache->stats[TIER_SHARED], config->warn);
        if (!cache->shared)
            return false;
    }
    if (config->path) {
        cache->file = cache_file_open(config->path, &cache->stats[TIER_DISK], config->warn);
        if (!cache->file)
            return false;
        cache->writer = disk_writer_start(cache->file, config->disk_capacity, cache->memory);
    }
    return true;
}

Cache *cache_open(const CacheConfig *config)
{
    Cache *cache = NEW(Cache);
    cache->memory = memory_tier_create(config->memory_capacity, &cache->stats[TIER_MEMORY]);
    if (open_lower_tiers(cache, config))
        return cache;
    cache_close(cache);
    return NULL;
}

void cache_close(Cache *cache)
{
    if (cache->file) {
        disk_writer_stop(cache->writer);
        cache_file_close(cache->file);
    }
    if (cache->shared)
        shared_tier_destroy(cache->shared);
    memory_tier_destroy(cache->memory);
    free(cache);
}

static void put_local(Cache *cache, Entry *entry, const Digest *alias)
{
    memory_tier_pin(cache->memory, entry, alias);
    if (!cache->writer || !disk_writer_put(cache->writer, entry, alias))
        memory_tier_unpin(cache->memory, &entry->content.key, false);
}

static Entry *find_local(Cache *cache, Lookup lookup, const Digest *digest, const Digest *new_alias)
{
    Entry *entry = memory_tier_find(cache->memory, lookup, digest);
    bool in_memory = entry != NULL;
    if (!entry && cache->file)
        entry = cache_file_find(cache->file, lookup, digest);
    if (!entry)
        return NULL;
    if (!in_memory || new_alias)
        memory_tier_offer(cache->memory, entry, lookup == BY_ALIAS ? digest : new_alias);
    if (cache->writer)
        disk_writer_touch(cache->writer, &entry->content.key, new_alias);
    return entry;
}

Entry *cache_find_local(Cache *cache, Lookup lookup, const Digest *digest)
{
    return find_local(cache, lookup, digest, NULL);
}

Entry *cache_find(Cache *cache, const Digest *key, const Digest *alias)
{
    Entry *entry = find_local(cache, BY_KEY, key, alias);
    if (entry || !cache->shared)
        return entry;
    entry = shared_tier_find(cache->shared, key);
    if (entry)
        put_local(cache, entry, alias);
    return entry;
}

void cache_put(Cache *cache, Entry *entry, const Digest *alias)
{
    put_local(cache, entry, alias);
    if (cache->shared)
        shared_tier_put(cache->shared, entry);
}

const TierStats *cache_stats(const Cache *cache, Tier tier)
{
    bool absent = (tier == TIER_DISK && !cache->file) || (tier == TIER_SHARED && !cache->shared);
    return absent ? NULL : &cache->stats[tier];
}
