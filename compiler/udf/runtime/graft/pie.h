/* The PIE model: each fragment runs a sequential algorithm, and what it writes on its outer
 * vertices is merged into their owners' values between rounds. */
#ifndef GRAFT_PIE_H
#define GRAFT_PIE_H
#include "query.h"
#include "schema.h"

#include <unordered_map>

namespace GRAFT_PRIVATE graft
{

enum MergeRule {
    kMinAggregate,
    kMaxAggregate,
    kSumAggregate,
    kProductAggregate,
    kOverwriteAggregate,
    kTextAppendAggregate,
};

class AnySyncBuffer
{
  public:
    virtual ~AnySyncBuffer() = default;

    void register_sync_buffer(int64_t label);
    void reset(uint32_t count);
    /* Sends the updated outer values of registered labels, and clears those labels' flags.
     * Returns whether any was set. */
    bool pack(Parcels &parcels, GraftActivity &activity);
    virtual void unpack(ParcelReader &parcel) = 0;
    virtual AnyValues &values() = 0;
    virtual void drop() = 0;

  protected:
    struct Label {
        bool registered = false;
        MergeRule rule = kOverwriteAggregate;
        int line = 0;
    };

    bool is_initialised(Vertex v) const
    {
        return v.index < graph.vertex_count && initialised.contains(v);
    }
    /* An inner vertex reads as zero before init_value, as it does in the result. */
    void require_readable(Vertex v) const
    {
        if (GRAFT_UNLIKELY(!v.is_inner() && !is_initialised(v)))
            fail_uninitialised(v);
    }
    [[noreturn, gnu::cold]] static void fail_uninitialised(Vertex v);
    virtual void put_value(Parcel &parcel, Vertex v) const = 0;
    /* Marks the values that were changed in place. */
    virtual void find_changes() = 0;
    void start_label(Vertices vertices, int64_t label, MergeRule rule, bool can_merge, int line);

    std::vector<Label> labels;
    VertexSet initialised, updated;
};

/* Whether `<` is Python's for it. */
template <class T> constexpr bool is_ordered = !is_reference<T>;
template <class T> constexpr bool is_ordered<Optional<T>> = is_ordered<T>;
template <class... Items> constexpr bool is_ordered<Tuple<Items...>> = (is_ordered<Items> && ...);

template <class T> class SyncBuffer final : public AnySyncBuffer
{
  public:
    void init_value(Vertices vertices, int64_t label, const T &value, MergeRule rule, int line);
    T get(Vertex v)
    {
        require_readable(v);
        watch(v);
        return state.at(v);
    }
    void set(Vertex v, const T &value)
    {
        if (GRAFT_UNLIKELY(!is_initialised(v)))
            fail_uninitialised(v);
        watch(v);
        if (!same_value(value, state.cells[v.index]))
            updated.add(v);
        state.cells[v.index] = value;
    }
    bool is_updated(Vertex v)
    {
        require_readable(v);
        if constexpr (is_mutable<T>) {
            if (auto seen = watched.find(v.index); seen != watched.end())
                mark_if_changed(v, seen->second);
        }
        return updated.contains(v);
    }

    void unpack(ParcelReader &parcel) override;
    AnyValues &values() override { return state; }
    void drop() override { watched.clear(); }

  private:
    /* A change in place shows only against a copy from when the round first saw the value. */
    void watch(Vertex v)
    {
        if constexpr (is_mutable<T>) {
            if (watched.count(v.index) == 0)
                watched.emplace(v.index, copy_of(state.at(v)));
        }
    }
    void mark_if_changed(Vertex v, const T &before)
    {
        if (!same_value(before, state.cells[v.index]))
            updated.add(v);
    }
    void find_changes() override
    {
        for (const auto &[index, before] : watched)
            mark_if_changed({index}, before);
        watched.clear();
    }
    void put_value(Parcel &parcel, Vertex v) const override { parcel.put(state.cells[v.index]); }
    static bool can_merge(MergeRule rule);
    static bool merge(MergeRule rule, T &held, const T &value);

    Values<T> state;
    std::unordered_map<uint32_t, T> watched;
};

template <class T> bool SyncBuffer<T>::can_merge(MergeRule rule)
{
    constexpr bool is_number = std::is_arithmetic_v<T> || std::is_same_v<T, Number>;
    constexpr bool is_joined =
        std::is_same_v<T, std::string> || is_list<T> || std::is_same_v<T, Held>;
    if (rule == kMinAggregate || rule == kMaxAggregate)
        return is_ordered<T>;
    return rule == kOverwriteAggregate || (rule != kTextAppendAggregate && is_number) ||
           (rule != kProductAggregate && is_joined);
}

template <class T>
void SyncBuffer<T>::init_value(Vertices vertices, int64_t label, const T &value, MergeRule rule,
                               int line)
{
    start_label(vertices, label, rule, can_merge(rule), line);
    for (int64_t i = 0; i < vertices.size(); i++) {
        state.cells[vertices.at(i).index] = copy_of(value);
        if (is_mutable<T>)
            watched.erase(vertices.at(i).index);
    }
}

/* Returns whether the vertex counts as updated. */
template <class T> bool SyncBuffer<T>::merge(MergeRule rule, T &held, const T &value)
{
    if constexpr (is_ordered<T>) {
        if ((rule == kMinAggregate && !(value < held)) ||
            (rule == kMaxAggregate && !(held < value)))
            return false;
    }
    if (rule == kMinAggregate || rule == kMaxAggregate || rule == kOverwriteAggregate)
        held = value;
    else if constexpr (std::is_integral_v<T>)
        held = fit(value_type(), rule == kSumAggregate ? add(held, value) : mul(held, value));
    else if constexpr (std::is_floating_point_v<T>)
        held = fit(value_type(), rule == kSumAggregate ? held + value : held * value);
    else if constexpr (std::is_same_v<T, Number>)
        held = rule == kSumAggregate ? number_add(held, value) : number_mul(held, value);
    else if constexpr (std::is_same_v<T, std::string>)
        held += value;
    else if constexpr (std::is_same_v<T, Held>)
        held = held + value;
    else if constexpr (is_list<T>)
        each_part(value, [&](const auto &item) { held.append(item); });
    return true;
}

template <class T> void SyncBuffer<T>::unpack(ParcelReader &parcel)
{
    while (!parcel.at_end()) {
        Vertex v = parcel.take_subject();
        const Label &label = labels[v.label_id()];
        try {
            if (!is_initialised(v))
                fail_uninitialised(v);
            if (merge(label.rule, state.cells[v.index], parcel.take<T>()))
                updated.add(v);
        } catch (const Raised &) {
            throw RaisedAt{label.line};
        }
    }
}

/* These are compiled once, with the runtime. */
extern template class SyncBuffer<int64_t>;
extern template class SyncBuffer<double>;
extern template class SyncBuffer<std::string>;

void pie(AnySyncBuffer *buffer, FragmentFunction init, FragmentFunction peval,
         FragmentFunction inceval);

} // namespace graft
#endif
