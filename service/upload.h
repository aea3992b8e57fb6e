/* Request bodies, within one budget of memory. Large bodies share three quarters of it and small
 * ones the rest, so neither kind can shut the other out. */
#ifndef SERVICE_UPLOAD_H
#define SERVICE_UPLOAD_H
#include "service/config.h"
#include "service/metrics.h"

typedef struct {
    const Config *config;
    Metrics *metrics;
    atomic_size_t held[2]; /* by small bodies, and by large */
} UploadBudget;

typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} Upload;

/* These return false with a problem: the body is too large, or there is no room for it now. */
bool upload_reserve(UploadBudget *budget, Upload *upload, size_t size, Problem *problem);
bool upload_append(UploadBudget *budget, Upload *upload, Str chunk, Problem *problem);
void upload_release(UploadBudget *budget, Upload *upload);
#endif
