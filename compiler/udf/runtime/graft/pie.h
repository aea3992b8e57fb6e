/* The PIE model: each fragment runs a sequential algorithm, and what it writes on its outer
 * vertices is merged into their owners' values between rounds. */
#ifndef GRAFT_PIE_H
#define GRAFT_PIE_H
#include "query.h"
#include "vertex_set.h"

namespace GRAFT_PRIVATE graft
{

enum MergeRule {
    kMinAggregate,
    kMaxAggregate,
    kSumAggregate,
    kProductAggregate,
    kOverwriteAggregate,
    kTextAppendAggregate,
};

class AnySyncBuffer
{
  public:
    virtual ~AnySyncBuffer() = default;

    void register_sync_buffer(int64_t label);
    bool is_updated(Vertex v) const
    {
        require_readable(v);
        return updated.contains(v);
    }

    void reset(ValueType type, uint32_t count);
    /* Sends the updated outer values of registered labels, and clears those labels' flags.
     * Returns whether any was set. */
    bool pack(Parcels &parcels);
    virtual void unpack(ParcelReader &parcel) = 0;
    virtual AnyValues &values() = 0;

  protected:
    struct Label {
        bool registered = false;
        MergeRule rule = kOverwriteAggregate;
        int line = 0;
    };

    bool is_initialised(Vertex v) const
    {
        return v.index < graph.vertex_count && initialised.contains(v);
    }
    /* An inner vertex reads as zero before init_value, as it does in the result. */
    void require_readable(Vertex v) const
    {
        if (GRAFT_UNLIKELY(!v.is_inner() && !is_initialised(v)))
            fail_uninitialised(v);
    }
    [[noreturn, gnu::cold]] static void fail_uninitialised(Vertex v);
    virtual void put_value(Parcel &parcel, Vertex v) const = 0;

    ValueType value_type = DOUBLE;
    std::vector<Label> labels;
    VertexSet initialised, updated;
};

template <class T> class SyncBuffer final : public AnySyncBuffer
{
  public:
    void init_value(Vertices vertices, int64_t label, const T &value, MergeRule rule, int line);
    T get(Vertex v) const
    {
        require_readable(v);
        return state.cells[v.index];
    }
    void set(Vertex v, const T &value)
    {
        if (GRAFT_UNLIKELY(!is_initialised(v)))
            fail_uninitialised(v);
        if (value != state.cells[v.index])
            updated.add(v);
        state.cells[v.index] = value;
    }

    void unpack(ParcelReader &parcel) override;
    AnyValues &values() override { return state; }

  private:
    void put_value(Parcel &parcel, Vertex v) const override;
    bool merge(MergeRule rule, T &held, const T &value) const;

    Values<T> state;
};

void pie(ValueType value_type, AnySyncBuffer *buffer, FragmentFunction init, FragmentFunction peval,
         FragmentFunction inceval);

} // namespace graft
#endif
