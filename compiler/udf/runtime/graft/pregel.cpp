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
    Pregel(AnyValues &state, AnyMailbox &mailbox, VertexFunction init, VertexFunction compute,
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
            Vertices vertices = inner_nodes(label);
            for (VertexFunction function : {init, compute}) {
                for (int64_t i = 0; i < vertices.size(); i++)
                    call(function, vertices.at(i));
            }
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
        awake.each([&](Vertex v) { call(compute, v); });
    }

    bool send(Parcels &parcels) override
    {
        if (combine != nullptr) {
            mailbox.deliver();
            mailbox.recipients.each([&](Vertex v) { call(combine, v); });
        }
        bool busy = mailbox.has_undelivered() || !awake.empty();
        pack_aggregators(parcels);
        mailbox.pack(parcels);
        return busy;
    }

    const AnyValues &values() const override { return state; }

  private:
    void call(VertexFunction function, Vertex v)
    {
        if (GRAFT_UNLIKELY(v.index / VertexBlock::size != current_block)) {
            current_block = v.index / VertexBlock::size;
            prefetch(awake.block_after(v));
        }
        poll();
        check(function(v));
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

    size_t current_block = 0;
    AnyValues &state;
    AnyMailbox &mailbox;
    VertexFunction init, compute, combine;
};

} // namespace

void pregel(ValueType value_type, AnyValues *values, AnyMailbox *mailbox, VertexFunction init,
            VertexFunction compute, VertexFunction combine)
{
    set_model(value_type, std::make_unique<Pregel>(*values, *mailbox, init, compute, combine));
}

} // namespace graft
