/* Turns a loop that sends one message along all the edges of a list into one call, which the
 * runtime serves much faster than a send for each edge:
 *
 *     for i in range(edges.size()):              if edges.size():
 *         edge = edges.at(i)               ->        edge = edges.at(edges.size() - 1)
 *         mailbox.send(edge.vertex(), x)             mailbox.send_to_all(edges, x)
 */
#ifndef COMPILER_UDF_BROADCAST_H
#define COMPILER_UDF_BROADCAST_H
#include "compiler/udf/tree.h"

void broadcast_unit(Arena *arena, const Unit *unit);
#endif
