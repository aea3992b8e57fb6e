/* The server's settings, from flags and from GRAFT_ variables. A flag wins. */
#ifndef SERVICE_CONFIG_H
#define SERVICE_CONFIG_H
#include "handlers/submission.h"
#include "storage/platform.h"

/* Bodies and jobs above this size never take all of any resource from smaller ones. */
#define LARGE_REQUEST_SIZE (256 * KIB)

/* Text that was not set is NULL. */
typedef struct {
    char **command; /* see program_run */
    const char *listen;
    size_t workers;
    size_t http_threads;
    const char *log_level;

    const char *db;
    size_t cache_size;
    size_t memory_cache_size;
    const char *shared_cache;

    const char *tokens;
    bool allow_anonymous;
    size_t rate_limit;
    size_t rate_burst;
    const char *client_header;

    Limits limits;
    Micros job_timeout;
    size_t job_memory;
    size_t queue_size;
    Micros queue_timeout;
    size_t upload_memory;
    size_t max_connections;
    Micros client_timeout;
    Micros drain_timeout;
    Micros idle_timeout;
} Config;

typedef enum {
    CONFIG_READY,
    CONFIG_ANSWERED, /* --help or --version */
    CONFIG_INVALID,  /* and stderr says why */
} ConfigOutcome;

ConfigOutcome config_load(Config *config, char **words);
#endif
