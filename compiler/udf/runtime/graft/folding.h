/* Mailboxes that fold messages as they are sent, so that an inbox holds one or none. */
#ifndef GRAFT_FOLDING_H
#define GRAFT_FOLDING_H
#include "broadcaster.h"
#include "gathering.h"
#include "mailbox.h"

#include <limits>

namespace GRAFT_PRIVATE graft
{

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

/* What one thread has sent: a fold of numbers for each vertex. */
template <class T, class Fold> class alignas(64) NumberFolds
{
  public:
    using Value = T;
    static constexpr bool can_overflow = std::is_integral_v<T> && std::is_same_v<Fold, Sum>;
    static constexpr bool can_gather = !can_overflow;

    void send(Vertex target, T value)
    {
        T fold = cells[target.index];
        if (GRAFT_UNLIKELY(!Fold::apply(fold, value)))
            overflowing.add(target);
        cells[target.index] = fold;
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

    /* Leaves the value for the targets to gather. A vertex posts once, and on its own thread. */
    bool post(Edges edges, T value, T *posts)
    {
        size_t owner = edges.owner.index;
        if (owner - block_first >= VertexBlock::size || !is_start(posts[owner]) ||
            !can_go_unmarked(value) || edges.count == 0)
            return false;
        posts[owner] = value;
        posted_count += edges.count;
        return true;
    }
    /* Folds in what the senders of one group of vertices have posted. */
    void gather(const GatherPlan &plan, const T *posts, size_t group);

    static T start() { return Fold::template start<T>(); }
    /* Makes `addressees` complete. */
    void settle();
    /* Prepares for a superstep that is likely to reach about so many vertices. */
    void expect(size_t count);
    /* Moves in the other's folds, for one block of its addressees. */
    void absorb(NumberFolds &other, VertexBlock block);

    LargeVector<T> cells;
    VertexSet addressees, overflowing;
    int64_t sent_count = 0, posted_count = 0;
    size_t block_first = 0;               /* of the vertices that this thread runs */
    const Adjacency *broadcast = nullptr; /* where the latest one went that was not posted */

  private:
    static constexpr uint32_t folds_per_mark = 8; /* that a pass reads for the price of one */

    static bool is_start(T fold)
    {
        T first = start();
        return std::memcmp(&fold, &first, sizeof fold) == 0;
    }

    /* Will the fold show that it got this value? An integer sum can come back to its start. */
    static bool can_go_unmarked(T value)
    {
        T fold = start();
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
    void send_now(const Adjacency &adjacency, const uint32_t *targets, int64_t count, T value);

    uint32_t marks_left = 0;
    Broadcaster<T, Fold> broadcaster;
};

/* The same for the least or greatest of other values, such as (distance, vertex). */
template <class T, bool lowest> class alignas(64) BestFolds
{
  public:
    using Value = T;
    static constexpr bool can_overflow = false, can_gather = false;

    void send(Vertex target, const T &value)
    {
        if (!addressees.contains(target))
            addressees.add(target);
        else if (preference(value, cells[target.index]) <= 0)
            return;
        cells[target.index] = value;
    }
    void send_to_all(Edges edges, const T &value)
    {
        for (int64_t i = 0; i < edges.size(); i++)
            send(edges.at(i).vertex(), value);
    }

    static T start() { return {}; }
    void settle() {}
    void expect(size_t /* count */) {}
    void absorb(BestFolds &other, VertexBlock block)
    {
        block.each([&](Vertex v) { send(v, other.cells[v.index]); });
    }

    LargeVector<T> cells;
    VertexSet addressees, overflowing;
    int64_t sent_count = 0;

  private:
    /* Positive if `a` is better. A NaN loses to any number, as it does unless it comes first. */
    template <class Part> static int preference(const Part &a, const Part &b)
    {
        int found = 0;
        if constexpr (is_tuple<Part>)
            each_item([&](auto &x, auto &y) { found = found != 0 ? found : preference(x, y); }, a,
                      b);
        else if (is_unordered(a) || is_unordered(b))
            found = int{is_unordered(b)} - int{is_unordered(a)};
        else if (!(a == b))
            found = (a < b) == lowest ? 1 : -1;
        return found;
    }
};

template <class Folds> class FoldingMailbox final : public AnyMailbox
{
  public:
    using T = typename Folds::Value;

    void send(Vertex target, const T &value)
    {
        Folds &own = lanes[own_lane()];
        own.sent_count++;
        own.send(target, value);
    }
    void send_to_all(Edges edges, const T &value)
    {
        Folds &own = lanes[own_lane()];
        if constexpr (Folds::can_gather) {
            if (edges.adjacency == plan.along() && own.post(edges, value, posts.data()))
                return;
        }
        own.sent_count += edges.count;
        own.send_to_all(edges, value);
    }
    void set_combined(Vertex target, const T &value) { send(target, value); }
    Messages<T> inbox(Vertex v) const
    {
        return {Folds::can_overflow && overflowed.contains(v) ? nullptr : &folded[v.index],
                recipients.contains(v)};
    }

    void reset(uint32_t count) override;
    int64_t collect() override;
    void deliver() override;
    void pack(Parcels &parcels) override;
    void unpack(ParcelReader &parcel) override;
    void prefetch_inboxes(VertexBlock block) const override { block.prefetch(folded.data()); }
    void begin_block(VertexBlock block) override
    {
        if constexpr (Folds::can_gather)
            lanes[own_lane()].block_first = block.first;
    }

  private:
    static constexpr int64_t folds_worth_threads = 32768;

    void merge_lanes(VertexSet::Part part);
    int64_t gather(int64_t sent_count);
    static void restart(LargeVector<T> &cells, size_t first, size_t count)
    {
        std::fill_n(&cells[first], std::min(count, cells.size() - first), Folds::start());
    }

    std::vector<Folds> lanes; /* all are merged into the first */
    LargeVector<T> folded;
    VertexSet overflowed;
    int64_t recipient_count = 0;
    GatherPlan plan;
    LargeVector<T> posts; /* by sender */
};

template <class Folds> void FoldingMailbox<Folds>::reset(uint32_t count)
{
    folded = LargeVector<T>(count, Folds::start());
    recipients = overflowed = VertexSet(count);
    recipient_count = 0;
    plan = {};
    posts = LargeVector<T>();
    lanes = std::vector<Folds>(lane_count);
    for (Folds &lane : lanes) {
        lane.cells = folded;
        lane.addressees = lane.overflowing = recipients;
    }
}

template <class Folds> void FoldingMailbox<Folds>::merge_lanes(VertexSet::Part part)
{
    for (size_t lane = 1; lane < lanes.size(); lane++) {
        Folds &other = lanes[lane];
        other.addressees.each_block(
            [&](size_t first, uint64_t members) {
                lanes[0].absorb(other, {first, members});
            },
            part);
        lanes[0].overflowing.add_all(other.overflowing, part);
        other.addressees.clear(part);
        other.overflowing.clear(part);
    }
}

template <class Folds> int64_t FoldingMailbox<Folds>::collect()
{
    int64_t count = 0;
    for (const Folds &lane : lanes)
        count += lane.sent_count;
    bool pays = count >= folds_worth_threads;
    for_each_part(lanes.size(), pays, [&](size_t lane) {
        if (lanes[lane].sent_count != 0)
            lanes[lane].settle();
    });
    if (count != lanes[0].sent_count)
        for_each_part(lanes.size(), pays, [&](size_t part) { merge_lanes({part, lanes.size()}); });
    for (Folds &lane : lanes)
        lane.sent_count = 0;
    return count + gather(count);
}

/* Returns the number of messages that were posted, and plans the next superstep. */
template <class Folds> int64_t FoldingMailbox<Folds>::gather(int64_t sent_count)
{
    int64_t count = 0;
    if constexpr (Folds::can_gather) {
        const Adjacency *broadcast = nullptr;
        for (Folds &lane : lanes) {
            count += std::exchange(lane.posted_count, 0);
            broadcast = lane.broadcast != nullptr ? lane.broadcast : broadcast;
            lane.broadcast = nullptr;
        }
        if (count != 0) {
            size_t groups = VertexSet::groups_for(graph.vertex_count);
            for_each_part(groups, groups > 1,
                          [&](size_t group) { lanes[0].gather(plan, posts.data(), group); });
            for_each_part(groups, groups > 1, [&](size_t group) {
                restart(posts, group * VertexSet::group_size, VertexSet::group_size);
            });
            plan.note(*plan.along(), count);
        } else if (broadcast != nullptr) {
            plan.note(*broadcast, sent_count);
        }
        if (plan.along() != nullptr)
            posts.resize(graph.vertex_count, Folds::start());
    }
    return count;
}

/* Only unpack() has sent since collect(). */
template <class Folds> void FoldingMailbox<Folds>::deliver()
{
    Folds &merged = lanes[0];
    if (std::exchange(merged.sent_count, 0) != 0)
        merged.settle();
    if constexpr (std::is_arithmetic_v<T>) {
        for_each_part(lanes.size(), recipient_count >= folds_worth_threads, [&](size_t part) {
            recipients.each_block(
                [&](size_t first, uint64_t /* members */) {
                    restart(folded, first, VertexBlock::size);
                },
                {part, lanes.size()});
        });
    }
    recipients.clear();
    overflowed.clear();
    std::swap(merged.cells, folded);
    std::swap(merged.addressees, recipients);
    std::swap(merged.overflowing, overflowed);
    recipient_count = recipients.size();
    for (Folds &lane : lanes)
        lane.expect(recipient_count);
}

template <class Folds> void FoldingMailbox<Folds>::pack(Parcels &parcels)
{
    Folds &merged = lanes[0];
    auto pack_one = [&](Vertex v) {
        Parcel &parcel = entry_for(parcels, v);
        parcel.put(std::exchange(merged.cells[v.index], Folds::start()));
        if (Folds::can_overflow)
            parcel.put(merged.overflowing.contains(v));
        merged.overflowing.remove(v);
        merged.addressees.remove(v);
    };
    if (graph.inner_count != graph.known_count)
        merged.addressees.each(pack_one, graph.inner_count);
}

template <class Folds> void FoldingMailbox<Folds>::unpack(ParcelReader &parcel)
{
    while (!parcel.at_end()) {
        Vertex target = parcel.take_subject();
        send(target, parcel.take<T>());
        if (Folds::can_overflow && parcel.take<bool>())
            lanes[0].overflowing.add(target);
    }
}

template <class T, bool lowest>
using ExtremeFolds = std::conditional_t<std::is_arithmetic_v<T>, NumberFolds<T, Extreme<lowest>>,
                                        BestFolds<T, lowest>>;

template <class T> using SumMailbox = FoldingMailbox<NumberFolds<T, Sum>>;
template <class T> using MinMailbox = FoldingMailbox<ExtremeFolds<T, true>>;
template <class T> using MaxMailbox = FoldingMailbox<ExtremeFolds<T, false>>;
template <class T> using MinNanMailbox = FoldingMailbox<NumberFolds<T, ExtremeOrNan<true>>>;
template <class T> using MaxNanMailbox = FoldingMailbox<NumberFolds<T, ExtremeOrNan<false>>>;

/* These are compiled once, with the runtime. */
#define GRAFT_NUMBER_FOLDS(DECLARE)                                                                \
    DECLARE(int64_t, Sum)                                                                          \
    DECLARE(double, Sum)                                                                           \
    DECLARE(int64_t, Extreme<true>)                                                                \
    DECLARE(double, Extreme<true>)                                                                 \
    DECLARE(int64_t, Extreme<false>)                                                               \
    DECLARE(double, Extreme<false>)                                                                \
    DECLARE(double, ExtremeOrNan<true>)                                                            \
    DECLARE(double, ExtremeOrNan<false>)
#define GRAFT_DECLARE_FOLDS(T, Fold) extern template class FoldingMailbox<NumberFolds<T, Fold>>;
GRAFT_NUMBER_FOLDS(GRAFT_DECLARE_FOLDS)

} // namespace graft
#endif
