/* Which HTTP thread serves which connections, and so which of them may block. Handing a request to
 * another thread and back adds a tenth to a small compile, and is needless if nobody waits behind
 * it. Safe in any thread. */
#ifndef SERVICE_HTTP_THREADS_H
#define SERVICE_HTTP_THREADS_H
#include "storage/platform.h"

typedef struct {
    struct MHD_Daemon *daemon;
    struct Server *server;
    size_t connections;
    bool blocked;
} HttpThread;

typedef struct {
    pthread_mutex_t mutex;
    HttpThread *items;
    size_t count;
    size_t blocked_count;
} HttpThreads;

/* Counts a new connection on the thread with the fewest, of those that are not blocked. */
HttpThread *http_threads_assign(HttpThreads *threads);
/* One of its connections has closed. */
void http_threads_leave(HttpThreads *threads, HttpThread *thread);

/* Succeeds if the thread has a single connection, and another thread is left for new ones. */
bool http_threads_try_block(HttpThreads *threads, HttpThread *thread);
void http_threads_unblock(HttpThreads *threads, HttpThread *thread);
#endif
