/* A GraphScope fragment behind the host interface. What a program reads is copied once a query,
 * widened, and with edge data in adjacency order: GraphScope reaches that through an edge id, at
 * the cost of a cache miss on every read. */
#ifndef GRAFT_GRAPHSCOPE_GRAPH_H
#define GRAFT_GRAPHSCOPE_GRAPH_H
#include "values.h"

#include "apps/python_pie/export.h"

#include <cstring>
#include <deque>
#include <functional>
#include <limits>
#include <numeric>
#include <stdexcept>

namespace GRAFT_PRIVATE graft
{

/* GraphScope turns a null into 0 when it deals rows out to its workers, so `Graph.to_graphscope`
 * writes this in its place. It is no number that data would hold, as INT64_MIN might be. */
constexpr int64_t missing_integer = -0x7F4E554C4C4E554C;

class GraphScopeGraph
{
  public:
    using Fragment = python_grape::FRAG_T;
    using Config = std::function<std::string(const std::string &)>;

    GraphScopeGraph(const Fragment &fragment, Config config)
        : fragment(fragment), read_config(std::move(config))
    {
        describe_labels();
        locate_outer_vertices();
        host.fid = fragment.fid();
        host.fnum = fragment.fnum();
        for (int label : vertex_label_ids)
            host.total_vertices += static_cast<int64_t>(fragment.GetTotalVerticesNum(label));
        host.self = this;
        host.config = request<&GraphScopeGraph::config>;
        host.ids = request<&GraphScopeGraph::ids>;
        host.adjacency = request<&GraphScopeGraph::adjacency>;
        host.vertex_column = request<&GraphScopeGraph::vertex_column>;
        host.edge_column = request<&GraphScopeGraph::edge_column>;
    }

    GraftHost host{};
    const Fragment &fragment;
    /* GraphScope's numbers of the labels, which have gaps after project(). Ours have none. */
    std::vector<int> vertex_label_ids, edge_label_ids;

  private:
    using Handle = Fragment::vertex_t;
    using PlainList = vineyard::property_graph_utils::AdjList<Fragment::vid_t, Fragment::eid_t>;
    using PlainUnit = vineyard::property_graph_utils::NbrUnit<Fragment::vid_t, Fragment::eid_t>;

    template <auto method, class... Arguments> static void request(void *self, Arguments... rest)
    {
        (static_cast<GraphScopeGraph *>(self)->*method)(rest...);
    }

    /* Uninitialised, and kept until the query ends. */
    template <class T> T *allocate(size_t count)
    {
        auto release = [count](T *array) { LargeAllocator<T>().deallocate(array, count); };
        return static_cast<T *>(
            arrays.emplace_back(LargeAllocator<T>().allocate(count), release).get());
    }

    const char *keep(std::string text) { return texts.emplace_back(std::move(text)).c_str(); }

    /* The properties that project() drops stay in the table, and leave `types`. */
    GraftLabel describe(std::string name, const arrow::Table &table,
                        const std::vector<std::pair<std::string, std::string>> &types,
                        std::vector<int> &columns)
    {
        auto *properties = allocate<GraftProperty>(table.num_columns());
        for (int i = 0; i < table.num_columns(); i++) {
            for (const auto &[property, type] : types) {
                if (property != table.schema()->field(i)->name())
                    continue;
                properties[columns.size()] = {keep(property), keep(type)};
                columns.push_back(i);
                break;
            }
        }
        return {keep(std::move(name)), properties, static_cast<uint32_t>(columns.size()), 0, 0};
    }

