#include "storage/platform.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* jansson recurses up to 2,048 levels deep. */
#define THREAD_STACK_SIZE (2 * MIB)

static Micros read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec / 1000;
}

static struct timespec to_timespec(Micros time)
{
    return (struct timespec){.tv_sec = time / SECOND, .tv_nsec = time % SECOND * 1000};
}

Micros clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

Micros clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

void clock_sleep(Micros duration)
{
    struct timespec time = to_timespec(duration);
    nanosleep(&time, NULL);
}

void *allocated(void *memory)
{
    if (!memory) {
        perror("graftd");
        abort();
    }
    return memory;
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_t detached;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    if (!thread)
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int error = pthread_create(thread ? thread : &detached, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return error == 0;
}

void thread_start_or_abort(pthread_t *thread, void *(*run)(void *), void *argument)
{
    if (!thread_start(thread, run, argument)) {
        perror("graftd: cannot start a thread");
        abort();
    }
}

bool condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, Micros deadline)
{
    struct timespec time = to_timespec(deadline);
    return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &time) != ETIMEDOUT;
}
