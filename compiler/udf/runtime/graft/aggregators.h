/* Pregel's aggregators: what all vertices add in one superstep, each can read in the next. */
#ifndef GRAFT_AGGREGATORS_H
#define GRAFT_AGGREGATORS_H
#include "numbers.h"
#include "parcel.h"

namespace GRAFT_PRIVATE graft
{

enum AggregatorKind {
    kBoolAndAggregator,
    kBoolOrAggregator,
    kBoolOverwriteAggregator,
    kInt64MinAggregator,
    kInt64MaxAggregator,
    kInt64SumAggregator,
    kInt64ProductAggregator,
    kInt64OverwriteAggregator,
    kDoubleMinAggregator,
    kDoubleMaxAggregator,
    kDoubleSumAggregator,
    kDoubleProductAggregator,
    kDoubleOverwriteAggregator,
    kTextAppendAggregator,
    kEmptyAggregator,
};

/* What has been added to an aggregator. Its kind says which field counts; bools are integers. */
struct Share {
    int64_t integer = 0;
    double real = 0;
    bool written = false;
    bool overflowed = false;
};

struct Aggregator {
    struct alignas(64) Lane {
        Share share;
        std::string text;
    };

    std::string name;
    AggregatorKind kind = kEmptyAggregator;
    bool is_persistent = false;
    std::vector<Lane> adding;
    Lane total;
};

/* A slot is the address of its Aggregator. */
inline Aggregator &aggregator_at(int64_t slot)
{
    return *reinterpret_cast<Aggregator *>(slot);
}

int64_t aggregator(const std::string &name);
void set_aggregator_kind(int64_t slot, AggregatorKind kind, bool is_persistent);
ValueType aggregator_type(int64_t slot);
void add_share(int64_t slot, ValueType type, int64_t integer, double real);
const Aggregator::Lane &aggregated(int64_t slot, ValueType type);
void aggregate_text(int64_t slot, const std::string &value);
int64_t aggregated_int(int64_t slot);

inline void register_aggregator(int64_t slot, AggregatorKind kind, bool is_persistent)
{
    const Aggregator &entry = aggregator_at(slot);
    if (GRAFT_UNLIKELY(acquired(entry.kind) != kind || entry.is_persistent != is_persistent))
        set_aggregator_kind(slot, kind, is_persistent);
}

inline void aggregate_bool(int64_t slot, bool value)
{
    add_share(slot, BOOL, value, 0);
}

inline void aggregate_int(int64_t slot, int64_t value)
{
    add_share(slot, INT64, value, 0);
}

inline void aggregate_double(int64_t slot, double value)
{
    Aggregator &entry = aggregator_at(slot);
    if (acquired(entry.kind) != kDoubleSumAggregator)
        return add_share(slot, DOUBLE, 0, value);
    Share &share = entry.adding[own_lane()].share;
    share.real += value;
    share.written = true;
}

inline bool aggregated_bool(int64_t slot)
{
    return aggregated(slot, BOOL).share.integer != 0;
}

inline double aggregated_double(int64_t slot)
{
    const Aggregator &entry = aggregator_at(slot);
    bool is_sum = acquired(entry.kind) == kDoubleSumAggregator;
    return (is_sum ? entry.total : aggregated(slot, DOUBLE)).share.real;
}

inline std::string aggregated_text(int64_t slot)
{
    return aggregated(slot, STRING).text;
}

/* Sends this superstep's shares to every fragment, and starts the next one's. */
void pack_aggregators(Parcels &parcels);
/* Merges the shares in the order of the fragments, so that each gets the same total. */
void unpack_aggregators(std::vector<ParcelReader> &received);
/* The totals by name. One that has overflowed is null. */
std::string aggregators_as_json();
void drop_aggregators();

} // namespace graft
#endif
