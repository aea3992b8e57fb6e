#include "pregel.h"

#include "aggregators.h"
#include "schema.h"

#include <atomic>

namespace graft
{

VertexSet awake;

namespace
{

void prefetch_edges(VertexBlock block)
{
    for (uint64_t i = 0; i < 2 * graph.edge_label_count; i++) {
        if (const int64_t *offsets = acquired(graph.adjacencies[i].data.offsets))
            block.prefetch(offsets);
    }
}

/* Threads take turns at stretches of this many vertices, whose bits fill a line of the cache. */
constexpr size_t stretch_size = 512;

class Pregel final : public Model
{
  public:
    Pregel(AnyValues &state, AnyMailbox &mailbox, BlockFunction init, BlockFunction compute,
           VertexFunction combine)
        : state(state), mailbox(mailbox), init(init), compute(compute), combine(combine)
    {
    }

    ~Pregel() override
    {
        state.reset(0);
        mailbox.reset(0);
        awake = {};
    }

    void open() override
    {
        state.reset(graph.inner_count);
        mailbox.reset(graph.known_count);
        awake = VertexSet(graph.inner_count);
        awake.add_where(graph.inner_count, [](size_t /* index */) { return true; });
    }

    void first_round() override
    {
        for (int64_t label = 0; label < label_count(VERTEX); label++) {
            list_blocks(inner_nodes(label));
            run_blocks(init, false);
            active_count += run_blocks(compute, false);
        }
    }

    void next_round(std::vector<ParcelReader> &received) override
    {
        graph.superstep++;
        for (ParcelReader &parcel : received)
            mailbox.unpack(parcel);
        mailbox.deliver();
        awake.add_all(mailbox.recipients);
        blocks.clear();
        awake.each_block([&](size_t first, uint64_t members) {
            blocks.push_back({first, members});
        });
        active_count = run_blocks(compute, true);
    }

    bool send(Parcels &parcels, GraftActivity &activity) override
    {
        activity.active = active_count;
        activity.messages = mailbox.collect();
        if (combine != nullptr) {
            mailbox.deliver();
            mailbox.recipients.each([&](Vertex v) {
                poll();
                check(combine(v));
            });
            mailbox.collect();
        }
        pack_aggregators(parcels);
        mailbox.pack(parcels);
        return activity.messages != 0 || !awake.empty();
    }

    void hear(std::vector<ParcelReader> &received) override { unpack_aggregators(received); }
    const AnyValues &values() const override { return state; }

  private:
    void list_blocks(Vertices vertices)
    {
        blocks.clear();
        size_t end = size_t{vertices.inner_first} + vertices.inner_count;
        for (size_t next = vertices.inner_first; next < end;) {
            size_t skipped = next % VertexBlock::size;
            size_t count = std::min(VertexBlock::size - skipped, end - next);
            blocks.push_back(
                {next - skipped, ~uint64_t{0} >> (VertexBlock::size - count) << skipped});
            next += count;
        }
    }

    /* Runs the blocks of every `step`th stretch. With `heeds_votes`, a vertex that another has
     * halted misses its turn. */
    int64_t run_share(BlockFunction function, bool heeds_votes, size_t share, size_t step) const
    {
        static constexpr uint64_t all = ~uint64_t{0};
        int64_t count = 0;
        for (size_t i = 0; i < blocks.size(); i++) {
            VertexBlock block = blocks[i];
            if (step > 1 && block.first / stretch_size % step != share)
                continue;
            if (!advance_to(i + 1))
                break;
            poll(VertexBlock::size);
            if (i + 1 < blocks.size())
                prefetch(blocks[i + 1]);
            mailbox.begin_block(block);
            const uint64_t &wanted = heeds_votes ? awake.members_at(block.first) : all;
            count += function({block.first, block.members & wanted}, wanted);
        }
        return count;
    }

    int64_t run_blocks(BlockFunction function, bool heeds_votes) const
    {
        size_t due = 0;
        for (size_t i = 0; i < blocks.size() && due <= stretch_size; i++)
            due += __builtin_popcountll(blocks[i].members);
        if (lane_count == 1 || due <= stretch_size)
            return run_share(function, heeds_votes, 0, 1);
        std::atomic<int64_t> count = 0;
        on_all_lanes([&] { count += run_share(function, heeds_votes, worker.lane, lane_count); });
        return count;
    }

    /* These arrays are read in order, but among a program's scattered sends some CPUs do not see
     * that, and half of a superstep would wait for them. */
    void prefetch(VertexBlock block) const
    {
        state.prefetch(block);
        mailbox.prefetch_inboxes(block);
        prefetch_edges(block);
    }

    AnyValues &state;
    AnyMailbox &mailbox;
    BlockFunction init, compute;
    VertexFunction combine;
    std::vector<VertexBlock> blocks; /* whose turn it is */
    int64_t active_count = 0;
};

} // namespace

void pregel(AnyValues *values, AnyMailbox *mailbox, BlockFunction init, BlockFunction compute,
            VertexFunction combine)
{
    set_model(std::make_unique<Pregel>(*values, *mailbox, init, compute, combine));
}

} // namespace graft
