/* A server on loopback with no tokens trusts whoever can reach it, and a browser lets every web
 * page do so: directly, or through a name of the page's own that it points at 127.0.0.1. */
#ifndef SERVICE_ORIGIN_H
#define SERVICE_ORIGIN_H
#include "service/headers.h"

/* A 403 for a request that another site may have made. Otherwise no status. */
Response origin_refusal(const Headers *headers);
#endif
