#include "service/gzip.h"
#include <limits.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_ONLY = MAX_WBITS + 16,
    STEP_SIZE = 65536
};

static bool has_magic(Str bytes)
{
    return str_starts_with(bytes, "\x1F\x8B");
}

bool gzip_starts(const Upload *upload)
{
    return upload->length && has_magic((Str){upload->data, upload->length});
}

/* Takes what it has read off the front of `rest`, which may be several members, as `cat` makes. */
static int inflate_step(z_stream *stream, Str *rest, Bytef *step)
{
    stream->next_in = (const Bytef *)rest->data;
    stream->avail_in = rest->length < UINT_MAX ? (uInt)rest->length : UINT_MAX;
    stream->next_out = step;
    stream->avail_out = STEP_SIZE;
    int status = inflate(stream, Z_NO_FLUSH);
    *rest = str_slice(*rest, (size_t)((const char *)stream->next_in - rest->data), rest->length);
    return status == Z_STREAM_END && has_magic(*rest) ? inflateReset(stream) : status;
}

/* tar pads what it writes to a pipe, and gzip itself accepts that. */
static bool is_padding(Str rest)
{
    return !rest.length || (!*rest.data && memcmp(rest.data, rest.data + 1, rest.length - 1) == 0);
}

static bool check_end(int status, const char *message, Str rest, Problem *problem)
{
    if (status == Z_STREAM_END)
        return is_padding(rest) ||
               problem_set(problem, PROBLEM_MALFORMED, "the gzip body has other bytes after it");
    if (status == Z_BUF_ERROR)
        return problem_set(problem, PROBLEM_MALFORMED, "the gzip body is cut short");
    return problem_set(problem, PROBLEM_MALFORMED, "the body is not sound gzip: %s",
                       message ? message : zError(status));
}

/* Gives the unpacked size, and the bytes too unless `out` is NULL. */
static bool inflate_all(Str packed, size_t limit, char *out, size_t *size, Problem *problem)
{
    Bytef step[STEP_SIZE];
    z_stream stream = {0};
    int status = inflateInit2(&stream, GZIP_ONLY);
    for (*size = 0; status == Z_OK && *size <= limit;) {
        status = inflate_step(&stream, &packed, step);
        size_t made = STEP_SIZE - stream.avail_out;
        if (out && made)
            memcpy(out + *size, step, made);
        *size += made;
    }
    const char *message = stream.msg;
    inflateEnd(&stream);
    if (*size > limit)
        return problem_set(problem, PROBLEM_TOO_LARGE,
                           "the body unpacks past the limit of %zu bytes (--max-body-size)", limit);
    return check_end(status, message, packed, problem);
}

/* It is measured first, so a body that is refused takes no memory. */
bool gzip_unpack(UploadBudget *budget, Upload *upload, Problem *problem)
{
    Str packed = upload->length ? (Str){upload->data, upload->length} : STR("");
    size_t limit = budget->config->limits.max_body_size;
    size_t size;
    if (!inflate_all(packed, limit, NULL, &size, problem))
        return false;
    Upload plain = {0};
    bool unpacked = upload_reserve_successor(budget, upload, &plain, size, problem) &&
                    inflate_all(packed, limit, plain.data, &plain.length, problem);
    upload_release(budget, upload);
    *upload = plain;
    return unpacked;
}
