#include "compiler/map.h"
#include <string.h>

/* Marks an entry whose key is compared by address. */
#define POINTER_KEY UINT32_MAX

static MapEntry text_key(Str key)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < key.length; i++)
        hash = (hash ^ (unsigned char)key.data[i]) * 16777619U;
    return (MapEntry){.key = key.data, .key_length = (uint32_t)key.length, .hash = hash};
}

static MapEntry pointer_key(const void *key)
{
    uint64_t mixed = (uint64_t)(uintptr_t)key * 0x9E3779B97F4A7C15U;
    return (MapEntry){.key = key, .key_length = POINTER_KEY, .hash = (uint32_t)(mixed >> 32)};
}

static inline bool same_key(const MapEntry *left, const MapEntry *right)
{
    if (left->hash != right->hash || left->key_length != right->key_length)
        return false;
    if (left->key_length == POINTER_KEY)
        return left->key == right->key;
    return left->key_length == 0 || memcmp(left->key, right->key, left->key_length) == 0;
}

/* The slot that holds the key, or the empty one where it belongs. */
static inline uint32_t *find_slot(const Map *map, const MapEntry *wanted)
{
    size_t mask = map->capacity * 2 - 1;
    size_t at = wanted->hash & mask;
    while (map->slots[at] && !same_key(&map->items[map->slots[at] - 1], wanted))
        at = (at + 1) & mask;
    return &map->slots[at];
}

static inline void *get(const Map *map, MapEntry wanted)
{
    if (!map->count)
        return NULL;
    uint32_t slot = *find_slot(map, &wanted);
    return slot ? map->items[slot - 1].value : NULL;
}

static void grow(Arena *arena, Map *map)
{
    map->items = arena_grow(arena, map->items, &map->capacity, sizeof *map->items);
    map->slots = ARENA_ARRAY(arena, uint32_t, map->capacity * 2);
    for (size_t i = 0; i < map->count; i++)
        *find_slot(map, &map->items[i]) = (uint32_t)i + 1;
}

static void put(Arena *arena, Map *map, MapEntry entry, void *value)
{
    if (map->count == map->capacity)
        grow(arena, map);
    uint32_t *slot = find_slot(map, &entry);
    if (!*slot) {
        map->items[map->count++] = entry;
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
