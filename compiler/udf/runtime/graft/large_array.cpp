#include "large_array.h"

#include <atomic>
#include <new>
#include <sys/mman.h>

namespace graft
{
namespace
{

constexpr size_t huge_page = size_t{2} << 20;

bool is_large(size_t bytes)
{
    return bytes >= huge_page / 2;
}

/* A program goes through several arrays at one index. If they all began on a page, those cells
 * would share a set of the cache, and the CPU would hold each load for a store to another array. */
size_t next_stagger()
{
    constexpr size_t step = 4096 + 7 * 64, turns = 16;
    static std::atomic<size_t> turn = 0;
    return turn++ % turns * step;
}

} // namespace

void *allocate_large(size_t bytes)
{
    size_t stagger = is_large(bytes) ? next_stagger() : 0;
    size_t paged = (stagger + bytes + huge_page - 1) / huge_page * huge_page;
    void *block = is_large(bytes) ? std::aligned_alloc(huge_page, paged) : std::malloc(bytes + 1);
    if (block == nullptr)
        throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (is_large(bytes))
        madvise(block, paged, MADV_HUGEPAGE);
#endif
    return static_cast<char *>(block) + stagger;
}

void free_large(void *array, size_t bytes)
{
    size_t stagger = is_large(bytes) ? reinterpret_cast<uintptr_t>(array) % huge_page : 0;
    std::free(static_cast<char *>(array) - stagger);
}

} // namespace graft
