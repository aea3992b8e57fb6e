#include "service/http_threads.h"

HttpThread *http_threads_assign(HttpThreads *threads)
{
    pthread_mutex_lock(&threads->mutex);
    HttpThread *best = threads->items;
    for (HttpThread *thread = best + 1; thread < threads->items + threads->count; thread++)
        if (best->blocked || (!thread->blocked && thread->connections < best->connections))
            best = thread;
    best->connections++;
    pthread_mutex_unlock(&threads->mutex);
    return best;
}

void http_threads_leave(HttpThreads *threads, HttpThread *thread)
{
    pthread_mutex_lock(&threads->mutex);
    thread->connections--;
    pthread_mutex_unlock(&threads->mutex);
}

bool http_threads_try_block(HttpThreads *threads, HttpThread *thread)
{
    pthread_mutex_lock(&threads->mutex);
    bool may_block = thread->connections == 1 && threads->blocked_count + 1 < threads->count;
    thread->blocked = may_block;
    threads->blocked_count += may_block;
    pthread_mutex_unlock(&threads->mutex);
    return may_block;
}

void http_threads_unblock(HttpThreads *threads, HttpThread *thread)
{
    pthread_mutex_lock(&threads->mutex);
    thread->blocked = false;
    threads->blocked_count--;
    pthread_mutex_unlock(&threads->mutex);
}
