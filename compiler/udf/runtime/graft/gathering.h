/* Turns broadcasts around. Where superstep after superstep sends along most edges, a vertex only
 * posts its value, and each target then folds what its senders have posted. Threads that send need
 * an array each, and a merge; threads that gather write to different parts of one. */
#ifndef GRAFT_GATHERING_H
#define GRAFT_GATHERING_H
#include "large_array.h"
#include "vertex_set.h"

namespace GRAFT_PRIVATE graft
{

/* Decides which supersteps gather, from their numbers of messages alone, so that every run of a
 * query adds in the same order. */
class GatherPlan
{
  public:
    /* The edges whose broadcasts are posted in this superstep, or null. */
    const Adjacency *along() const { return forward; }
    /* A superstep has ended, which sent so many messages along these edges. */
    void note(const Adjacency &edges, int64_t count);

    /* Visits the index, the senders and their number for each vertex of a VertexSet's group. */
    template <class Visit> void each_target(size_t group, Visit visit) const
    {
        const int64_t *offsets = backward->data.offsets;
        const uint32_t *senders = backward->data.targets;
        size_t first = group * VertexSet::group_size;
        size_t end = std::min(first + VertexSet::group_size, order.size());
        for (size_t i = first; i < end; i++) {
            size_t target = first + order[i];
            __builtin_prefetch(&senders[offsets[i]] + prefetch_distance, 0, 2);
            visit(target, &senders[offsets[target]], offsets[target + 1] - offsets[target]);
        }
    }

  private:
    static constexpr size_t prefetch_distance = 4096; /* in edges; harmless past the end */

    void prepare(const Adjacency &edges);
    void sort_by_degree(size_t first, size_t end);

    const Adjacency *forward = nullptr, *backward = nullptr, *latest = nullptr;
    int64_t streak = 0;
    /* The CPU foresees where a list ends if the last one was as long. So nearby vertices take their
     * turns by degree. Each entry is a place in its group. */
    LargeVector<uint16_t> order;
};

} // namespace graft
#endif
