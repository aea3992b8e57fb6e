/* Arrays as large as the graph. They are filled once a query and read at random, so that on
 * ordinary pages, page faults and TLB misses take much of a short query's time. */
#ifndef GRAFT_LARGE_ARRAY_H
#define GRAFT_LARGE_ARRAY_H
#include "errors.h"

#include <cstdlib>
#include <vector>

namespace GRAFT_PRIVATE graft
{

/* Uninitialised, on huge pages where that pays. */
void *allocate_large(size_t bytes);
void free_large(void *array, size_t bytes);

template <class T> struct LargeAllocator {
    using value_type = T;

    T *allocate(size_t count) { return static_cast<T *>(allocate_large(count * sizeof(T))); }
    void deallocate(T *array, size_t count) { free_large(array, count * sizeof(T)); }
    bool operator==(LargeAllocator /* other */) const { return true; }
    bool operator!=(LargeAllocator /* other */) const { return false; }
};

template <class T> using LargeVector = std::vector<T, LargeAllocator<T>>;

} // namespace graft
#endif
