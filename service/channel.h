/* Messages over the socket between the front process and a worker: a length, then the bytes. */
#ifndef SERVICE_CHANNEL_H
#define SERVICE_CHANNEL_H
#include "storage/platform.h"

typedef enum {
    CHANNEL_OK,
    CHANNEL_CLOSED,
    CHANNEL_UNREAD, /* the other end went away before it had read all that it was sent */
    CHANNEL_TIMEOUT,
    CHANNEL_TOO_LARGE,
} ChannelStatus;

typedef struct {
    char *data; /* from malloc */
    size_t size;
} Message;

/* `deadline` may be NEVER. */
ChannelStatus channel_send(int socket, Message message, Micros deadline);
/* Fills `message` only if all is well. */
ChannelStatus channel_receive(int socket, size_t max_size, Micros deadline, Message *message);
#endif
