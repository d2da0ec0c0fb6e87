/* local.c - named sockets on one node, which also serve as locks. */
#include "common/shipping/local.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int open_socket(uint64_t name, struct sockaddr_un *address,
                       socklen_t *size)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    *size =
        offsetof(struct sockaddr_un, sun_path) + 1 +
        snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1,
                 "hpcprof-" HPCPROF_VERSION "-%u-%016" PRIx64, geteuid(), name);
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static int fail(int fd, int code)
{
    close(fd);
    errno = code;
    return -1;
}

static bool credentials(int fd, struct ucred *peer)
{
    socklen_t size = sizeof(*peer);

    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &size) == 0 &&
           peer->uid == geteuid();
}

int local_listen(uint64_t name)
{
    struct sockaddr_un address;
    socklen_t size;
    int fd = open_socket(name, &address, &size);

    if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, size) < 0 ||
                    listen(fd, SOMAXCONN) < 0))
        return fail(fd, errno);
    return fd;
}

int local_connect(uint64_t name)
{
    struct sockaddr_un address;
    struct ucred peer;
    socklen_t size;
    int fd = open_socket(name, &address, &size);

    if (fd < 0)
        return -1;
    if (connect(fd, (struct sockaddr *)&address, size) < 0)
        return fail(fd, errno);
    return credentials(fd, &peer) ? fd : fail(fd, EACCES);
}

int local_accept(int listener)
{
    struct ucred peer;

    for (;;) {
        int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

        if (fd < 0 || credentials(fd, &peer))
            return fd;
        close(fd);
    }
}

pid_t local_peer(int fd)
{
    struct ucred peer;

    return credentials(fd, &peer) ? peer.pid : 0;
}
