/* One request and its response, through libmicrohttpd's callbacks. What needs no waiting is
 * answered on the HTTP thread. Anything else suspends its connection and gets a thread of its own,
 * so a hit never waits behind a compile, a large body or the network. */
#ifndef SERVICE_EXCHANGE_H
#define SERVICE_EXCHANGE_H
#include "service/server.h"

/* The daemon has no listening socket: it is handed connections. NULL if it cannot start. */
struct MHD_Daemon *exchange_start_daemon(Server *server);
#endif
