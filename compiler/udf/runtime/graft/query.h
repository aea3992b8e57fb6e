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
    virtual void first_round() = 0;
    virtual void next_round(std::vector<ParcelReader> &received) = 0;
    /* Adds to the parcels. Returns whether this fragment wants another round. */
    virtual bool send(Parcels &parcels) = 0;
    virtual const AnyValues &values() const = 0;
};

void set_model(ValueType value_type, std::unique_ptr<Model> model);

void start_query(const GraftHost &host, FragmentFunction start, FragmentFunction end);

/* Both arrays have an entry per fragment, this one included. `received` holds what each put in
 * `sent` for this one a round ago, and is not read in the first round. The bytes of `sent` last
 * through the next round, so that a host which steps fragments in turn need not copy them. */
GraftState run_round(const GraftBytes *received, GraftBytes *sent);

const GraftOutcome &query_outcome();
void finish_query();

} // namespace graft
#endif
