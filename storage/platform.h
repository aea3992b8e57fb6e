/* Memory, time and threads, as every part of the front process uses them. */
#ifndef STORAGE_PLATFORM_H
#define STORAGE_PLATFORM_H
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Microseconds, on a clock that never steps back. */
typedef int64_t Micros;
#define MILLISECOND ((Micros)1000)
#define SECOND ((Micros)1000000)
#define NEVER INT64_MAX

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

Micros clock_now(void);
/* Since 1970, for what outlives the process. */
Micros clock_wall(void);
void clock_sleep(Micros duration);

/* Aborts on NULL. For small allocations: what a client can make large is checked where it is. */
void *allocated(void *memory);
#define NEW(T) ((T *)allocated(calloc(1, sizeof(T))))

/* With no `thread` to fill, the new one is detached. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
void thread_start_or_abort(pthread_t *thread, void *(*run)(void *), void *argument);
/* Returns false once `deadline`, a time of clock_now, has passed. */
bool condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, Micros deadline);
#endif
