#include "service/daemon.h"
#include "service/exchange.h"
#include "service/linger.h"
#include <stdlib.h>

/* The server keeps to --max-connections itself, and tells those that it turns away. */
enum {
    LIBRARY_CONNECTION_LIMIT = 1 << 30
};

static enum MHD_Result on_progress(void *thread, struct MHD_Connection *library, const char *url,
                                   const char *method, const char *version, const char *data,
                                   size_t *size, void **state)
{
    (void)thread, (void)library, (void)url;
    Connection *connection = *state;
    if (!connection->exchange.opened)
        return exchange_take_headers(connection, method, version);
    Str chunk = {data, *size};
    *size = 0;
    return chunk.length ? exchange_take_chunk(connection, chunk) : exchange_answer(connection);
}

static void *on_request_line(void *thread, const char *target, struct MHD_Connection *library)
{
    (void)thread;
    Connection *connection =
        MHD_get_connection_info(library, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    exchange_begin(connection, target ? target : "");
    return connection;
}

static void on_completed(void *thread, struct MHD_Connection *library, void **state,
                         enum MHD_RequestTerminationCode code)
{
    (void)thread, (void)library, (void)code;
    if (*state)
        exchange_end(*state);
}

static Connection *open_connection(HttpThread *thread, struct MHD_Connection *library)
{
    Server *server = thread->server;
    Connection *connection = NEW(Connection);
    connection->server = server;
    connection->thread = thread;
    connection->library = library;
    connection->peer = endpoint_of(
        MHD_get_connection_info(library, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    watchdog_add(&server->watchdog, &connection->watch,
                 MHD_get_connection_info(library, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    return connection;
}

static void count_closed(HttpThread *thread)
{
    thread->connections--;
    thread->server->metrics.connections--;
}

static void close_connection(Connection *connection)
{
    exchange_end(connection);
    watchdog_remove(&connection->server->watchdog, &connection->watch);
    if (connection->has_unread_body)
        linger_on(connection->watch.socket);
    count_closed(connection->thread);
    free(connection);
}

static void on_connection(void *thread, struct MHD_Connection *library, void **state,
                          enum MHD_ConnectionNotificationCode code)
{
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *state = open_connection(thread, library);
    else
        close_connection(*state);
}

static struct MHD_Daemon *start_daemon(HttpThread *thread)
{
    /* Not epoll: with exactly 128 connections ready, that loop sleeps before it serves them. */
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET |
                     MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO;
    return MHD_start_daemon(flags, 0, NULL, NULL, on_progress, thread,             //
                            MHD_OPTION_CONNECTION_LIMIT, LIBRARY_CONNECTION_LIMIT, //
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, thread,   //
                            MHD_OPTION_URI_LOG_CALLBACK, on_request_line, thread,  //
                            MHD_OPTION_NOTIFY_COMPLETED, on_completed, thread,     //
                            MHD_OPTION_END);
}

bool daemons_start(Server *server)
{
    server->http_threads = allocated(calloc(server->config->http_threads, sizeof(HttpThread)));
    for (; server->http_thread_count < server->config->http_threads; server->http_thread_count++) {
        HttpThread *thread = &server->http_threads[server->http_thread_count];
        thread->server = server;
        thread->daemon = start_daemon(thread);
        if (!thread->daemon)
            return false;
    }
    return true;
}

static HttpThread *least_busy_thread(const Server *server)
{
    HttpThread *best = server->http_threads;
    for (size_t i = 1; i < server->http_thread_count; i++)
        if (server->http_threads[i].connections < best->connections)
            best = &server->http_threads[i];
    return best;
}

void daemons_add_connection(Server *server, int socket, const struct sockaddr *address,
                            socklen_t size)
{
    HttpThread *thread = least_busy_thread(server);
    thread->connections++;
    server->metrics.connections++;
    if (MHD_add_connection(thread->daemon, socket, address, size) != MHD_YES)
        count_closed(thread);
}

void daemons_stop(Server *server)
{
    for (size_t i = 0; i < server->http_thread_count; i++)
        MHD_stop_daemon(server->http_threads[i].daemon);
    free(server->http_threads);
}
