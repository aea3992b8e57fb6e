#include "graph.h"

#include "numbers.h"
#include "schema.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>

namespace graft
{

Graph graph;

namespace
{

/* The vertices of one label by id. Most programs look up one source vertex, which a scan finds
 * sooner than an index can be built. */
struct IdIndex {
    static constexpr int scans_before_indexing = 16;
    int scans = 0;
    std::unordered_map<std::string_view, uint32_t> vertices;
};

struct GraphStorage {
    std::vector<uint32_t> starts; /* of each label's inner vertices, then of its outer ones */
    std::vector<Adjacency> adjacencies;
    std::vector<std::vector<Column>> edge_columns, vertex_columns;
    std::vector<std::vector<double>> widened_columns;
    GraftColumn ids{};
    std::vector<IdIndex> id_indexes;
    std::unordered_map<std::string, PropertyName::Resolved> property_names;
} storage;

[[noreturn]] void fail_host()
{
    fail(PyExc_RuntimeError, "the engine could not supply the graph's data");
}

void require_vertex(Vertex v)
{
    if (v.index >= graph.vertex_count)
        fail(PyExc_ValueError, "the vertex was declared, but no lookup has found one");
}

std::string_view text_at(const GraftColumn &column, int64_t row)
{
    const int64_t *offsets = static_cast<const int64_t *>(column.values) + row;
    return {column.text + offsets[0], static_cast<size_t>(offsets[1] - offsets[0])};
}

bool ids_are_numbers()
{
    if (storage.ids.type == GRAFT_COLUMN_FAILED) {
        graph.host->ids(graph.host->self, &storage.ids);
        if (storage.ids.type == GRAFT_COLUMN_FAILED)
            fail_host();
        if (storage.ids.type == GRAFT_COLUMN_INT)
            graph.int_ids = static_cast<const int64_t *>(storage.ids.values);
    }
    return storage.ids.type == GRAFT_COLUMN_INT;
}

std::string_view bytes_of(const int64_t &number)
{
    return {reinterpret_cast<const char *>(&number), sizeof number};
}

std::string_view id_bytes(Vertex v)
{
    return graph.int_ids != nullptr ? bytes_of(graph.int_ids[v.index])
                                    : text_at(storage.ids, v.index);
}

Vertex find_vertex(int64_t label, const std::string &text)
{
    Vertices candidates = nodes(label);
    Id id = make_id(text);
    if (ids_are_numbers() && !id.is_number)
        return {};
    std::string_view wanted = ids_are_numbers() ? bytes_of(id.number) : text;
    IdIndex &index = storage.id_indexes[label];
    if (index.scans < IdIndex::scans_before_indexing) {
        index.scans++;
        for (int64_t i = 0; i < candidates.size(); i++) {
            if (candidates.at(i).has_id(id))
                return candidates.at(i);
        }
        return {};
    }
    for (auto i = static_cast<int64_t>(index.vertices.size()); i < candidates.size(); i++)
        index.vertices.emplace(id_bytes(candidates.at(i)), candidates.at(i).index);
    auto entry = index.vertices.find(wanted);
    return entry == index.vertices.end() ? Vertex{} : Vertex{entry->second};
}

bool assign_if(bool wanted, Vertex v, Vertex &found)
{
    if (wanted)
        found = v;
    return wanted;
}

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

void accept_column(Column &column)
{
    if (column.data.type == GRAFT_COLUMN_FAILED)
        fail_host();
    if (column.data.type == GRAFT_COLUMN_INT && column.data.invalid == nullptr)
        column.ints = static_cast<const int64_t *>(column.data.values);
    if (column.data.type == GRAFT_COLUMN_DOUBLE)
        column.doubles = static_cast<const double *>(column.data.values);
}

/* Lets inline code read a column of integers as doubles, if every row is one. */
void widen(Column &column, int64_t rows)
{
    column.tried_widening = true;
    if (column.ints != nullptr && std::all_of(column.ints, column.ints + rows, is_exact_as_double))
        column.doubles =
            storage.widened_columns.emplace_back(column.ints, column.ints + rows).data();
}

Cell vertex_cell(Vertex v, int64_t property)
{
    v.require_inner("properties");
    int64_t label = v.label_id();
    checked_property(VERTEX, label, property);
    Column &column = storage.vertex_columns[label][property];
    if (column.data.type == GRAFT_COLUMN_FAILED) {
        graph.host->vertex_column(graph.host->self, label, property, &column.data);
        accept_column(column);
    }
    return {VERTEX, label, property, v.index - storage.starts[label], column.data};
}

Cell edge_cell(const Adjacency &adjacency, int64_t position, int64_t property)
{
    checked_property(EDGE, adjacency.label, property);
    Column &column = adjacency.columns[property];
    if (column.data.type == GRAFT_COLUMN_FAILED) {
        graph.host->edge_column(graph.host->self, adjacency.label, adjacency.incoming, property,
                                &column.data);
        accept_column(column);
    }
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
    graph.vertex_count = storage.starts.back();
}

} // namespace

void open_graph(const GraftHost &host)
{
    close_graph();
    graph.host = &host;
    number_vertices(host);
    storage.id_indexes.resize(host.vertex_label_count);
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
}

Id make_id(const std::string &text)
{
    Id id{text};
    id.is_number = parse_canonical_int(text, id.number);
    return id;
}

PropertyName property_name(const std::string &name)
{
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

int64_t Vertex::fid() const
{
    require_vertex(*this);
    return is_inner() ? graph.host->fid : graph.host->outer_fids[index - graph.inner_count];
}

std::string Vertex::id() const
{
    require_vertex(*this);
    return ids_are_numbers() ? int_text(graph.int_ids[index])
                             : std::string(text_at(storage.ids, index));
}

int64_t Vertex::parse_id(Vertex v)
{
    return parse_int(v.id());
}

bool Vertex::has_text_id(Vertex v, const std::string &text)
{
    require_vertex(v);
    return ids_are_numbers() ? v.id() == text : text_at(storage.ids, v.index) == text;
}

int64_t Vertex::label_id() const
{
    require_vertex(*this);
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
    fail(PyExc_RuntimeError, "vertex %U belongs to another fragment, which holds its %s",
         to_object(v.id()).get(), what);
}

void Vertex::fetch_edges(Vertex v, int64_t label, bool incoming)
{
    checked_label(EDGE, label);
    if (v.index >= graph.walkable_count)
        fail_remote(v, "edges");
    Adjacency &adjacency = graph.adjacencies[2 * label + incoming];
    graph.host->adjacency(graph.host->self, label, incoming, &adjacency.data);
    if (adjacency.data.offsets == nullptr)
        fail_host();
    adjacency.edge_count = adjacency.data.offsets[graph.vertex_count];
}

int64_t Edge::fetch_int(const Adjacency &adjacency, int64_t position, int64_t property)
{
    return edge_cell(adjacency, position, property).as_int();
}

double Edge::fetch_double(const Adjacency &adjacency, int64_t position, int64_t property)
{
    Cell cell = edge_cell(adjacency, position, property);
    if (!adjacency.columns[property].tried_widening)
        widen(adjacency.columns[property], adjacency.edge_count);
    return cell.as_double();
}

std::string Edge::get_str(int64_t property) const
{
    return edge_cell(*adjacency, position, property).as_text();
}

std::string get_config(const std::string &key)
{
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

bool get_node(int64_t label, const std::string &id, Vertex &found)
{
    Vertex v = find_vertex(label, id);
    return assign_if(v != Vertex{}, v, found);
}

bool get_inner_node(int64_t label, const std::string &id, Vertex &found)
{
    Vertex v = find_vertex(label, id);
    return assign_if(v.is_inner(), v, found);
}

bool get_outer_node(int64_t label, const std::string &id, Vertex &found)
{
    Vertex v = find_vertex(label, id);
    return assign_if(v.is_outer(), v, found);
}

Address address_of(Vertex outer)
{
    return {static_cast<uint32_t>(outer.label_id()),
            graph.host->outer_offsets[outer.index - graph.inner_count]};
}

Vertex vertex_at(Address address)
{
    return {storage.starts[address.label] + address.offset};
}

} // namespace graft
