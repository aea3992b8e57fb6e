#include "directory.h"

#include "columns.h"
#include "schema.h"

namespace graft
{
namespace
{

struct Directory {
    std::vector<std::vector<Vertex>> vertices; /* by fragment and label, then by offset */
    std::vector<Address> foreign;
    std::vector<int64_t> numbers;
    TextColumn texts;
} directory;

std::vector<Vertex> &vertices_of(uint32_t fid, uint32_t label)
{
    return directory.vertices[fid * label_count(VERTEX) + label];
}

void enter_own_vertices()
{
    directory.vertices.resize(fnum() * label_count(VERTEX));
    for (Vertex v{0}; v.index < graph.vertex_count; v.index++) {
        Address address = address_of(v);
        std::vector<Vertex> &vertices = vertices_of(address.fid, address.label);
        vertices.resize(std::max(vertices.size(), size_t{address.offset} + 1));
        vertices[address.offset] = v;
        if (ids_are_numbers())
            directory.numbers.push_back(v.id_as_int());
        else
            directory.texts.append(v.id());
    }
}

void enter_label(ParcelReader &parcel, uint32_t fid, uint32_t label)
{
    std::vector<Vertex> &vertices = vertices_of(fid, label);
    vertices.resize(parcel.take<uint32_t>());
    for (uint32_t offset = 0; offset < vertices.size(); offset++) {
        int64_t number = ids_are_numbers() ? parcel.take<int64_t>() : 0;
        std::string text = ids_are_numbers() ? "" : parcel.take<std::string>();
        if (vertices[offset] != Vertex{})
            continue;
        vertices[offset].index = graph.vertex_count + directory.foreign.size();
        directory.foreign.push_back({fid, label, offset});
        if (ids_are_numbers())
            directory.numbers.push_back(number);
        else
            directory.texts.append(text);
    }
}

} // namespace

void pack_directory(Parcels &parcels)
{
    if (total_vertices() >= UINT32_MAX)
        fail(PyExc_OverflowError, "to send vertices, a graph must have fewer than 2**32");
    Parcel own;
    for (int64_t label = 0; label < label_count(VERTEX); label++) {
        Vertices inner = inner_nodes(label);
        own.put(inner.inner_count);
        for (int64_t i = 0; i < inner.size(); i++) {
            if (ids_are_numbers())
                own.put(inner.at(i).id_as_int());
            else
                own.put(inner.at(i).id());
        }
    }
    for (Parcel &parcel : parcels)
        parcel.bytes += own.bytes;
}

void unpack_directory(std::vector<ParcelReader> &received)
{
    enter_own_vertices();
    for (uint32_t fid = 0; fid < received.size(); fid++) {
        for (uint32_t label = 0; label < label_count(VERTEX); label++)
            enter_label(received[fid], fid, label);
    }
    graph.foreign = directory.foreign.data();
    graph.known_count = graph.vertex_count + directory.foreign.size();
    set_ids(ids_are_numbers()
                ? GraftColumn{GRAFT_COLUMN_INT, directory.numbers.data(), nullptr, nullptr}
                : directory.texts.column());
}

void drop_directory()
{
    directory = {};
}

Vertex vertex_at(Address address)
{
    if (address.fid == fid())
        return inner_nodes(address.label).at(address.offset);
    if (directory.vertices.empty())
        fail(PyExc_SystemError, "a vertex has reached a fragment that does not know it");
    return vertices_of(address.fid, address.label)[address.offset];
}

} // namespace graft
