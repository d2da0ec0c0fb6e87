/* relay.c - passing on the signals that reached the launcher alone. */
#include "launcher/relay.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/shipping/wait.h"
#include "launcher/application.h"

/* A group gets a signal at once, but Slurm goes from process to process. */
#define HOLD_NS (10 * NS_PER_MS)
#define SLURM_HOLD_NS (150 * NS_PER_MS)
#define SUMMONS_PATIENCE_NS NS_PER_S
/* Two of a kind this close together would have been pending as one. */
#define ECHO_NS NS_PER_MS

void relay_init(struct relay *relay, pid_t application, bool to_each_process)
{
    *relay = (struct relay){.application = application,
                            .to_each_process = to_each_process,
                            .hold_ns = getenv("SLURM_JOB_ID") ? SLURM_HOLD_NS
                                                              : HOLD_NS};
    witness_start(&relay->witness);
}

void relay_clear(struct relay *relay)
{
    witness_stop(&relay->witness);
    ARRAY_CLEAR(&relay->held);
    ARRAY_CLEAR(&relay->witnessed);
}

static bool is_from_process(const struct signalfd_siginfo *info)
{
    return info->ssi_code == SI_USER || info->ssi_code == SI_QUEUE ||
           info->ssi_code == SI_TKILL;
}

/* As with timeout(1), which signals its child and then at once the group. */
static bool is_echo(const struct relay *relay, int number, pid_t sender)
{
    int64_t now_ns = clock_now_ns();

    ARRAY_EACH (held, &relay->held)
        if (number < SIGRTMIN && held->seen.signal == number &&
            held->seen.sender == sender && now_ns - held->seen.at_ns < ECHO_NS)
            return true;
    return false;
}

void relay_receive(struct relay *relay, const struct signalfd_siginfo *info)
{
    int number = (int)info->ssi_signo;
    struct held_signal *held;

    /* These are about the launcher's own children and writes. */
    if ((number == SIGCHLD && !is_from_process(info)) ||
        (pid_t)info->ssi_pid == getpid())
        return;
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
        relay->stop_signal = number;
    if (number == SIGCONT)
        relay->stop_signal = 0;
    if (is_echo(relay, number, (pid_t)info->ssi_pid))
        return;
    held = ARRAY_PUSH(&relay->held);
    if (!held) {
        kill(relay->application, number);
        return;
    }
    *held = (struct held_signal){.seen = {.signal = number,
                                          .sender = (pid_t)info->ssi_pid,
                                          .at_ns = clock_now_ns()},
                                 .queued = info->ssi_code == SI_QUEUE,
                                 .value = info->ssi_ptr};
}

static void hear_witness(struct relay *relay, int64_t deadline_ns)
{
    struct sighting sighting;

    while (witness_next(&relay->witness, &sighting, deadline_ns)) {
        struct sighting *entry = ARRAY_PUSH(&relay->witnessed);

        if (entry)
            *entry = sighting;
    }
}

static bool was_witnessed(struct relay *relay, const struct sighting *seen)
{
    ARRAY_EACH (other, &relay->witnessed)
        if (other->signal == seen->signal && other->sender == seen->sender) {
            other->signal = 0; /* it excuses one signal only */
            return true;
        }
    return false;
}

/* Without hpcprof the application would lead the group, and could not leave. */
static bool has_left_group(const struct relay *relay)
{
    return !relay->to_each_process && getpgrp() == getpid() &&
           getpgid(relay->application) != getpid();
}

static void pass_on(struct relay *relay, const struct held_signal *held)
{
    int number = held->seen.signal;
    pid_t to = relay->application;

    if (was_witnessed(relay, &held->seen)) {
        if (!has_left_group(relay))
            return;
    } else if (held->seen.sender == relay->application) {
        to = getppid(); /* it meant whoever started it */
    }
    if (to <= 1)
        return;
    if (held->queued)
        sigqueue(to, number,
                 (union sigval){.sival_ptr = (void *)(uintptr_t)held->value});
    else
        kill(to, number);
}

/* A shell waits for the launcher, and must see Ctrl-Z take effect. */
static void follow_stop(struct relay *relay)
{
    int number = relay->stop_signal;
    siginfo_t info = {0};

    if (!number ||
        waitid(P_PID, relay->application, &info, WSTOPPED | WNOHANG) < 0 ||
        info.si_pid == 0)
        return;
    relay->stop_signal = 0;
    raise_unblocked(number);
}

/* Sightings outlast the holds that they may still be matched with. */
static void forget_sightings(struct relay *relay, int64_t now_ns)
{
    size_t kept = 0;

    ARRAY_EACH (entry, &relay->witnessed)
        if (now_ns - entry->at_ns < SUMMONS_PATIENCE_NS)
            relay->witnessed.items[kept++] = *entry;
    relay->witnessed.count = kept;
}

int64_t relay_work(struct relay *relay)
{
    int64_t now_ns = clock_now_ns();
    size_t kept = 0;

    if (relay->held.count == 0)
        forget_sightings(relay, now_ns);
    hear_witness(relay, 0);
    if (relay->held.count > 0 &&
        relay->held.items[0].seen.at_ns + relay->hold_ns <= now_ns) {
        witness_summon(&relay->witness);
        hear_witness(relay, now_ns + SUMMONS_PATIENCE_NS);
    }
    ARRAY_EACH (held, &relay->held) {
        if (held->seen.at_ns + relay->hold_ns <= now_ns)
            pass_on(relay, held);
        else
            relay->held.items[kept++] = *held;
    }
    relay->held.count = kept;
    if (kept > 0)
        return relay->held.items[0].seen.at_ns + relay->hold_ns;
    follow_stop(relay);
    return NEVER;
}
