/* A steady rate and a burst for each client. Safe in any thread. */
#ifndef SERVICE_RATE_LIMIT_H
#define SERVICE_RATE_LIMIT_H
#include "storage/platform.h"

typedef struct RateLimit RateLimit;

RateLimit *rate_limit_create(size_t per_second, size_t burst);
void rate_limit_destroy(RateLimit *limit);
/* Counts a request and returns 0, or returns how long the client must wait. */
Micros rate_limit_take(RateLimit *limit, const char *client, Micros now);
#endif
