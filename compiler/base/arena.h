/* A job's memory: allocated piece by piece, freed at once. Allocation never returns NULL, so a
 * pass has nothing to check and nothing to free on any path. */
#ifndef COMPILER_BASE_ARENA_H
#define COMPILER_BASE_ARENA_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Arena Arena;

Arena *arena_create(void);
void arena_destroy(Arena *arena);

/* Zeroed memory, aligned for any pointer, integer or double. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_array(Arena *arena, size_t count, size_t item_size);
#define ARENA_NEW(arena, T) ((T *)arena_alloc((arena), sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_array((arena), (count), sizeof(T)))

/* What the process does when memory runs out. The handler must not return; the default aborts. */
void arena_on_exhaustion(void (*handler)(void));
_Noreturn void arena_exhausted(void);

/* A growing array in an arena; all zeros is an empty one. Pushing may move the items.
 *     typedef VEC(Node *) NodeVec;
 *     VEC_PUSH(arena, &nodes, node);
 *     VEC_EACH (Node *, item, &nodes) visit(*item); */
#define VEC(T)                                                                                     \
    struct {                                                                                       \
        T *items;                                                                                  \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* The value is evaluated first, so computing it may push to the same vector. */
#define VEC_PUSH(arena, vec, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__);                                         \
        if ((vec)->count == (vec)->capacity)                                                       \
            (vec)->items = arena_grow((arena), (vec)->items, &(vec)->capacity, sizeof pushed_);    \
        (vec)->items[(vec)->count++] = pushed_;                                                    \
    } while (0)

/* `item` points at each element in turn. The body must not push to the vector. */
#define VEC_EACH(T, item, vec)                                                                     \
    for (T *item = (vec)->items; (item) && (item) < (vec)->items + (vec)->count; (item)++)

/* Returns a copy of the full array `items` with more room, and updates `capacity`. */
void *arena_grow(Arena *arena, const void *items, size_t *capacity, size_t item_size);

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#endif
