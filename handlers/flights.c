#include "handlers/flights.h"
#include "storage/platform.h"
#include <stdlib.h>

typedef struct {
    Digest key;
    pthread_cond_t landed;
    bool done;
    size_t passengers;
    Outcome outcome;
} Flight;

Outcome flights_join(Flights *flights, const Digest *key, Outcome (*produce)(void *),
                     void *argument)
{
    pthread_mutex_lock(&flights->mutex);
    Flight *flight = digest_index_find(&flights->index, key);
    bool leading = !flight;
    if (leading) {
        flight = NEW(Flight);
        *flight = (Flight){.key = *key, .landed = PTHREAD_COND_INITIALIZER, .passengers = 1};
        digest_index_add(&flights->index, &flight->key);
        pthread_mutex_unlock(&flights->mutex);
        flight->outcome = produce(argument);
        pthread_mutex_lock(&flights->mutex);
        digest_index_remove(&flights->index, key);
        flight->done = true;
        pthread_cond_broadcast(&flight->landed);
    } else {
        flight->passengers++;
        while (!flight->done)
            pthread_cond_wait(&flight->landed, &flights->mutex);
    }
    Outcome outcome = flight->outcome;
    outcome.compiled &= leading;
    /* The last to leave takes the flight's own reference. */
    if (--flight->passengers == 0)
        free(flight);
    else if (outcome.entry)
        entry_retain(outcome.entry);
    pthread_mutex_unlock(&flights->mutex);
    return outcome;
}
