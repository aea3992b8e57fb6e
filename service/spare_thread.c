#include "service/spare_thread.h"
#include "storage/platform.h"
#include <stdlib.h>
#include <sys/queue.h>

#define PATIENCE (200 * MILLISECOND)

typedef struct Spare {
    void (*run)(void *); /* NULL while it waits */
    void *argument;
    pthread_cond_t given_work;
    LIST_ENTRY(Spare) link;
} Spare;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, Spare) waiting; /* the newest first, so that a surplus ends */

static bool await_work(Spare *spare)
{
    Micros deadline = clock_now() + PATIENCE;
    pthread_mutex_lock(&mutex);
    spare->run = NULL;
    LIST_INSERT_HEAD(&waiting, spare, link);
    while (!spare->run && condition_wait_until(&spare->given_work, &mutex, deadline))
        ;
    bool has_work = spare->run != NULL;
    if (!has_work)
        LIST_REMOVE(spare, link);
    pthread_mutex_unlock(&mutex);
    return has_work;
}

static void *work_while_needed(void *argument)
{
    Spare *spare = argument;
    do
        spare->run(spare->argument);
    while (await_work(spare));
    free(spare);
    return NULL;
}

static bool give_to_waiting(void (*run)(void *), void *argument)
{
    pthread_mutex_lock(&mutex);
    Spare *spare = LIST_FIRST(&waiting);
    if (spare) {
        LIST_REMOVE(spare, link);
        spare->run = run;
        spare->argument = argument;
        pthread_cond_signal(&spare->given_work);
    }
    pthread_mutex_unlock(&mutex);
    return spare != NULL;
}

bool spare_thread_run(void (*run)(void *), void *argument)
{
    if (give_to_waiting(run, argument))
        return true;
    Spare *spare = NEW(Spare);
    *spare = (Spare){run, argument, PTHREAD_COND_INITIALIZER};
    bool started = thread_start(NULL, work_while_needed, spare);
    if (!started)
        free(spare);
    return started;
}
