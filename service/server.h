/* The front process: its parts, and its life from start to stop. */
#ifndef SERVICE_SERVER_H
#define SERVICE_SERVER_H
#include "service/pool.h"
#include "service/rate_limit.h"
#include "service/tokens.h"
#include "service/upload.h"
#include "service/watchdog.h"

typedef struct {
    struct MHD_Daemon *daemon;
    struct Server *server;
    atomic_size_t connections;
} HttpThread;

typedef struct Server {
    const Config *config;
    Services services;
    Flights flights;
    Metrics metrics;
    UploadBudget uploads;
    Watchdog watchdog;
    Pool *pool;
    Tokens *tokens;        /* NULL if none is needed */
    RateLimit *rate_limit; /* NULL if there is none */
    int listener;
    HttpThread *http_threads;
    size_t http_thread_count;
    atomic_size_t open_requests;
    _Atomic Micros last_request_end;
    atomic_size_t deferred_requests; /* those whose connections are suspended */
    atomic_bool draining;
    atomic_bool halted; /* no request may be deferred any more */
} Server;

/* Serves until SIGTERM, SIGINT or --idle-timeout, then drains. False if it could not start. */
bool server_run(const Config *config);
#endif
