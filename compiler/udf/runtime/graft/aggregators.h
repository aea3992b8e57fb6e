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

int64_t aggregator(const std::string &name);
void register_aggregator(int64_t slot, AggregatorKind kind);
ValueType aggregator_type(int64_t slot);
void aggregate_bool(int64_t slot, bool value);
void aggregate_int(int64_t slot, int64_t value);
void aggregate_double(int64_t slot, double value);
void aggregate_text(int64_t slot, const std::string &value);
bool aggregated_bool(int64_t slot);
int64_t aggregated_int(int64_t slot);
double aggregated_double(int64_t slot);
std::string aggregated_text(int64_t slot);

/* Sends this superstep's shares to every fragment, and starts the next one's. */
void pack_aggregators(Parcels &parcels);
/* Merges the shares in the order of the fragments, so that each gets the same total. */
void unpack_aggregators(std::vector<ParcelReader> &received);
void drop_aggregators();

} // namespace graft
#endif
