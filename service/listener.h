/* The listening socket, and the addresses of sockets. */
#ifndef SERVICE_LISTENER_H
#define SERVICE_LISTENER_H
#include <netinet/in.h>
#include <stdbool.h>

typedef struct {
    char host[INET6_ADDRSTRLEN];
    unsigned port;
} Endpoint;

/* Listens on HOST:PORT, [HOST]:PORT or unix:PATH, which only its owner may use. Complains and
 * returns -1 if it cannot, or may not. */
int listener_open(const char *address, bool loopback_only);
Endpoint endpoint_of(const struct sockaddr *address);
/* Prints the line that tells people, and programs that asked for a free port, where to connect. */
void listener_announce(int listener);
#endif
