#include "service/headers.h"
#include <stdlib.h>
#include <strings.h>

typedef enum {
    /* A request may have one each of these. */
    FIELD_HOST,
    FIELD_ORIGIN,
    FIELD_CONTENT_LENGTH,
    FIELD_TRANSFER_ENCODING,
    FIELD_CONTENT_ENCODING,
    FIELD_AUTHORIZATION,
    FIELD_CONTENT_TYPE,
    /* These are lists, which may come in several lines. */
    FIELD_ACCEPT,
    FIELD_CACHE_CONTROL,
    FIELD_IF_NONE_MATCH,
    /* Of these, the last counts. */
    FIELD_REQUEST_ID,
    FIELD_EXPECT,
    FIELD_COUNT,
} Field;

static const char *const field_names[FIELD_COUNT] = {
    [FIELD_HOST] = "Host",
    [FIELD_ORIGIN] = "Origin",
    [FIELD_CONTENT_LENGTH] = "Content-Length",
    [FIELD_TRANSFER_ENCODING] = "Transfer-Encoding",
    [FIELD_CONTENT_ENCODING] = "Content-Encoding",
    [FIELD_AUTHORIZATION] = "Authorization",
    [FIELD_CONTENT_TYPE] = "Content-Type",
    [FIELD_ACCEPT] = "Accept",
    [FIELD_CACHE_CONTROL] = "Cache-Control",
    [FIELD_IF_NONE_MATCH] = "If-None-Match",
    [FIELD_REQUEST_ID] = "X-Request-Id",
    [FIELD_EXPECT] = "Expect",
};

typedef struct {
    const char *values[FIELD_COUNT];
    const char *repeated;
    Buffer lists[FIELD_COUNT];
    Arena *arena; /* NULL until a list is joined */
} Fields;

static const char *join(Fields *fields, Field field, const char *value)
{
    if (!fields->arena)
        fields->arena = arena_create();
    Buffer *list = &fields->lists[field];
    if (!list->arena) {
        list->arena = fields->arena;
        buffer_puts(list, fields->values[field]);
    }
    buffer_printf(list, ",%s", value);
    return buffer_text(list).data;
}

static enum MHD_Result note_field(void *context, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    (void)kind;
    Fields *fields = context;
    for (Field field = FIELD_HOST; field < FIELD_COUNT; field++) {
        if (strcasecmp(name, field_names[field]) != 0)
            continue;
        if (field < FIELD_ACCEPT && fields->values[field])
            fields->repeated = field_names[field];
        else if (field < FIELD_REQUEST_ID && fields->values[field])
            value = join(fields, field, value);
        fields->values[field] = value;
        break;
    }
    return MHD_YES;
}

static const char *value_of(const Fields *fields, Field field)
{
    return fields->values[field] ? fields->values[field] : "";
}

static bool is_absent_or(const Fields *fields, Field field, const char *token)
{
    return !fields->values[field] || strcasecmp(fields->values[field], token) == 0;
}

static bool is_gzipped(const Fields *fields)
{
    Str encoding = str_from(value_of(fields, FIELD_CONTENT_ENCODING));
    return header_token_is(encoding, "gzip") || header_token_is(encoding, "x-gzip");
}

static bool check_framing(const Fields *fields, const char *version, Problem *problem)
{
    if (fields->repeated)
        return problem_set(problem, PROBLEM_MALFORMED, "%s is given twice", fields->repeated);
    if (!fields->values[FIELD_HOST] && !string_equal(version, MHD_HTTP_VERSION_1_0))
        return problem_set(problem, PROBLEM_MALFORMED, "the request has no Host header");
    if (fields->values[FIELD_TRANSFER_ENCODING] && fields->values[FIELD_CONTENT_LENGTH])
        return problem_set(problem, PROBLEM_MALFORMED,
                           "Content-Length cannot be given with Transfer-Encoding");
    if (!is_absent_or(fields, FIELD_TRANSFER_ENCODING, "chunked"))
        return problem_set(problem, PROBLEM_MALFORMED, "Transfer-Encoding can only be chunked");
    if (!is_absent_or(fields, FIELD_CONTENT_ENCODING, "identity") && !is_gzipped(fields))
        return problem_set(problem, PROBLEM_MALFORMED,
                           "Content-Encoding can only be gzip: send the body so, or uncompressed");
    return true;
}

bool headers_read(struct MHD_Connection *connection, const char *version, Headers *headers,
                  Request *request, Problem *problem)
{
    Fields fields = {0};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, note_field, &fields);
    *headers = (Headers){
        .arena = fields.arena,
        .host = value_of(&fields, FIELD_HOST),
        .origin = value_of(&fields, FIELD_ORIGIN),
        .authorization = value_of(&fields, FIELD_AUTHORIZATION),
        .request_id = value_of(&fields, FIELD_REQUEST_ID),
        .expect = value_of(&fields, FIELD_EXPECT),
        /* libmicrohttpd has refused a length that is not a number. */
        .content_length = strtoull(value_of(&fields, FIELD_CONTENT_LENGTH), NULL, 10),
        .chunked = fields.values[FIELD_TRANSFER_ENCODING] != NULL,
        .gzipped = is_gzipped(&fields),
    };
    request->content_type = value_of(&fields, FIELD_CONTENT_TYPE);
    request->accept = value_of(&fields, FIELD_ACCEPT);
    request->cache_control = value_of(&fields, FIELD_CACHE_CONTROL);
    request->if_none_match = value_of(&fields, FIELD_IF_NONE_MATCH);
    return check_framing(&fields, version, problem);
}
