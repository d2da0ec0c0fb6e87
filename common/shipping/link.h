/* link.h - messages over a stream socket, without ever blocking. */
#ifndef HPCPROF_LINK_H
#define HPCPROF_LINK_H

#include <poll.h>
#include <stdbool.h>

#include "common/base/bytes.h"

/* Set 'fd', and zero the rest. */
struct link {
    int fd;      /* -1 once closed */
    bool broken; /* no more will come, but messages may be left to take */
    struct bytes in;
    size_t taken;
    struct bytes out;
    size_t sent;
};

struct message {
    uint32_t kind;
    uint32_t size;
    const void *data; /* not aligned; valid until the next link_pump */
};

/* Queue a message, and send what the socket takes now. */
void link_send(struct link *link, uint32_t kind, const void *data, size_t size);

/* What to wait for before link_pump. */
struct pollfd link_interest(const struct link *link);

/* Send and receive what can be. */
void link_pump(struct link *link);

/* Take the next message, if a whole one has come. */
bool link_take(struct link *link, struct message *message);

void link_close(struct link *link);

/* Copy out a message that should hold one struct of this size. */
bool message_read(const struct message *message, void *object, size_t size);

#endif
