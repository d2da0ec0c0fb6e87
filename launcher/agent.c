/* agent.c - the launcher's hold on its agent, which may die or hang. */
#include "launcher/agent.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/shipping/helper.h"
#include "common/shipping/say.h"

#define START_PATIENCE_NS (10 * NS_PER_S)
/* The agent keeps its own deadlines; these leave it time to say so. */
#define MARGIN_NS NS_PER_S
#define TOLD_PATIENCE_NS (2 * NS_PER_S)

static int spawn(struct agent *agent, struct error *err)
{
    struct helper helper = {.part = "hpcprof-agent",
                            .argv = agent->argv,
                            .fds = {-1, -1, STDERR_FILENO},
                            .outlives = true};
    char *name = agent->argv[0];
    int ends[2];

    agent->link = (struct link){.fd = -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(err, "cannot start %s", helper.part);
    helper.fds[AGENT_LINK_FD] = ends[1];
    helper.fds[AGENT_REGION_FD] = agent->preload->region_fd;
    agent->argv[0] = (char *)helper.part;
    agent->pid = helper_start(&helper, err);
    agent->argv[0] = name;
    close(ends[1]);
    agent->link.fd = ends[0];
    if (agent->pid < 0) {
        agent->pid = 0;
        link_close(&agent->link);
        return -1;
    }
    link_send(&agent->link, TO_AGENT_BRIEF, &agent->brief,
              sizeof(agent->brief));
    return 0;
}

void agent_stop(struct agent *agent)
{
    if (!agent->pid)
        return;
    preload_set_agent(agent->preload, 0);
    helper_kill(agent->pid);
    link_close(&agent->link);
    agent->pid = 0;
}

void agent_listen(struct agent *agent)
{
    struct message message;

    link_pump(&agent->link);
    while (link_take(&agent->link, &message)) {
        agent->ready |= message.kind == TO_LAUNCHER_READY;
        agent->shipped |= message.kind == TO_LAUNCHER_SHIPPED;
        if (message.kind == TO_LAUNCHER_USAGE)
            agent->refused =
                message_read(&message, &agent->refusal, sizeof(agent->refusal));
        if (message.kind == TO_LAUNCHER_SEATED)
            message_read(&message, &agent->brief.seat, sizeof(struct seat));
    }
    if (agent->link.broken)
        agent_stop(agent);
}

int agent_start(struct agent *agent, struct error *err)
{
    int64_t deadline_ns = clock_now_ns() + START_PATIENCE_NS;

    if (spawn(agent, NULL) < 0)
        return 0;
    while (agent->pid && !agent->ready && !agent->refused &&
           wait_readable(agent->link.fd, deadline_ns))
        agent_listen(agent);
    if (agent->ready)
        preload_set_agent(agent->preload, agent->pid);
    else
        agent_stop(agent);
    return agent->refused ? error_set(err, "%s", agent->refusal.text) : 0;
}

void agent_tell_started(struct agent *agent, const struct start *start)
{
    agent->start = *start;
    link_send(&agent->link, TO_AGENT_STARTED, start, sizeof(*start));
}

/* A terminal's signals mean nothing under nohup or in a script's background. */
static bool asks_to_end(int signal_number)
{
    struct sigaction action;

    if (signal_number != SIGINT && signal_number != SIGHUP &&
        signal_number != SIGQUIT)
        return signal_number == SIGTERM;
    return sigaction(signal_number, NULL, &action) == 0 &&
           action.sa_handler != SIG_IGN;
}

void agent_tell_signal(struct agent *agent, int signal_number)
{
    if (asks_to_end(signal_number) && !agent->told_signal)
        agent->told_signal = signal_number;
    /* Open MPI and Slurm begin to end a job with SIGCONT. */
    if (asks_to_end(signal_number) || signal_number == SIGCONT)
        link_send(&agent->link, TO_AGENT_SIGNAL, &signal_number,
                  sizeof(signal_number));
}

static void await_exit(struct agent *agent, int64_t ship_by_ns,
                       int64_t *deadline_ns, int signal_fd)
{
    while (agent->pid) {
        struct pollfd fds[] = {link_interest(&agent->link),
                               {.fd = signal_fd, .events = POLLIN}};
        int64_t until_ns =
            earlier(*deadline_ns, agent->shipped ? NEVER : ship_by_ns);
        struct signalfd_siginfo info;

        if (wait_events(fds, COUNT_OF(fds), until_ns) <= 0 ||
            clock_now_ns() > until_ns)
            return;
        while (read(signal_fd, &info, sizeof(info)) == sizeof(info))
            if (asks_to_end((int)info.ssi_signo))
                *deadline_ns =
                    earlier(*deadline_ns, clock_now_ns() + TOLD_PATIENCE_NS);
        agent_listen(agent);
    }
}

static void replace(struct agent *agent, struct error *err)
{
    agent->brief.late = true;
    if (spawn(agent, err) < 0)
        return;
    agent_tell_started(agent, &agent->start);
    agent_tell_signal(agent, agent->told_signal);
}

static void warn(const struct agent *agent, const struct error *err)
{
    const struct brief *brief = &agent->brief;

    /* What fails on one rank mostly fails on all. */
    if (agent->shipped || brief->identity.rank == 0)
        say_no_summary(err->text, brief->seat.directory);
}

/* After Ctrl-C, srun and Hydra kill within milliseconds whatever is left, and
 * then report that in place of the application's status. So the agent is left
 * to finish by itself.
 */
static bool must_not_linger(const struct agent *agent,
                            const struct outcome *outcome)
{
    /* Slurm may signal the application before its launcher. */
    return agent->brief.identity.size != 1 &&
           (outcome->signal == SIGINT || (agent->told_signal == SIGINT &&
                                          outcome->exit_code == 128 + SIGINT));
}

void agent_finish(struct agent *agent, const struct outcome *outcome,
                  int64_t span_ns, int signal_fd)
{
    bool failed = outcome->signal || outcome->exit_code;
    int64_t deadline_ns = outcome->at_ns + span_ns + MARGIN_NS;
    int64_t ship_by_ns = failed && agent->brief.identity.size != 1
                             ? outcome->at_ns + FAILURE_HOLD_NS + MARGIN_NS
                             : deadline_ns;
    struct error err = {"hpcprof-agent died"};

    agent_listen(agent);
    do {
        if (!agent->pid)
            replace(agent, &err);
        if (agent->pid)
            kill(agent->pid, SIGCONT);
        link_send(&agent->link, TO_AGENT_ENDED, outcome, sizeof(*outcome));
        if (must_not_linger(agent, outcome))
            return;
        await_exit(agent, ship_by_ns, &deadline_ns, signal_fd);
    } while (!agent->pid && !agent->shipped && !agent->brief.late);
    if (agent->pid)
        error_set(&err, "hpcprof-agent did not finish in time");
    if (agent->pid || !agent->shipped)
        warn(agent, &err);
    agent_stop(agent);
}
