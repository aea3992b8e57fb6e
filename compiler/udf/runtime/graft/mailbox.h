/* Pregel messages. Each thread sends into storage of its own, and a delivery takes those in the
 * order of the threads. */
#ifndef GRAFT_MAILBOX_H
#define GRAFT_MAILBOX_H
#include "large_array.h"
#include "parcel.h"
#include "vertex_set.h"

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
    /* Ends a time of sending, and returns the number of messages sent since the last delivery. */
    virtual int64_t collect() = 0;
    /* Replaces the inboxes by what has been sent since the last delivery. */
    virtual void deliver() = 0;
    /* Moves out what was collected for other fragments; unpack() sends it on at its owner. */
    virtual void pack(Parcels &parcels) = 0;
    virtual void unpack(ParcelReader &parcel) = 0;
    virtual void prefetch_inboxes(VertexBlock block) const = 0;
    /* This thread is about to run these vertices. */
    virtual void begin_block(VertexBlock /* block */) {}

    VertexSet recipients; /* of the last delivery */
};

/* Delivers every message. With `lends`, the program neither changes nor keeps one, so that
 * recipients can share a copy. */
template <class T, bool lends = false> class Mailbox final : public AnyMailbox
{
  public:
    void send(Vertex target, const T &value) { post(own_piles(), target, message_of(value)); }
    void send_to_all(Edges edges, const T &value)
    {
        Pile *own = own_piles();
        T message = lends ? message_of(value) : value;
        for (int64_t i = 0; i < edges.size(); i++)
            post(own, edges.at(i).vertex(), lends ? message : copy_of(message));
    }
    void set_combined(Vertex target, const T &value) { send(target, value); }
    Messages<T> inbox(Vertex v) const
    {
        const Run &run = runs[v.index];
        return {delivered[district_of(v)].data() + run.first, run.count};
    }

    void reset(uint32_t count) override;
    int64_t collect() override;
    void deliver() override;
    void pack(Parcels &parcels) override;
    void unpack(ParcelReader &parcel) override;
    void prefetch_inboxes(VertexBlock block) const override { block.prefetch(runs.data()); }

  private:
    struct Letter {
        Vertex target;
        T value;
    };
    /* What one thread has sent to one district: a share of the vertices, which one thread sorts. */
    struct alignas(64) Pile {
        LargeVector<Letter> letters;
        size_t count = 0, capacity = 0;
    };
    struct alignas(64) LaneLender : Lender {
    };
    struct Run {
        int64_t first, count;
    };
    /* Sorting waits for memory at every letter, unless it fetches this many letters ahead. */
    static constexpr size_t lookahead = 16;
    static constexpr int64_t letters_worth_threads = 4096;

    size_t district_of(Vertex v) const { return v.index / VertexSet::group_size & district_mask; }
    Pile *own_piles() { return &piles[own_lane() * delivered.size()]; }

    T message_of(T value)
    {
        if constexpr (lends)
            lenders[own_lane()].lend(value);
        else
            unshare(value);
        return value;
    }

    void post(Pile *own, Vertex target, T value)
    {
        Pile &pile = own[district_of(target)];
        if (GRAFT_UNLIKELY(pile.count == pile.capacity))
            grow(pile);
        Letter &letter = pile.letters[pile.count++];
        letter.target = target;
        letter.value = std::move(value);
    }

    static void grow(Pile &pile);
    void count_letters(const Pile &pile);
    void place_letters(Pile &pile, LargeVector<T> &inboxes);
    void deliver_district(size_t district);

    std::vector<Pile> piles; /* by lane, then by district */
    std::vector<LaneLender> lenders;
    uint32_t district_mask = 0;
    std::vector<LargeVector<T>> delivered; /* by district, grouped by recipient */
    LargeVector<Run> runs;
};

template <class T> using LendingMailbox = Mailbox<T, true>;

