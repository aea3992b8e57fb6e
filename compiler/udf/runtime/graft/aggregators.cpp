#include "aggregators.h"

#include "columns.h"

#include <cfloat>
#include <map>
#include <mutex>

namespace graft
{
namespace
{

std::map<std::string, Aggregator> aggregators;
std::mutex aggregators_mutex;

Share starting_share(AggregatorKind kind)
{
    switch (kind) {
    case kBoolAndAggregator:
    case kInt64ProductAggregator:
    case kDoubleProductAggregator:
        return {1, 1};
    case kInt64MinAggregator:
    case kDoubleMinAggregator:
        return {INT64_MAX, DBL_MAX};
    case kInt64MaxAggregator:
    case kDoubleMaxAggregator:
        return {INT64_MIN, -DBL_MAX};
    default:
        return {};
    }
}

void merge_share(AggregatorKind kind, Share &into, const Share &share)
{
    if (!share.written)
        return;
    into.written = true;
    into.overflowed |= share.overflowed;
    switch (kind) {
    case kBoolAndAggregator:
    case kInt64MinAggregator:
        into.integer = std::min(into.integer, share.integer);
        break;
    case kBoolOrAggregator:
    case kInt64MaxAggregator:
        into.integer = std::max(into.integer, share.integer);
        break;
    case kInt64SumAggregator:
        into.overflowed |= __builtin_add_overflow(into.integer, share.integer, &into.integer);
        break;
    case kInt64ProductAggregator:
        into.overflowed |= __builtin_mul_overflow(into.integer, share.integer, &into.integer);
        break;
    case kDoubleMinAggregator:
        into.real = std::min(into.real, share.real);
        break;
    case kDoubleMaxAggregator:
        into.real = std::max(into.real, share.real);
        break;
    case kDoubleSumAggregator:
        into.real += share.real;
        break;
    case kDoubleProductAggregator:
        into.real *= share.real;
        break;
    default:
        into = share;
    }
}

const char *python_type(ValueType type)
{
    return type == BOOL ? "bool" : type == INT64 ? "int" : type == DOUBLE ? "float" : "str";
}

template <class... Rest>
[[noreturn]] void fail_aggregator(PyObject *type, const char *format, int64_t slot, Rest... rest)
{
    Gil gil;
    fail(type, format, to_object(aggregator_at(slot).name).get(), rest...);
}

Aggregator &typed(int64_t slot, ValueType type)
{
    ValueType held = aggregator_type(slot);
    if (held != type)
        fail_aggregator(PyExc_TypeError, "the aggregator %R holds %s, not %s", slot,
                        python_type(held), python_type(type));
    return aggregator_at(slot);
}

/* Empties the lanes into one. */
Aggregator::Lane take_added(Aggregator &entry)
{
    Aggregator::Lane empty{starting_share(entry.kind), ""}, added = empty;
    for (Aggregator::Lane &lane : entry.adding) {
        merge_share(entry.kind, added.share, lane.share);
        added.text += lane.text;
        lane = empty;
    }
    return added;
}

void write_total(std::string &out, const Aggregator &entry)
{
    const Share &total = entry.total.share;
    ValueType type = aggregator_type(reinterpret_cast<int64_t>(&entry));
    if (type == STRING)
        write_json(out, entry.total.text);
    else if (type == DOUBLE)
        write_json(out, total.real);
    else if (type == BOOL)
        out += total.integer != 0 ? "true" : "false";
    else
        out += total.overflowed ? "null" : int_text(total.integer);
}

} // namespace

int64_t aggregator(const std::string &name)
{
    std::lock_guard lock(aggregators_mutex);
    auto [entry, is_new] = aggregators.try_emplace(name);
    if (is_new)
        entry->second.name = name;
    return reinterpret_cast<int64_t>(&entry->second);
}

void set_aggregator_kind(int64_t slot, AggregatorKind kind, bool is_persistent)
{
    Aggregator &entry = aggregator_at(slot);
    FirstUse first_use;
    if (kind == kEmptyAggregator || (kind == entry.kind && is_persistent == entry.is_persistent))
        return;
    if (entry.kind != kEmptyAggregator)
        fail_aggregator(PyExc_TypeError, "the aggregator %R is registered with two different kinds",
                        slot);
    entry.is_persistent = is_persistent;
    entry.adding.assign(lane_count, {starting_share(kind), ""});
    publish(entry.kind, kind);
}

ValueType aggregator_type(int64_t slot)
{
    AggregatorKind kind = acquired(aggregator_at(slot).kind);
    if (kind == kEmptyAggregator)
        fail_aggregator(PyExc_KeyError, "no aggregator %R is registered", slot);
    return kind <= kBoolOverwriteAggregator     ? BOOL
           : kind <= kInt64OverwriteAggregator  ? INT64
           : kind <= kDoubleOverwriteAggregator ? DOUBLE
                                                : STRING;
}

void add_share(int64_t slot, ValueType type, int64_t integer, double real)
{
    Aggregator &entry = typed(slot, type);
    merge_share(entry.kind, entry.adding[worker.lane].share, {integer, real, true});
}

void aggregate_text(int64_t slot, const std::string &value)
{
    Aggregator::Lane &lane = typed(slot, STRING).adding[worker.lane];
    lane.text += value;
}

const Aggregator::Lane &aggregated(int64_t slot, ValueType type)
{
    return typed(slot, type).total;
}

int64_t aggregated_int(int64_t slot)
{
    const Aggregator &entry = typed(slot, INT64);
    if (entry.total.share.overflowed) {
        Gil gil;
        fail_limit(PyExc_OverflowError, "the aggregator %R does not fit in 64 bits",
                   to_object(entry.name).get());
    }
    return entry.total.share.integer;
}

void pack_aggregators(Parcels &parcels)
{
    Parcel shares;
    shares.put(aggregators.size());
    for (auto &[name, entry] : aggregators) {
        Aggregator::Lane added = take_added(entry);
        shares.put(name);
        shares.put(entry.kind);
        shares.put(entry.is_persistent);
        shares.put(added.share);
        shares.put(added.text);
    }
    for (Parcel &parcel : parcels)
        parcel.bytes += shares.bytes;
}

void unpack_aggregators(std::vector<ParcelReader> &received)
{
    for (auto &[name, entry] : aggregators) {
        if (!entry.is_persistent)
            entry.total = {};
    }
    for (ParcelReader &parcel : received) {
        for (auto count = parcel.take<size_t>(); count != 0; count--) {
            int64_t slot = aggregator(parcel.take<std::string>());
            auto kind = parcel.take<AggregatorKind>();
            register_aggregator(slot, kind, parcel.take<bool>());
            Aggregator &entry = aggregator_at(slot);
            if (!entry.total.share.written)
                entry.total.share = starting_share(entry.kind);
            merge_share(entry.kind, entry.total.share, parcel.take<Share>());
            entry.total.text += parcel.take<std::string>();
        }
    }
}

std::string aggregators_as_json()
{
    std::string json;
    for (const auto &[name, entry] : aggregators) {
        if (entry.kind == kEmptyAggregator)
            continue;
        write_json(json.append(json.empty() ? "" : ", "), name);
        write_total(json.append(": "), entry);
    }
    return "{" + json + "}";
}

void drop_aggregators()
{
    aggregators.clear();
}

} // namespace graft
