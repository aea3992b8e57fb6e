/* Who a request is from, and whether they may make it now. */
#ifndef SERVICE_ADMISSION_H
#define SERVICE_ADMISSION_H
#include "service/headers.h"
#include "service/server.h"

/* Names the client by its token, or else by its address. Returns a 401 or a 429, or no status.
 * `client` comes in as the address of the connection's other end. `route` may be NULL. */
Response admit_client(const Server *server, struct MHD_Connection *connection,
                      const Headers *headers, const Route *route, char client[LOG_WORD_SIZE]);
#endif
