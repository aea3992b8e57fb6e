/* The inside of a worker process. */
#ifndef SERVICE_WORKER_H
#define SERVICE_WORKER_H
#include <stddef.h>

/* Runs one job after another, until the front process closes the socket. `build` is that
 * process's. */
_Noreturn void worker_main(size_t job_memory, const char *build);
#endif
