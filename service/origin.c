#include "service/origin.h"
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define CURE "; start graftd with --tokens or --allow-anonymous to serve it"

/* Nobody can register an address, a name with no dot, or one under `localhost`. */
static bool is_local_host(const char *host)
{
    if (*host == '[')
        return true;
    char name[256];
    size_t length = strcspn(host, ":");
    if (length >= sizeof name)
        return false;
    (void)snprintf(name, sizeof name, "%.*s", (int)length, host);
    const char *last_dot = strrchr(name, '.');
    return !last_dot || strcasecmp(last_dot, ".localhost") == 0 ||
           inet_pton(AF_INET, name, &(struct in_addr){0}) == 1;
}

static bool is_origin_of(const char *origin, const char *host)
{
    const char *separator = strstr(origin, "://");
    return separator && strcasecmp(separator + strlen("://"), host) == 0;
}

Response origin_refusal(const Headers *headers)
{
    if (!is_local_host(headers->host))
        return response_problem(PROBLEM_FOREIGN_SITE, "the Host \"%.80s\" is not this machine" CURE,
                                headers->host);
    if (*headers->origin && !is_origin_of(headers->origin, headers->host))
        return response_problem(PROBLEM_FOREIGN_SITE, "the Origin \"%.80s\" is another site" CURE,
                                headers->origin);
    return (Response){0};
}
