#include "service/daemon.h"
#include "service/exchange.h"
#include "service/linger.h"
#include <stdlib.h>

/* The server keeps to --max-connections itself, and tells those that it turns away. */
enum {
    LIBRARY_CONNECTION_LIMIT = 1 << 30
};

static enum MHD_Result on_progress(void *server, struct MHD_Connection *library, const char *url,
                                   const char *method, const char *version, const char *data,
                                   size_t *size, void **state)
{
    (void)server, (void)library, (void)url;
    Connection *connection = *state;
    if (!connection->exchange.opened)
        return exchange_take_headers(connection, method, version);
    Str chunk = {data, *size};
    *size = 0;
    return chunk.length ? exchange_take_chunk(connection, chunk) : exchange_answer(connection);
}

static void *on_request_line(void *server, const char *target, struct MHD_Connection *library)
{
    (void)server;
    Connection *connection =
        MHD_get_connection_info(library, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    exchange_begin(connection, target ? target : "");
    return connection;
}

static void on_completed(void *server, struct MHD_Connection *library, void **state,
                         enum MHD_RequestTerminationCode code)
{
    (void)server, (void)library, (void)code;
    if (*state)
        exchange_end(*state);
}

static Connection *open_connection(Server *server, struct MHD_Connection *library)
{
    Connection *connection = NEW(Connection);
    connection->server = server;
    connection->library = library;
    connection->peer = endpoint_of(
        MHD_get_connection_info(library, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    watchdog_add(&server->watchdog, &connection->watch,
                 MHD_get_connection_info(library, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    return connection;
}

static void close_connection(Connection *connection)
{
    exchange_end(connection);
    watchdog_remove(&connection->server->watchdog, &connection->watch);
    if (connection->has_unread_body)
        linger_on(connection->watch.socket);
    connection->server->metrics.connections--;
    free(connection);
}

static void on_connection(void *server, struct MHD_Connection *library, void **state,
                          enum MHD_ConnectionNotificationCode code)
{
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *state = open_connection(server, library);
    else
        close_connection(*state);
}

struct MHD_Daemon *daemon_start(Server *server)
{
    /* Not epoll: with exactly 128 connections ready, that loop sleeps before it serves them. */
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET |
                     MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO;
    unsigned threads = (unsigned)server->config->http_threads;
    return MHD_start_daemon(flags, 0, NULL, NULL, on_progress, server,              //
                            MHD_OPTION_THREAD_POOL_SIZE, threads > 1 ? threads : 0, //
                            MHD_OPTION_CONNECTION_LIMIT, LIBRARY_CONNECTION_LIMIT,  //
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,    //
                            MHD_OPTION_URI_LOG_CALLBACK, on_request_line, server,   //
                            MHD_OPTION_NOTIFY_COMPLETED, on_completed, server,      //
                            MHD_OPTION_END);
}
