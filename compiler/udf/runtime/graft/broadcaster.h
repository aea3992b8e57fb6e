/* Folds one value into the cells of all the targets of a list of edges.
 *
 * The CPU cannot foresee where a vertex's list ends, and each time loses the work that it had begun
 * on the next vertex. So where many vertices in a row send, and their lists adjoin, the values wait
 * in a batch, which one loop sends. */
#ifndef GRAFT_BROADCASTER_H
#define GRAFT_BROADCASTER_H
#include "errors.h"

#include <algorithm>
#include <cstring>

namespace GRAFT_PRIVATE graft
{

template <class T, class Fold> class Broadcaster
{
  public:
    /* This many targets must follow a list: the next vertices are likely to send to them. */
    static constexpr int64_t lookahead = 32;

    /* Adds a list to the batch, if it follows the latest and there is room. */
    bool join(const uint32_t *targets, int64_t count, T value)
    {
        if (count == 0)
            return true;
        if (targets != end || targets + count > limit)
            return false;
        __builtin_prefetch(targets, 0, 2);
        end = targets + count;
        values[++list_count] = value;
        opens_a_list[targets - start] = 1;
        return true;
    }

    /* Sends the batch and then this list, after which the graph has `following` more targets. */
    void send(T *folds, const uint32_t *targets, int64_t count, T value, int64_t following)
    {
        if (list_count != 0)
            flush(folds);
        __builtin_prefetch(&targets[512], 0, 2); /* harmless past the end */
        for (int64_t i = 0; i < count; i++)
            fold(folds, &targets[i], value);
        streak = targets == end ? streak + 1 : 0;
        start = end = targets + count;
        limit = end + (streak < 16 ? 0 : std::min(batch_size, following - lookahead));
    }

    /* No list joins after this, until one has been sent. */
    void flush(T *folds)
    {
        const uint32_t *targets = start;
        const T *value = values;
#pragma GCC unroll 4
        for (int64_t i = 0, count = end - start; i < count; i++) {
            value += opens_a_list[i];
            fold(folds, &targets[i], *value);
        }
        std::memset(opens_a_list, 0, end - start);
        start = limit = end;
        list_count = 0;
    }

  private:
    static constexpr int64_t batch_size = 4096; /* in edges */

    static void fold(T *folds, const uint32_t *target, T value)
    {
        __builtin_prefetch(&folds[target[lookahead]], 1);
        Fold::apply(folds[*target], value);
    }

    /* The batch's targets, which end with the latest list, and how far they may reach. */
    const uint32_t *start = nullptr, *end = nullptr, *limit = nullptr;
    int64_t streak = 0, list_count = 0;
    uint8_t opens_a_list[batch_size] = {};
    T values[batch_size + 1] = {}; /* from 1 */
};

} // namespace graft
#endif
