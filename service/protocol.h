/* What the front process and a worker say to each other. When it is ready, the worker sends the
 * start of every bundle. Then the front sends an order, and the worker answers with an entry's
 * block, whose bundle lacks that start: sending it each time would add 3% to a small compile. */
#ifndef SERVICE_PROTOCOL_H
#define SERVICE_PROTOCOL_H
#include "handlers/routes.h"
#include "service/channel.h"

/* graftd runs itself as `graftd --worker MEMORY`, with its socket on this descriptor. */
#define WORKER_FLAG "--worker"
enum {
    WORKER_SOCKET = 3
};

typedef enum {
    WORKER_EXIT_RETIRED = 0,
    WORKER_EXIT_FAILED = 70,
    WORKER_EXIT_OUT_OF_MEMORY = 71,
} WorkerExit;

/* `data` is NULL if memory has run out. */
Message protocol_encode_order(const Order *order);
/* The order points into the message and the arena. The caller parses `options` into the job. */
bool protocol_decode_order(Message message, Arena *arena, Order *order);
/* Takes over the message. A worker has read hostile text, so its answer is checked: NULL unless
 * it is an intact entry for this key, whose media types are fit for a header. The entry is whole.
 */
Entry *protocol_decode_answer(Message message, const Digest *key, Message bundle_start);
#endif
