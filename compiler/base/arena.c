#include "compiler/base/arena.h"
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 8,
    /* Blocks grow from this size, since zeroing a whole one would be much of a small job. */
    FIRST_BLOCK_SIZE = 2 * 1024,
    /* Below malloc's threshold for mmap, so that one job's blocks serve the next. */
    BLOCK_SIZE = 64 * 1024,
    LARGE_SIZE = BLOCK_SIZE / 4,
    FIRST_CAPACITY = 4,
#ifdef __SANITIZE_ADDRESS__
    RED_ZONE = 16,
#else
    RED_ZONE = 0,
#endif
};

typedef struct Block {
    struct Block *previous;
    char bytes[];
} Block;

struct Arena {
    Block *blocks;
    char *next;
    size_t left;
    size_t filled; /* the size of the blocks that small allocations share */
};

static void (*on_exhaustion)(void) = abort;

void arena_on_exhaustion(void (*handler)(void))
{
    on_exhaustion = handler;
}

_Noreturn void arena_exhausted(void)
{
    on_exhaustion();
    abort();
}

static void *zeroed(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        arena_exhausted();
    return memory;
}

Arena *arena_create(void)
{
    return zeroed(sizeof(Arena));
}

void arena_destroy(Arena *arena)
{
    if (!arena)
        return;
    while (arena->blocks) {
        Block *block = arena->blocks;
        arena->blocks = block->previous;
        free(block);
    }
    free(arena);
}

static char *add_block(Arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        arena_exhausted();
    Block *block = zeroed(sizeof *block + size);
    block->previous = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

static void add_shared_block(Arena *arena, size_t needed)
{
    size_t size = FIRST_BLOCK_SIZE + needed + arena->filled / 2;
    arena->left = size < BLOCK_SIZE ? size : BLOCK_SIZE;
    arena->next = add_block(arena, arena->left);
    arena->filled += arena->left;
    ASAN_POISON_MEMORY_REGION(arena->next, arena->left);
}

void *arena_alloc(Arena *arena, size_t size)
{
    if (size > LARGE_SIZE)
        return add_block(arena, size);
    size_t taken = (size + RED_ZONE + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (taken >= arena->left)
        add_shared_block(arena, taken);
    char *memory = arena->next;
    arena->next += taken;
    arena->left -= taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_array(Arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        arena_exhausted();
    return arena_alloc(arena, size);
}

void *arena_grow(Arena *arena, const void *items, size_t *capacity, size_t item_size)
{
    size_t count = *capacity;
    *capacity = count ? count * 2 : FIRST_CAPACITY;
    void *grown = arena_array(arena, *capacity, item_size);
    if (count)
        memcpy(grown, items, count * item_size);
    return grown;
}
