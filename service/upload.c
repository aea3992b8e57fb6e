#include "service/upload.h"
#include <stdlib.h>
#include <string.h>

static bool is_large(const Upload *upload, size_t size)
{
    return upload->announced > LARGE_REQUEST_SIZE || size > LARGE_REQUEST_SIZE;
}

static void set_charge(UploadBudget *budget, Upload *upload, size_t size)
{
    budget->held[is_large(upload, upload->charged)] -= upload->charged;
    budget->held[is_large(upload, size)] += size;
    budget->metrics->upload_bytes += size - upload->charged;
    upload->charged = size;
}

/* A body that is alone in its share always fits, so that waiting is never in vain. */
static bool has_room(const UploadBudget *budget, const Upload *upload, size_t size)
{
    bool large = is_large(upload, size);
    size_t others = budget->held[large] - upload->charged;
    return !others || others + size <= budget->config->upload_memory / 4 * (large ? 3 : 1);
}

static bool check_size(const UploadBudget *budget, size_t size, Problem *problem)
{
    size_t limit = budget->config->limits.max_body_size;
    return size <= limit ||
           problem_set(problem, PROBLEM_TOO_LARGE,
                       "the body is past the limit of %zu bytes (--max-body-size)", limit);
}

static bool refuse_room(Problem *problem)
{
    return problem_set(problem, PROBLEM_OVERLOADED,
                       "too many bodies are in memory at once (--upload-memory)");
}

static bool reserve(UploadBudget *budget, Upload *upload, size_t size, Problem *problem)
{
    set_charge(budget, upload, size); /* first, so that two threads cannot take the same room */
    char *data = has_room(budget, upload, size) ? realloc(upload->data, size) : NULL;
    if (!data) {
        upload_release(budget, upload);
        return refuse_room(problem);
    }
    upload->data = data;
    upload->capacity = size;
    return true;
}

bool upload_announce(UploadBudget *budget, Upload *upload, size_t size, Problem *problem)
{
    upload->announced = size;
    return check_size(budget, size, problem) &&
           (!size || has_room(budget, upload, size) || refuse_room(problem));
}

bool upload_append(UploadBudget *budget, Upload *upload, Str chunk, Problem *problem)
{
    size_t needed = upload->length + chunk.length;
    if (needed > upload->capacity) {
        size_t most = upload->announced ? upload->announced : budget->config->limits.max_body_size;
        if (!check_size(budget, needed, problem) ||
            !reserve(budget, upload, needed < most / 2 ? 2 * needed : most, problem))
            return false;
    }
    memcpy(upload->data + upload->length, chunk.data, chunk.length);
    upload->length = needed;
    return true;
}

bool upload_reserve_successor(UploadBudget *budget, Upload *upload, Upload *successor, size_t size,
                              Problem *problem)
{
    set_charge(budget, upload, 0);
    return !size || reserve(budget, successor, size, problem);
}

void upload_release(UploadBudget *budget, Upload *upload)
{
    if (upload->charged)
        set_charge(budget, upload, 0);
    free(upload->data);
    *upload = (Upload){0};
}
