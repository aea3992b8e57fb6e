/* Pregel messages. Sending and reading are inline; what happens between supersteps is compiled
 * once, in mailbox.cpp, for each type of message. */
#ifndef GRAFT_MAILBOX_H
#define GRAFT_MAILBOX_H
#include "broadcaster.h"
#include "large_array.h"
#include "parcel.h"
#include "vertex_set.h"

#include <limits>

namespace GRAFT_PRIVATE graft
{

template <class T> struct Messages {
    const T *values = nullptr; /* null with a count of 1: their sum overflowed */
    int64_t count = 0;

    int64_t size() const { return count; }
    T at(int64_t index) const
    {
        if (std::is_integral_v<T> && GRAFT_UNLIKELY(values == nullptr))
            fail_limit(PyExc_OverflowError, "the sum of the messages does not fit in 64 bits");
        return values[index];
    }
};

class AnyMailbox
{
  public:
    virtual ~AnyMailbox() = default;
    /* Empties the mailbox and sizes it for `count` vertices. */
    virtual void reset(uint32_t count) = 0;
    /* Replaces the inboxes by what has been sent since the last delivery. */
    virtual void deliver() = 0;
    /* Moves out what was sent to outer vertices; unpack() sends it on at their owner. */
    virtual void pack(Parcels &parcels) = 0;
    virtual void unpack(ParcelReader &parcel) = 0;
    virtual bool has_undelivered() = 0;
    virtual void prefetch_inboxes(VertexBlock block) const = 0;

    VertexSet recipients; /* of the last delivery */
};

template <class T> class Mailbox final : public AnyMailbox
{
  public:
    void send(Vertex target, const T &value)
    {
        if (GRAFT_UNLIKELY(letter_count == capacity))
            grow();
        Letter &letter = letters[letter_count++];
        letter.target = target;
        letter.value = value;
    }
    void send_to_all(Edges edges, const T &value)
    {
        for (int64_t i = 0; i < edges.size(); i++)
            send(edges.at(i).vertex(), value);
    }
    void set_combined(Vertex target, const T &value) { send(target, value); }
    Messages<T> inbox(Vertex v) const
    {
        const Run &run = runs[v.index];
        return {delivered.data() + run.first, run.count};
    }

    void reset(uint32_t count) override;
    void deliver() override;
    void pack(Parcels &parcels) override;
    void unpack(ParcelReader &parcel) override;
    bool has_undelivered() override { return letter_count != 0; }
    void prefetch_inboxes(VertexBlock block) const override { block.prefetch(runs.data()); }

  private:
    struct Letter {
        Vertex target;
        T value;
    };
    struct Run {
        int64_t first, count;
    };
    /* Sorting waits for memory at every letter, unless it fetches this many letters ahead. */
    static constexpr size_t lookahead = 16;

    Run &run_of(size_t letter) { return runs[letters[letter].target.index]; }
    void grow();
    void count_letters();
    void place_letters();

    LargeVector<Letter> letters;
    size_t letter_count = 0, capacity = 0;
    LargeVector<T> delivered; /* grouped by recipient */
    LargeVector<Run> runs;
};

/* A fold starts from a value that any one message replaces exactly. apply() is false on overflow.
 */
struct Sum {
    template <class T> static T start() { return -T{0}; }
    static bool apply(int64_t &sum, int64_t value)
    {
        return !__builtin_add_overflow(sum, value, &sum);
    }
    static bool apply(double &sum, double value)
    {
        sum += value;
        return true;
    }
};

template <bool lowest> struct Extreme {
    template <class T> static T start()
    {
        using Limits = std::numeric_limits<T>;
        return Limits::has_quiet_NaN ? Limits::quiet_NaN() : lowest ? Limits::max() : Limits::min();
    }
    static bool apply(int64_t &best, int64_t value)
    {
        best = (lowest ? value < best : value > best) ? value : best;
        return true;
    }
    static bool apply(double &best, double value)
    {
        if (!GRAFT_UNLIKELY(value != value))
            best = (lowest ? best < value : best > value) ? best : value;
        return true;
    }
};

/* For a loop such as `best = min(message, best)`, in which a NaN takes the best one's place. */
template <bool lowest> struct ExtremeOrNan {
    template <class T> static T start()
    {
        return lowest ? std::numeric_limits<T>::infinity() : -std::numeric_limits<T>::infinity();
    }
    static bool apply(double &best, double value)
    {
        if (GRAFT_UNLIKELY(value != value))
            best = value;
        else
            best = (lowest ? value < best : value > best) ? value : best;
        return true;
    }
};

template <class T, class Fold> class FoldingMailbox final : public AnyMailbox
{
  public:
    void send(Vertex target, T value)
    {
        T fold = folding[target.index];
        if (GRAFT_UNLIKELY(!Fold::apply(fold, value)))
            overflowing.add(target);
        folding[target.index] = fold;
        if (GRAFT_UNLIKELY(marks_left != 0 || is_start(fold)))
            mark(target);
    }
    void send_to_all(Edges edges, T value)
    {
        const uint32_t *targets = edges.targets + edges.first;
        if (GRAFT_UNLIKELY(!can_go_unmarked(value) ||
                           !broadcaster.join(targets, edges.count, value)))
            send_now(*edges.adjacency, targets, edges.count, value);
    }
    void set_combined(Vertex target, T value) { send(target, value); }
    Messages<T> inbox(Vertex v) const
    {
        return {can_overflow && overflowed.contains(v) ? nullptr : &folded[v.index],
                recipients.contains(v)};
    }

    void reset(uint32_t count) override;
    void deliver() override;
    void pack(Parcels &parcels) override;
    void unpack(ParcelReader &parcel) override;
    bool has_undelivered() override;
    void prefetch_inboxes(VertexBlock block) const override { block.prefetch(folded.data()); }

  private:
    static constexpr bool can_overflow = std::is_integral_v<T> && std::is_same_v<Fold, Sum>;
    static constexpr uint32_t folds_per_mark = 8; /* that a pass reads for the price of one */

    static bool is_start(T fold)
    {
        T start = Fold::template start<T>();
        return std::memcmp(&fold, &start, sizeof fold) == 0;
    }

    /* Will the fold show that it got this value? An integer sum can come back to its start. */
    static bool can_go_unmarked(T value)
    {
        T fold = Fold::template start<T>();
        Fold::apply(fold, value);
        return !can_overflow && !is_start(fold);
    }

    /* Marking an addressee costs as much as the fold. So only a superstep's first messages are
     * marked, and none after a busy one; then one pass finds the folds that have changed. */
    void mark(Vertex target)
    {
        addressees.add(target);
        marks_left -= static_cast<uint32_t>(marks_left != 0);
    }
    void find_addressees();
    void send_now(const Adjacency &adjacency, const uint32_t *targets, int64_t count, T value);

    uint32_t marks_left = 0;
    LargeVector<T> folding, folded;
    VertexSet addressees, overflowing, overflowed;
    Broadcaster<T, Fold> broadcaster;
};

template <class T> using SumMailbox = FoldingMailbox<T, Sum>;
template <class T> using MinMailbox = FoldingMailbox<T, Extreme<true>>;
template <class T> using MaxMailbox = FoldingMailbox<T, Extreme<false>>;
template <class T> using MinNanMailbox = FoldingMailbox<T, ExtremeOrNan<true>>;
template <class T> using MaxNanMailbox = FoldingMailbox<T, ExtremeOrNan<false>>;

} // namespace graft
#endif
