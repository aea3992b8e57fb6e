/* libmicrohttpd's threads, and its callbacks, which drive each connection's exchanges. */
#ifndef SERVICE_DAEMON_H
#define SERVICE_DAEMON_H
#include "service/server.h"

/* NULL if it cannot start. It has no listening socket: the server accepts connections and hands
 * them over, so that it can count them, and close its port at once when it drains. */
struct MHD_Daemon *daemon_start(Server *server);
#endif