template <class T, bool lends> void Mailbox<T, lends>::reset(uint32_t count)
{
    size_t districts = 1;
    while (districts < lane_count)
        districts *= 2;
    district_mask = districts - 1;
    piles = std::vector<Pile>(lane_count * districts);
    delivered = std::vector<LargeVector<T>>(districts);
    lenders = std::vector<LaneLender>(lends ? lane_count : 0);
    recipients = VertexSet(count);
    runs = LargeVector<Run>(count);
}

template <class T, bool lends> void Mailbox<T, lends>::grow(Pile &pile)
{
    /* The vector doubles its memory, but touches only this much. */
    pile.letters.resize(pile.capacity + std::clamp<size_t>(pile.capacity, 16, 4096));
    pile.capacity = pile.letters.size();
}

template <class T, bool lends> int64_t Mailbox<T, lends>::collect()
{
    size_t count = 0;
    for (const Pile &pile : piles)
        count += pile.count;
    return static_cast<int64_t>(count);
}

template <class T, bool lends> void Mailbox<T, lends>::count_letters(const Pile &pile)
{
    const Letter *letters = pile.letters.data();
    for (size_t i = 0, count = pile.count; i < count; i++) {
        if (i + lookahead < count)
            __builtin_prefetch(&runs[letters[i + lookahead].target.index], 1);
        runs[letters[i].target.index].count++;
        recipients.add(letters[i].target);
    }
}

/* Each run's `first` starts at its end. */
template <class T, bool lends>
void Mailbox<T, lends>::place_letters(Pile &pile, LargeVector<T> &inboxes)
{
    Letter *letters = pile.letters.data();
    auto run_of = [&](size_t letter) -> Run & { return runs[letters[letter].target.index]; };
    for (size_t i = std::exchange(pile.count, 0); i-- != 0;) {
        if (i >= 2 * lookahead) {
            __builtin_prefetch(&run_of(i - 2 * lookahead), 1);
            __builtin_prefetch(&inboxes[run_of(i - lookahead).first - 1], 1);
        }
        inboxes[--run_of(i).first] = std::move(letters[i].value);
    }
}

/* A counting sort by recipient, which keeps each one's messages in the order of sending. */
template <class T, bool lends> void Mailbox<T, lends>::deliver_district(size_t district)
{
    VertexSet::Part part{district, delivered.size()};
    recipients.each([&](Vertex v) { runs[v.index] = {}; }, 0, part);
    recipients.clear(part);
    for (size_t lane = 0; lane < lane_count; lane++)
        count_letters(piles[lane * part.step + district]);
    int64_t end = 0;
    recipients.each([&](Vertex v) { runs[v.index].first = end += runs[v.index].count; }, 0, part);
    LargeVector<T> &inboxes = delivered[district];
    if (inboxes.size() < static_cast<size_t>(end) || is_mutable<T>)
        inboxes.resize(end);
    for (size_t lane = lane_count; lane-- != 0;)
        place_letters(piles[lane * part.step + district], inboxes);
}

template <class T, bool lends> void Mailbox<T, lends>::deliver()
{
    for_each_part(delivered.size(), collect() >= letters_worth_threads, [&](size_t district) {
        deliver_district(district);
        if (district < lenders.size())
            lenders[district].deliver();
    });
}

template <class T, bool lends> void Mailbox<T, lends>::pack(Parcels &parcels)
{
    if (graph.inner_count == graph.known_count)
        return;
    for (Pile &pile : piles) {
        size_t kept = 0;
        for (size_t i = 0; i < pile.count; i++) {
            Letter letter = std::move(pile.letters[i]);
            if (letter.target.is_inner())
                pile.letters[kept++] = std::move(letter);
            else
                entry_for(parcels, letter.target).put(letter.value);
        }
        pile.count = kept;
    }
}

template <class T, bool lends> void Mailbox<T, lends>::unpack(ParcelReader &parcel)
{
    for (Pile *own = own_piles(); !parcel.at_end();) {
        Vertex target = parcel.take_subject();
        post(own, target, parcel.take<T>());
    }
}

/* These are compiled once, with the runtime. */
extern template class Mailbox<int64_t>;
extern template class Mailbox<double>;
extern template class Mailbox<std::string>;

} // namespace graft
#endif
