#include "graph.h"

#include "numbers.h"
#include "schema.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <unordered_map>

namespace graft
{

Graph graph;

namespace
{

struct GraphStorage {
    std::vector<uint32_t> starts;
    std::vector<Adjacency> adjacencies;
    std::vector<std::vector<Column>> edge_columns, vertex_columns;
    std::vector<std::vector<double>> widened_columns;
    std::unordered_map<std::string, PropertyName::Resolved> property_names;
} storage;

std::mutex property_names_mutex;

bool is_exact_as_double(int64_t number)
{
    auto widened = static_cast<double>(number);
    return widened < 0x1p63 && static_cast<int64_t>(widened) == number;
}

/* One value of a column, and where it came from, for messages. */
struct Cell {
    Element element;
    int64_t label, property, row;
    const GraftColumn &data;

    static const char *getter(GraftColumnType type)
    {
        return type == GRAFT_COLUMN_INT      ? "get_int()"
               : type == GRAFT_COLUMN_DOUBLE ? "get_double()"
               : type == GRAFT_COLUMN_TEXT   ? "get_str()"
                                             : "no getter";
    }

    void require(GraftColumnType type) const
    {
        if (data.type == type)
            return;
        const GraftProperty &column = checked_property(element, label, property);
        fail(PyExc_TypeError, "%s cannot read the %s property '%s', which is %s; %s can",
             getter(type), element_name(element), column.name, column.type, getter(data.type));
    }

    int64_t as_int() const
    {
        require(GRAFT_COLUMN_INT);
        if (data.invalid != nullptr && data.invalid[row] != 0)
            fail(PyExc_ValueError, "the %s property '%s' is missing here, or past 64 signed bits",
                 element_name(element), checked_property(element, label, property).name);
        return static_cast<const int64_t *>(data.values)[row];
    }

    double as_double() const
    {
        if (data.type == GRAFT_COLUMN_INT)
            return widened();
        require(GRAFT_COLUMN_DOUBLE);
        return static_cast<const double *>(data.values)[row];
    }

    double widened() const
    {
        int64_t number = static_cast<const int64_t *>(data.values)[row];
        bool is_invalid = data.invalid != nullptr && data.invalid[row] != 0;
        if (is_invalid && data.invalid[row] == GRAFT_MISSING)
            return NAN;
        if (is_invalid || !is_exact_as_double(number))
            fail(PyExc_ValueError, "the %s property '%s' is too large here for a float to hold it",
                 element_name(element), checked_property(element, label, property).name);
        return static_cast<double>(number);
    }

