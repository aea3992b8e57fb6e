#include "service/metrics.h"
#include "service/log.h"
#include <string.h>

static const Micros bucket_limits[LATENCY_BUCKETS] = {
    100,    250,    1000,    2500,    5000,     10000,    25000,
    100000, 250000, 1000000, 2500000, 10000000, 30000000, NEVER,
};

static const char *const tier_labels[TIER_COUNT] = {"memory", "sqlite", "shared"};
static const char *const restart_labels[RESTART_REASON_COUNT] = {"crash", "timeout", "memory",
                                                                 "retired"};

typedef struct {
    const char *name;
    const char *help;
    size_t offset;
} Family;

static const Family plain_families[] = {
    {"jobs_total", "Jobs given to a worker.", offsetof(Metrics, jobs)},
    {"queue_length", "Jobs waiting for a worker.", offsetof(Metrics, queued)},
    {"workers", "Workers that are running.", offsetof(Metrics, workers)},
    {"workers_busy", "Workers that have a job.", offsetof(Metrics, busy_workers)},
    {"connections", "Open connections.", offsetof(Metrics, connections)},
    {"connections_refused_total", "Connections past --max-connections.",
     offsetof(Metrics, refused_connections)},
    {"upload_bytes", "Memory held for request bodies.", offsetof(Metrics, upload_bytes)},
};

static const Family tier_families[] = {
    {"cache_hits_total", "Lookups that a tier answered.", offsetof(TierStats, hits)},
    {"cache_evictions_total", "Results dropped to make room.", offsetof(TierStats, evictions)},
    {"cache_errors_total", "Reads and writes that failed.", offsetof(TierStats, errors)},
    {"cache_bytes", "The size of the results held.", offsetof(TierStats, bytes)},
    {"cache_entries", "Results held.", offsetof(TierStats, entries)},
    {"cache_writable", "Whether a tier takes new results.", offsetof(TierStats, writable)},
};

const char *route_label(const Route *route)
{
    return route ? route->path : "other";
}

const char *cache_use_label(CacheUse use)
{
    static const char *const labels[CACHE_USE_COUNT] = {"none", "hit", "miss"};
    return labels[use];
}

void histogram_observe(Histogram *histogram, Micros duration)
{
    size_t bucket = 0;
    while (duration > bucket_limits[bucket])
        bucket++;
    histogram->buckets[bucket]++;
    histogram->microseconds += (size_t)duration;
}

void metrics_count_request(Metrics *metrics, const Route *route, const Response *response,
                           Micros duration)
{
    size_t row = route ? (size_t)(route - routes) : ROUTE_COUNT;
    metrics->responses[row][response->status]++;
    histogram_observe(&metrics->latency[row][response->cache], duration);
}

static void describe(Buffer *out, const char *name, const char *help)
{
    Str text = str_from(name);
    const char *type = str_ends_with(text, "_total") ? "counter" : "gauge";
    buffer_printf(out, "# HELP graft_%s %s\n# TYPE graft_%s %s\n", name, help, name,
                  str_ends_with(text, "_seconds") ? "histogram" : type);
}

static size_t value_at(const void *counters, size_t offset)
{
    return *(const atomic_size_t *)((const char *)counters + offset);
}

static void render_histogram(Buffer *out, const char *name, const char *labels,
                             const Histogram *histogram)
{
    size_t count = 0;
    for (size_t i = 0; i < LATENCY_BUCKETS; i++) {
        count += histogram->buckets[i];
        const char *limit = bucket_limits[i] == NEVER
                                ? "+Inf"
                                : string_format(out->arena, "%g", (double)bucket_limits[i] / 1e6);
        buffer_printf(out, "graft_%s_bucket{%s%sle=\"%s\"} %zu\n", name, labels, *labels ? "," : "",
                      limit, count);
    }
    const char *braced = *labels ? string_format(out->arena, "{%s}", labels) : "";
    buffer_printf(out, "graft_%s_sum%s %.6f\n", name, braced,
                  (double)histogram->microseconds / 1e6);
    buffer_printf(out, "graft_%s_count%s %zu\n", name, braced, count);
}

static const char *label_of_row(size_t row)
{
    return route_label(row < ROUTE_COUNT ? &routes[row] : NULL);
}

static void render_requests(Buffer *out, const Metrics *metrics)
{
    describe(out, "requests_total", "Requests, by route and status.");
    for (size_t row = 0; row <= ROUTE_COUNT; row++)
        for (size_t status = 0; status < STATUS_LIMIT; status++)
            if (metrics->responses[row][status])
                buffer_printf(out, "graft_requests_total{route=\"%s\",status=\"%zu\"} %zu\n",
                              label_of_row(row), status, (size_t)metrics->responses[row][status]);
    describe(out, "request_duration_seconds", "From a request's first line to its last byte sent.");
    for (size_t row = 0; row <= ROUTE_COUNT; row++)
        for (CacheUse use = CACHE_UNUSED; use <= CACHE_MISS; use++)
            if (metrics->latency[row][use].microseconds)
                render_histogram(out, "request_duration_seconds",
                                 string_format(out->arena, "route=\"%s\",cache=\"%s\"",
                                               label_of_row(row), cache_use_label(use)),
                                 &metrics->latency[row][use]);
}

static void render_workers(Buffer *out, const Metrics *metrics)
{
    describe(out, "queue_wait_seconds", "How long jobs waited for a worker.");
    render_histogram(out, "queue_wait_seconds", "", &metrics->queue_wait);
    describe(out, "worker_restarts_total", "Workers replaced, by reason.");
    for (size_t i = 0; i < RESTART_REASON_COUNT; i++)
        buffer_printf(out, "graft_worker_restarts_total{reason=\"%s\"} %zu\n", restart_labels[i],
                      (size_t)metrics->restarts[i]);
}

static void render_tiers(Buffer *out, const Family *family, const Cache *cache)
{
    describe(out, family->name, family->help);
    for (Tier tier = TIER_MEMORY; tier < TIER_COUNT; tier++)
        if (cache_stats(cache, tier))
            buffer_printf(out, "graft_%s{tier=\"%s\"} %zu\n", family->name, tier_labels[tier],
                          value_at(cache_stats(cache, tier), family->offset));
}

char *metrics_render(const Metrics *metrics, const Cache *cache)
{
    Buffer out = {.arena = arena_create()};
    render_requests(&out, metrics);
    render_workers(&out, metrics);
    for (size_t i = 0; i < COUNT_OF(plain_families); i++) {
        const Family *family = &plain_families[i];
        describe(&out, family->name, family->help);
        buffer_printf(&out, "graft_%s %zu\n", family->name, value_at(metrics, family->offset));
    }
    for (size_t i = 0; i < COUNT_OF(tier_families); i++)
        render_tiers(&out, &tier_families[i], cache);
    describe(&out, "log_dropped_lines_total", "Lines lost because stderr was not read.");
    buffer_printf(&out, "graft_log_dropped_lines_total %zu\n", log_dropped_lines());
    char *text = strdup(buffer_text(&out).data);
    arena_destroy(out.arena);
    return text;
}
