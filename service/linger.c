#include "service/linger.h"
#include "storage/platform.h"
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_LINGERING = 128,
    SILENCE_MS = 2000
};
#define LONGEST_LINGER (30 * SECOND)

static atomic_size_t lingering;

static void finish(int *socket)
{
    if (*socket >= 0)
        close(*socket);
    free(socket);
    lingering--;
}

static void *discard_input(void *argument)
{
    int *socket = argument;
    char discarded[65536];
    Micros deadline = clock_now() + LONGEST_LINGER;
    while (clock_now() < deadline && poll(&(struct pollfd){*socket, POLLIN}, 1, SILENCE_MS) > 0 &&
           recv(*socket, discarded, sizeof discarded, MSG_DONTWAIT) > 0)
        ;
    finish(socket);
    return NULL;
}

void linger_on(int socket)
{
    shutdown(socket, SHUT_WR);
    int *copy = NEW(int);
    *copy = ++lingering <= MAX_LINGERING ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (*copy < 0 || !thread_start(NULL, discard_input, copy))
        finish(copy);
}
