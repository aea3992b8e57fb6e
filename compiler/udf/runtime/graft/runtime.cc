/* The runtime as one translation unit. GraphScope compiles each .cc of a bundle at every load, and
 * would otherwise parse the same headers once for each of these. */
#include "aggregators.cpp"
#include "containers.cpp"
#include "embedded.cpp"
#include "errors.cpp"
#include "graph.cpp"
#include "mailbox.cpp"
#include "numbers.cpp"
#include "pie.cpp"
#include "pregel.cpp"
#include "query.cpp"
#include "schema.cpp"
#include "values.cpp"
