/* The Pregel model: a superstep to a round. */
#ifndef GRAFT_PREGEL_H
#define GRAFT_PREGEL_H
#include "folding.h"
#include "query.h"

namespace GRAFT_PRIVATE graft
{

extern VertexSet awake;

inline void Vertex::vote_to_halt() const
{
    require_inner("vote");
    awake.remove(*this);
}

/* Runs a function on a block's members, but for those that leave `wanted` before their turn.
 * Returns how many it ran on. */
using BlockFunction = int64_t (*)(VertexBlock block, const uint64_t &wanted);

/* The loop is compiled with the program, since a call costs a sixth of a short Compute. */
template <VertexFunction function> int64_t run_block(VertexBlock block, const uint64_t &wanted)
{
    int64_t count = 0;
    /* The compiler moves no call out of a branch, but reuses one that it has had to make. */
    asm("" : : "r"(own_lane()));
    for (uint64_t rest = block.members; rest != 0; rest &= (rest - 1) & wanted, count++)
        check(function({static_cast<uint32_t>(block.first + __builtin_ctzll(rest))}));
    return count;
}

void pregel(AnyValues *values, AnyMailbox *mailbox, BlockFunction init, BlockFunction compute,
            VertexFunction combine);

} // namespace graft

/* Cython cannot write a function as a template's argument. */
#define GRAFT_PREGEL(values, mailbox, init, compute, combine)                                      \
    graft::pregel(values, mailbox, graft::run_block<init>, graft::run_block<compute>, combine)
#endif
