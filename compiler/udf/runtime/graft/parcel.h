/* The bytes that one fragment sends another at the end of a round. Both run the same library, so
 * numbers travel as they lie in memory. */
#ifndef GRAFT_PARCEL_H
#define GRAFT_PARCEL_H
#include "copies.h"

#include <cstring>

namespace GRAFT_PRIVATE graft
{

struct Parcel {
    std::string bytes;

    template <class T> void put(const T &value)
    {
        if constexpr (std::is_same_v<T, std::string>) {
            put(value.size());
            bytes += value;
        } else if constexpr (std::is_same_v<T, Vertex>) {
            put(address_of(value));
        } else if constexpr (std::is_same_v<T, Held>) {
            put(value.pickled());
        } else if constexpr (has_parts<T>) {
            put_parts(value);
        } else {
            bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
        }
    }

  private:
    template <class T> void put_parts(const T &value)
    {
        if constexpr (is_optional<T>)
            put(value.is_present);
        else if constexpr (is_list<T> || is_dict<T>)
            put(value.size());
        each_part(value, [&](const auto &part) { put(part); });
    }
};

using Parcels = std::vector<Parcel>; /* by destination */

/* Starts an entry about another fragment's vertex, in the parcel for its owner. */
inline Parcel &entry_for(Parcels &parcels, Vertex remote)
{
    Address address = address_of(remote);
    Parcel &parcel = parcels[address.fid];
    parcel.put(address.label);
    parcel.put(address.offset);
    return parcel;
}

class ParcelReader
{
  public:
    explicit ParcelReader(GraftBytes bytes) : next(bytes.data), end(bytes.data + bytes.size) {}

    bool at_end() const { return next == end; }
    /* The vertex that entry_for was given. */
    Vertex take_subject()
    {
        auto label = take<uint32_t>();
        return {graph.starts[label] + take<uint32_t>()};
    }

    template <class T> T take()
    {
        T value{};
        fill(value);
        return value;
    }

  private:
    template <class T> void fill(T &value)
    {
        if constexpr (std::is_same_v<T, std::string>) {
            auto size = take<size_t>();
            value.assign(std::exchange(next, next + size), size);
        } else if constexpr (std::is_same_v<T, Vertex>) {
            value = vertex_at(take<Address>());
        } else if constexpr (std::is_same_v<T, Held>) {
            value = Held::unpickled(take<std::string>());
        } else if constexpr (is_dict<T>) {
            fill_dict(value);
        } else if constexpr (has_parts<T>) {
            fill_parts(value);
        } else {
            std::memcpy(&value, std::exchange(next, next + sizeof value), sizeof value);
        }
    }

    template <class T> void fill_parts(T &value)
    {
        if constexpr (is_optional<T>)
            fill(value.is_present);
        if constexpr (is_reference<T>)
            value.shared.create();
        if constexpr (is_list<T>)
            value.shared.storage().resize(take<int64_t>());
        each_part(value, [&](auto &part) { fill(part); });
    }

    template <class K, class V> void fill_dict(Dict<K, V> &dict)
    {
        dict = Dict<K, V>::create();
        for (auto count = take<int64_t>(); count > 0; count--) {
            auto key = take<K>();
            dict.set(key, take<V>());
        }
    }

    const char *next, *end;
};

} // namespace graft
#endif
