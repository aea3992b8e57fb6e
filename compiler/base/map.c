#include "compiler/base/map.h"
#include <string.h>
#include <xxhash.h>

/* Marks an entry whose key is compared by address. */
#define POINTER_KEY UINT32_MAX

/* Small enough to stay in registers, which a MapEntry is not. */
typedef struct {
    const void *data;
    uint32_t length;
    uint32_t hash;
} Key;

static Key text_key(Str key)
{
    return (Key){key.data, (uint32_t)key.length, (uint32_t)XXH3_64bits(key.data, key.length)};
}

static Key pointer_key(const void *key)
{
    uint64_t mixed = (uint64_t)(uintptr_t)key * 0x9E3779B97F4A7C15U;
    return (Key){key, POINTER_KEY, (uint32_t)(mixed >> 32)};
}

static inline bool has_key(const MapEntry *entry, Key key)
{
    if (key.length == POINTER_KEY)
        return entry->key == key.data;
    return entry->hash == key.hash && entry->key_length == key.length &&
           (key.length == 0 || memcmp(entry->key, key.data, key.length) == 0);
}

/* The slot that holds the key, or the empty one where it belongs. */
static inline uint32_t *find_slot(const Map *map, Key key)
{
    size_t mask = map->capacity * 2 - 1;
    size_t at = key.hash & mask;
    while (map->slots[at] && !has_key(&map->items[map->slots[at] - 1], key))
        at = (at + 1) & mask;
    return &map->slots[at];
}

static inline void *get(const Map *map, Key key)
{
    if (!map->count)
        return NULL;
    uint32_t slot = *find_slot(map, key);
    return slot ? map->items[slot - 1].value : NULL;
}

static void grow(Arena *arena, Map *map)
{
    map->items = arena_grow(arena, map->items, &map->capacity, sizeof *map->items);
    map->slots = ARENA_ARRAY(arena, uint32_t, map->capacity * 2);
    for (size_t i = 0; i < map->count; i++) {
        const MapEntry *entry = &map->items[i];
        *find_slot(map, (Key){entry->key, entry->key_length, entry->hash}) = (uint32_t)i + 1;
    }
}

static inline void put(Arena *arena, Map *map, Key key, void *value)
{
    if (map->count == map->capacity)
        grow(arena, map);
    uint32_t *slot = find_slot(map, key);
    if (!*slot) {
        map->items[map->count++] =
            (MapEntry){.key = key.data, .key_length = key.length, .hash = key.hash};
        *slot = (uint32_t)map->count;
    }
    map->items[*slot - 1].value = value;
}

void *map_get(const Map *map, Str key)
{
    return get(map, text_key(key));
}

void map_put(Arena *arena, Map *map, Str key, void *value)
{
    put(arena, map, text_key(key), value);
}

void *map_get_pointer(const Map *map, const void *key)
{
    return get(map, pointer_key(key));
}

void map_put_pointer(Arena *arena, Map *map, const void *key, void *value)
{
    put(arena, map, pointer_key(key), value);
}
