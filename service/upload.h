/* Request bodies, within one budget of memory. Large bodies share three quarters of it and small
 * ones the rest, so neither kind can shut the other out. A body is charged as it arrives, so one
 * that is only announced holds nothing. */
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
    size_t charged;
    size_t announced; /* 0 for a chunked body */
} Upload;

/* These return false with a problem: the body is too large, or there is no room for it now. */
bool upload_announce(UploadBudget *budget, Upload *upload, size_t size, Problem *problem);
bool upload_append(UploadBudget *budget, Upload *upload, Str chunk, Problem *problem);
/* Makes room in the empty `successor`, which takes the place of `upload` in the budget. */
bool upload_reserve_successor(UploadBudget *budget, Upload *upload, Upload *successor, size_t size,
                              Problem *problem);
void upload_release(UploadBudget *budget, Upload *upload);
#endif
