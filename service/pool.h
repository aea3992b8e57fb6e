/* Keeps the workers running, and lends them to jobs in a fair order. Safe in any thread. */
#ifndef SERVICE_POOL_H
#define SERVICE_POOL_H
#include "service/config.h"
#include "service/metrics.h"
#include "service/worker_process.h"

typedef struct Pool Pool;

typedef enum {
    WORKER_SOUND,
    WORKER_LOST,      /* it has ended, or is being killed */
    WORKER_TIMED_OUT, /* and is being killed */
} WorkerCondition;

/* Returns once every worker is ready, or NULL if one cannot start. */
Pool *pool_start(const Config *config, Metrics *metrics);
/* Kills the workers and fails every job, now and later. */
void pool_halt(Pool *pool);
/* Once no job is left. */
void pool_destroy(Pool *pool);

/* Waits for a worker for a job of `size` bytes, or returns NULL with a problem. */
const WorkerProcess *pool_borrow(Pool *pool, size_t size, Problem *problem);
void pool_return(Pool *pool, const WorkerProcess *process, WorkerCondition condition);
#endif
