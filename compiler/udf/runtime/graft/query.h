/* One query on one fragment. The host calls start_query, then run_round until it stops answering
 * GRAFT_RUNNING, then finish_query. A failure travels in the round's parcels like any other news,
 * so that all fragments stop in the same round with the same error. */
#ifndef GRAFT_QUERY_H
#define GRAFT_QUERY_H
#include "numbers.h"
#include "parcel.h"
#include "values.h"

namespace GRAFT_PRIVATE graft
{

using VertexFunction = int (*)(Vertex);
using FragmentFunction = int (*)();

/* Pregel or PIE. */
class Model
{
  public:
    virtual ~Model() = default;
    /* Sizes its storage, once the fragment knows all the vertices that it will. */
    virtual void open() = 0;
    virtual void first_round() = 0;
    /* Reads what comes first in each parcel, which counts even if no round follows. */
    virtual void hear(std::vector<ParcelReader> &received) = 0;
    virtual void next_round(std::vector<ParcelReader> &received) = 0;
    /* Adds to the parcels. Returns whether this fragment wants another round. */
    virtual bool send(Parcels &parcels, GraftActivity &activity) = 0;
    virtual const AnyValues &values() const = 0;
};

void set_model(std::unique_ptr<Model> model);

/* What a program's `start` may call. `shape` is that of the vertices' values. */
void describe_values(ValueType type, const char *shape);
ValueType value_type();
void allow_threads();
void need_all_vertices();
/* To be called before the first superstep, and after the last. */
void call_first(FragmentFunction function);
void call_last(FragmentFunction function);

void start_query(const GraftHost &host, FragmentFunction start, FragmentFunction end);

/* Both arrays have an entry per fragment, this one included. `received` holds what each put in
 * `sent` for this one a round ago, and is not read in the first round. The bytes of `sent` last
 * through the next round, so that a host which steps fragments in turn need not copy them. */
GraftState run_round(const GraftBytes *received, GraftBytes *sent);

const GraftActivity &query_activity();
const GraftFailure &query_failure();
/* The values so far, between any two rounds; see AnyValues::describe. Null for a failure. */
const GraftResult *query_result(bool is_whole);
void finish_query();

} // namespace graft
#endif