    void describe_labels()
    {
        const auto &schema = fragment.schema();
        label_places.assign(schema.all_vertex_label_num(), -1);
        for (int label = 0; label < static_cast<int>(schema.all_vertex_label_num()); label++) {
            if (!schema.IsVertexValid(label))
                continue;
            label_places[label] = vertex_label_ids.size();
            vertex_label_ids.push_back(label);
            vertex_labels.push_back(describe(
                schema.GetVertexLabelName(label), *fragment.vertex_data_table(label),
                schema.GetVertexPropertyListByLabel(label), vertex_columns.emplace_back()));
            vertex_labels.back().inner_count = fragment.GetInnerVerticesNum(label);
            vertex_labels.back().outer_count = fragment.GetOuterVerticesNum(label);
            inner_starts.push_back(inner_count);
            inner_count += fragment.GetInnerVerticesNum(label);
        }
        for (int label = 0; label < static_cast<int>(schema.all_edge_label_num()); label++) {
            if (!schema.IsEdgeValid(label))
                continue;
            edge_label_ids.push_back(label);
            edge_labels.push_back(
                describe(schema.GetEdgeLabelName(label), *fragment.edge_data_table(label),
                         schema.GetEdgePropertyListByLabel(label), edge_columns.emplace_back()));
        }
        host.vertex_label_count = vertex_labels.size();
        host.vertex_labels = vertex_labels.data();
        host.edge_label_count = edge_labels.size();
        host.edge_labels = edge_labels.data();
    }

    void locate_outer_vertices()
    {
        vineyard::IdParser<Fragment::vid_t> parser;
        parser.Init(fragment.fnum(), static_cast<int>(label_places.size()));
        for (int label : vertex_label_ids) {
            outer_starts.push_back(inner_count + outer_fids.size());
            for (Handle v : fragment.OuterVertices(label)) {
                outer_fids.push_back(fragment.GetFragId(v));
                outer_offsets.push_back(parser.GetOffset(fragment.GetOuterVertexGid(v)));
            }
        }
        vertex_count = inner_count + outer_fids.size();
        if (vertex_count >= UINT32_MAX)
            throw std::length_error("a fragment must have fewer than 2^32 vertices");
        host.outer_fids = outer_fids.data();
        host.outer_offsets = outer_offsets.data();
    }

    uint32_t index_of(Handle v) const
    {
        int label = label_places[fragment.vertex_label(v)];
        uint64_t offset = fragment.vertex_offset(v), inner = vertex_labels[label].inner_count;
        return offset < inner ? inner_starts[label] + offset : outer_starts[label] + offset - inner;
    }

    template <class Visit> void each_vertex(Visit visit) const
    {
        for (bool outer : {false, true}) {
            for (int label : vertex_label_ids) {
                for (Handle v :
                     outer ? fragment.OuterVertices(label) : fragment.InnerVertices(label))
                    visit(v);
            }
        }
    }

    auto edges_of(Handle v, uint32_t label, bool incoming) const
    {
        return incoming ? fragment.GetIncomingAdjList(v, edge_label_ids[label])
                        : fragment.GetOutgoingAdjList(v, edge_label_ids[label]);
    }

    /* project() leaves the edges that lead to a label which it drops. */
    bool has_dropped_labels() const { return vertex_label_ids.size() < label_places.size(); }
    bool is_kept(Handle v) const { return label_places[fragment.vertex_label(v)] >= 0; }

    size_t degree(Handle v, uint32_t label, bool incoming) const
    {
        auto edges = edges_of(v, label, incoming);
        if (!has_dropped_labels())
            return edges.Size();
        size_t count = 0;
        for (const auto &edge : edges)
            count += is_kept(edge.neighbor());
        return count;
    }

    template <class Visit> void each_edge(uint32_t label, bool incoming, Visit visit) const
    {
        if (!has_dropped_labels())
            return each_stored_edge(label, incoming, visit);
        each_stored_edge(label, incoming, [&](Handle target, int64_t id) {
            if (is_kept(target))
                visit(target, id);
        });
    }

    /* Adjoining lists are visited as one, since the CPU cannot foresee where each ends. Compact
     * lists have no units, so that branch takes its vertex as `auto`, and is not compiled. */
    template <class Visit> void each_stored_edge(uint32_t label, bool incoming, Visit visit) const
    {
        if constexpr (std::is_same_v<decltype(edges_of({}, label, incoming)), PlainList>) {
            const PlainUnit *first = nullptr, *end = nullptr;
            each_vertex([&](auto v) {
                auto edges = edges_of(v, label, incoming);
                if (edges.begin_unit() != end) {
                    each_unit(first, end, visit);
                    first = edges.begin_unit();
                }
                end = edges.end_unit();
            });
            each_unit(first, end, visit);
        } else {
            each_vertex([&](Handle v) {
                for (const auto &edge : edges_of(v, label, incoming))
                    visit(edge.neighbor(), edge.edge_id());
            });
        }
    }

