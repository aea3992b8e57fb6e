#include "aggregators.h"

#include <algorithm>
#include <cfloat>
#include <unordered_map>

namespace graft
{
namespace
{

/* What has been added to an aggregator. Its kind says which field counts; bools are integers. */
struct Share {
    int64_t integer = 0;
    double real = 0;
    bool written = false;
    bool overflowed = false;
};

struct Aggregator {
    std::string name;
    AggregatorKind kind = kEmptyAggregator;
    Share adding, total;
    std::string adding_text, total_text;
};

std::vector<Aggregator> aggregators;
std::unordered_map<std::string, int64_t> aggregator_slots;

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

Aggregator &typed(int64_t slot, ValueType type)
{
    ValueType held = aggregator_type(slot);
    if (held != type)
        fail(PyExc_TypeError, "the aggregator %R holds %s, not %s",
             to_object(aggregators[slot].name).get(), python_type(held), python_type(type));
    return aggregators[slot];
}

void add_share(int64_t slot, ValueType type, int64_t integer, double real)
{
    Aggregator &entry = typed(slot, type);
    merge_share(entry.kind, entry.adding, {integer, real, true});
}

} // namespace

int64_t aggregator(const std::string &name)
{
    auto [entry, is_new] = aggregator_slots.try_emplace(name, aggregators.size());
    if (is_new)
        aggregators.emplace_back().name = name;
    return entry->second;
}

void register_aggregator(int64_t slot, AggregatorKind kind)
{
    Aggregator &entry = aggregators[slot];
    if (kind == entry.kind || kind == kEmptyAggregator)
        return;
    if (entry.kind != kEmptyAggregator)
        fail(PyExc_TypeError, "the aggregator %R is registered with two different kinds",
             to_object(entry.name).get());
    entry.kind = kind;
    entry.adding = starting_share(kind);
}

ValueType aggregator_type(int64_t slot)
{
    AggregatorKind kind = aggregators[slot].kind;
    if (kind == kEmptyAggregator)
        fail(PyExc_KeyError, "no aggregator %R is registered",
             to_object(aggregators[slot].name).get());
    return kind <= kBoolOverwriteAggregator     ? BOOL
           : kind <= kInt64OverwriteAggregator  ? INT64
           : kind <= kDoubleOverwriteAggregator ? DOUBLE
                                                : STRING;
}

void aggregate_bool(int64_t slot, bool value)
{
    add_share(slot, BOOL, value, 0);
}

void aggregate_int(int64_t slot, int64_t value)
{
    add_share(slot, INT64, value, 0);
}

void aggregate_double(int64_t slot, double value)
{
    add_share(slot, DOUBLE, 0, value);
}

void aggregate_text(int64_t slot, const std::string &value)
{
    typed(slot, STRING).adding_text += value;
}

bool aggregated_bool(int64_t slot)
{
    return typed(slot, BOOL).total.integer != 0;
}

int64_t aggregated_int(int64_t slot)
{
    const Aggregator &entry = typed(slot, INT64);
    if (entry.total.overflowed)
        fail_limit(PyExc_OverflowError, "the aggregator %R does not fit in 64 bits",
                   to_object(entry.name).get());
    return entry.total.integer;
}

double aggregated_double(int64_t slot)
{
    return typed(slot, DOUBLE).total.real;
}

std::string aggregated_text(int64_t slot)
{
    return typed(slot, STRING).total_text;
}

void pack_aggregators(Parcels &parcels)
{
    for (Parcel &parcel : parcels) {
        parcel.put(aggregators.size());
        for (const Aggregator &entry : aggregators) {
            parcel.put(entry.name);
            parcel.put(entry.kind);
            parcel.put(entry.adding);
            parcel.put(entry.adding_text);
        }
    }
    for (Aggregator &entry : aggregators) {
        entry.adding = entry.total = starting_share(entry.kind);
        entry.adding_text.clear();
        entry.total_text.clear();
    }
}

void unpack_aggregators(std::vector<ParcelReader> &received)
{
    for (ParcelReader &parcel : received) {
        for (auto count = parcel.take<size_t>(); count != 0; count--) {
            int64_t slot = aggregator(parcel.take<std::string>());
            Aggregator &entry = aggregators[slot];
            bool was_known = entry.kind != kEmptyAggregator;
            register_aggregator(slot, parcel.take<AggregatorKind>());
            if (!was_known)
                entry.total = starting_share(entry.kind);
            merge_share(entry.kind, entry.total, parcel.take<Share>());
            entry.total_text += parcel.take<std::string>();
        }
    }
}

void drop_aggregators()
{
    aggregators.clear();
    aggregator_slots.clear();
}

} // namespace graft
