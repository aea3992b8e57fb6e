#include "service/exchange.h"
#include "service/admission.h"
#include "service/gzip.h"
#include "service/respond.h"
#include "service/spare_thread.h"
#include <stdlib.h>
#include <string.h>

enum {
    /* A refused body up to this size is read anyway, which keeps its connection open. */
    MAX_DISCARDED_SIZE = 65536,
    STATUS_CLIENT_LEFT = 499, /* for the log alone, as nginx has it */
};

static void record(Server *server, const Exchange *exchange, Micros now)
{
    const Response *response = &exchange->response;
    Micros duration = now - exchange->started;
    metrics_count_request(&server->metrics, exchange->route, response, duration);
    log_request(&(RequestLine){
        .id = exchange->id,
        .client = exchange->client,
        .method = exchange->method,
        .route = route_label(exchange->route),
        .status = response->status,
        .problem = response->problem,
        .cache = response->cache ? cache_use_label(response->cache) : NULL,
        .key = response->entry ? &response->entry->content.key : NULL,
        .bytes_in = exchange->received,
        .bytes_out = response->body.length,
        .duration = duration,
    });
}

void exchange_begin(Connection *connection, const char *target)
{
    connection->exchange.target = allocated(strdup(target));
    connection->exchange.started = clock_now();
}

void exchange_end(Connection *connection)
{
    Server *server = connection->server;
    Exchange *exchange = &connection->exchange;
    Micros now = clock_now();
    bool expired = !watch_enter(&connection->watch, AWAITING_HEADERS, now);
    if (exchange->opened) {
        if (!exchange->response.status)
            exchange->response = expired ? (Response){.status = problem_status(PROBLEM_TOO_SLOW),
                                                      .problem = problem_code(PROBLEM_TOO_SLOW)}
                                         : (Response){.status = STATUS_CLIENT_LEFT};
        record(server, exchange, now);
        server->last_request_end = now;
        server->open_requests--;
    }
    upload_release(&server->uploads, &exchange->upload);
    response_release(&exchange->response);
    if (exchange->header_arena)
        arena_destroy(exchange->header_arena);
    free(exchange->target);
    *exchange = (Exchange){0};
}

static enum MHD_Result send_response(Connection *connection)
{
    Exchange *exchange = &connection->exchange;
    upload_release(&connection->server->uploads, &exchange->upload);
    if (!watch_enter(&connection->watch, AWAITING_READER, clock_now()))
        return MHD_NO;
    return respond(connection->library, &exchange->response, exchange->id,
                   connection->server->draining);
}

static void name_exchange(Connection *connection, const Headers *headers)
{
    Exchange *exchange = &connection->exchange;
    if (log_is_safe_word(str_from(headers->request_id)))
        stpcpy(exchange->id, headers->request_id);
    else
        log_new_id(exchange->id);
    stpcpy(connection->watch.request_id, exchange->id);
    Str method = str_from(exchange->request.method);
    bool loggable = method.length < sizeof exchange->method && log_is_safe_word(method);
    stpcpy(exchange->method, loggable ? method.data : "other");
    stpcpy(exchange->client, connection->peer.host);
}

/* All that can be refused before the body. Returns no status if the body is wanted. */
static Response screen(Connection *connection, const Headers *headers)
{
    Server *server = connection->server;
    Exchange *exchange = &connection->exchange;
    Response refusal =
        admit_client(server, connection->library, headers, exchange->route, exchange->client);
    if (!refusal.status)
        refusal = route_refusal(exchange->route, &exchange->request);
    Problem problem;
    if (!refusal.status &&
        !upload_announce(&server->uploads, &exchange->upload, headers->content_length, &problem))
        refusal = problem_response(&problem);
    return refusal;
}

/* HTTP lets a target be a whole URL, as some proxies leave it. */
static const char *path_of(const char *target)
{
    const char *authority = *target == '/' ? NULL : strstr(target, "://");
    const char *path = authority ? strchr(authority + strlen("://"), '/') : target;
    return path ? path : "/";
}

