#include "service/channel.h"
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#define LONGEST_POLL (60 * SECOND)

static int flags_for(Micros deadline)
{
    return deadline == NEVER ? 0 : MSG_DONTWAIT;
}

/* After a call has failed: waits until it is worth making again, or tells why it is not. */
static ChannelStatus await_retry(int socket, short events, Micros deadline)
{
    if (errno != EAGAIN && errno != EINTR)
        return errno == EPIPE || errno == ECONNRESET ? CHANNEL_UNREAD : CHANNEL_CLOSED;
    Micros left = deadline - clock_now();
    if (left <= 0)
        return CHANNEL_TIMEOUT;
    poll(&(struct pollfd){socket, events}, 1,
         (int)((left < LONGEST_POLL ? left : LONGEST_POLL) / MILLISECOND + 1));
    return CHANNEL_OK;
}

static void advance(struct iovec *part, size_t *count)
{
    size_t taken = *count < part->iov_len ? *count : part->iov_len;
    if (taken)
        *part = (struct iovec){(char *)part->iov_base + taken, part->iov_len - taken};
    *count -= taken;
}

ChannelStatus channel_send(int socket, Message message, Micros deadline)
{
    uint64_t length = message.size;
    struct iovec parts[] = {{&length, sizeof length}, {message.data, message.size}};
    ChannelStatus status = CHANNEL_OK;
    while (!status && (parts[0].iov_len || parts[1].iov_len)) {
        ssize_t sent = sendmsg(socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2},
                               MSG_NOSIGNAL | flags_for(deadline));
        if (sent < 0) {
            status = await_retry(socket, POLLOUT, deadline);
            continue;
        }
        size_t count = (size_t)sent;
        advance(&parts[0], &count);
        advance(&parts[1], &count);
    }
    return status;
}

static ChannelStatus receive_exactly(int socket, void *data, size_t size, Micros deadline)
{
    ChannelStatus status = CHANNEL_OK;
    for (size_t done = 0; !status && done < size;) {
        ssize_t received = recv(socket, (char *)data + done, size - done, flags_for(deadline));
        if (received > 0)
            done += (size_t)received;
        else
            status = received ? await_retry(socket, POLLIN, deadline) : CHANNEL_CLOSED;
    }
    return status;
}

ChannelStatus channel_receive(int socket, size_t max_size, Micros deadline, Message *message)
{
    uint64_t length = 0;
    ChannelStatus status = receive_exactly(socket, &length, sizeof length, deadline);
    if (status)
        return status;
    char *data = length <= max_size ? malloc(length ? length : 1) : NULL;
    if (!data)
        return CHANNEL_TOO_LARGE;
    status = receive_exactly(socket, data, length, deadline);
    if (status)
        free(data);
    else
        *message = (Message){data, length};
    return status;
}
