/* A value per vertex: a program's state, and in the end its result. */
#ifndef GRAFT_VALUES_H
#define GRAFT_VALUES_H
#include "large_array.h"
#include "vertex_set.h"

namespace GRAFT_PRIVATE graft
{

/* Gathers the rows of a GraftColumn of text. */
struct TextColumn {
    std::vector<int64_t> offsets{0};
    std::string text;

    template <class Text> void append(const Text &row)
    {
        text.append(row.data(), row.size());
        offsets.push_back(static_cast<int64_t>(text.size()));
    }
    GraftColumn column() const { return {GRAFT_COLUMN_TEXT, offsets.data(), text.data(), nullptr}; }
};

class AnyValues
{
  public:
    virtual ~AnyValues() = default;
    /* Holds `count` zeros or empty texts from now on. */
    virtual void reset(uint32_t count) = 0;
    virtual GraftColumn column(TextColumn &storage) const = 0;
    virtual void prefetch(VertexBlock block) const = 0;
};

template <class T> class Values final : public AnyValues
{
  public:
    T get(Vertex v) const
    {
        v.require_inner("value");
        return cells[v.index];
    }
    void set(Vertex v, const T &value)
    {
        v.require_inner("value");
        cells[v.index] = value;
    }

    void reset(uint32_t count) override;
    GraftColumn column(TextColumn &storage) const override;
    void prefetch(VertexBlock block) const override { block.prefetch(cells.data()); }

    LargeVector<T> cells;
};

} // namespace graft
#endif
