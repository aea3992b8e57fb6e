#include "storage/shared_tier.h"
#include "storage/platform.h"
#include "storage/redis_url.h"
#include <hiredis.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>

enum {
    MAX_IDLE_CONNECTIONS = 16,
    LIFETIME_SECONDS = 7 * 24 * 3600
};
#define MAX_ENTRY_SIZE (256 * MIB)
#define RETRY_INTERVAL (2 * SECOND)
static const struct timeval patience = {.tv_sec = 1};

struct SharedTier {
    RedisUrl url;
    TierStats *stats;
    TierWarning *warn;
    pthread_mutex_t mutex;
    redisContext *idle[MAX_IDLE_CONNECTIONS];
    size_t idle_count;
    Micros next_retry; /* 0 while the server answers */
    bool refusing;     /* it answers, but refused the latest write */
};

typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
} Access;

static void close_idle(SharedTier *tier)
{
    while (tier->idle_count)
        redisFree(tier->idle[--tier->idle_count]);
}

static void mark_down(SharedTier *tier, const char *cause)
{
    pthread_mutex_lock(&tier->mutex);
    if (!tier->next_retry)
        tier->warn("shared cache %s:%d: %s; going on without it", tier->url.host, tier->url.port,
                   cause);
    tier->next_retry = clock_now() + RETRY_INTERVAL;
    tier->refusing = false;
    tier->stats->writable = 0;
    tier->stats->errors++;
    close_idle(tier);
    pthread_mutex_unlock(&tier->mutex);
}

/* A full or read-only server refuses writes, and is still worth reading. */
static void note_write(SharedTier *tier, const redisReply *reply)
{
    bool refused = reply->type == REDIS_REPLY_ERROR;
    pthread_mutex_lock(&tier->mutex);
    if (refused && !tier->refusing)
        tier->warn("shared cache %s:%d: %s; new results are not shared", tier->url.host,
                   tier->url.port, reply->str);
    tier->refusing = refused;
    tier->stats->errors += refused;
    pthread_mutex_unlock(&tier->mutex);
}

/* Frees the reply, and returns false, unless it tells of success. */
static bool accept_reply(SharedTier *tier, const redisContext *connection, redisReply *reply)
{
    if (reply && reply->type != REDIS_REPLY_ERROR)
        return true;
    mark_down(tier, reply ? reply->str : connection->errstr);
    freeReplyObject(reply);
    return false;
}

static bool confirm(SharedTier *tier, const redisContext *connection, redisReply *reply)
{
    if (!accept_reply(tier, connection, reply))
        return false;
    freeReplyObject(reply);
    return true;
}

static bool log_in(SharedTier *tier, redisContext *connection)
{
    const RedisUrl *url = &tier->url;
    if (*url->password &&
        !confirm(tier, connection,
                 *url->user ? redisCommand(connection, "AUTH %s %s", url->user, url->password)
                            : redisCommand(connection, "AUTH %s", url->password)))
        return false;
    return !url->database ||
           confirm(tier, connection, redisCommand(connection, "SELECT %d", url->database));
}

static redisContext *open_connection(SharedTier *tier)
{
    redisContext *connection =
        allocated(redisConnectWithTimeout(tier->url.host, tier->url.port, patience));
    if (connection->err || redisSetTimeout(connection, patience) != REDIS_OK)
        mark_down(tier, connection->errstr);
    else if (log_in(tier, connection))
        return connection;
    redisFree(connection);
    return NULL;
}

/* A server that timed an idle connection out, or restarted, has closed its end. */
static bool is_closed(const redisContext *connection)
{
    return poll(&(struct pollfd){.fd = connection->fd, .events = POLLIN}, 1, 0) != 0;
}

static redisContext *borrow_connection(SharedTier *tier)
{
    pthread_mutex_lock(&tier->mutex);
    Micros now = clock_now();
    bool resting = now < tier->next_retry;
    if (tier->next_retry && !resting)
        tier->next_retry = now + RETRY_INTERVAL; /* this call alone tries */
    redisContext *connection = tier->idle_count ? tier->idle[--tier->idle_count] : NULL;
    pthread_mutex_unlock(&tier->mutex);
    if (connection && !is_closed(connection))
        return connection;
    redisFree(connection);
    return resting ? NULL : open_connection(tier);
}

static void return_connection(SharedTier *tier, redisContext *connection)
{
    pthread_mutex_lock(&tier->mutex);
    tier->next_retry = 0;
    tier->stats->writable = !tier->refusing;
    if (tier->idle_count < MAX_IDLE_CONNECTIONS)
        tier->idle[tier->idle_count++] = connection;
    else
        redisFree(connection);
    pthread_mutex_unlock(&tier->mutex);
}

/* Returns a reply to free, or NULL. */
static redisReply *command(SharedTier *tier, Access access, const char *format, ...)
{
    redisContext *connection = borrow_connection(tier);
    if (!connection)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    redisReply *reply = redisvCommand(connection, format, arguments);
    va_end(arguments);
    if (reply && access == ACCESS_WRITE) {
        note_write(tier, reply);
    } else if (!accept_reply(tier, connection, reply)) {
        redisFree(connection);
        return NULL;
    }
    return_connection(tier, connection);
    return reply;
}

SharedTier *shared_tier_create(const char *url, TierStats *stats, TierWarning *warn)
{
    SharedTier *tier = NEW(SharedTier);
    if (!redis_url_parse(url, &tier->url)) {
        warn("--shared-cache must be redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]; "
             "TLS (rediss://) is not supported");
        free(tier);
        return NULL;
    }
    tier->stats = stats;
    tier->warn = warn;
    pthread_mutex_init(&tier->mutex, NULL);
    freeReplyObject(command(tier, ACCESS_READ, "PING"));
    return tier;
}

void shared_tier_destroy(SharedTier *tier)
{
    close_idle(tier);
    free(tier);
}

Entry *shared_tier_find(SharedTier *tier, const Digest *key)
{
    DigestHex hex = digest_to_hex(key);
    redisReply *reply = command(tier, ACCESS_READ, "GET graft:%d:%s", ENTRY_FORMAT, hex.text);
    Entry *entry = NULL;
    if (reply && reply->type == REDIS_REPLY_STRING) {
        entry = entry_if_keyed(entry_copy(reply->str, reply->len), key);
        if (entry)
            tier->stats->hits++;
        else
            tier->stats->errors++;
    }
    freeReplyObject(reply);
    return entry;
}

void shared_tier_put(SharedTier *tier, const Entry *entry)
{
    DigestHex hex = digest_to_hex(&entry->content.key);
    if (entry->size <= MAX_ENTRY_SIZE)
        freeReplyObject(command(tier, ACCESS_WRITE, "SET graft:%d:%s %b EX %d", ENTRY_FORMAT,
                                hex.text, entry->block, entry->size, LIFETIME_SECONDS));
}
