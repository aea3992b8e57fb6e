/* Handles for the vertices that a fragment has no edge to. A program that sends vertices, or names
 * them by id, starts with a round in which each fragment tells the others its ids. */
#ifndef GRAFT_DIRECTORY_H
#define GRAFT_DIRECTORY_H
#include "parcel.h"

namespace GRAFT_PRIVATE graft
{

void pack_directory(Parcels &parcels);
/* Numbers the foreign vertices after the outer ones. */
void unpack_directory(std::vector<ParcelReader> &received);
void drop_directory();

} // namespace graft
#endif
