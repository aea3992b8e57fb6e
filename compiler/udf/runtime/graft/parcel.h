/* The bytes that one fragment sends another at the end of a round. Both run the same library, so
 * values travel as they lie in memory. */
#ifndef GRAFT_PARCEL_H
#define GRAFT_PARCEL_H
#include "graph.h"

#include <cstring>

namespace GRAFT_PRIVATE graft
{

struct Parcel {
    std::string bytes;

    template <class T> void put(const T &value)
    {
        bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
    }
    void put(const std::string &text)
    {
        put(text.size());
        bytes += text;
    }
};

using Parcels = std::vector<Parcel>; /* by destination */

/* Starts an entry about an outer vertex, in the parcel for its owner. */
inline Parcel &entry_for(Parcels &parcels, Vertex outer)
{
    Parcel &parcel = parcels[outer.fid()];
    parcel.put(address_of(outer));
    return parcel;
}

class ParcelReader
{
  public:
    explicit ParcelReader(GraftBytes bytes) : next(bytes.data), end(bytes.data + bytes.size) {}

    bool at_end() const { return next == end; }
    Vertex take_vertex() { return vertex_at(take<Address>()); }

    template <class T> T take()
    {
        if constexpr (std::is_same_v<T, std::string>) {
            auto size = take<size_t>();
            next += size;
            return {next - size, size};
        } else {
            T value;
            std::memcpy(&value, next, sizeof value);
            next += sizeof value;
            return value;
        }
    }

  private:
    const char *next, *end;
};

} // namespace graft
#endif
