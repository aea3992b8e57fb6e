#include "pie.h"

#include "schema.h"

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
        graph.walkable_count = graph.vertex_count;
    }

    ~Pie() override { buffer.reset(DOUBLE, 0); }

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

    bool send(Parcels &parcels) override { return buffer.pack(parcels); }
    const AnyValues &values() const override { return buffer.values(); }

  private:
    AnySyncBuffer &buffer;
    FragmentFunction init, peval, inceval;
};

} // namespace

void AnySyncBuffer::reset(ValueType type, uint32_t count)
{
    value_type = type;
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

bool AnySyncBuffer::pack(Parcels &parcels)
{
    bool any = false;
    updated.each([&](Vertex v) {
        if (!labels[v.label_id()].registered)
            return;
        any = true;
        updated.remove(v);
        if (!v.is_inner())
            put_value(entry_for(parcels, v), v);
    });
    return any;
}

template <class T>
void SyncBuffer<T>::init_value(Vertices vertices, int64_t label, const T &value, MergeRule rule,
                               int line)
{
    Vertices all = nodes(label);
    if (vertices.size() != 0 && vertices.at(0).label_id() != label)
        fail(PyExc_ValueError, "init_value was given the vertices of another label than '%s'",
             label_name(VERTEX, label).c_str());
    if (rule == (std::is_arithmetic_v<T> ? kTextAppendAggregate : kProductAggregate))
        fail(PyExc_TypeError, "this aggregate type cannot merge %s",
             std::is_arithmetic_v<T> ? "numbers" : "text");
    labels[label].rule = rule;
    labels[label].line = line;
    for (int64_t i = 0; i < all.size(); i++)
        updated.remove(all.at(i));
    for (int64_t i = 0; i < vertices.size(); i++) {
        state.cells[vertices.at(i).index] = value;
        initialised.add(vertices.at(i));
    }
}

template <class T> void SyncBuffer<T>::put_value(Parcel &parcel, Vertex v) const
{
    parcel.put(state.cells[v.index]);
}

/* Returns whether the vertex counts as updated. */
template <class T> bool SyncBuffer<T>::merge(MergeRule rule, T &held, const T &value) const
{
    if ((rule == kMinAggregate && !(value < held)) || (rule == kMaxAggregate && !(value > held)))
        return false;
    if (rule == kMinAggregate || rule == kMaxAggregate || rule == kOverwriteAggregate)
        held = value;
    else if constexpr (std::is_integral_v<T>)
        held = fit(value_type, rule == kSumAggregate ? add(held, value) : mul(held, value));
    else if constexpr (std::is_floating_point_v<T>)
        held = fit(value_type, rule == kSumAggregate ? held + value : held * value);
    else
        held += value;
    return true;
}

template <class T> void SyncBuffer<T>::unpack(ParcelReader &parcel)
{
    while (!parcel.at_end()) {
        Vertex v = parcel.take_vertex();
        const Label &label = labels[v.label_id()];
        try {
            if (!is_initialised(v))
                fail_uninitialised(v);
            if (merge(label.rule, state.cells[v.index], parcel.take<T>()))
                updated.add(v);
        } catch (const Raised &) {
            throw RaisedAt{label.line};
        }
    }
}

template class SyncBuffer<int64_t>;
template class SyncBuffer<double>;
template class SyncBuffer<std::string>;

void pie(ValueType value_type, AnySyncBuffer *buffer, FragmentFunction init, FragmentFunction peval,
         FragmentFunction inceval)
{
    buffer->reset(value_type, graph.vertex_count);
    set_model(value_type, std::make_unique<Pie>(*buffer, init, peval, inceval));
}

} // namespace graft
