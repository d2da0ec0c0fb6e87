/* record.c - running the application as one rank of a profile. */
#include "launcher/record.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/shipping/helper.h"
#include "common/shipping/say.h"
#include "launcher/agent.h"
#include "launcher/application.h"
#include "launcher/program.h"
#include "launcher/refusal.h"
#include "launcher/relay.h"

#define TOGETHER_NS (300 * NS_PER_MS)
#define SUMMARY_NS (500 * NS_PER_MS)

struct run {
    char *const *words;
    struct preload preload;
    struct application application;
    struct agent agent;
    struct relay relay;
    int signal_fd;
};

static void read_signals(struct run *run)
{
    struct signalfd_siginfo info;

    while (read(run->signal_fd, &info, sizeof(info)) == sizeof(info)) {
        relay_receive(&run->relay, &info);
        agent_tell_signal(&run->agent, (int)info.ssi_signo);
    }
}

static void supervise(struct run *run, struct outcome *outcome)
{
    int64_t due_ns = NEVER;

    while (!application_ended(&run->application, outcome)) {
        struct pollfd fds[] = {{.fd = run->signal_fd, .events = POLLIN},
                               {.fd = run->relay.witness.fd, .events = POLLIN},
                               link_interest(&run->agent.link)};

        wait_events(fds, COUNT_OF(fds), due_ns);
        read_signals(run);
        due_ns = relay_work(&run->relay);
        agent_listen(&run->agent);
    }
    read_signals(run);
}

/* For when not even a process or a descriptor can be had. */
static int run_bare(struct run *run, struct error *err)
{
    int status;

    if (run->agent.brief.identity.rank == 0)
        say("warning: %s, so the program runs without a profile", err->text);
    sigaction(SIGCHLD, &run->application.on_child, NULL);
    sigprocmask(SIG_SETMASK, &run->application.mask, NULL);
    execvp(run->words[0], run->words);
    status = program_explain(run->words[0], errno, err);
    return refuse(&run->agent.brief.identity, status, err);
}

/* Returns 0, or the exit status for a failure that 'err' explains. */
static int start(struct run *run, struct error *err)
{
    struct start start;
    int code;

    if (agent_start(&run->agent, err) < 0)
        return EXIT_USAGE;
    start = (struct start){.at_ns = clock_now_ns(),
                           .unix_ns = clock_read_ns(CLOCK_REALTIME)};
    code = application_release(&run->application);
    if (code)
        return program_explain(run->words[0], code, err);
    agent_tell_started(&run->agent, &start);
    return 0;
}

static int fork_application(struct run *run, struct error *err)
{
    sigset_t all;

    sigfillset(&all);
    run->signal_fd = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    if (run->signal_fd < 0)
        return error_errno(err, "cannot watch for signals");
    return application_fork(&run->application, run->words, &run->preload, err);
}

/* Hydra kills all ranks once it notices the death of one, and reports their
 * signals ORed together, which reads as SIGSEGV. Bare ranks die of Ctrl-C at
 * one instant. So the launchers go at nearly one, each leaving a child that
 * keeps its descriptors open, and so Hydra asleep, until the others have gone
 * too.
 */
static void leave_together(const struct outcome *outcome)
{
    wait_for(outcome->at_ns + TOGETHER_NS - clock_now_ns());
    if (fork() != 0)
        return;
    wait_for(TOGETHER_NS);
    _exit(0);
}

static void time_the_exit(const struct agent *agent,
                          const struct outcome *outcome)
{
    const struct identity *identity = &agent->brief.identity;

    if (!outcome->signal || outcome->signal != agent->told_signal)
        return;
    if (outcome->signal == SIGINT && strcmp(identity->launcher, "hydra") == 0)
        leave_together(outcome);
    /* Open MPI follows SIGTERM with SIGKILL as soon as one rank has gone, and
     * another may yet be making the summary.
     */
    if (outcome->signal == SIGTERM && identity->local_size > 1 &&
        strcmp(identity->launcher, "openmpi") == 0)
        wait_for(outcome->at_ns + SUMMARY_NS - clock_now_ns());
}

int record(const struct options *options, char **argv)
{
    struct run run = {.words = (char *const *)options->operands.list.items,
                      .agent = {.argv = argv, .preload = &run.preload}};
    struct brief *brief = &run.agent.brief;
    struct outcome outcome;
    struct error err;
    int status;

    identity_find(&brief->identity);
    brief->is_task = getpgrp() == getpid();
    application_init(&run.application);
    brief->measure_from_ns =
        clock_now_ns() + (int64_t)(options->delay_s * NS_PER_S);
    preload_prepare(&run.preload, options, brief);
    if (fork_application(&run, &err) < 0)
        return run_bare(&run, &err);
    brief->pid = run.application.pid;
    relay_init(&run.relay, brief->pid,
               strcmp(brief->identity.launcher, "slurm") == 0);
    status = start(&run, &err);
    if (status == 0)
        supervise(&run, &outcome);
    relay_clear(&run.relay);
    if (status != 0) {
        agent_stop(&run.agent);
        helper_kill(brief->pid);
        return refuse(&brief->identity, status, &err);
    }
    agent_finish(&run.agent, &outcome,
                 closing_span_ns(options, brief->identity.size), run.signal_fd);
    time_the_exit(&run.agent, &outcome);
    return application_mirror(&run.application, &outcome);
}
