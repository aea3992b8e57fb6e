/* A bit per vertex, and above those a bit per word that may be in use, so that a superstep with
 * few active vertices costs little however large the graph is. */
#ifndef GRAFT_VERTEX_SET_H
#define GRAFT_VERTEX_SET_H
#include "graph.h"

#include <algorithm>

namespace GRAFT_PRIVATE graft
{

/* The members of a set among 64 consecutive vertices. */
struct VertexBlock {
    static constexpr size_t size = 64;
    size_t first;
    uint64_t members;

    template <class Visit> void each(Visit visit) const
    {
        for (uint64_t rest = members; rest != 0; rest &= rest - 1)
            visit(Vertex{static_cast<uint32_t>(first + __builtin_ctzll(rest))});
    }

    /* Fetches their cells in an array that has one for each vertex. */
    template <class T> void prefetch(const T *cells) const
    {
        constexpr size_t per_line = std::clamp<size_t>(64 / sizeof(T), 1, 32);
        for (size_t i = 0; i < size; i += per_line) {
            if ((members >> i) % (uint64_t{1} << per_line) != 0)
                __builtin_prefetch(&cells[first + i], 0, 2);
        }
    }
};

class VertexSet
{
  public:
    /* Threads may change different groups of vertices at once. */
    static constexpr uint32_t group_size = 4096;
    static size_t groups_for(size_t count) { return (count + group_size - 1) / group_size; }
    /* Every so many groups. */
    struct Part {
        size_t first, step;
    };
    static constexpr Part whole{0, 1};

    VertexSet() = default;
    explicit VertexSet(uint32_t capacity)
        : words(capacity / 64 + 1), used(capacity / group_size + 1)
    {
    }

    bool contains(Vertex v) const { return (words[v.index / 64] & bit(v.index)) != 0; }
    void add(Vertex v) { add_bits(v.index / 64, bit(v.index)); }
    void add_block(VertexBlock block) { add_bits(block.first / 64, block.members); }
    void remove(Vertex v) { words[v.index / 64] &= ~bit(v.index); }

    /* The bits of the block that starts there. */
    const uint64_t &members_at(size_t first) const { return words[first / 64]; }

    /* `other` may have a greater capacity, but no member past this one's. */
    void add_all(VertexSet &other, Part part = whole)
    {
        other.each_word(part, [&](size_t word) {
            if (other.words[word] != 0)
                add_bits(word, other.words[word]);
        });
    }

    /* Adds each vertex below `count` whose index passes the test. `first` starts a block. */
    template <class Test> void add_where(size_t count, Test test, size_t first = 0)
    {
        for (; first + 64 <= count; first += 64) {
            uint64_t bits = 0;
#pragma GCC unroll 64
            for (size_t i = 0; i < 64; i++)
                bits |= uint64_t{test(first + i)} << i;
            add_bits(first / 64, bits);
        }
        for (size_t index = first; index < count; index++) {
            if (test(index))
                add({static_cast<uint32_t>(index)});
        }
    }

    void clear(Part part = whole)
    {
        each_word(part, [&](size_t word) { words[word] = 0; });
    }

    size_t size()
    {
        size_t count = 0;
        each_word(whole, [&](size_t word) { count += __builtin_popcountll(words[word]); });
        return count;
    }

    bool empty()
    {
        uint64_t any = 0;
        each_word(whole, [&](size_t word) { any |= words[word]; });
        return any == 0;
    }

    /* Visits the members from `first` on, in order. `visit` may remove any member. */
    template <class Visit> void each(Visit visit, uint32_t first = 0, Part part = whole)
    {
        each_word(part, [&](size_t word) {
            if (word < first / 64)
                return;
            uint64_t rest = words[word] & (word == first / 64 ? ~(bit(first) - 1) : ~uint64_t{0});
            for (; rest != 0; rest &= (rest - 1) & words[word])
                visit(Vertex{static_cast<uint32_t>(word * 64 + __builtin_ctzll(rest))});
        });
    }

    /* Visits the first index and the bits of each block that has members. */
    template <class Visit> void each_block(Visit visit, Part part = whole)
    {
        each_word(part, [&](size_t word) {
            if (words[word] != 0)
                visit(word * 64, words[word]);
        });
    }

  private:
    static uint64_t bit(size_t position)
    {
        return uint64_t{1} << (position % 64);
    }

    void add_bits(size_t word, uint64_t bits)
    {
        uint64_t before = words[word];
        words[word] = before | bits;
        if (GRAFT_UNLIKELY(before == 0))
            used[word / 64] |= bit(word);
    }

    template <class Visit> void each_word(Part part, Visit visit)
    {
        for (size_t group = part.first; group < used.size(); group += part.step) {
            for (uint64_t rest = used[group]; rest != 0; rest &= rest - 1) {
                size_t word = group * 64 + __builtin_ctzll(rest);
                visit(word);
                if (words[word] == 0)
                    used[group] &= ~bit(word);
            }
        }
    }

    std::vector<uint64_t> words, used;
};

} // namespace graft
#endif
