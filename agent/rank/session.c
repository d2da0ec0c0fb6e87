/* session.c - an agent's life, between its launcher and its leader. */
#include "agent/rank/session.h"

#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "agent/rank/duty.h"
#include "agent/rank/notice.h"
#include "common/shipping/journal.h"
#include "common/shipping/say.h"

/* How much later than this rank another may still join. Once MPI_Init has
 * returned, all of them have started.
 */
#define START_SKEW_NS (3 * NS_PER_S)
#define MPI_START_SKEW_NS NS_PER_S
#define FAILURE_SKEW_NS (500 * NS_PER_MS)

#define ANSWER_CHECK_NS (250 * NS_PER_MS)
#define REPEAT_QUIET_NS NS_PER_S
/* Longer than the launcher allows, so that it is the one to warn. */
#define OVERTIME_NS (2 * NS_PER_S)

static void send_snapshot(struct session *session)
{
    struct bytes block = {0};

    if (session->uplink.greeted &&
        recorder_snapshot(session->recorder, &block) == 0)
        link_send(&session->uplink.link, TO_LEADER_SNAPSHOT, block.data.items,
                  block.data.count);
    ARRAY_CLEAR(&block.data);
}

/* Without a launcher, nothing kills the job before its summary. */
static void give_notice(struct session *session)
{
    const struct identity *identity = &session->brief->identity;

    if (!session->noticed && !session->options->quiet &&
        strcmp(identity->launcher, "none") != 0)
        session->noticed = notice_give(identity, &session->uplink.hello.seat,
                                       recorder_digest(session->recorder));
}

static void flush(struct session *session)
{
    if (session->ended)
        return;
    session->flushing = true;
    send_snapshot(session);
    link_send(&session->uplink.link, TO_LEADER_FLUSH, &session->flush_asked,
              sizeof(session->flush_asked));
}

static int64_t span_ns(const struct session *session)
{
    return closing_span_ns(session->options, session->brief->identity.size);
}

static void send_goodbye(struct session *session)
{
    const struct digest *digest = recorder_digest(session->recorder);
    const struct ending *end = &digest->end;
    struct goodbye *goodbye = &session->goodbye;

    send_snapshot(session);
    goodbye->failed = end->signal || end->exit_code || digest->mpi_unfinished;
    goodbye->used_mpi = digest->mpi_start_ns != UNMEASURED;
    goodbye->may_carry = !goodbye->failed &&
                         session->brief->identity.has_pmix &&
                         (goodbye->used_mpi || session->brief->is_task);
    goodbye->all_started_ns = goodbye->used_mpi
                                  ? digest->mpi_start_ns + MPI_START_SKEW_NS
                                  : digest->start_ns + START_SKEW_NS;
    goodbye->hold_until_ns =
        session->ended_ns +
        (goodbye->failed ? FAILURE_SKEW_NS : span_ns(session) / 2);
    link_send(&session->uplink.link, TO_LEADER_GOODBYE, goodbye,
              sizeof(*goodbye));
    session->check_due_ns = clock_now_ns() + ANSWER_CHECK_NS;
}

static void keep_leader(struct session *session)
{
    if (session->uplink.greeted || session->leaderless)
        return;
    if (session->uplink.losses > 0)
        warnings_add(recorder_warnings(session->recorder), "leader_lost",
                     "a node's hpcprof-leader died or was stopped, and another "
                     "took over");
    session->leaderless = uplink_join(&session->uplink) < 0;
    session->check_due_ns = clock_now_ns() + journal_interval_ns(0);
    if (session->ended)
        send_goodbye(session);
    else if (session->flushing)
        flush(session);
}

static void hear_signal(struct session *session, int number)
{
    int64_t now_ns = clock_now_ns();

    if (number != SIGCONT) {
        recorder_told(session->recorder, number);
        give_notice(session);
    }
    if (number == session->last_signal &&
        now_ns - session->last_signal_ns < REPEAT_QUIET_NS)
        return;
    session->last_signal = number;
    session->last_signal_ns = now_ns;
    if (!session->brief->late)
        flush(session);
}

static void hear_launcher(struct session *session)
{
    struct message message;
    struct outcome outcome;
    struct start start;
    int number;

    while (link_take(session->launcher, &message)) {
        if (message.kind == TO_AGENT_STARTED &&
            message_read(&message, &start, sizeof(start))) {
            recorder_started(session->recorder, &start);
            session->started = true;
        } else if (message.kind == TO_AGENT_SIGNAL &&
                   message_read(&message, &number, sizeof(number))) {
            hear_signal(session, number);
        } else if (message.kind == TO_AGENT_ENDED &&
                   message_read(&message, &outcome, sizeof(outcome))) {
            recorder_ended(session->recorder, &outcome);
            session->ended = true;
            session->ended_ns = outcome.at_ns;
            if (session->uplink.greeted)
                send_goodbye(session);
        }
    }
}

static void finish_flush(struct session *session, uint32_t number)
{
    session->flushing = number != session->flush_asked;
    /* The application is still waiting, in its crash or MPI_Abort. */
    give_notice(session);
    if (!session->region)
        return;
    atomic_store(&session->region->flush_done, number);
    syscall(SYS_futex, &session->region->flush_done, FUTEX_WAKE, INT_MAX);
}

static void hear_application(struct session *session)
{
    struct signalfd_siginfo info;
    uint32_t wanted;

    while (read(session->signal_fd, &info, sizeof(info)) > 0)
        ;
    wanted = session->region ? atomic_load(&session->region->flush_wanted) : 0;
    if (wanted == session->flush_asked)
        return;
    session->flush_asked = wanted;
    flush(session);
    if (session->leaderless)
        finish_flush(session, wanted);
}

