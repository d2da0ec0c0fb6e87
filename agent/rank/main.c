/* main.c - hpcprof-agent, which measures one rank from outside it. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/events/events.h"
#include "agent/rank/session.h"
#include "common/shipping/say.h"

static int read_brief(struct link *launcher, struct brief *brief)
{
    struct message message;

    while (!link_take(launcher, &message)) {
        if (launcher->broken || !wait_readable(launcher->fd, NEVER))
            return -1;
        link_pump(launcher);
    }
    return message_read(&message, brief, sizeof(*brief)) ? 0 : -1;
}

static struct region *map_region(void)
{
    struct region *region = mmap(NULL, REGION_BYTES, PROT_READ | PROT_WRITE,
                                 MAP_SHARED, AGENT_REGION_FD, 0);

    close(AGENT_REGION_FD);
    return region == MAP_FAILED ? NULL : region;
}

static int serve(const struct options *options, const struct brief *brief,
                 struct link *launcher, char **argv)
{
    struct session session = {.options = options,
                              .brief = brief,
                              .region = brief->preloaded ? map_region() : NULL,
                              .launcher = launcher};

    /* The leader loads while the sources and the application start. */
    uplink_init(&session.uplink, argv, brief);
    uplink_reach(&session.uplink);
    session.recorder = recorder_create(options, brief, session.region);
    if (!session.recorder)
        return EXIT_FAILURE;
    link_send(launcher, TO_LAUNCHER_READY, NULL, 0);
    session_run(&session);
    recorder_destroy(session.recorder);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    struct link launcher = {.fd = AGENT_LINK_FD};
    int status = EXIT_FAILURE;
    struct options options;
    struct error err = {0};
    struct brief brief;

    if (fcntl(AGENT_LINK_FD, F_SETFD, FD_CLOEXEC) < 0 ||
        read_brief(&launcher, &brief) < 0) {
        say("hpcprof-agent is started by " HPCPROF_COMMAND ", not by hand");
        return EXIT_FAILURE;
    }
    if (options_parse(&options, argc, argv, &err) < 0 ||
        events_check(&options, &err) < 0)
        link_send(&launcher, TO_LAUNCHER_USAGE, &err, sizeof(err));
    else
        status = serve(&options, &brief, &launcher, argv);
    options_clear(&options);
    link_close(&launcher);
    return status;
}