    template <class Visit>
    static void each_unit(const PlainUnit *unit, const PlainUnit *end, Visit visit)
    {
        for (; unit != end; unit++) {
            /* They lie on small pages, at whose ends the CPU stops fetching. */
            __builtin_prefetch(reinterpret_cast<const char *>(unit) + 4096, 0, 2);
            visit(Handle(unit->vid), unit->eid);
        }
    }

    void config(const GraftBytes *key, GraftBytes *value)
    {
        config_value = read_config(std::string(key->data, key->size));
        *value = {config_value.data(), static_cast<int64_t>(config_value.size())};
    }

    template <class Graph> void copy_ids(const Graph &source, GraftColumn *column)
    {
        if constexpr (std::is_integral_v<typename Graph::oid_t>) {
            int64_t *numbers = allocate<int64_t>(vertex_count), *next = numbers;
            each_vertex([&](Handle v) { *next++ = source.GetId(v); });
            *column = {GRAFT_COLUMN_INT, numbers, nullptr, nullptr};
        } else {
            TextColumn &rows = text_columns.emplace_back();
            each_vertex([&](Handle v) { rows.append(source.GetInternalId(v)); });
            *column = rows.column();
        }
    }

    void ids(GraftColumn *column) { copy_ids(fragment, column); }

    void adjacency(uint32_t label, uint32_t incoming, GraftAdjacency *result)
    {
        int64_t *offsets = allocate<int64_t>(vertex_count + 1), *end = offsets;
        *end = 0;
        each_vertex([&](Handle v) {
            end[1] = end[0] + degree(v, label, incoming);
            end++;
        });
        uint32_t *targets = allocate<uint32_t>(*end), *next = targets;
        if (label_places.size() > 1)
            each_edge(label, incoming,
                      [&](Handle target, int64_t /* id */) { *next++ = index_of(target); });
        else
            each_edge(label, incoming,
                      [&](Handle target, int64_t /* id */) { *next++ = target.GetValue(); });
        *result = {offsets, targets};
    }

    /* The rows of a column to copy, in the order wanted. Each number replaces its row's index,
     * which saves a second array. */
    struct Rows {
        int64_t *cells;
        size_t count;
    };

    template <class Stored, class Read>
    GraftColumn copy_numbers(const arrow::Array &array, Rows rows, Read read)
    {
        constexpr bool is_int = std::is_integral_v<Stored>;
        using Wide = std::conditional_t<is_int, int64_t, double>;
        bool has_nulls = array.null_count() != 0;
        uint8_t *invalid = nullptr;
        for (size_t i = 0; i < rows.count; i++) {
            auto value = static_cast<Wide>(read(rows.cells[i]));
            bool is_missing = has_nulls && array.IsNull(rows.cells[i]);
            if constexpr (is_int)
                is_missing |= value == missing_integer;
            if (is_missing || (std::is_same_v<Stored, uint64_t> && value < 0)) {
                value = std::numeric_limits<Wide>::quiet_NaN(); /* what pandas had there */
                if (invalid == nullptr)
                    std::fill_n(invalid = allocate<uint8_t>(rows.count), rows.count, 0);
                invalid[i] = is_missing ? GRAFT_MISSING : GRAFT_PAST_64_BITS;
            }
            std::memcpy(&rows.cells[i], &value, sizeof value);
        }
        return {is_int ? GRAFT_COLUMN_INT : GRAFT_COLUMN_DOUBLE, rows.cells, nullptr,
                is_int ? invalid : nullptr};
    }