static void hear_leader(struct session *session)
{
    struct message message;
    int64_t next_ns;
    uint32_t number;

    while (!session->judged && uplink_take(&session->uplink, &message)) {
        switch (message.kind) {
        case FROM_LEADER_WELCOME:
            link_send(session->launcher, TO_LAUNCHER_SEATED, message.data,
                      message.size);
            break;
        case FROM_LEADER_ASK:
            if (session->ended ||
                !message_read(&message, &next_ns, sizeof(next_ns)))
                break;
            send_snapshot(session);
            session->check_due_ns = next_ns + ANSWER_CHECK_NS;
            break;
        case FROM_LEADER_FLUSHED:
            if (message_read(&message, &number, sizeof(number)))
                finish_flush(session, number);
            break;
        case FROM_LEADER_BLOCKS:
            bytes_add(&session->blocks, message.data, message.size);
            break;
        case FROM_LEADER_VERDICT:
            session->judged = message_read(&message, &session->verdict,
                                           sizeof(session->verdict));
            break;
        default:
            break;
        }
    }
}

/* Wait for something to happen, at most until 'until_ns', and deal with it. */
static void step(struct session *session, int64_t until_ns)
{
    struct pollfd fds[] = {link_interest(session->launcher),
                           link_interest(&session->uplink.link),
                           {.fd = session->signal_fd, .events = POLLIN}};

    if (session->launcher->broken)
        fds[0].fd = -1;
    if (wait_events(fds, COUNT_OF(fds),
                    earlier(until_ns, session->check_due_ns)) > 0) {
        if (fds[0].revents)
            link_pump(session->launcher);
        if (fds[1].revents)
            link_pump(&session->uplink.link);
        hear_launcher(session);
        if (fds[2].revents)
            hear_application(session);
        hear_leader(session);
    }
    if (clock_now_ns() >= session->check_due_ns) {
        uplink_check(&session->uplink);
        session->check_due_ns = clock_now_ns() + ANSWER_CHECK_NS;
    }
}

static void follow_application(struct session *session)
{
    hear_launcher(session);
    while (!session->ended && !session->launcher->broken) {
        int64_t due_ns = NEVER;

        if (session->started && !session->brief->late) {
            due_ns = recorder_poll(session->recorder, clock_now_ns());
            keep_leader(session);
        }
        step(session, due_ns);
    }
}

/* The launcher may not be there to kill an agent that a file system holds, and
 * the job may wait for the agent's standard error to be closed.
 */
static void die_at(int64_t at_ns)
{
    struct sigevent death = {.sigev_notify = SIGEV_SIGNAL,
                             .sigev_signo = SIGKILL};
    struct itimerspec when = {.it_value = clock_timespec(at_ns)};
    timer_t timer;

    if (timer_create(CLOCK_MONOTONIC, &death, &timer) == 0)
        timer_settime(timer, TIMER_ABSTIME, &when, NULL);
}

/* The launcher was killed, and the application with it. The agent is outside
 * their process group, and so can often still save the last moments. Hydra
 * waits for its standard error to close, and so returns with the result
 * complete.
 */
static void ship_remains(struct session *session)
{
    int64_t deadline_ns = clock_now_ns() + FAILURE_HOLD_NS;

    die_at(deadline_ns);
    recorder_cut_off(session->recorder);
    uplink_check(&session->uplink);
    session->flush_asked++; /* the answer to an earlier flush will not do */
    flush(session);
    give_notice(session);
    while (session->flushing && session->uplink.greeted &&
           clock_now_ns() < deadline_ns)
        step(session, deadline_ns);
}

static void await_verdict(struct session *session)
{
    for (keep_leader(session); !session->judged && !session->leaderless;) {
        bool hurried =
            session->goodbye.failed && session->brief->identity.size != 1;
        int64_t until_ns = session->ended_ns +
                           (hurried ? earlier(FAILURE_HOLD_NS, span_ns(session))
                                    : span_ns(session) / 4 * 3);

        if (clock_now_ns() >= until_ns) {
            error_set(&session->uplink.failure,
                      "hpcprof-leader did not answer in time");
            return;
        }
        step(session, until_ns);
        if (!session->judged)
            keep_leader(session);
    }
}

static void finish(struct session *session)
{
    die_at(session->ended_ns + span_ns(session) + OVERTIME_NS);
    await_verdict(session);
    if (session->verdict.stored)
        give_notice(session);
    link_send(session->launcher, TO_LAUNCHER_SHIPPED, NULL, 0);
    if (!session->judged) {
        if (session->brief->identity.local_rank == 0)
            say_no_summary(session->uplink.failure.text,
                           session->uplink.hello.seat.directory);
        uplink_close(&session->uplink, false);
        return;
    }
    uplink_close(&session->uplink, session->verdict.last_on_node);
    duty_do(&(struct duty_call){.options = session->options,
                                .identity = &session->brief->identity,
                                .end = &recorder_digest(session->recorder)->end,
                                .verdict = &session->verdict,
                                .blocks = &session->blocks,
                                .deadline_ns =
                                    session->ended_ns + span_ns(session)});
    ARRAY_CLEAR(&session->blocks.data);
}

void session_run(struct session *session)
{
    sigset_t requests;

    sigemptyset(&requests);
    sigaddset(&requests, SIGURG);
    session->signal_fd = signalfd(-1, &requests, SFD_CLOEXEC | SFD_NONBLOCK);
    session->check_due_ns = NEVER;
    follow_application(session);
    if (session->ended)
        finish(session);
    else if (session->started)
        ship_remains(session);
}
