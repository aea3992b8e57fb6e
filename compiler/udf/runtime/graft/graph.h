/* One fragment of the graph, and the handles through which a program reads it. Each accessor
 * checks its arguments: the common case inline, and the rest in graph.cpp. */
#ifndef GRAFT_GRAPH_H
#define GRAFT_GRAPH_H
#include "host.h"
#include "threads.h"

#include <string_view>
#include <vector>

namespace GRAFT_PRIVATE graft
{

enum Element {
    VERTEX,
    EDGE,
};

/* A property's values, fetched from the host when they are first read. */
struct Column {
    const int64_t *ints = nullptr; /* set only when every row may be read unchecked */
    const double *doubles = nullptr;
    bool is_fetched = false, tried_widening = false;
    GraftColumn data{};
};

/* The edges of one label in one direction. */
struct Adjacency {
    GraftAdjacency data{};
    uint32_t label = 0;
    bool incoming = false;
    uint64_t column_count = 0;
    Column *columns = nullptr;
    int64_t edge_count = 0;
};

/* A vertex's fragment, and its place there among the inner vertices of its label. */
struct Address {
    uint32_t fid, label, offset;
};

/* The part of the fragment's state that inline code reads. Its vertices are numbered inner ones
 * first, then outer ones, then the foreign ones of directory.h. */
struct Graph {
    const GraftHost *host = nullptr;
    uint32_t inner_count = 0, vertex_count = 0, known_count = 0;
    const uint32_t *starts = nullptr; /* of each label's inner vertices, then of its outer ones */
    const Address *foreign = nullptr;
    uint64_t edge_label_count = 0;
    Adjacency *adjacencies = nullptr; /* per edge label: outgoing, then incoming */
    const int64_t *int_ids = nullptr; /* once fetched, if ids are integers */
    int64_t superstep = 0;
};
extern Graph graph;

void open_graph(const GraftHost &host);
void close_graph();
[[noreturn]] void fail_host();
const Adjacency &fetch_adjacency(int64_t label, bool incoming);
std::string_view text_at(const GraftColumn &column, int64_t row);

bool ids_are_numbers();
/* The column has a row for each known vertex. */
void set_ids(const GraftColumn &column);
void drop_ids();

struct Id {
    std::string text;
    int64_t number = 0;
    bool is_number = false;
};
Id make_id(const std::string &text);

struct PropertyName {
    struct Resolved {
        std::string name;
        std::vector<int64_t> ids[2]; /* by Element, then by label; -1 where there is none */
    };
    const Resolved *resolved = nullptr;

    int64_t in(Element element, int64_t label) const
    {
        int64_t id = resolved->ids[element][label];
        if (GRAFT_UNLIKELY(id < 0))
            fail_unknown(element, label);
        return id;
    }
    [[noreturn, gnu::cold]] void fail_unknown(Element element, int64_t label) const;
};
PropertyName property_name(const std::string &name);

struct Edges;

struct Vertex {
    uint32_t index = UINT32_MAX;

    bool operator==(Vertex other) const { return index == other.index; }
    bool operator!=(Vertex other) const { return index != other.index; }
    bool operator<(Vertex other) const
    {
        if (has_int_id() && other.has_int_id() && id_as_int() != other.id_as_int())
            return id_as_int() < other.id_as_int();
        return index != other.index && precedes(*this, other);
    }
    bool is_inner() const { return index < graph.inner_count; }
    bool is_outer() const { return !is_inner() && index < graph.vertex_count; }

    int64_t fid() const;
    std::string id() const;
    int64_t id_as_int() const { return has_int_id() ? graph.int_ids[index] : parse_id(*this); }
    bool has_id(const Id &id) const
    {
        return has_int_id() ? graph.int_ids[index] == id.number && id.is_number
                            : has_text_id(*this, id.text);
    }
    int64_t label_id() const;
    std::string label() const;
    int64_t property_id(PropertyName name) const { return name.in(VERTEX, label_id()); }
    int64_t get_int(int64_t property) const;
    double get_double(int64_t property) const;
    std::string get_str(int64_t property) const;
    inline Edges outgoing_edges(int64_t label) const;
    inline Edges incoming_edges(int64_t label) const;
    inline void vote_to_halt() const; /* in pregel.h */

    void require_known() const;
    void require_inner(const char *what) const
    {
        if (GRAFT_UNLIKELY(!is_inner()))
            fail_remote(*this, what);
    }

