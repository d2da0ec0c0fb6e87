/* outcome.c - how the job ended, and which rank failed first. */
#include "merge/analysis/findings/outcome.h"

#include <math.h>
#include <signal.h>
#include <string.h>

/* Clocks differ, and Slurm rounds the limit to seconds. */
#define LIMIT_SLACK_S 2.0

/* A launcher can end the other ranks before the failed one is seen to end. */
#define TEARDOWN_SLACK_S 0.25

/* Ranks that vanish this long before the others were killed first. */
#define KILL_LEAD_S 0.02

static bool ended_well(const struct facts *facts)
{
    return facts->end.state == ENDING_EXITED && facts->end.exit_code == 0;
}

static bool is_request(int signal)
{
    return signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}

enum fate fate_of(const struct facts *facts)
{
    const struct ending *end = &facts->end;
    bool unfinalized = facts->uses_mpi && !facts->finalizing;

    if (end->oom_killed)
        return FATE_OOM;
    /* Many programs' handlers answer a crash with MPI_Abort, which in turn
     * may end in abort().
     */
    if (end->crash_signal && !ended_well(facts) &&
        facts->crashed_at_s <= facts->told_at_s &&
        !(facts->aborted && end->crash_signal == SIGABRT &&
          facts->ended_at_s - facts->open.age_s < facts->crashed_at_s))
        return FATE_CRASH;
    if (facts->aborted)
        return FATE_ABORT;
    if (ended_well(facts) && !unfinalized)
        return FATE_FINISHED;
    if (end->told_signal ||
        (end->state == ENDING_SIGNALED && is_request(end->signal)))
        return FATE_TOLD;
    if (end->state == ENDING_SIGNALED)
        return end->signal == SIGKILL ? FATE_KILLED : FATE_SIGNAL;
    if (end->state == ENDING_EXITED)
        return unfinalized ? FATE_NO_FINALIZE : FATE_EXIT;
    return FATE_UNSEEN;
}

/* A call site is one frame. The last stack has more, if it leads there. */
static uint32_t abort_path(const struct inquiry *inquiry,
                           const struct facts *facts)
{
    uint32_t seen = frames_own(inquiry->frames, facts->last_path);
    uint32_t site = frames_own(inquiry->frames, facts->open.path);
    const struct path *paths = inquiry->tree->paths.items;

    return seen && (!site || paths[seen].frame == paths[site].frame) &&
                   frames_read(inquiry->frames, facts->last_path)->mpi_path
               ? facts->last_path
               : facts->open.path;
}

uint32_t fate_path(const struct inquiry *inquiry, const struct facts *facts)
{
    enum fate fate = fate_of(facts);

    if (fate == FATE_CRASH && facts->end.crash_path)
        return facts->end.crash_path;
    if (fate == FATE_ABORT)
        return abort_path(inquiry, facts);
    return facts->last_path;
}

static double fate_at_s(const struct facts *facts)
{
    switch (fate_of(facts)) {
    case FATE_CRASH:
        return facts->crashed_at_s;
    case FATE_ABORT:
        return facts->ended_at_s - fmax(facts->open.age_s, 0);
    case FATE_TOLD:
        return facts->told_at_s;
    default:
        return facts->ended_at_s;
    }
}

static int fate_detail(const struct facts *facts)
{
    switch (fate_of(facts)) {
    case FATE_CRASH:
        return facts->end.crash_signal;
    case FATE_ABORT:
        return facts->abort_code;
    case FATE_TOLD:
        return facts->end.told_signal ? facts->end.told_signal
                                      : facts->end.signal;
    case FATE_EXIT:
    case FATE_NO_FINALIZE:
        return facts->end.exit_code;
    default:
        return facts->end.signal;
    }
}

/* When a rank's fate counts as having come, for choosing the first. An MPI
 * library fails a rank whose partner has died, so failing inside MPI weighs
 * less than failing outside it.
 */
static double precedence_s(const struct facts *facts)
{
    enum fate fate = fate_of(facts);

    if (fate == FATE_FINISHED || fate == FATE_UNSEEN)
        return INFINITY;
    if (fate < FATE_EXIT)
        return fate_at_s(facts) + TEARDOWN_SLACK_S;
    if (facts->open.name[0] && fate != FATE_ABORT && fate != FATE_OOM)
        return fate_at_s(facts) + TEARDOWN_SLACK_S / 2;
    return fate_at_s(facts);
}

static uint32_t own_function(const struct inquiry *inquiry,
                             const struct facts *facts)
{
    uint32_t path = frames_own(inquiry->frames, fate_path(inquiry, facts));

    return path_frame(inquiry->tree, path)->function;
}

