/* Lets identical requests that arrive together share one compile. */
#ifndef HANDLERS_FLIGHTS_H
#define HANDLERS_FLIGHTS_H
#include "handlers/problem.h"
#include <pthread.h>

typedef struct {
    Entry *entry; /* a reference; NULL if there is a problem */
    Problem problem;
    bool compiled; /* for this very request */
} Outcome;

typedef struct {
    pthread_mutex_t mutex;
    DigestIndex index;
} Flights;

/* Calls `produce`, unless a call for this key is under way: then waits, and shares its outcome. */
Outcome flights_join(Flights *flights, const Digest *key, Outcome (*produce)(void *),
                     void *argument);
#endif
