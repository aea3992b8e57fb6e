/* A value per vertex: a program's state, and in the end its result. */
#ifndef GRAFT_VALUES_H
#define GRAFT_VALUES_H
#include "columns.h"
#include "vertex_set.h"

namespace GRAFT_PRIVATE graft
{

/* The values of the inner vertices, in the form that a host asked for. */
struct Result {
    std::vector<ResultColumn> storage;
    std::vector<GraftColumn> columns;
};

class AnyValues
{
  public:
    virtual ~AnyValues() = default;
    /* Holds `count` values that are not set yet. */
    virtual void reset(uint32_t count) = 0;
    /* A column for each public field of a record, or else one. If `is_whole` there is always one,
     * and it has JSON for all but a plain number or text. */
    virtual void describe(Result &result, const Shape &shape, bool is_whole) const = 0;
    virtual void prefetch(VertexBlock block) const = 0;
};

/* Containers start empty. A record or a vertex has no such value. */
template <class T> [[gnu::cold]] void set_to_empty(T &value)
{
    if constexpr (is_list<T> || is_dict<T>)
        value = T::create();
    else if constexpr (is_tuple<T>)
        each_item([](auto &item) { set_to_empty(item); }, value);
    else if constexpr (is_record<T> || std::is_same_v<T, Vertex>)
        fail(PyExc_RuntimeError, "the vertex has no value yet: give it one in Init");
}

template <class T> class Values final : public AnyValues
{
  public:
    T get(Vertex v)
    {
        v.require_inner("value");
        return at(v);
    }
    void set(Vertex v, const T &value)
    {
        v.require_inner("value");
        cells[v.index] = value;
    }
    T &at(Vertex v)
    {
        if (GRAFT_UNLIKELY(is_unset(cells[v.index])))
            set_to_empty(cells[v.index]);
        return cells[v.index];
    }

    void reset(uint32_t count) override { cells = LargeVector<T>(count); }
    void describe(Result &result, const Shape &shape, bool is_whole) const override;
    void prefetch(VertexBlock block) const override { block.prefetch(cells.data()); }

    LargeVector<T> cells;

  private:
    static void append_fields(Result &result, const T &value, const Shape &shape);
};

template <class T> void Values<T>::append_fields(Result &result, const T &value, const Shape &shape)
{
    ResultColumn *column = result.storage.data();
    const Shape *field = shape.parts.data();
    if (is_record<T> && is_unset(value)) {
        for (ResultColumn &each : result.storage)
            each.append_none();
    } else if constexpr (is_record<T> || is_tuple<T>) {
        each_part(value, [&](const auto &part) {
            if (!field->is_private())
                column++->append(part, *field);
            field++;
        });
    }
}

template <class T> void Values<T>::describe(Result &result, const Shape &shape, bool is_whole) const
{
    if constexpr (std::is_same_v<T, int64_t> || std::is_same_v<T, double>) {
        result.columns = {{std::is_integral_v<T> ? GRAFT_COLUMN_INT : GRAFT_COLUMN_DOUBLE,
                           cells.data(), nullptr, nullptr}};
    } else {
        constexpr bool is_plain = std::is_same_v<T, std::string> || std::is_same_v<T, Number>;
        bool is_split = !is_whole && !is_optional<T> && shape.has_fields();
        auto is_public = [](const Shape &field) { return !field.is_private(); };
        result.storage.resize(
            is_split ? std::count_if(shape.parts.begin(), shape.parts.end(), is_public) : 1);
        for (uint32_t i = 0; i < graph.inner_count; i++) {
            if (is_split)
                append_fields(result, cells[i], shape);
            else if (is_whole && !is_plain)
                result.storage[0].append_json(cells[i], shape);
            else
                result.storage[0].append(cells[i], shape);
        }
        for (ResultColumn &column : result.storage)
            result.columns.push_back(column.column());
    }
}

} // namespace graft
#endif