enum MHD_Result exchange_take_headers(Connection *connection, const char *method,
                                      const char *version)
{
    Exchange *exchange = &connection->exchange;
    char *query = exchange->target;
    const char *path = path_of(strsep(&query, "?"));
    exchange->request = (Request){.method = method, .path = path, .query = query ? query : ""};
    exchange->route = route_find(path);
    exchange->opened = true;
    connection->server->open_requests++;

    Headers headers;
    Problem problem;
    bool sound = headers_read(connection->library, version, &headers, &exchange->request, &problem);
    name_exchange(connection, &headers);
    exchange->header_arena = headers.arena;
    exchange->gzipped = headers.gzipped;
    exchange->response = sound ? screen(connection, &headers) : problem_response(&problem);
    bool cheap_to_read = sound && !headers.chunked && !*headers.expect &&
                         headers.content_length <= MAX_DISCARDED_SIZE;
    if (!exchange->response.status || cheap_to_read)
        return watch_enter(&connection->watch, AWAITING_BODY, clock_now()) ? MHD_YES : MHD_NO;
    connection->has_unread_body = true;
    return send_response(connection);
}

enum MHD_Result exchange_take_chunk(Connection *connection, Str chunk)
{
    Exchange *exchange = &connection->exchange;
    exchange->received += chunk.length;
    Problem problem;
    if (exchange->response.status ||
        upload_append(&connection->server->uploads, &exchange->upload, chunk, &problem))
        return MHD_YES;
    exchange->response = problem_response(&problem);
    connection->has_unread_body = true;
    if (watch_enter(&connection->watch, AWAITING_READER, clock_now()))
        respond_on_socket(connection->watch.socket, &exchange->response, exchange->id);
    return MHD_NO;
}

/* Even hashing a large body would hold up the other connections of an HTTP thread. A small one in
 * gzip may unpack to a large one. */
static bool is_large(const Exchange *exchange)
{
    return exchange->received > LARGE_REQUEST_SIZE || exchange->gzipped;
}

static Str body_of(const Upload *upload)
{
    return upload->data ? (Str){upload->data, upload->length} : STR("");
}

static Response answer_large(Server *server, Exchange *exchange)
{
    Problem problem;
    if (exchange->gzipped && !gzip_unpack(&server->uploads, &exchange->upload, &problem))
        return problem_response(&problem);
    exchange->request.body = body_of(&exchange->upload);
    return exchange->route->answer(&server->services, &exchange->request);
}

static void resume(Connection *connection)
{
    Server *server = connection->server; /* the connection may be gone once it is resumed */
    MHD_resume_connection(connection->library);
    server->deferred_requests--;
}

static void answer_and_resume(void *argument)
{
    Connection *connection = argument;
    Exchange *exchange = &connection->exchange;
    const Services *services = &connection->server->services;
    if (is_large(exchange))
        exchange->response = answer_large(connection->server, exchange);
    if (!exchange->response.status)
        exchange->response = exchange->route->answer_slowly(services, &exchange->request);
    resume(connection);
}

/* Returns false, with a response, if the server is past taking work. */
static bool defer(Connection *connection)
{
    Server *server = connection->server;
    Response *response = &connection->exchange.response;
    server->deferred_requests++; /* before the test: whoever halts then waits for this count */
    if (server->halted) {
        server->deferred_requests--;
        *response = response_problem(PROBLEM_NOT_READY, "the server is stopping");
        return false;
    }
    MHD_suspend_connection(connection->library);
    if (!spare_thread_run(answer_and_resume, connection)) {
        *response = response_problem(PROBLEM_OVERLOADED, "the server has no thread to spare");
        resume(connection);
    }
    return true;
}

enum MHD_Result exchange_answer(Connection *connection)
{
    Exchange *exchange = &connection->exchange;
    if (exchange->response.status)
        return send_response(connection);
    exchange->request.body = body_of(&exchange->upload);
    exchange->gzipped =
        exchange->route->is_post && (exchange->gzipped || gzip_starts(&exchange->upload));
    if (!is_large(exchange))
        exchange->response =
            exchange->route->answer(&connection->server->services, &exchange->request);
    if (exchange->response.status)
        return send_response(connection);
    if (!watch_enter(&connection->watch, AWAITING_SERVER, clock_now()))
        return MHD_NO;
    return defer(connection) ? MHD_YES : send_response(connection);
}
