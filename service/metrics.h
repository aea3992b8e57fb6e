/* Counters that any thread updates, and their Prometheus text. */
#ifndef SERVICE_METRICS_H
#define SERVICE_METRICS_H
#include "handlers/routes.h"
#include "storage/platform.h"

enum {
    LATENCY_BUCKETS = 14,
    STATUS_LIMIT = 600,
    CACHE_USE_COUNT = CACHE_MISS + 1
};

typedef enum {
    RESTART_CRASH,
    RESTART_TIMEOUT,
    RESTART_MEMORY,
    RESTART_RETIRED,
    RESTART_REASON_COUNT,
} RestartReason;

typedef struct {
    atomic_size_t buckets[LATENCY_BUCKETS];
    atomic_size_t microseconds;
} Histogram;

typedef struct {
    /* The last row is for paths that are no route. */
    atomic_size_t responses[ROUTE_COUNT + 1][STATUS_LIMIT];
    Histogram latency[ROUTE_COUNT + 1][CACHE_USE_COUNT];
    Histogram queue_wait;
    atomic_size_t jobs;
    atomic_size_t restarts[RESTART_REASON_COUNT];
    atomic_size_t queued;
    atomic_size_t workers;
    atomic_size_t busy_workers;
    atomic_size_t connections;
    atomic_size_t refused_connections;
    atomic_size_t upload_bytes;
} Metrics;

void histogram_observe(Histogram *histogram, Micros duration);
/* `route` may be NULL. */
void metrics_count_request(Metrics *metrics, const Route *route, const Response *response,
                           Micros duration);
/* Returns text to free. */
char *metrics_render(const Metrics *metrics, const Cache *cache);

/* How metrics and the log name these. */
const char *route_label(const Route *route);
const char *cache_use_label(CacheUse use);
#endif
