/* Deadlines for clients. libmicrohttpd times out only silence, so a byte a minute would hold a
 * connection and its upload for ever. */
#ifndef SERVICE_WATCHDOG_H
#define SERVICE_WATCHDOG_H
#include "service/log.h"
#include <stdatomic.h>
#include <sys/queue.h>

typedef enum {
    AWAITING_HEADERS,
    AWAITING_BODY,
    AWAITING_SERVER, /* has no deadline */
    AWAITING_READER,
    EXPIRED, /* the socket has been shut down */
} Phase;

typedef struct Watch {
    int socket;
    char request_id[LOG_WORD_SIZE]; /* set before AWAITING_BODY, for the refusal */
    _Atomic Phase phase;
    _Atomic Micros since;
    LIST_ENTRY(Watch) link;
} Watch;

typedef struct {
    pthread_mutex_t mutex;
    LIST_HEAD(, Watch) watches;
} Watchdog;

void watchdog_add(Watchdog *watchdog, Watch *watch, int socket);
/* Before the socket is closed. */
void watchdog_remove(Watchdog *watchdog, Watch *watch);
/* Starts a phase's clock. Returns false if the watch has expired. */
bool watch_enter(Watch *watch, Phase phase, Micros now);
/* Ends each connection that has spent `timeout` in one phase. A slow body is told why. */
void watchdog_sweep(Watchdog *watchdog, Micros timeout);
#endif
