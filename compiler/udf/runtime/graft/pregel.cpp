#include "pregel.h"

#include "aggregators.h"
#include "schema.h"

namespace graft
{

VertexSet awake;

namespace
{

void prefetch_edges(VertexBlock block)
{
    for (uint64_t i = 0; i < 2 * graph.edge_label_count; i++) {
        if (const int64_t *offsets = graph.adjacencies[i].data.offsets)
            block.prefetch(offsets);
    }
}

class Pregel final : public Model
{
  public:
    Pregel(AnyValues &state, AnyMailbox &mailbox, BlockFunction init, BlockFunction compute,
           VertexFunction combine)
        : state(state), mailbox(mailbox), init(init), compute(compute), combine(combine)
    {
        /* An outer vertex's edges here are only a part of them. */
        graph.walkable_count = graph.inner_count;
        state.reset(graph.inner_count);
        mailbox.reset(graph.vertex_count);
        awake = VertexSet(graph.inner_count);
        for (uint32_t index = 0; index < graph.inner_count; index++)
            awake.add({index});
    }

    ~Pregel() override
    {
        state.reset(0);
        mailbox.reset(0);
        awake = {};
    }

    void first_round() override
    {
        for (int64_t label = 0; label < label_count(VERTEX); label++) {
            run_on_all(init, inner_nodes(label));
            run_on_all(compute, inner_nodes(label));
        }
    }

    void next_round(std::vector<ParcelReader> &received) override
    {
        graph.superstep++;
        unpack_aggregators(received);
        for (ParcelReader &parcel : received)
            mailbox.unpack(parcel);
        mailbox.deliver();
        awake.add_all(mailbox.recipients);
        awake.each_block([&](size_t first, const uint64_t &members) {
            prefetch(awake.block_after(first));
            compute({first, members}, members);
        });
    }

    bool send(Parcels &parcels) override
    {
        if (combine != nullptr) {
            mailbox.deliver();
            mailbox.recipients.each([&](Vertex v) {
                poll();
                check(combine(v));
            });
        }
        bool busy = mailbox.has_undelivered() || !awake.empty();
        pack_aggregators(parcels);
        mailbox.pack(parcels);
        return busy;
    }

    const AnyValues &values() const override { return state; }

  private:
    void run_on_all(BlockFunction function, Vertices vertices) const
    {
        constexpr uint64_t all = ~uint64_t{0};
        size_t end = size_t{vertices.inner_first} + vertices.inner_count;
        for (size_t first = vertices.inner_first; first < end; first += VertexBlock::size) {
            size_t count = std::min(VertexBlock::size, end - first);
            prefetch(awake.block_after(first));
            function({first, all >> (VertexBlock::size - count)}, all);
        }
    }

    /* These arrays are read in order, but among a program's scattered sends some CPUs do not see
     * that, and half of a superstep would wait for them. */
    void prefetch(VertexBlock block) const
    {
        if (block.members == 0)
            return;
        state.prefetch(block);
        mailbox.prefetch_inboxes(block);
        prefetch_edges(block);
    }

    AnyValues &state;
    AnyMailbox &mailbox;
    BlockFunction init, compute;
    VertexFunction combine;
};

} // namespace

void pregel(ValueType value_type, AnyValues *values, AnyMailbox *mailbox, BlockFunction init,
            BlockFunction compute, VertexFunction combine)
{
    set_model(value_type, std::make_unique<Pregel>(*values, *mailbox, init, compute, combine));
}

} // namespace graft
