#include "gathering.h"

#include <numeric>

namespace graft
{
namespace
{

/* The host must first list the edges that lead back, which a short run would not repay. */
constexpr int64_t supersteps_before_gathering = 4;
constexpr size_t sorted_together = 512, longest_sorted_list = 31;

} // namespace

void GatherPlan::note(const Adjacency &edges, int64_t count)
{
    bool is_dense = 2 * count > edges.edge_count;
    streak = is_dense ? (&edges == latest ? streak : 0) + 1 : 0;
    latest = &edges;
    forward = nullptr;
    /* An outer vertex never posts, and its cell would be read for each of its edges in vain. */
    bool has_outer_vertices = graph.inner_count != graph.vertex_count;
    if (streak < supersteps_before_gathering || lane_count == 1 || has_outer_vertices)
        return;
    prepare(edges);
    forward = &edges;
}

void GatherPlan::prepare(const Adjacency &edges)
{
    const Adjacency &reverse = fetch_adjacency(edges.label, !edges.incoming);
    if (std::exchange(backward, &reverse) == &reverse)
        return;
    order.resize(graph.vertex_count);
    size_t parts = (order.size() + sorted_together - 1) / sorted_together;
    for_each_part(parts, order.size() > VertexSet::group_size, [&](size_t part) {
        sort_by_degree(part * sorted_together,
                       std::min((part + 1) * sorted_together, order.size()));
    });
}

void GatherPlan::sort_by_degree(size_t first, size_t end)
{
    const int64_t *offsets = backward->data.offsets;
    auto degree = [&](size_t i) {
        return std::min<size_t>(offsets[i + 1] - offsets[i], longest_sorted_list);
    };
    size_t starts[longest_sorted_list + 2] = {first};
    for (size_t i = first; i < end; i++)
        starts[degree(i) + 1]++;
    std::partial_sum(std::begin(starts), std::end(starts), starts);
    for (size_t i = first; i < end; i++)
        order[starts[degree(i)]++] = i % VertexSet::group_size;
}

} // namespace graft
