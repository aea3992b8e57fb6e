/* The bytes that one fragment sends another at the end of a round. Both run the same library, so
 * numbers travel as they lie in memory. */
#ifndef GRAFT_PARCEL_H
#define GRAFT_PARCEL_H
#include "copies.h"

#include <cstring>

namespace GRAFT_PRIVATE graft
{

/* In a value that can repeat a container, a number precedes each: its place among the value's
 * containers. Its items follow only the first time. */
class Parcel
{
  public:
    std::string bytes;

    template <class T> void put(const T &value)
    {
        if constexpr (can_repeat<T>) {
            Visited<size_t> places;
            put_part(value, &places);
        } else {
            put_part(value, nullptr);
        }
    }

  private:
    template <class T> void put_part(const T &value, Visited<size_t> *places)
    {
        if constexpr (std::is_same_v<T, std::string>) {
            put(value.size());
            bytes += value;
        } else if constexpr (std::is_same_v<T, Vertex>) {
            put(address_of(value));
        } else if constexpr (std::is_same_v<T, Held>) {
            put(value.pickled());
        } else if constexpr (has_parts<T>) {
            put_parts(value, places);
        } else {
            bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
        }
    }

    template <class T> void put_parts(const T &value, Visited<size_t> *places)
    {
        if constexpr (is_reference<T>) {
            if (places != nullptr && !put_place(value.shared.box(), *places))
                return;
        }
        if constexpr (is_optional<T>)
            put(value.is_present);
        else if constexpr (is_list<T> || is_dict<T>)
            put(value.size());
        each_part(value, [&](const auto &part) { put_part(part, places); });
    }

    /* Returns whether the container is new. */
    bool put_place(const AnyBox *box, Visited<size_t> &places)
    {
        const size_t *earlier = places.find(box);
        put(earlier != nullptr ? *earlier : places.size());
        if (earlier == nullptr)
            places.add(box, places.size());
        return earlier == nullptr;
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
        Containers earlier;
        fill(value, can_repeat<T> ? &earlier : nullptr);
        return value;
    }

  private:
    using Containers = std::vector<AnyBox *>;

    template <class T> void fill(T &value, Containers *earlier)
    {
        if constexpr (std::is_same_v<T, std::string>) {
            auto size = take<size_t>();
            value.assign(std::exchange(next, next + size), size);
        } else if constexpr (std::is_same_v<T, Vertex>) {
            value = vertex_at(take<Address>());
        } else if constexpr (std::is_same_v<T, Held>) {
            value = Held::unpickled(take<std::string>());
        } else if constexpr (is_reference<T>) {
            fill_container(value, earlier);
        } else if constexpr (has_parts<T>) {
            fill_parts(value, earlier);
        } else {
            std::memcpy(&value, std::exchange(next, next + sizeof value), sizeof value);
        }
    }

    template <class T> void fill_container(T &value, Containers *earlier)
    {
        if (earlier != nullptr) {
            if (auto place = take<size_t>(); place < earlier->size())
                return value.shared.share((*earlier)[place]);
        }
        value.shared.create();
        if (earlier != nullptr)
            earlier->push_back(value.shared.box());
        fill_parts(value, earlier);
    }

    template <class T> void fill_parts(T &value, Containers *earlier)
    {
        if constexpr (is_optional<T>)
            value.is_present = take<bool>();
        if constexpr (is_list<T>)
            value.shared.storage().resize(take<int64_t>());
        each_part(value, [&](auto &part) { fill(part, earlier); });
    }

    template <class K, class V> void fill_parts(Dict<K, V> &dict, Containers *earlier)
    {
        for (auto count = take<int64_t>(); count > 0; count--) {
            auto key = take<K>();
            V value{};
            fill(value, earlier);
            dict.set(key, value);
        }
    }

    const char *next, *end;
};

} // namespace graft
#endif
