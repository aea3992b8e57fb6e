/* The Pregel model: a superstep to a round. */
#ifndef GRAFT_PREGEL_H
#define GRAFT_PREGEL_H
#include "mailbox.h"
#include "query.h"

namespace GRAFT_PRIVATE graft
{

extern VertexSet awake;

inline void Vertex::vote_to_halt() const
{
    require_inner("vote");
    awake.remove(*this);
}

void pregel(ValueType value_type, AnyValues *values, AnyMailbox *mailbox, VertexFunction init,
            VertexFunction compute, VertexFunction combine);

} // namespace graft
#endif
