/* uplink.c - an agent's connection to its node's leader. */
#include "agent/rank/uplink.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/shipping/helper.h"
#include "common/shipping/local.h"

#define MAX_ATTEMPTS 64
#define MAX_LOSSES 5
#define RETRY_NS (2 * NS_PER_MS)
#define FAREWELL_NS (200 * NS_PER_MS)

void uplink_init(struct uplink *uplink, char **argv, const struct brief *brief)
{
    *uplink =
        (struct uplink){.argv = argv,
                        .hello = {.identity = brief->identity,
                                  .pid = brief->pid,
                                  .measure_from_ns = brief->measure_from_ns,
                                  .seat = brief->seat},
                        .link = {.fd = -1},
                        .failure = {"hpcprof-leader keeps dying"}};
}

/* Connects first, so that the leader never finds itself without an agent. */
static int lead(struct uplink *uplink, uint64_t name, int listener)
{
    struct helper leader = {.part = "hpcprof-leader",
                            .argv = uplink->argv,
                            .fds = HELPER_NO_FDS,
                            .outlives = true,
                            .any_cpu = true};
    int fd = local_connect(name);

    leader.fds[LEADER_LISTENER_FD] = listener;
    uplink->argv[0] = (char *)leader.part;
    if (uplink->child > 0)
        helper_kill(uplink->child);
    uplink->child = helper_start(&leader, &uplink->failure);
    close(listener);
    if (uplink->child < 0)
        uplink->attempts = MAX_ATTEMPTS;
    return fd;
}

static int find_leader(struct uplink *uplink)
{
    uint64_t name = uplink->hello.identity.key + uplink->hello.seat.run;
    int fd = local_listen(name);

    if (fd >= 0)
        return lead(uplink, name, fd);
    fd = local_connect(name);
    if (fd < 0 && errno == EACCES)
        uplink->hello.seat.run++;
    else if (fd < 0) /* the holder is about to listen, or to go */
        wait_for(RETRY_NS * uplink->attempts);
    return fd;
}

int uplink_reach(struct uplink *uplink)
{
    while (uplink->link.fd < 0) {
        if (uplink->attempts >= MAX_ATTEMPTS || uplink->losses >= MAX_LOSSES)
            return -1;
        uplink->attempts++;
        uplink->link.fd = find_leader(uplink);
    }
    return 0;
}

int uplink_join(struct uplink *uplink)
{
    if (uplink_reach(uplink) < 0)
        return -1;
    uplink->greeted = true;
    link_send(&uplink->link, TO_LEADER_HELLO, &uplink->hello,
              sizeof(uplink->hello));
    return 0;
}

static void drop(struct uplink *uplink)
{
    uplink->losses += uplink->welcomed;
    uplink->greeted = false;
    uplink->welcomed = false;
    link_close(&uplink->link);
}

bool uplink_take(struct uplink *uplink, struct message *message)
{
    struct seat *seat = &uplink->hello.seat;

    if (!link_take(&uplink->link, message)) {
        if (uplink->link.broken)
            drop(uplink);
        return false;
    }
    if (message->kind == FROM_LEADER_WELCOME)
        uplink->welcomed = message_read(message, seat, sizeof(*seat));
    if (message->kind != FROM_LEADER_REFUSAL)
        return true;
    seat->run++;
    uplink->child = 0; /* it leads others now */
    drop(uplink);
    return false;
}

static bool is_stopped(pid_t pid)
{
    char text[256];
    const char *name_end;

    file_read_text(text, sizeof(text), "/proc/%d/stat", pid);
    name_end = strrchr(text, ')');
    return name_end && strncmp(name_end, ") T", 3) == 0 &&
           strstr(text, "(hpcprof-leader)");
}

/* Until the leader listens itself, the peer is the agent that started it. */
static pid_t leader_of(const struct uplink *uplink)
{
    pid_t peer = local_peer(uplink->link.fd);

    return peer == getpid() ? uplink->child : peer;
}

void uplink_check(struct uplink *uplink)
{
    pid_t leader = uplink->link.fd >= 0 ? leader_of(uplink) : 0;

    if (leader <= 0 || !is_stopped(leader))
        return;
    /* A suspended job's processes are resumed one by one. */
    wait_for(FAREWELL_NS);
    if (is_stopped(leader) && kill(leader, SIGKILL) == 0)
        uplink->welcomed = true; /* so that it counts as a loss */
}

void uplink_close(struct uplink *uplink, bool last)
{
    int64_t deadline_ns = clock_now_ns() + FAREWELL_NS;
    struct link *link = &uplink->link;

    if (last && link->fd >= 0) {
        shutdown(link->fd, SHUT_WR);
        while (!link->broken && wait_readable(link->fd, deadline_ns))
            link_pump(link);
        if (link->broken && uplink->child > 0)
            helper_kill(uplink->child);
    }
    link_close(link);
}