    std::string as_text() const
    {
        require(GRAFT_COLUMN_TEXT);
        return std::string(text_at(data, row));
    }
};

/* `request` asks the host for the column, unless another thread has. */
template <class Request> void fetch_column(Column &column, Request request)
{
    if (acquired(column.is_fetched))
        return;
    FirstUse first_use;
    if (column.is_fetched)
        return;
    request();
    if (column.data.type == GRAFT_COLUMN_FAILED)
        fail_host();
    if (column.data.type == GRAFT_COLUMN_INT && column.data.invalid == nullptr)
        publish(column.ints, static_cast<const int64_t *>(column.data.values));
    if (column.data.type == GRAFT_COLUMN_DOUBLE)
        publish(column.doubles, static_cast<const double *>(column.data.values));
    publish(column.is_fetched, true);
}

/* Lets inline code read a column of integers as doubles, if every row is one. */
void widen_column(Column &column, int64_t rows)
{
    FirstUse first_use;
    if (!column.tried_widening && column.ints != nullptr &&
        std::all_of(column.ints, column.ints + rows, is_exact_as_double))
        publish<const double *>(
            column.doubles,
            storage.widened_columns.emplace_back(column.ints, column.ints + rows).data());
    publish(column.tried_widening, true);
}

Cell vertex_cell(Vertex v, int64_t property)
{
    v.require_inner("properties");
    int64_t label = v.label_id();
    checked_property(VERTEX, label, property);
    Column &column = storage.vertex_columns[label][property];
    fetch_column(column, [&] {
        graph.host->vertex_column(graph.host->self, label, property, &column.data);
    });
    return {VERTEX, label, property, v.index - storage.starts[label], column.data};
}

Cell edge_cell(const Adjacency &adjacency, int64_t position, int64_t property)
{
    checked_property(EDGE, adjacency.label, property);
    Column &column = adjacency.columns[property];
    fetch_column(column, [&] {
        graph.host->edge_column(graph.host->self, adjacency.label, adjacency.incoming, property,
                                &column.data);
    });
    return {EDGE, adjacency.label, property, position, column.data};
}

void number_vertices(const GraftHost &host)
{
    storage.starts.push_back(0);
    for (uint32_t label = 0; label < host.vertex_label_count; label++)
        storage.starts.push_back(storage.starts.back() + host.vertex_labels[label].inner_count);
    graph.inner_count = storage.starts.back();
    for (uint32_t label = 0; label < host.vertex_label_count; label++)
        storage.starts.push_back(storage.starts.back() + host.vertex_labels[label].outer_count);
    graph.known_count = graph.vertex_count = storage.starts.back();
    graph.starts = storage.starts.data();
}

} // namespace

void open_graph(const GraftHost &host)
{
    close_graph();
    graph.host = &host;
    number_vertices(host);
    for (uint32_t label = 0; label < host.vertex_label_count; label++)
        storage.vertex_columns.emplace_back(host.vertex_labels[label].property_count);
    for (uint32_t label = 0; label < host.edge_label_count; label++) {
        for (bool incoming : {false, true}) {
            auto &columns =
                storage.edge_columns.emplace_back(host.edge_labels[label].property_count);
            storage.adjacencies.push_back({{}, label, incoming, columns.size(), columns.data()});
        }
    }
    graph.edge_label_count = host.edge_label_count;
    graph.adjacencies = storage.adjacencies.data();
}

void close_graph()
{
    graph = {};
    storage = {};
    drop_ids();
}

void fail_host()
{
    fail(PyExc_RuntimeError, "the engine could not supply the graph's data");
}

std::string_view text_at(const GraftColumn &column, int64_t row)
{
    const int64_t *offsets = static_cast<const int64_t *>(column.values) + row;
    return {column.text + offsets[0], static_cast<size_t>(offsets[1] - offsets[0])};
}

PropertyName property_name(const std::string &name)
{
    std::lock_guard lock(property_names_mutex);
    auto [entry, is_new] = storage.property_names.try_emplace(name);
    if (is_new) {
        entry->second.name = name;
        for (Element element : {VERTEX, EDGE}) {
            for (int64_t label = 0; label < label_count(element); label++)
                entry->second.ids[element].push_back(find_property(element, label, name));
        }
    }
    return {&entry->second};
}

void Vertex::require_known() const
{
    if (index >= graph.known_count)
        fail(PyExc_ValueError, "the vertex was declared, but no lookup has found one");
}

int64_t Vertex::fid() const
{
    return address_of(*this).fid;
}

int64_t Vertex::label_id() const
{
    require_known();
    if (index >= graph.vertex_count)
        return graph.foreign[index - graph.vertex_count].label;
    auto run = std::upper_bound(storage.starts.begin(), storage.starts.end(), index) -
               storage.starts.begin() - 1;
    return is_inner() ? run : run - label_count(VERTEX);
}

std::string Vertex::label() const
{
    return label_name(VERTEX, label_id());
}

int64_t Vertex::get_int(int64_t property) const
{
    return vertex_cell(*this, property).as_int();
}

double Vertex::get_double(int64_t property) const
{
    return vertex_cell(*this, property).as_double();
}

std::string Vertex::get_str(int64_t property) const
{
    return vertex_cell(*this, property).as_text();
}

void Vertex::fail_remote(Vertex v, const char *what)
{
    Gil gil;
    fail(PyExc_RuntimeError, "vertex %U belongs to another fragment, which holds its %s",
         to_object(v.id()).get(), what);
}

void Vertex::fetch_edges(Vertex v, int64_t label, bool incoming)
{
    checked_label(EDGE, label);
    /* An outer vertex's edges here are only a part of them. */
    v.require_inner("edges");
    fetch_adjacency(label, incoming);
}

const Adjacency &fetch_adjacency(int64_t label, bool incoming)
{
    FirstUse first_use;
    Adjacency &adjacency = graph.adjacencies[2 * label + incoming];
    if (adjacency.data.offsets != nullptr)
        return adjacency;
    GraftAdjacency data{};
    graph.host->adjacency(graph.host->self, label, incoming, &data);
    if (data.offsets == nullptr)
        fail_host();
    adjacency.edge_count = data.offsets[graph.vertex_count];
    adjacency.data.targets = data.targets;
    publish(adjacency.data.offsets, data.offsets);
    return adjacency;
}

int64_t Edge::fetch_int(const Adjacency &adjacency, int64_t position, int64_t property)
{
    return edge_cell(adjacency, position, property).as_int();
}

double Edge::fetch_double(const Adjacency &adjacency, int64_t position, int64_t property)
{
    Cell cell = edge_cell(adjacency, position, property);
    if (!acquired(adjacency.columns[property].tried_widening))
        widen_column(adjacency.columns[property], adjacency.edge_count);
    return cell.as_double();
}

std::string Edge::get_str(int64_t property) const
{
    return edge_cell(*adjacency, position, property).as_text();
}

std::string get_config(const std::string &key)
{
    FirstUse first_use; /* the host reuses its answer's memory */
    GraftBytes name{key.data(), static_cast<int64_t>(key.size())}, value{};
    graph.host->config(graph.host->self, &name, &value);
    if (value.data == nullptr)
        fail_host();
    return {value.data, static_cast<size_t>(value.size)};
}

Vertices nodes(int64_t label)
{
    const GraftLabel &entry = checked_label(VERTEX, label);
    return {storage.starts[label], entry.inner_count, storage.starts[label_count(VERTEX) + label],
            entry.outer_count};
}

Vertices inner_nodes(int64_t label)
{
    Vertices vertices = nodes(label);
    vertices.outer_count = 0;
    return vertices;
}

Vertices outer_nodes(int64_t label)
{
    Vertices vertices = nodes(label);
    vertices.inner_count = 0;
    return vertices;
}

Address address_of(Vertex v)
{
    auto label = static_cast<uint32_t>(v.label_id());
    if (v.is_inner())
        return {graph.host->fid, label, v.index - storage.starts[label]};
    if (!v.is_outer())
        return graph.foreign[v.index - graph.vertex_count];
    size_t outer = v.index - graph.inner_count;
    return {graph.host->outer_fids[outer], label, graph.host->outer_offsets[outer]};
}

} // namespace graft
