#include "pie.h"

namespace graft
{
namespace
{

class Pie final : public Model
{
  public:
    Pie(AnySyncBuffer &buffer, FragmentFunction init, FragmentFunction peval,
        FragmentFunction inceval)
        : buffer(buffer), init(init), peval(peval), inceval(inceval)
    {
    }

    ~Pie() override { buffer.reset(0); }

    void open() override { buffer.reset(graph.vertex_count); }
    void hear(std::vector<ParcelReader> & /* received */) override {}

    void first_round() override
    {
        check(init());
        graph.superstep++;
        check(peval());
    }

    void next_round(std::vector<ParcelReader> &received) override
    {
        graph.superstep++;
        for (ParcelReader &parcel : received)
            buffer.unpack(parcel);
        check(inceval());
    }

    bool send(Parcels &parcels, GraftActivity &activity) override
    {
        return buffer.pack(parcels, activity);
    }
    const AnyValues &values() const override { return buffer.values(); }

  private:
    AnySyncBuffer &buffer;
    FragmentFunction init, peval, inceval;
};

} // namespace

void AnySyncBuffer::reset(uint32_t count)
{
    drop();
    labels.assign(label_count(VERTEX), {});
    initialised = updated = VertexSet(count);
    values().reset(count);
}

void AnySyncBuffer::register_sync_buffer(int64_t label)
{
    checked_label(VERTEX, label);
    labels[label].registered = true;
}

void AnySyncBuffer::fail_uninitialised(Vertex v)
{
    fail(PyExc_RuntimeError,
         "vertex %U has no value: call init_value on frag.nodes(label) for its label first",
         to_object(v.id()).get());
}

bool AnySyncBuffer::pack(Parcels &parcels, GraftActivity &activity)
{
    find_changes();
    activity.active = activity.messages = 0;
    updated.each([&](Vertex v) {
        if (!labels[v.label_id()].registered)
            return;
        updated.remove(v);
        (v.is_inner() ? activity.active : activity.messages)++;
        if (!v.is_inner())
            put_value(entry_for(parcels, v), v);
    });
    return activity.active + activity.messages != 0;
}

void AnySyncBuffer::start_label(Vertices vertices, int64_t label, MergeRule rule, bool can_merge,
                                int line)
{
    Vertices all = nodes(label);
    if (vertices.size() != 0 && vertices.at(0).label_id() != label)
        fail(PyExc_ValueError, "init_value was given the vertices of another label than '%s'",
             label_name(VERTEX, label).c_str());
    if (!can_merge)
        fail(PyExc_TypeError, "this aggregate type cannot merge values of vd_type");
    labels[label].rule = rule;
    labels[label].line = line;
    for (int64_t i = 0; i < all.size(); i++)
        updated.remove(all.at(i));
    for (int64_t i = 0; i < vertices.size(); i++)
        initialised.add(vertices.at(i));
}

template class SyncBuffer<int64_t>;
template class SyncBuffer<double>;
template class SyncBuffer<std::string>;

void pie(AnySyncBuffer *buffer, FragmentFunction init, FragmentFunction peval,
         FragmentFunction inceval)
{
    set_model(std::make_unique<Pie>(*buffer, init, peval, inceval));
}

} // namespace graft
