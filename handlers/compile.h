/* What the two POST routes share: find the result in the cache, or have a worker compute it. */
#ifndef HANDLERS_COMPILE_H
#define HANDLERS_COMPILE_H
#include "handlers/routes.h"

/* A form of the result that `Accept` can ask for. */
typedef struct {
    const char *media_type;
    const char *emit; /* what the `emit` option must hold for there to be one. Optional */
    bool one_per_file;
} Offer;

typedef struct {
    JobKind kind;
    const Offer *offers; /* JSON first; ends with an empty row */
} CompileRoute;

/* Answers a request that repeats an earlier one byte for byte. Otherwise gives no status. */
Response compile_from_alias(const CompileRoute *route, const Services *services,
                            const Request *request);
Response compile_in_full(const CompileRoute *route, const Services *services,
                         const Request *request);
#endif
