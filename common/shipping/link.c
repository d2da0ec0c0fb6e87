/* link.c - messages over a stream socket, without ever blocking. */
#include "common/shipping/link.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct header {
    uint32_t kind;
    uint32_t size;
};

/* What a closed socket refuses is dropped; pull tells that it is broken. */
static void push(struct link *link)
{
    while (link->sent < link->out.data.count) {
        ssize_t sent = send(link->fd, link->out.data.items + link->sent,
                            link->out.data.count - link->sent,
                            MSG_DONTWAIT | MSG_NOSIGNAL);

        if (sent < 0 && errno == EAGAIN)
            return;
        if (sent < 0)
            break;
        link->sent += (size_t)sent;
    }
    ARRAY_CLEAR(&link->out.data);
    link->sent = 0;
}

static void pull(struct link *link)
{
    uint8_t piece[1 << 14];
    ssize_t got;

    if (link->taken == link->in.data.count) {
        ARRAY_CLEAR(&link->in.data);
        link->taken = 0;
    }
    do {
        got = recv(link->fd, piece, sizeof(piece), MSG_DONTWAIT);
    } while (got > 0 && bytes_add(&link->in, piece, (size_t)got) == 0);
    link->broken |= got >= 0 || errno != EAGAIN;
}

void link_send(struct link *link, uint32_t kind, const void *data, size_t size)
{
    struct header header = {.kind = kind, .size = (uint32_t)size};

    if (link->fd < 0 || link->broken)
        return;
    if (bytes_add(&link->out, &header, sizeof(header)) < 0 ||
        bytes_add(&link->out, data, size) < 0)
        link->broken = true;
    else
        push(link);
}

struct pollfd link_interest(const struct link *link)
{
    return (struct pollfd){.fd = link->fd,
                           .events = link->out.data.count ? POLLIN | POLLOUT
                                                          : POLLIN};
}

void link_pump(struct link *link)
{
    if (link->fd < 0 || link->broken)
        return;
    push(link);
    pull(link);
}

bool link_take(struct link *link, struct message *message)
{
    size_t left = link->in.data.count - link->taken;
    struct header header;

    if (left < sizeof(header))
        return false;
    memcpy(&header, link->in.data.items + link->taken, sizeof(header));
    if (left - sizeof(header) < header.size)
        return false;
    *message = (struct message){.kind = header.kind,
                                .size = header.size,
                                .data = link->in.data.items + link->taken +
                                        sizeof(header)};
    link->taken += sizeof(header) + header.size;
    return true;
}

void link_close(struct link *link)
{
    if (link->fd >= 0)
        close(link->fd);
    ARRAY_CLEAR(&link->in.data);
    ARRAY_CLEAR(&link->out.data);
    *link = (struct link){.fd = -1};
}

bool message_read(const struct message *message, void *object, size_t size)
{
    if (message->size != size)
        return false;
    memcpy(object, message->data, size);
    return true;
}