    template <class Stored> GraftColumn copy_numbers(const arrow::Array &array, Rows rows)
    {
        const Stored *stored = array.data()->GetValues<Stored>(1);
        return copy_numbers<Stored>(array, rows, [=](int64_t row) { return stored[row]; });
    }

    template <class Array> GraftColumn copy_texts(const arrow::Array &array, Rows rows)
    {
        TextColumn &column = text_columns.emplace_back();
        for (size_t i = 0; i < rows.count; i++)
            column.append(static_cast<const Array &>(array).GetView(rows.cells[i]));
        return column.column();
    }

    GraftColumn copy_column(const arrow::ChunkedArray &column, Rows rows)
    {
        /* Vineyard keeps a column in one chunk. A fragment with no rows reads none. */
        if (column.num_chunks() != 1)
            return {GRAFT_COLUMN_OTHER, nullptr, nullptr, nullptr};
        const arrow::Array &array = *column.chunk(0);
        switch (array.type_id()) {
        case arrow::Type::BOOL:
            return copy_numbers<bool>(array, rows, [&](int64_t row) {
                return static_cast<const arrow::BooleanArray &>(array).Value(row);
            });
        case arrow::Type::INT8:
            return copy_numbers<int8_t>(array, rows);
        case arrow::Type::UINT8:
            return copy_numbers<uint8_t>(array, rows);
        case arrow::Type::INT16:
            return copy_numbers<int16_t>(array, rows);
        case arrow::Type::UINT16:
            return copy_numbers<uint16_t>(array, rows);
        case arrow::Type::INT32:
        case arrow::Type::DATE32:
        case arrow::Type::TIME32:
            return copy_numbers<int32_t>(array, rows);
        case arrow::Type::UINT32:
            return copy_numbers<uint32_t>(array, rows);
        case arrow::Type::INT64:
        case arrow::Type::DATE64:
        case arrow::Type::TIME64:
        case arrow::Type::TIMESTAMP:
            return copy_numbers<int64_t>(array, rows);
        case arrow::Type::UINT64:
            return copy_numbers<uint64_t>(array, rows);
        case arrow::Type::FLOAT:
            return copy_numbers<float>(array, rows);
        case arrow::Type::DOUBLE:
            return copy_numbers<double>(array, rows);
        case arrow::Type::STRING:
            return copy_texts<arrow::StringArray>(array, rows);
        case arrow::Type::LARGE_STRING:
            return copy_texts<arrow::LargeStringArray>(array, rows);
        default:
            return {GRAFT_COLUMN_OTHER, nullptr, nullptr, nullptr};
        }
    }

    void vertex_column(uint32_t label, uint32_t property, GraftColumn *result)
    {
        size_t count = vertex_labels[label].inner_count;
        Rows rows{allocate<int64_t>(count), count};
        std::iota(rows.cells, rows.cells + count, 0);
        *result = copy_column(*fragment.vertex_data_table(vertex_label_ids[label])
                                   ->column(vertex_columns[label][property]),
                              rows);
    }

    void edge_column(uint32_t label, uint32_t incoming, uint32_t property, GraftColumn *result)
    {
        size_t count = 0;
        each_vertex([&](Handle v) { count += degree(v, label, incoming); });
        int64_t *cells = allocate<int64_t>(count), *next = cells;
        each_edge(label, incoming, [&](Handle /* target */, int64_t id) { *next++ = id; });
        *result = copy_column(
            *fragment.edge_data_table(edge_label_ids[label])->column(edge_columns[label][property]),
            {cells, count});
    }

    Config read_config;
    std::string config_value;
    size_t inner_count = 0, vertex_count = 0;
    std::vector<GraftLabel> vertex_labels, edge_labels;
    std::vector<int> label_places; /* our number for each vertex label of GraphScope's, or -1 */
    std::vector<std::vector<int>> vertex_columns, edge_columns; /* of each label's properties */
    std::vector<uint32_t> inner_starts, outer_starts, outer_fids, outer_offsets;
    std::vector<std::shared_ptr<void>> arrays;
    std::deque<std::string> texts;
    std::deque<TextColumn> text_columns;
};

} // namespace graft
#endif
