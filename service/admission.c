#include "service/admission.h"
#include "service/origin.h"
#include <stdio.h>
#include <string.h>

/* Of a list, as in X-Forwarded-For, only the last is the proxy's own word. */
static void adopt_forwarded_address(struct MHD_Connection *connection, const char *header,
                                    char client[LOG_WORD_SIZE])
{
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, header);
    if (!value)
        return;
    const char *comma = strrchr(value, ',');
    Str address = header_main_value(str_from(comma ? comma + 1 : value));
    if (log_is_safe_word(address))
        (void)snprintf(client, LOG_WORD_SIZE, "%.*s", STR_ARG(address));
}

static Response refuse_rate(const Config *config, Micros wait)
{
    Response response = response_problem(PROBLEM_RATE_LIMIT,
                                         "past the limit of %zu requests a second (--rate-limit)",
                                         config->rate_limit);
    response.retry_after = (unsigned)((wait + SECOND - 1) / SECOND);
    return response;
}

Response admit_client(const Server *server, struct MHD_Connection *connection,
                      const Headers *headers, const Route *route, char client[LOG_WORD_SIZE])
{
    if (server->config->client_header)
        adopt_forwarded_address(connection, server->config->client_header, client);
    if (route && route->is_public)
        return (Response){0};
    if (!server->tokens && !server->config->allow_anonymous) {
        Response refusal = origin_refusal(headers);
        if (refusal.status)
            return refusal;
    }
    bool known = !server->tokens || tokens_identify(server->tokens, headers->authorization, client);
    Micros wait = server->rate_limit ? rate_limit_take(server->rate_limit, client, clock_now()) : 0;
    if (wait)
        return refuse_rate(server->config, wait);
    if (known)
        return (Response){0};
    return response_problem(PROBLEM_UNAUTHORIZED, *headers->authorization
                                                      ? "the bearer token is not valid"
                                                      : "send Authorization: Bearer TOKEN");
}