static bool shares_fate(const struct inquiry *inquiry,
                        const struct facts *facts, const struct facts *first)
{
    enum fate fate = fate_of(first);

    if (fate_of(facts) != fate || fate_detail(facts) != fate_detail(first))
        return false;
    if (fate == FATE_KILLED)
        return fate_at_s(facts) - fate_at_s(first) <= KILL_LEAD_S;
    if (fate == FATE_CRASH || fate == FATE_ABORT)
        return own_function(inquiry, facts) == own_function(inquiry, first);
    return fate != FATE_NO_FINALIZE ||
           !facts->open.name[0] == !first->open.name[0];
}

static bool met_time_limit(const struct inquiry *inquiry,
                           const struct facts *first)
{
    int64_t limit_ns = inquiry->job->launch.time_limit_unix_ns;
    double at_s = first ? fate_at_s(first) : -INFINITY;

    if (!first)
        ARRAY_EACH (facts, &inquiry->ranks)
            at_s = fmax(at_s, facts->due_at_s);
    return limit_ns > 0 && at_s >= (double)limit_ns / 1e9 - LIMIT_SLACK_S;
}

/* A script that passes on its child's death exits with 128 + the signal. */
static bool may_have_outlived_crash(const struct facts *facts)
{
    return facts->has_children && facts->end.state == ENDING_EXITED &&
           (int64_t)facts->end.exit_code - 128 != facts->end.crash_signal;
}

static struct phrase say_reason(const struct inquiry *inquiry,
                                const struct outcome *outcome)
{
    struct phrase who = say_ranks(&outcome->ranks);
    const char *was = agree(&outcome->ranks, "was", "were");
    int detail = outcome->first ? fate_detail(outcome->first) : 0;
    bool all = ranklist_count(&outcome->ranks) == inquiry->ranks.count;

    if (outcome->time_limit)
        return phrase_of("it reached its time limit");
    switch (outcome->fate) {
    case FATE_CRASH:
        if (outcome->first && may_have_outlived_crash(outcome->first))
            return phrase_of("%s exited with status %d after one of %s "
                             "processes crashed with %s",
                             who.text, outcome->first->end.exit_code,
                             agree(&outcome->ranks, "its", "their"),
                             say_signal(detail).text);
        return phrase_of("%s crashed with %s%s", who.text,
                         say_signal(detail).text,
                         outcome->first && outcome->first->end.stack_overflow
                             ? " (stack overflow)"
                             : "");
    case FATE_ABORT:
        return phrase_of("%s called MPI_Abort with code %d", who.text, detail);
    case FATE_OOM:
        return phrase_of("%s %s killed by the OOM killer, out of memory",
                         who.text, was);
    case FATE_NO_FINALIZE:
        return phrase_of(
            "%s exited with status %d without calling MPI_Finalize", who.text,
            detail);
    case FATE_EXIT:
        return phrase_of("%s exited with status %d", who.text, detail);
    case FATE_TOLD:
        return phrase_of("%s told to stop by %s",
                         all ? "it was"
                             : phrase_of("%s %s", who.text, was).text,
                         say_signal(detail).text);
    case FATE_SIGNAL:
    case FATE_KILLED:
        return phrase_of("%s %s killed by %s", who.text, was,
                         say_signal(detail).text);
    default:
        return phrase_of(
            "%s stopped reporting, as after a SIGKILL or the loss of a "
            "node",
            who.text);
    }
}

void outcome_judge(struct inquiry *inquiry, struct outcome *outcome)
{
    struct job *job = inquiry->job;
    const struct facts *first = NULL;
    double earliest_s = INFINITY;

    *outcome = (struct outcome){.fate = FATE_FINISHED};
    ARRAY_EACH (facts, &inquiry->ranks) {
        if (precedence_s(facts) < earliest_s) {
            earliest_s = precedence_s(facts);
            first = facts;
        }
    }
    if (!first &&
        (text_is(job->state, "running") || text_is(job->state, "finished")))
        return;
    ARRAY_EACH (facts, &inquiry->ranks) {
        if (first ? shares_fate(inquiry, facts, first)
                  : fate_of(facts) == FATE_UNSEEN)
            inquiry_list(inquiry, &outcome->ranks, facts->rank);
        if (first && fate_of(facts) != FATE_FINISHED)
            outcome->aftermath_s = fmax(outcome->aftermath_s,
                                        facts->ended_at_s - fate_at_s(first));
    }
    if (!outcome->ranks.ranges.count)
        return;
    outcome->first = first;
    outcome->fate = first ? fate_of(first) : FATE_UNSEEN;
    outcome->failed = outcome->fate >= FATE_EXIT;
    outcome->time_limit = !outcome->failed && met_time_limit(inquiry, first);
    outcome->reason = say_reason(inquiry, outcome);
    if (!text_is(job->state, "running"))
        job->end_reason = inquiry_copy(inquiry, outcome->reason.text);
}
