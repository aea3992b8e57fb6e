#include "storage/memory_tier.h"
#include "storage/platform.h"
#include <stdlib.h>
#include <sys/queue.h>

typedef struct Slot Slot;

typedef struct {
    Digest digest;
    Slot *slot; /* NULL if the name is not in use */
} Name;

struct Slot {
    Name key;
    Name aliases[ALIASES_PER_ENTRY];
    size_t aliases_added;
    Entry *entry;
    size_t pins;
    TAILQ_ENTRY(Slot) link;
};

struct MemoryTier {
    pthread_mutex_t mutex;
    DigestIndex names[2];     /* by Lookup */
    TAILQ_HEAD(, Slot) slots; /* the least recently used first */
    size_t capacity;
    TierStats *stats;
};

static size_t cost_of(const Entry *entry)
{
    return entry->size + ENTRY_OVERHEAD;
}

static Slot *find_slot(const MemoryTier *tier, Lookup lookup, const Digest *digest)
{
    const Name *name = digest_index_find(&tier->names[lookup], digest);
    return name ? name->slot : NULL;
}

static void mark_used(MemoryTier *tier, Slot *slot)
{
    TAILQ_REMOVE(&tier->slots, slot, link);
    TAILQ_INSERT_TAIL(&tier->slots, slot, link);
}

static void forget_alias(MemoryTier *tier, const Name *alias)
{
    if (alias->slot)
        digest_index_remove(&tier->names[BY_ALIAS], &alias->digest);
}

static void add_alias(MemoryTier *tier, Slot *slot, const Digest *alias)
{
    if (!alias || find_slot(tier, BY_ALIAS, alias))
        return;
    Name *oldest = &slot->aliases[slot->aliases_added++ % ALIASES_PER_ENTRY];
    forget_alias(tier, oldest);
    *oldest = (Name){*alias, slot};
    digest_index_add(&tier->names[BY_ALIAS], &oldest->digest);
}

static void remove_slot(MemoryTier *tier, Slot *slot)
{
    for (size_t i = 0; i < ALIASES_PER_ENTRY; i++)
        forget_alias(tier, &slot->aliases[i]);
    digest_index_remove(&tier->names[BY_KEY], &slot->key.digest);
    TAILQ_REMOVE(&tier->slots, slot, link);
    tier->stats->bytes -= cost_of(slot->entry);
    tier->stats->entries--;
    entry_release(slot->entry);
    free(slot);
}

/* A pinned entry whose turn has come goes once it is unpinned: no newer one goes in its place. */
static void evict_to_capacity(MemoryTier *tier)
{
    Slot *slot = TAILQ_FIRST(&tier->slots);
    for (size_t rest = tier->stats->bytes; rest > tier->capacity;) {
        Slot *next = TAILQ_NEXT(slot, link);
        rest -= cost_of(slot->entry);
        if (!slot->pins) {
            remove_slot(tier, slot);
            tier->stats->evictions++;
        }
        slot = next;
    }
}

static Slot *add_slot(MemoryTier *tier, Entry *entry)
{
    Slot *slot = NEW(Slot);
    slot->key = (Name){entry->content.key, slot};
    slot->entry = entry_retain(entry);
    digest_index_add(&tier->names[BY_KEY], &slot->key.digest);
    TAILQ_INSERT_TAIL(&tier->slots, slot, link);
    tier->stats->bytes += cost_of(entry);
    tier->stats->entries++;
    return slot;
}

static void keep(MemoryTier *tier, Entry *entry, const Digest *alias, size_t pins)
{
    pthread_mutex_lock(&tier->mutex);
    Slot *slot = find_slot(tier, BY_KEY, &entry->content.key);
    if (slot)
        mark_used(tier, slot);
    else
        slot = add_slot(tier, entry);
    slot->pins += pins;
    add_alias(tier, slot, alias);
    evict_to_capacity(tier);
    pthread_mutex_unlock(&tier->mutex);
}

MemoryTier *memory_tier_create(size_t capacity, TierStats *stats)
{
    MemoryTier *tier = NEW(MemoryTier);
    pthread_mutex_init(&tier->mutex, NULL);
    TAILQ_INIT(&tier->slots);
    tier->capacity = capacity;
    tier->stats = stats;
    stats->writable = 1;
    return tier;
}

void memory_tier_destroy(MemoryTier *tier)
{
    for (Slot *slot = TAILQ_FIRST(&tier->slots), *next; slot; slot = next) {
        next = TAILQ_NEXT(slot, link);
        remove_slot(tier, slot);
    }
    free(tier);
}

Entry *memory_tier_find(MemoryTier *tier, Lookup lookup, const Digest *digest)
{
    pthread_mutex_lock(&tier->mutex);
    Slot *slot = find_slot(tier, lookup, digest);
    Entry *entry = slot ? entry_retain(slot->entry) : NULL;
    if (slot) {
        mark_used(tier, slot);
        tier->stats->hits++;
    }
    pthread_mutex_unlock(&tier->mutex);
    return entry;
}

void memory_tier_offer(MemoryTier *tier, Entry *entry, const Digest *alias)
{
    if (cost_of(entry) <= tier->capacity)
        keep(tier, entry, alias, 0);
}

void memory_tier_pin(MemoryTier *tier, Entry *entry, const Digest *alias)
{
    keep(tier, entry, alias, 1);
}

void memory_tier_unpin(MemoryTier *tier, const Digest *key, bool stored)
{
    pthread_mutex_lock(&tier->mutex);
    find_slot(tier, BY_KEY, key)->pins--;
    if (stored)
        evict_to_capacity(tier);
    pthread_mutex_unlock(&tier->mutex);
}