    /* The slow paths take the vertex by value, so that it can stay in a register. */
    [[noreturn, gnu::cold]] static void fail_remote(Vertex v, const char *what);

  private:
    bool has_int_id() const
    {
        return acquired(graph.int_ids) != nullptr && index < graph.known_count;
    }
    static bool precedes(Vertex a, Vertex b);
    inline Edges edges(int64_t label, bool incoming) const;
    static int64_t parse_id(Vertex v);
    static bool has_text_id(Vertex v, const std::string &text);
    [[gnu::cold]] static void fetch_edges(Vertex v, int64_t label, bool incoming);
};

struct Edge {
    const Adjacency *adjacency = nullptr;
    int64_t position = 0;
    Vertex target;

    bool operator==(const Edge &other) const
    {
        return adjacency == other.adjacency && position == other.position;
    }
    Vertex vertex() const { return target; }
    int64_t property_id(PropertyName name) const { return name.in(EDGE, adjacency->label); }
    int64_t get_int(int64_t property) const
    {
        if (GRAFT_UNLIKELY(!has(property) ||
                           acquired(adjacency->columns[property].ints) == nullptr))
            return fetch_int(*adjacency, position, property);
        return adjacency->columns[property].ints[position];
    }
    double get_double(int64_t property) const
    {
        if (GRAFT_UNLIKELY(!has(property) ||
                           acquired(adjacency->columns[property].doubles) == nullptr))
            return fetch_double(*adjacency, position, property);
        return adjacency->columns[property].doubles[position];
    }
    std::string get_str(int64_t property) const;

  private:
    bool has(int64_t property) const
    {
        return static_cast<uint64_t>(property) < adjacency->column_count;
    }
    [[gnu::cold]] static int64_t fetch_int(const Adjacency &, int64_t position, int64_t property);
    [[gnu::cold]] static double fetch_double(const Adjacency &, int64_t position, int64_t property);
};

struct Edges {
    const Adjacency *adjacency = nullptr;
    const uint32_t *targets = nullptr;
    int64_t first = 0, count = 0;
    Vertex owner;

    int64_t size() const { return count; }
    Edge at(int64_t index) const { return {adjacency, first + index, {targets[first + index]}}; }
};

inline Edges Vertex::edges(int64_t label, bool incoming) const
{
    if (GRAFT_UNLIKELY(static_cast<uint64_t>(label) >= graph.edge_label_count || !is_inner() ||
                       acquired(graph.adjacencies[2 * label + incoming].data.offsets) == nullptr))
        fetch_edges(*this, label, incoming);
    const Adjacency &adjacency = graph.adjacencies[2 * label + incoming];
    const int64_t *offsets = adjacency.data.offsets + index;
    return {&adjacency, adjacency.data.targets, offsets[0], offsets[1] - offsets[0], *this};
}

inline Edges Vertex::outgoing_edges(int64_t label) const
{
    return edges(label, false);
}

inline Edges Vertex::incoming_edges(int64_t label) const
{
    return edges(label, true);
}

/* Some inner vertices of one label, then some outer ones. */
struct Vertices {
    uint32_t inner_first = 0, inner_count = 0, outer_first = 0, outer_count = 0;

    int64_t size() const { return int64_t{inner_count} + outer_count; }
    Vertex at(int64_t index) const
    {
        auto i = static_cast<uint32_t>(index);
        return {i < inner_count ? inner_first + i : outer_first + (i - inner_count)};
    }
};

inline int64_t superstep()
{
    return graph.superstep;
}

inline int64_t fid()
{
    return graph.host->fid;
}

inline int64_t fnum()
{
    return graph.host->fnum;
}

inline int64_t total_vertices()
{
    return graph.host->total_vertices;
}

std::string get_config(const std::string &key);
Vertices nodes(int64_t label);
Vertices inner_nodes(int64_t label);
Vertices outer_nodes(int64_t label);
bool get_node(int64_t label, const std::string &id, Vertex &found);
bool get_inner_node(int64_t label, const std::string &id, Vertex &found);
bool get_outer_node(int64_t label, const std::string &id, Vertex &found);

/* Among all labels: a KeyError if there is none, and a ValueError if there are several. */
Vertex vertex_with_id(const std::string &id);
Vertex vertex_with_number(int64_t id);

Address address_of(Vertex v);
Vertex vertex_at(Address address);

} // namespace graft
#endif
