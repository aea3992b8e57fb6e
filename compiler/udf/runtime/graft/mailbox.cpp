#include "mailbox.h"

#include <utility>

namespace graft
{

template <class T> void Mailbox<T>::reset(uint32_t count)
{
    *this = {};
    recipients = VertexSet(count);
    runs.resize(count);
}

template <class T> void Mailbox<T>::grow()
{
    constexpr size_t step = 4096; /* the vector doubles its memory, but touches only this much */
    letters.resize(capacity + step);
    capacity = letters.size();
}

template <class T> void Mailbox<T>::count_letters()
{
    for (size_t i = 0; i < letter_count; i++) {
        if (i + lookahead < letter_count)
            __builtin_prefetch(&run_of(i + lookahead), 1);
        run_of(i).count++;
        recipients.add(letters[i].target);
    }
}

/* Each run's `first` starts at its end. */
template <class T> void Mailbox<T>::place_letters()
{
    for (size_t i = std::exchange(letter_count, 0); i-- != 0;) {
        if (i >= 2 * lookahead) {
            __builtin_prefetch(&run_of(i - 2 * lookahead), 1);
            __builtin_prefetch(&delivered[run_of(i - lookahead).first - 1], 1);
        }
        delivered[--run_of(i).first] = std::move(letters[i].value);
    }
}

/* A counting sort by recipient, which keeps each one's messages in the order of sending. */
template <class T> void Mailbox<T>::deliver()
{
    recipients.each([&](Vertex v) { runs[v.index] = {}; });
    recipients.clear();
    count_letters();
    int64_t end = 0;
    recipients.each([&](Vertex v) { runs[v.index].first = end += runs[v.index].count; });
    if (delivered.size() < letter_count)
        delivered.resize(letter_count);
    place_letters();
}

template <class T> void Mailbox<T>::pack(Parcels &parcels)
{
    if (graph.inner_count == graph.vertex_count)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < letter_count; i++) {
        if (!letters[i].target.is_inner())
            entry_for(parcels, letters[i].target).put(letters[i].value);
        else if (kept++ != i)
            letters[kept - 1] = std::move(letters[i]);
    }
    letter_count = kept;
}

template <class T> void Mailbox<T>::unpack(ParcelReader &parcel)
{
    while (!parcel.at_end()) {
        Vertex target = parcel.take_vertex();
        send(target, parcel.take<T>());
    }
}

template <class T, class Fold> void FoldingMailbox<T, Fold>::reset(uint32_t count)
{
    for (LargeVector<T> *folds : {&folding, &folded})
        *folds = LargeVector<T>(count, Fold::template start<T>());
    marks_left = 0;
    broadcaster = {};
    recipients = addressees = overflowing = overflowed = VertexSet(count);
}

template <class T, class Fold>
void FoldingMailbox<T, Fold>::send_now(const Adjacency &adjacency, const uint32_t *targets,
                                       int64_t count, T value)
{
    int64_t following = adjacency.data.targets + adjacency.edge_count - (targets + count);
    if (marks_left == 0 && can_go_unmarked(value) && following >= broadcaster.lookahead) {
        broadcaster.send(folding.data(), targets, count, value, following);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        send({targets[i]}, value);
}

template <class T, class Fold> void FoldingMailbox<T, Fold>::find_addressees()
{
    broadcaster.flush(folding.data());
    if (marks_left == 0)
        addressees.add_where(folding.size(), [&](size_t i) { return !is_start(folding[i]); });
    marks_left = folding.size() / folds_per_mark + 1;
}

template <class T, class Fold> void FoldingMailbox<T, Fold>::deliver()
{
    find_addressees();
    recipients.each_block([&](size_t first, uint64_t /* members */) {
        std::fill_n(&folded[first], std::min(VertexBlock::size, folded.size() - first),
                    Fold::template start<T>());
    });
    recipients.clear();
    overflowed.clear();
    std::swap(folding, folded);
    std::swap(addressees, recipients);
    std::swap(overflowing, overflowed);
    if (recipients.size() > marks_left)
        marks_left = 0;
}

template <class T, class Fold> void FoldingMailbox<T, Fold>::pack(Parcels &parcels)
{
    auto pack_one = [&](Vertex v) {
        Parcel &parcel = entry_for(parcels, v);
        parcel.put(std::exchange(folding[v.index], Fold::template start<T>()));
        if (can_overflow)
            parcel.put(overflowing.contains(v));
        overflowing.remove(v);
        addressees.remove(v);
    };
    find_addressees();
    addressees.each(pack_one, graph.inner_count);
}

template <class T, class Fold> void FoldingMailbox<T, Fold>::unpack(ParcelReader &parcel)
{
    while (!parcel.at_end()) {
        Vertex target = parcel.take_vertex();
        send(target, parcel.take<T>());
        if (can_overflow && parcel.take<bool>())
            overflowing.add(target);
    }
}

template <class T, class Fold> bool FoldingMailbox<T, Fold>::has_undelivered()
{
    find_addressees();
    return !addressees.empty();
}

template class Mailbox<int64_t>;
template class Mailbox<double>;
template class Mailbox<std::string>;
template class FoldingMailbox<int64_t, Sum>;
template class FoldingMailbox<double, Sum>;
template class FoldingMailbox<int64_t, Extreme<true>>;
template class FoldingMailbox<double, Extreme<true>>;
template class FoldingMailbox<int64_t, Extreme<false>>;
template class FoldingMailbox<double, Extreme<false>>;
template class FoldingMailbox<double, ExtremeOrNan<true>>;
template class FoldingMailbox<double, ExtremeOrNan<false>>;

} // namespace graft
