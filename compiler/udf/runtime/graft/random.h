/* Python's `random`, on a stream that depends only on the run's seed, the vertex and the superstep:
 * so not on fragments or threads. The generator is SplitMix64, and the rest follows random.py, so
 * that a subclass of random.Random over these bits draws the same. */
#ifndef GRAFT_RANDOM_H
#define GRAFT_RANDOM_H
#include "graph.h"
#include "list.h"

namespace GRAFT_PRIVATE graft
{

/* Starts the stream of the constants, from the setting `seed`. */
void start_draws();
/* `phase` is the place of the method among Init, Compute and Combine. */
void draw_for_vertex(Vertex v, int64_t phase);
void draw_for_fragment();
void reseed(const std::string &text);

/* The next 1 to 64 bits. */
uint64_t random_bits(int64_t count);
double random_float();
/* From 0 to limit - 1, which must be positive. */
int64_t random_below(int64_t limit);
int64_t random_range(int64_t start, int64_t stop);
/* A position for choice(). */
int64_t random_position(int64_t size);

template <class T> void shuffle(const List<T> &list)
{
    std::vector<T> &items = list.shared.changing();
    for (int64_t i = list.size() - 1; i > 0; i--)
        std::swap(items[i], items[random_below(i + 1)]);
}

} // namespace graft
#endif
