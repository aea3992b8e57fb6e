/* One request and its response. What needs no waiting is answered on the HTTP thread. Any other
 * request suspends its connection and gets a thread of its own, so a hit never waits behind a
 * compile, a large body or the network. */
#ifndef SERVICE_EXCHANGE_H
#define SERVICE_EXCHANGE_H
#include "service/listener.h"
#include "service/server.h"
#include <microhttpd.h>

typedef struct {
    char *target; /* as sent: libmicrohttpd's own decoding loses %00 and %2F */
    Micros started;
    bool opened; /* its headers have arrived */
    char id[LOG_WORD_SIZE];
    char client[LOG_WORD_SIZE];
    char method[8];
    const Route *route;
    Request request;
    Arena *header_arena;
    Upload upload;
    bool gzipped;
    size_t received;
    Response response;
} Exchange;

typedef struct {
    Server *server;
    HttpThread *thread;
    struct MHD_Connection *library;
    Endpoint peer;
    Watch watch;
    bool has_unread_body;
    Exchange exchange;
} Connection;

/* The steps of a request, in order. MHD_NO closes the connection. */
void exchange_begin(Connection *connection, const char *target);
enum MHD_Result exchange_take_headers(Connection *connection, const char *method,
                                      const char *version);
enum MHD_Result exchange_take_chunk(Connection *connection, Str chunk);
/* Called again, with the response in place, when a deferred request is resumed. */
enum MHD_Result exchange_answer(Connection *connection);
/* May come after any step, or none. */
void exchange_end(Connection *connection);
#endif
