#include "service/listener.h"
#include "service/log.h"
#include "service/quantity.h"
#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define UNIX_PREFIX "unix:"

Endpoint endpoint_of(const struct sockaddr *address)
{
    if (address->sa_family == AF_UNIX)
        return (Endpoint){.host = "local"};
    const struct sockaddr_in *ipv4 = (const void *)address;
    const struct sockaddr_in6 *ipv6 = (const void *)address;
    bool is_ipv4 = address->sa_family == AF_INET;
    Endpoint endpoint = {.port = ntohs(is_ipv4 ? ipv4->sin_port : ipv6->sin6_port)};
    inet_ntop(address->sa_family, is_ipv4 ? (const void *)&ipv4->sin_addr : &ipv6->sin6_addr,
              endpoint.host, sizeof endpoint.host);
    return endpoint;
}

static bool is_loopback(const struct sockaddr *address)
{
    Endpoint endpoint = endpoint_of(address);
    return str_starts_with(str_from(endpoint.host), "127.") || string_equal(endpoint.host, "::1");
}

static struct addrinfo *resolve(const char *address)
{
    const char *colon = strrchr(address, ':');
    uint64_t port;
    if (!colon || colon == address || !parse_count(colon + 1, &port) || port > UINT16_MAX) {
        complain("--listen takes HOST:PORT, such as 127.0.0.1:8484, not \"%s\"", address);
        return NULL;
    }
    int brackets = *address == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    (void)snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets,
                   address + brackets);
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    int error = getaddrinfo(host, colon + 1, &hints, &found);
    if (error)
        complain("cannot listen on %s: %s", address, gai_strerror(error));
    return found;
}

/* A name such as localhost may have both kinds of address, and every client can reach IPv4. */
static const struct addrinfo *prefer_ipv4(const struct addrinfo *found)
{
    for (const struct addrinfo *each = found; each; each = each->ai_next)
        if (each->ai_family == AF_INET)
            return each;
    return found;
}

static int listen_on(const struct addrinfo *place, const char *address)
{
    int listener = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener >= 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, place->ai_addr, place->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    complain("cannot listen on %s: %s", address, strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

/* A socket's file outlives its server. */
static bool is_abandoned(const struct sockaddr_un *name)
{
    struct stat status;
    if (lstat(name->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return false;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool refused =
        connect(probe, (const struct sockaddr *)name, sizeof *name) != 0 && errno == ECONNREFUSED;
    close(probe);
    return refused;
}

static int listen_on_file(const char *address)
{
    const char *path = address + strlen(UNIX_PREFIX);
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof name.sun_path) {
        complain("--listen takes unix:PATH with a path of 1 to %zu bytes",
                 sizeof name.sun_path - 1);
        return -1;
    }
    stpcpy(name.sun_path, path);
    if (is_abandoned(&name))
        unlink(path);
    struct addrinfo place = {
        .ai_family = AF_UNIX, .ai_addr = (struct sockaddr *)&name, .ai_addrlen = sizeof name};
    mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    int listener = listen_on(&place, address);
    umask(mask);
    return listener;
}

int listener_open(const char *address, bool loopback_only)
{
    if (str_starts_with(str_from(address), UNIX_PREFIX))
        return listen_on_file(address);
    struct addrinfo *found = resolve(address);
    if (!found)
        return -1;
    const struct addrinfo *place = prefer_ipv4(found);
    int listener = -1;
    if (loopback_only && !is_loopback(place->ai_addr))
        complain("%s is beyond loopback: give --tokens FILE, or --allow-anonymous to let anyone in",
                 address);
    else
        listener = listen_on(place, address);
    freeaddrinfo(found);
    return listener;
}

void listener_announce(int listener)
{
    struct sockaddr_storage address = {0};
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    if (address.ss_family == AF_UNIX) {
        (void)fprintf(stderr, "graftd: listening on " UNIX_PREFIX "%s\n",
                      ((struct sockaddr_un *)&address)->sun_path);
        return;
    }
    Endpoint endpoint = endpoint_of((struct sockaddr *)&address);
    bool ipv6 = address.ss_family == AF_INET6;
    (void)fprintf(stderr, "graftd: listening on http://%s%s%s:%u\n", ipv6 ? "[" : "", endpoint.host,
                  ipv6 ? "]" : "", endpoint.port);
}
