/* Stands in for GraphScope's frame when the library is built for a host that calls the functions
 * of embedded.cpp. */
#ifndef GRAFT_EMBEDDED_H
#define GRAFT_EMBEDDED_H
#include "query.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the frame's names */
using _VD_TYPE = void;
using _MD_TYPE = void;
/* NOLINTEND(bugprone-reserved-identifier) */

namespace python_grape
{
using Fragment = const GraftHost;
template <class, class> struct Context {
};
} // namespace python_grape

namespace GRAFT_PRIVATE graft
{

inline void enter(const GraftHost &host, python_grape::Context<void, void> & /* unused */,
                  FragmentFunction start, FragmentFunction end)
{
    start_query(host, start, end);
}

} // namespace graft
#endif
