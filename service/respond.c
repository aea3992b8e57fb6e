#include "service/respond.h"
#include <stdio.h>
#include <string.h>

static void add_content_type(struct MHD_Response *reply, const char *media_type)
{
    char with_charset[128];
    if (str_starts_with(str_from(media_type), "text/")) {
        (void)snprintf(with_charset, sizeof with_charset, "%s; charset=utf-8", media_type);
        media_type = with_charset;
    }
    MHD_add_response_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, media_type);
}

static void add_cache_headers(struct MHD_Response *reply, const Response *response)
{
    if (response->cache)
        MHD_add_response_header(reply, "Cache-Status",
                                response->cache == CACHE_HIT ? "graft; hit" : "graft; fwd=miss");
    if (response->etag) {
        char quoted[DIGEST_HEX_LENGTH + 3];
        DigestHex hex = digest_to_hex(response->etag);
        (void)snprintf(quoted, sizeof quoted, "\"%s\"", hex.text);
        MHD_add_response_header(reply, MHD_HTTP_HEADER_ETAG, quoted);
    }
    if (response->immutable) {
        MHD_add_response_header(reply, MHD_HTTP_HEADER_CACHE_CONTROL,
                                "max-age=31536000, immutable");
        MHD_add_response_header(reply, "X-Content-Type-Options", "nosniff");
    }
}

/* The page may load nothing from elsewhere, and may turn no string into markup or script. */
static void add_page_headers(struct MHD_Response *reply)
{
    MHD_add_response_header(reply, "Content-Security-Policy",
                            "default-src 'self'; base-uri 'none'; form-action 'none'; "
                            "frame-ancestors 'none'; require-trusted-types-for 'script'");
    MHD_add_response_header(reply, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(reply, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    MHD_add_response_header(reply, MHD_HTTP_HEADER_VARY, "Accept");
}

static void add_refusal_headers(struct MHD_Response *reply, const Response *response)
{
    if (response->allow)
        MHD_add_response_header(reply, MHD_HTTP_HEADER_ALLOW, response->allow);
    if (response->status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(reply, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer realm=\"graft\"");
    if (response->retry_after) {
        char seconds[16];
        (void)snprintf(seconds, sizeof seconds, "%u", response->retry_after);
        MHD_add_response_header(reply, MHD_HTTP_HEADER_RETRY_AFTER, seconds);
    }
}

enum MHD_Result respond(struct MHD_Connection *connection, const Response *response,
                        const char *request_id, bool then_close)
{
    struct MHD_Response *reply = MHD_create_response_from_buffer(
        response->body.length, (void *)response->body.data, MHD_RESPMEM_PERSISTENT);
    if (!reply)
        return MHD_NO;
    add_content_type(reply, response->media_type);
    add_cache_headers(reply, response);
    add_refusal_headers(reply, response);
    if (response->is_page)
        add_page_headers(reply);
    MHD_add_response_header(reply, "X-Request-Id", request_id);
    if (then_close)
        MHD_add_response_header(reply, MHD_HTTP_HEADER_CONNECTION, "close");
    enum MHD_Result queued = MHD_queue_response(connection, response->status, reply);
    MHD_destroy_response(reply);
    return queued;
}

void respond_on_socket(int socket, const Response *response, const char *request_id)
{
    char text[4096];
    (void)snprintf(text, sizeof text,
                   "HTTP/1.1 %u %s\r\nConnection: close\r\n%sContent-Type: %s\r\n"
                   "X-Request-Id: %s\r\nContent-Length: %zu\r\n\r\n%.*s",
                   response->status, MHD_get_reason_phrase_for(response->status),
                   response->retry_after ? "Retry-After: 1\r\n" : "", response->media_type,
                   request_id, response->body.length, STR_ARG(response->body));
    send(socket, text, strlen(text), MSG_DONTWAIT | MSG_NOSIGNAL);
}
