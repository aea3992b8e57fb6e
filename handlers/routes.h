/* The routes, and what they are handed by the service. */
#ifndef HANDLERS_ROUTES_H
#define HANDLERS_ROUTES_H
#include "handlers/flights.h"
#include "handlers/submission.h"
#include "storage/cache.h"

/* A job on its way to a worker. */
typedef struct {
    Job job;
    const char *options; /* the job's, as text */
    Digest key;
} Order;

typedef struct {
    Limits limits;
    double answer_seconds; /* the longest that a job can wait and then run */
    Cache *cache;
    Flights *flights;
    void *context; /* for the functions below */
    /* Blocks until a worker is done. Returns a new reference, or NULL and a problem. */
    Entry *(*compile)(void *context, const Order *order, Problem *problem);
    /* Returns NULL, or why no job can run now. */
    const char *(*why_not_ready)(void *context);
    /* Returns Prometheus text, to free. */
    char *(*render_metrics)(void *context);
} Services;

typedef Response Handler(const Services *services, const Request *request);

typedef struct {
    const char *path;
    /* Never blocks. A response with no status leaves the request to `answer_slowly`. */
    Handler *answer;
    /* Runs on a thread that nothing else waits for. */
    Handler *answer_slowly;
    bool is_prefix;
    bool is_post;   /* or else GET and HEAD */
    bool is_public; /* needs no token, and is not rate-limited */
} Route;

enum {
    ROUTE_COUNT = 12
};
extern const Route routes[ROUTE_COUNT];

/* NULL if no route has this path. */
const Route *route_find(const char *path);
/* A 404 or a 405, or no status if the request is for its route to answer. */
Response route_refusal(const Route *route, const Request *request);

#define ARTIFACTS_PREFIX "/artifacts/"
#define PACKS_PREFIX "/packs/"
#define PAGE_PREFIX "/page/"

Handler handle_rewrite, handle_rewrite_slowly;
Handler handle_udf_compile, handle_udf_compile_slowly;
Handler handle_packs, handle_pack;
Handler handle_artifact, handle_artifact_slowly;
Handler handle_index, handle_page_file;
Handler handle_health, handle_readiness, handle_version, handle_metrics, handle_spec;
#endif
