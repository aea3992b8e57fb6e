/* libmicrohttpd's daemons, one for each HTTP thread, and their callbacks, which drive each
 * connection's exchanges. */
#ifndef SERVICE_DAEMON_H
#define SERVICE_DAEMON_H
#include "service/server.h"
#include <sys/socket.h>

/* They have no listening socket: the server accepts connections and hands them over, so that it can
 * count them, and close its port at once when it drains. */
bool daemons_start(Server *server);
/* Takes over the socket. */
void daemons_add_connection(Server *server, int socket, const struct sockaddr *address,
                            socklen_t size);
/* Stops those that have started. */
void daemons_stop(Server *server);
#endif
