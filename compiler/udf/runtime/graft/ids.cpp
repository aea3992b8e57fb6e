/* The ids of vertices, and vertices by id. */
#include "dict.h"
#include "schema.h"

#include <atomic>

namespace graft
{
namespace
{

struct IdStorage {
    GraftColumn column{};
    bool is_fetched = false;
    bool ascends = false;
    std::vector<uint32_t> slots; /* open addressing: a vertex's index, or none */
    bool is_indexed = false;
} id_storage;

/* Most programs look up a few sources, which a search finds sooner than an index is built. */
constexpr int scans_before_indexing = 8, bisections_before_indexing = 4096;
std::atomic<int> scan_count;

std::string_view text_id(Vertex v)
{
    return text_at(id_storage.column, v.index);
}

size_t home_slot(int64_t number, std::string_view text, size_t size)
{
    return (ids_are_numbers() ? hash_of(number) >> 24 : std::hash<std::string_view>{}(text)) &
           (size - 1);
}

void index_ids()
{
    FirstUse first_use;
    if (id_storage.is_indexed)
        return;
    size_t size = 2;
    while (size < 2 * size_t{graph.known_count})
        size *= 2;
    id_storage.slots.assign(size, Vertex{}.index);
    bool are_numbers = ids_are_numbers();
    for (Vertex v{0}; v.index < graph.known_count; v.index++) {
        size_t slot = are_numbers ? home_slot(graph.int_ids[v.index], {}, size)
                                  : home_slot(0, text_id(v), size);
        while (id_storage.slots[slot] != Vertex{}.index)
            slot = (slot + 1) & (size - 1);
        id_storage.slots[slot] = v.index;
    }
    publish(id_storage.is_indexed, true);
}

std::pair<uint32_t, uint32_t> possible_places(int64_t number)
{
    if (!id_storage.ascends)
        return {0, graph.known_count};
    const int64_t *ids = graph.int_ids;
    auto [first, end] = std::equal_range(ids, ids + graph.known_count, number);
    return {first - ids, end - ids};
}

/* Several labels may have the id. */
template <class Visit> void each_with_id(int64_t number, std::string_view text, Visit visit)
{
    const int64_t *numbers = ids_are_numbers() ? graph.int_ids : nullptr;
    auto offer = [&](Vertex v) {
        if (numbers != nullptr ? numbers[v.index] == number : text_id(v) == text)
            visit(v);
    };
    if (!acquired(id_storage.is_indexed)) {
        if (scan_count++ <
            (id_storage.ascends ? bisections_before_indexing : scans_before_indexing)) {
            auto [first, end] = possible_places(number);
            for (uint32_t index = first; index < end; index++)
                offer({index});
            return;
        }
        index_ids();
    }
    const std::vector<uint32_t> &slots = id_storage.slots;
    for (size_t slot = home_slot(number, text, slots.size()); slots[slot] != Vertex{}.index;
         slot = (slot + 1) & (slots.size() - 1))
        offer({slots[slot]});
}

Vertex find_in_label(int64_t label, const std::string &text)
{
    checked_label(VERTEX, label);
    Id id = make_id(text);
    Vertex found;
    if (id.is_number || !ids_are_numbers())
        each_with_id(id.number, text, [&](Vertex v) {
            if (v.index < graph.vertex_count && v.label_id() == label)
                found = v;
        });
    return found;
}

[[noreturn]] void fail_id(PyObject *type, const char *format, const std::string &id)
{
    Gil gil;
    fail(type, format, to_object(id).get());
}

constexpr const char *no_such_id = "no vertex has the id %U";

Vertex only_with_id(int64_t number, std::string_view text)
{
    Vertex found;
    int count = 0;
    each_with_id(number, text, [&](Vertex v) {
        found = v;
        count++;
    });
    if (count != 1)
        fail_id(count == 0 ? PyExc_KeyError : PyExc_ValueError,
                count == 0 ? no_such_id : "vertices of several labels have the id %U",
                ids_are_numbers() ? int_text(number) : std::string(text));
    return found;
}

bool assign_if(bool wanted, Vertex v, Vertex &found)
{
    if (wanted)
        found = v;
    return wanted;
}

} // namespace

void set_ids(const GraftColumn &column)
{
    id_storage.column = column;
    if (column.type == GRAFT_COLUMN_INT) {
        const auto *ids = static_cast<const int64_t *>(column.values);
        id_storage.ascends = std::is_sorted(ids, ids + graph.known_count);
        publish(graph.int_ids, ids);
    }
    publish(id_storage.is_fetched, true);
}

void drop_ids()
{
    id_storage = {};
    scan_count = 0;
}

bool ids_are_numbers()
{
    if (!acquired(id_storage.is_fetched)) {
        FirstUse first_use;
        if (!id_storage.is_fetched) {
            GraftColumn column{};
            graph.host->ids(graph.host->self, &column);
            if (column.type == GRAFT_COLUMN_FAILED)
                fail_host();
            set_ids(column);
        }
    }
    return id_storage.column.type == GRAFT_COLUMN_INT;
}

Id make_id(const std::string &text)
{
    Id id{text};
    id.is_number = parse_canonical_int(text, id.number);
    return id;
}

std::string Vertex::id() const
{
    require_known();
    return ids_are_numbers() ? int_text(graph.int_ids[index]) : std::string(text_id(*this));
}

int64_t Vertex::parse_id(Vertex v)
{
    return parse_int(v.id());
}

bool Vertex::has_text_id(Vertex v, const std::string &text)
{
    v.require_known();
    return ids_are_numbers() ? v.id() == text : text_id(v) == text;
}

/* UTF-8 sorts as its characters do. */
bool Vertex::precedes(Vertex a, Vertex b)
{
    a.require_known();
    b.require_known();
    if (ids_are_numbers() ? graph.int_ids[a.index] == graph.int_ids[b.index]
                          : text_id(a) == text_id(b))
        return a.label_id() < b.label_id();
    return ids_are_numbers() ? graph.int_ids[a.index] < graph.int_ids[b.index]
                             : text_id(a) < text_id(b);
}

Vertex vertex_with_number(int64_t id)
{
    return ids_are_numbers() ? only_with_id(id, {}) : only_with_id(0, int_text(id));
}

Vertex vertex_with_id(const std::string &id)
{
    int64_t number = 0;
    if (ids_are_numbers() && !parse_canonical_int(id, number))
        fail_id(PyExc_KeyError, no_such_id, id);
    return only_with_id(number, id);
}

bool get_node(int64_t label, const std::string &id, Vertex &found)
{
    Vertex v = find_in_label(label, id);
    return assign_if(v != Vertex{}, v, found);
}

bool get_inner_node(int64_t label, const std::string &id, Vertex &found)
{
    Vertex v = find_in_label(label, id);
    return assign_if(v.is_inner(), v, found);
}

bool get_outer_node(int64_t label, const std::string &id, Vertex &found)
{
    Vertex v = find_in_label(label, id);
    return assign_if(v.is_outer(), v, found);
}

} // namespace graft
