/* A worker process, from the outside. */
#ifndef SERVICE_WORKER_PROCESS_H
#define SERVICE_WORKER_PROCESS_H
#include "service/config.h"
#include "service/protocol.h"
#include <sys/types.h>

typedef struct {
    pid_t pid;
    int socket;
    Message bundle_start; /* its own, since an upgrade of zlib can change the next worker's */
} WorkerProcess;

/* How a process ended: one of the two is 0. */
typedef struct {
    int status;
    int signal;
} WorkerEnd;

/* Returns once it is ready for a job. It dies with the thread that started it. */
bool worker_process_start(WorkerProcess *process, const Config *config);
void worker_process_kill(const WorkerProcess *process);
/* Any number of threads may wait. The pid stays reserved, so killing it is safe until it is reaped.
 */
WorkerEnd worker_process_await_end(const WorkerProcess *process);
void worker_process_reap(WorkerProcess *process);
#endif
