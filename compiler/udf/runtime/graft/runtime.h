/* Everything that graft.pxd declares. */
#ifndef GRAFT_RUNTIME_H
#define GRAFT_RUNTIME_H
#include "aggregators.h"
#include "pie.h"
#include "pregel.h"
#include "random.h"
#include "schema.h"

/* CPython rounds a product before it adds to it. A bundle cannot choose GraphScope's flags. */
#if defined(__FP_FAST_FMA) && !defined(GRAFT_EMBEDDED) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#endif

#endif
