/* Threads for requests that may block. One that is done waits a moment for the next request, since
 * starting and ending a thread costs a tenth of a small compile. */
#ifndef SERVICE_SPARE_THREAD_H
#define SERVICE_SPARE_THREAD_H
#include <stdbool.h>

/* Runs it at once, on a thread that does nothing else meanwhile. False if none can be started. */
bool spare_thread_run(void (*run)(void *), void *argument);
#endif
