/* agent.h - the launcher's hold on its agent, which may die or hang. */
#ifndef HPCPROF_LAUNCHER_AGENT_H
#define HPCPROF_LAUNCHER_AGENT_H

#include "common/shipping/link.h"
#include "launcher/preload.h"

struct agent {
    /* Set by the caller. */
    char **argv;
    const struct preload *preload;
    struct brief brief;

    pid_t pid;        /* 0 while there is none */
    struct link link; /* wait for its interest, then call agent_listen */
    struct start start;
    int told_signal;
    bool ready;
    bool refused;
    bool shipped;
    struct error refusal;
};

/* Start it, and wait briefly until it is ready. Fails only for a usage error:
 * the application can do without an agent.
 */
int agent_start(struct agent *agent, struct error *err);

void agent_tell_started(struct agent *agent, const struct start *start);
void agent_tell_signal(struct agent *agent, int signal_number);

/* Take in what it has said, and notice its death. */
void agent_listen(struct agent *agent);

/* Let it, or a replacement, ship the rank and close the result. Returns within
 * 'span_ns' and a little, and sooner if 'signal_fd' brings a request to end.
 */
void agent_finish(struct agent *agent, const struct outcome *outcome,
                  int64_t span_ns, int signal_fd);

void agent_stop(struct agent *agent);

#endif
