#include "service/server.h"
#include "service/daemon.h"
#include "service/dispatch.h"
#include "service/linger.h"
#include "service/listener.h"
#include "service/respond.h"
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define SWEEP_INTERVAL (250 * MILLISECOND)
#define DRAIN_STEP (20 * MILLISECOND)
#define FAREWELL_PATIENCE SECOND

static Entry *compile(void *context, const Order *order, Problem *problem)
{
    Server *server = context;
    server->metrics.jobs++;
    return dispatch_order(server->pool, server->config, order, problem);
}

static const char *why_not_ready(void *context)
{
    const Server *server = context;
    if (server->draining)
        return "the server is stopping";
    return server->metrics.workers ? NULL : "no worker is running";
}

static char *render_metrics(void *context)
{
    const Server *server = context;
    return metrics_render(&server->metrics, server->services.cache);
}

static Server *create_server(const Config *config)
{
    Server *server = NEW(Server);
    server->config = config;
    server->services =
        (Services){.limits = config->limits,
                   .answer_seconds = (double)(config->queue_timeout + config->job_timeout) / SECOND,
                   .flights = &server->flights,
                   .context = server,
                   .compile = compile,
                   .why_not_ready = why_not_ready,
                   .render_metrics = render_metrics};
    server->uploads.config = config;
    server->uploads.metrics = &server->metrics;
    server->listener = -1;
    pthread_mutex_init(&server->flights.mutex, NULL);
    pthread_mutex_init(&server->watchdog.mutex, NULL);
    if (config->rate_limit)
        server->rate_limit = rate_limit_create(config->rate_limit, config->rate_burst);
    return server;
}

static bool start(Server *server)
{
    const Config *config = server->config;
    Refusal refusal;
    server->tokens = config->tokens ? tokens_load(config->tokens, &refusal) : NULL;
    if (config->tokens && !server->tokens)
        return complain("%s", refusal.message);
    server->listener = listener_open(config->listen, !config->tokens && !config->allow_anonymous);
    if (server->listener < 0)
        return false;
    server->services.cache = cache_open(&(CacheConfig){.path = config->db,
                                                       .shared_url = config->shared_cache,
                                                       .disk_capacity = config->cache_size,
                                                       .memory_capacity = config->memory_cache_size,
                                                       .warn = log_warning});
    if (!server->services.cache)
        return complain("cannot use the cache");
    server->pool = pool_start(config, &server->metrics);
    if (!server->pool)
        return complain("cannot start the workers");
    return daemons_start(server) || complain("cannot start the HTTP threads");
}

static void destroy_server(Server *server)
{
    daemons_stop(server);
    if (server->pool)
        pool_destroy(server->pool);
    if (server->services.cache)
        cache_close(server->services.cache);
    if (server->listener >= 0)
        close(server->listener);
    if (server->tokens)
        tokens_destroy(server->tokens);
    if (server->rate_limit)
        rate_limit_destroy(server->rate_limit);
    free(server);
}

static void turn_away(Server *server, int socket, const struct sockaddr *address)
{
    Response response = response_problem(PROBLEM_OVERLOADED,
                                         "the server has %zu connections open (--max-connections)",
                                         server->config->max_connections);
    char id[LOG_WORD_SIZE];
    log_new_id(id);
    respond_on_socket(socket, &response, id);
    Endpoint peer = endpoint_of(address);
    log_request(&(RequestLine){.id = id,
                               .client = peer.host,
                               .status = response.status,
                               .problem = response.problem,
                               .bytes_out = response.body.length});
    response_release(&response);
    linger_on(socket);
    close(socket);
    server->metrics.refused_connections++;
}

/* Returns false once none is waiting. */
static bool accept_connection(Server *server)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    int socket =
        accept4(server->listener, (struct sockaddr *)&address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
        if (errno == EMFILE || errno == ENFILE)
            clock_sleep(DRAIN_STEP); /* the listener stays readable, and polling it would spin */
        return false;
    }
    if (server->metrics.connections >= server->config->max_connections) {
        turn_away(server, socket, (struct sockaddr *)&address);
        return true;
    }
    daemons_add_connection(server, socket, (struct sockaddr *)&address, size);
    return true;
}

/* Waits up to `patience` for a connection or a signal. Returns whether the signal was to stop. */
static bool attend(Server *server, int signals, Micros patience)
{
    struct pollfd sources[] = {{signals, POLLIN}, {server->listener, POLLIN}};
    poll(sources, COUNT_OF(sources), (int)(patience / MILLISECOND));
    if (sources[1].revents)
        accept_connection(server);
    struct signalfd_siginfo received;
    if (!sources[0].revents || read(signals, &received, sizeof received) != sizeof received)
        return false;
    if (received.ssi_signo != SIGHUP)
        return true;
    Refusal refusal;
    if (server->tokens && tokens_reload(server->tokens, &refusal))
        log_info("read the tokens again");
    else if (server->tokens)
        log_warning("%s; the earlier tokens stay in force", refusal.message);
    return false;
}

static bool has_idled_out(const Server *server)
{
    Micros timeout = server->config->idle_timeout;
    return timeout && !server->open_requests && clock_now() - server->last_request_end > timeout;
}

static void serve(Server *server, int signals)
{
    Micros next_sweep = 0;
    server->last_request_end = clock_now();
    while (!attend(server, signals, SWEEP_INTERVAL) && !has_idled_out(server)) {
        if (clock_now() < next_sweep)
            continue;
        watchdog_sweep(&server->watchdog, server->config->client_timeout);
        next_sweep = clock_now() + SWEEP_INTERVAL;
    }
}

/* A second signal ends the wait. The first step lets requests that are on their way be seen. */
static void await_open_requests(Server *server, int signals, Micros patience)
{
    Micros deadline = clock_now() + patience;
    while (!attend(server, signals, DRAIN_STEP) && server->open_requests && clock_now() < deadline)
        watchdog_sweep(&server->watchdog, server->config->client_timeout);
}

static void drain(Server *server, int signals)
{
    log_info("stopping, with %zu requests open", (size_t)server->open_requests);
    server->draining = true;
    for (int left = SOMAXCONN; left && accept_connection(server); left--)
        ;
    close(server->listener);
    server->listener = -1;
    await_open_requests(server, signals, server->config->drain_timeout);
    server->halted = true;
    pool_halt(server->pool);
    while (server->deferred_requests)
        clock_sleep(MILLISECOND);
    if (server->open_requests)
        await_open_requests(server, signals, FAREWELL_PATIENCE);
}

/* Before any thread starts, so that all of them inherit the mask. */
static int capture_signals(void)
{
    sigset_t captured;
    sigemptyset(&captured);
    sigaddset(&captured, SIGTERM);
    sigaddset(&captured, SIGINT);
    sigaddset(&captured, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &captured, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a failed write */
    (void)signal(SIGCHLD, SIG_DFL); /* if it came ignored, no worker's end could be read */
    return signalfd(-1, &captured, SFD_CLOEXEC);
}

bool server_run(const Config *config)
{
    int signals = capture_signals();
    log_start(string_equal(config->log_level, "info"));
    Server *server = create_server(config);
    bool started = start(server);
    if (started) {
        listener_announce(server->listener);
        serve(server, signals);
        drain(server, signals);
    }
    destroy_server(server);
    log_stop();
    close(signals);
    return started;
}
