/* Puts a Response on the wire. */
#ifndef SERVICE_RESPOND_H
#define SERVICE_RESPOND_H
#include "handlers/http.h"
#include <microhttpd.h>

/* The response must live until the request is completed. */
enum MHD_Result respond(struct MHD_Connection *connection, const Response *response,
                        const char *request_id, bool then_close);

/* For a refusal that libmicrohttpd cannot send: in the middle of an upload, or on a connection that
 * it was never given. The caller then closes the socket. */
void respond_on_socket(int socket, const Response *response, const char *request_id);
#endif
