#include "service/upload.h"
#include <stdlib.h>
#include <string.h>

static atomic_size_t *share_for(UploadBudget *budget, size_t size)
{
    return &budget->held[size > LARGE_REQUEST_SIZE];
}

static void charge(UploadBudget *budget, size_t size)
{
    *share_for(budget, size) += size;
    budget->metrics->upload_bytes += size;
}

static void refund(UploadBudget *budget, size_t size)
{
    *share_for(budget, size) -= size;
    budget->metrics->upload_bytes -= size;
}

/* A body that is alone in its share always fits, so that waiting is never in vain. */
static bool is_within_share(UploadBudget *budget, size_t size)
{
    size_t quarters = size > LARGE_REQUEST_SIZE ? 3 : 1;
    size_t held = *share_for(budget, size);
    return held == size || held <= budget->config->upload_memory / 4 * quarters;
}

bool upload_reserve(UploadBudget *budget, Upload *upload, size_t size, Problem *problem)
{
    size_t limit = budget->config->limits.max_body_size;
    if (size > limit)
        return problem_set(problem, PROBLEM_TOO_LARGE,
                           "the body is past the limit of %zu bytes (--max-body-size)", limit);
    if (size <= upload->capacity)
        return true;
    refund(budget, upload->capacity);
    charge(budget, size);
    upload->capacity = size;
    char *data = is_within_share(budget, size) ? realloc(upload->data, size) : NULL;
    if (data) {
        upload->data = data;
        return true;
    }
    upload_release(budget, upload);
    return problem_set(problem, PROBLEM_OVERLOADED,
                       "too many bodies are in memory at once (--upload-memory)");
}

bool upload_append(UploadBudget *budget, Upload *upload, Str chunk, Problem *problem)
{
    size_t needed = upload->length + chunk.length;
    if (needed > upload->capacity) {
        size_t limit = budget->config->limits.max_body_size;
        size_t roomy = needed < limit / 2 ? 2 * needed : limit;
        if (!upload_reserve(budget, upload, needed > limit ? needed : roomy, problem))
            return false;
    }
    memcpy(upload->data + upload->length, chunk.data, chunk.length);
    upload->length = needed;
    return true;
}

void upload_release(UploadBudget *budget, Upload *upload)
{
    if (upload->capacity)
        refund(budget, upload->capacity);
    free(upload->data);
    *upload = (Upload){0};
}
