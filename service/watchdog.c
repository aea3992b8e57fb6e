#include "service/watchdog.h"
#include "handlers/problem.h"
#include "service/respond.h"
#include <sys/socket.h>

void watchdog_add(Watchdog *watchdog, Watch *watch, int socket)
{
    watch->socket = socket;
    watch_enter(watch, AWAITING_HEADERS, clock_now());
    pthread_mutex_lock(&watchdog->mutex);
    LIST_INSERT_HEAD(&watchdog->watches, watch, link);
    pthread_mutex_unlock(&watchdog->mutex);
}

void watchdog_remove(Watchdog *watchdog, Watch *watch)
{
    pthread_mutex_lock(&watchdog->mutex);
    LIST_REMOVE(watch, link);
    pthread_mutex_unlock(&watchdog->mutex);
}

bool watch_enter(Watch *watch, Phase phase, Micros now)
{
    watch->since = now;
    Phase current = watch->phase;
    return current != EXPIRED && atomic_compare_exchange_strong(&watch->phase, &current, phase);
}

static void expire(const Watch *watch, Phase phase, Micros timeout)
{
    if (phase == AWAITING_BODY) {
        Response response = response_problem(PROBLEM_TOO_SLOW,
                                             "the body took over %g s to arrive (--client-timeout)",
                                             (double)timeout / SECOND);
        respond_on_socket(watch->socket, &response, watch->request_id);
        response_release(&response);
    }
    shutdown(watch->socket, SHUT_RDWR);
}

void watchdog_sweep(Watchdog *watchdog, Micros timeout)
{
    Micros overdue = clock_now() - timeout;
    pthread_mutex_lock(&watchdog->mutex);
    for (Watch *watch = LIST_FIRST(&watchdog->watches); watch; watch = LIST_NEXT(watch, link)) {
        Phase phase = watch->phase;
        if (phase != AWAITING_SERVER && phase != EXPIRED && watch->since < overdue &&
            atomic_compare_exchange_strong(&watch->phase, &phase, EXPIRED))
            expire(watch, phase, timeout);
    }
    pthread_mutex_unlock(&watchdog->mutex);
}
