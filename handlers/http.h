/* A request and its response as the routes see them, with nothing of the HTTP library. */
#ifndef HANDLERS_HTTP_H
#define HANDLERS_HTTP_H
#include "compiler/base/text.h"
#include "storage/entry.h"

#define MEDIA_JSON "application/json"
#define MEDIA_PROBLEM "application/problem+json"

enum {
    HTTP_OK = 200,
    HTTP_NOT_MODIFIED = 304,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNPROCESSABLE = 422
};

/* Everything is borrowed. A header that was not sent is "". */
typedef struct {
    const char *method;
    const char *path; /* still percent-encoded, like the query */
    const char *query;
    const char *content_type;
    const char *accept;
    const char *cache_control;
    const char *if_none_match;
    Str body;
} Request;

typedef enum {
    CACHE_UNUSED,
    CACHE_HIT,
    CACHE_MISS,
} CacheUse;

typedef struct {
    unsigned status;
    const char *media_type;
    Str body; /* constant, or a part of `entry`, or `owned` */
    Entry *entry;
    char *owned;
    CacheUse cache;
    const Digest *etag;
    bool immutable;
    bool is_page; /* or a part of it */
    const char *allow;
    unsigned retry_after; /* seconds */
    const char *problem;  /* its code, if the service refused the request */
} Response;

Response response_constant(const char *media_type, Str body);
/* Takes over `text`, which came from malloc. */
Response response_owning(const char *media_type, char *text);
/* These take over the reference to `entry`. */
Response response_reply(Entry *entry);
Response response_artifact(Entry *entry, const EntryArtifact *artifact);
void response_release(Response *response);

/* Takes the text up to `separator` off the front of `rest`, and strips it of blanks. Separators
 * between double quotes do not count. */
Str header_next(Str *rest, char separator);
/* Compares without regard to case. */
bool header_token_is(Str token, const char *name);
/* A value less its parameters, such as the media type of a Content-Type. */
Str header_main_value(Str value);
/* The parameter of `value; name=parameter`, less its quotes. `data` is NULL if there is none. */
Str header_parameter(Str value, const char *name);
#endif
