#include "values.h"

namespace graft
{

template <class T> void Values<T>::reset(uint32_t count)
{
    cells = LargeVector<T>(count);
}

template <class T> GraftColumn Values<T>::column([[maybe_unused]] TextColumn &storage) const
{
    if constexpr (std::is_same_v<T, std::string>) {
        for (uint32_t i = 0; i < graph.inner_count; i++)
            storage.append(cells[i]);
        return storage.column();
    } else {
        return {std::is_integral_v<T> ? GRAFT_COLUMN_INT : GRAFT_COLUMN_DOUBLE, cells.data(),
                nullptr, nullptr};
    }
}

template class Values<int64_t>;
template class Values<double>;
template class Values<std::string>;

} // namespace graft
