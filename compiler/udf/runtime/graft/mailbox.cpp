#include "folding.h"

namespace graft
{

template <class T, class Fold>
void NumberFolds<T, Fold>::send_now(const Adjacency &adjacency, const uint32_t *targets,
                                    int64_t count, T value)
{
    broadcast = &adjacency;
    int64_t following = adjacency.data.targets + adjacency.edge_count - (targets + count);
    if (marks_left == 0 && can_go_unmarked(value) && following >= broadcaster.lookahead) {
        broadcaster.send(cells.data(), targets, count, value, following);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        send({targets[i]}, value);
}

/* A vertex that has posted nothing has a start there, which changes no fold. */
template <class T, class Fold>
void NumberFolds<T, Fold>::gather(const GatherPlan &plan, const T *posts, size_t group)
{
    T *folds = cells.data();
    plan.each_target(group, [=](size_t target, const uint32_t *senders, int64_t count) {
        T fold = folds[target];
        for (int64_t i = 0; i < count; i++)
            Fold::apply(fold, posts[senders[i]]);
        folds[target] = fold;
    });
    size_t first = group * VertexSet::group_size;
    size_t end = std::min<size_t>(first + VertexSet::group_size, graph.vertex_count);
    addressees.add_where(
        end, [=](size_t i) { return !is_start(folds[i]); }, first);
}

template <class T, class Fold> void NumberFolds<T, Fold>::settle()
{
    broadcaster.flush(cells.data());
    if (marks_left == 0)
        addressees.add_where(cells.size(), [&](size_t i) { return !is_start(cells[i]); });
    expect(0);
}

template <class T, class Fold> void NumberFolds<T, Fold>::expect(size_t count)
{
    size_t worth_marking = cells.size() / folds_per_mark + 1;
    marks_left = count > worth_marking ? 0 : worth_marking;
}

/* Folding in a start changes nothing, so the block needs no test of each vertex. */
template <class T, class Fold>
void NumberFolds<T, Fold>::absorb(NumberFolds &other, VertexBlock block)
{
    size_t end = std::min(block.first + VertexBlock::size, cells.size());
    for (size_t i = block.first; i < end; i++) {
        if (!Fold::apply(cells[i], std::exchange(other.cells[i], start())))
            overflowing.add({static_cast<uint32_t>(i)});
    }
    addressees.add_block(block);
}

template class Mailbox<int64_t>;
template class Mailbox<double>;
template class Mailbox<std::string>;
#define GRAFT_DEFINE_FOLDS(T, Fold)                                                                \
    template class NumberFolds<T, Fold>;                                                           \
    template class FoldingMailbox<NumberFolds<T, Fold>>;
GRAFT_NUMBER_FOLDS(GRAFT_DEFINE_FOLDS)

} // namespace graft
