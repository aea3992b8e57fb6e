/* Runs one order on a worker, and tells what became of it. */
#ifndef SERVICE_DISPATCH_H
#define SERVICE_DISPATCH_H
#include "service/pool.h"

/* Blocks. Returns a new reference, or NULL and a problem. */
Entry *dispatch_order(Pool *pool, const Config *config, const Order *order, Problem *problem);
#endif
