/* Hash maps in an arena. All zeros is an empty map. Entries keep the order of insertion, so that
 * output never depends on addresses. One map uses either text keys or pointer keys. */
#ifndef COMPILER_BASE_MAP_H
#define COMPILER_BASE_MAP_H
#include "compiler/base/text.h"

typedef struct {
    const void *key;
    void *value;
    uint32_t key_length;
    uint32_t hash;
} MapEntry;

typedef struct {
    MapEntry *items;
    size_t count;
    size_t capacity;
    uint32_t *slots; /* indexes into items, plus one; twice as many as capacity */
} Map;

#define MAP_EACH(entry, map) VEC_EACH (MapEntry, entry, map)

/* Text keys are borrowed, not copied. A missing key gives NULL. */
void *map_get(const Map *map, Str key);
void map_put(Arena *arena, Map *map, Str key, void *value);

/* Pointer keys, such as tree nodes and interned names. */
void *map_get_pointer(const Map *map, const void *key);
void map_put_pointer(Arena *arena, Map *map, const void *key, void *value);
#endif
