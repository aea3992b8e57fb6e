#include "service/rate_limit.h"
#include "storage/digest.h"
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum {
    MAX_CLIENTS = 65536
};

/* Each request puts its client one interval in debt, and time pays the debt off. */
typedef struct Client {
    Digest name;
    Micros paid_until;
    TAILQ_ENTRY(Client) link;
} Client;

struct RateLimit {
    Micros interval;
    Micros max_debt;
    pthread_mutex_t mutex;
    DigestIndex index;
    TAILQ_HEAD(, Client) clients; /* the least recently seen first */
    size_t count;
};

RateLimit *rate_limit_create(size_t per_second, size_t burst)
{
    RateLimit *limit = NEW(RateLimit);
    limit->interval = SECOND / (Micros)per_second;
    limit->max_debt = limit->interval * (Micros)burst;
    pthread_mutex_init(&limit->mutex, NULL);
    TAILQ_INIT(&limit->clients);
    return limit;
}

/* A client with no debt is the same as a new one. */
static void forget_clients(RateLimit *limit, Micros now)
{
    Client *oldest = TAILQ_FIRST(&limit->clients);
    while (oldest && (oldest->paid_until <= now || limit->count > MAX_CLIENTS)) {
        Client *next = TAILQ_NEXT(oldest, link);
        TAILQ_REMOVE(&limit->clients, oldest, link);
        digest_index_remove(&limit->index, &oldest->name);
        limit->count--;
        free(oldest);
        oldest = next;
    }
}

void rate_limit_destroy(RateLimit *limit)
{
    forget_clients(limit, NEVER);
    free(limit);
}

static Client *find_or_add(RateLimit *limit, const Digest *name)
{
    Client *client = digest_index_find(&limit->index, name);
    if (client) {
        TAILQ_REMOVE(&limit->clients, client, link);
    } else {
        client = NEW(Client);
        client->name = *name;
        digest_index_add(&limit->index, &client->name);
        limit->count++;
    }
    TAILQ_INSERT_TAIL(&limit->clients, client, link);
    return client;
}

Micros rate_limit_take(RateLimit *limit, const char *client, Micros now)
{
    Digest name = digest_of(client, strlen(client));
    pthread_mutex_lock(&limit->mutex);
    Client *known = find_or_add(limit, &name);
    Micros paid_until = (known->paid_until > now ? known->paid_until : now) + limit->interval;
    Micros wait = paid_until - now - limit->max_debt;
    if (wait <= 0)
        known->paid_until = paid_until;
    forget_clients(limit, now);
    pthread_mutex_unlock(&limit->mutex);
    return wait > 0 ? wait : 0;
}
