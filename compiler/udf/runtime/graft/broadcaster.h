/* Folds one value into the cells of all the targets of a list of edges.
 *
 * The CPU cannot foresee where a vertex's list ends, and each time loses the work that it had begun
 * on the next vertex. So where many vertices in a row send, and their lists adjoin, the values wait
 * in a batch, which one loop sends. */
#ifndef GRAFT_BROADCASTER_H
#define GRAFT_BROADCASTER_H
#include "errors.h"

#include <cstring>

namespace GRAFT_PRIVATE graft
{

template <class T, class Fold> class Broadcaster
{
  public:
    /* This many targets must follow a list: the next vertices are likely to send to them. */
    static constexpr int64_t lookahead = 32;

    /* The list is not empty. */
    void send(T *folds, const uint32_t *targets, int64_t count, T value)
    {
        if (targets != end || count > room - edge_count) {
            send_now(folds, targets, count, value);
            return;
        }
        opens_a_list[edge_count] = 1;
        values[++list_count] = value;
        edge_count += count;
        end += count;
    }

    void flush(T *folds)
    {
        const uint32_t *targets = end - edge_count;
        const T *value = values;
#pragma GCC unroll 4
        for (int64_t i = 0, count = edge_count; i < count; i++) {
            value += opens_a_list[i];
            fold(folds, &targets[i], *value);
        }
        std::memset(opens_a_list, 0, edge_count);
        edge_count = list_count = 0;
    }

  private:
    static constexpr int64_t batch_size = 256; /* in edges */

    static void fold(T *folds, const uint32_t *target, T value)
    {
        __builtin_prefetch(&target[2 * batch_size], 0, 2); /* harmless past the end */
        __builtin_prefetch(&folds[target[lookahead]], 1);
        Fold::apply(folds[*target], value);
    }

    [[gnu::noinline]] void send_now(T *folds, const uint32_t *targets, int64_t count, T value)
    {
        if (edge_count != 0)
            flush(folds);
        for (int64_t i = 0; i < count; i++)
            fold(folds, &targets[i], value);
        streak = targets == end ? streak + 1 : 0;
        room = streak < 16 ? 0 : batch_size;
        end = targets + count;
    }

    const uint32_t *end = nullptr; /* of the latest list */
    int64_t streak = 0, room = 0, edge_count = 0, list_count = 0;
    uint8_t opens_a_list[batch_size] = {};
    T values[batch_size + 1] = {}; /* from 1 */
};

} // namespace graft
#endif
