/* Reads a request's headers in one pass, and refuses those that a proxy could frame differently. */
#ifndef SERVICE_HEADERS_H
#define SERVICE_HEADERS_H
#include "handlers/problem.h"
#include <microhttpd.h>

/* What the service itself needs. A header that was not sent is "". */
typedef struct {
    Arena
        *arena; /* to destroy after the request, unless NULL: it holds the lists that were joined */
    const char *host;
    const char *origin;
    const char *authorization;
    const char *request_id;
    const char *expect;
    size_t content_length;
    bool chunked;
    bool gzipped;
} Headers;

/* Fills `headers`, and those of `request`, even if it then returns false. */
bool headers_read(struct MHD_Connection *connection, const char *version, Headers *headers,
                  Request *request, Problem *problem);
#endif
