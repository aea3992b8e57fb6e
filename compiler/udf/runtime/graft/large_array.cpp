#include "large_array.h"

#include <new>
#include <sys/mman.h>

namespace graft
{

void *allocate_large(size_t bytes)
{
    constexpr size_t huge_page = size_t{2} << 20;
    bool is_large = bytes >= huge_page / 2;
    if (is_large)
        bytes = (bytes + huge_page - 1) / huge_page * huge_page;
    void *array = is_large ? std::aligned_alloc(huge_page, bytes) : std::malloc(bytes + 1);
    if (array == nullptr)
        throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (is_large)
        madvise(array, bytes, MADV_HUGEPAGE);
#endif
    return array;
}

} // namespace graft
