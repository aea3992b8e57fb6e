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

/* Runs a function on a block's members, but for those that leave `wanted` before their turn. */
using BlockFunction = void (*)(VertexBlock block, const uint64_t &wanted);

/* The loop is compiled with the program, since a call costs a sixth of a short Compute. */
template <VertexFunction function> void run_block(VertexBlock block, const uint64_t &wanted)
{
    for (uint64_t rest = block.members; rest != 0; rest &= (rest - 1) & wanted) {
        poll();
        check(function({static_cast<uint32_t>(block.first + __builtin_ctzll(rest))}));
    }
}

void pregel(ValueType value_type, AnyValues *values, AnyMailbox *mailbox, BlockFunction init,
            BlockFunction compute, VertexFunction combine);

} // namespace graft

/* Cython cannot write a function as a template's argument. */
#define GRAFT_PREGEL(value_type, values, mailbox, init, compute, combine)                          \
    graft::pregel(value_type, values, mailbox, graft::run_block<init>, graft::run_block<compute>,  \
                  combine)
#endif
