/* imbalance.c - ranks that have more to do than the others, over the run. */
#include <math.h>

#include "merge/analysis/findings/detectors.h"
#include "merge/analysis/findings/suspects.h"
#include "merge/analysis/findings/waiters.h"

/* Work that differs by less than this share is equal. */
#define EQUAL_WORK 0.15

/* With fewer calls, a long gap between two is the program's rhythm. */
#define MIN_CALLS_FOR_STALL 100

enum habit {
    HABIT_COMPUTE,
    HABIT_SLEEP,
    HABIT_IO,
    HABIT_STALL,
};

static const struct {
    const char *difference;
    const char *cure;
    const char *advice;
} habits[] = {
    [HABIT_COMPUTE] =
        {"", "evenly spread",
         "Spread that work: turn on load balancing, or divide the data anew."},
    [HABIT_SLEEP] = {" asleep", "without that sleep",
                     "Find what it sleeps for: a lock, a device, a timer, "
                     "another process."},
    [HABIT_IO] = {" file I/O", "without that I/O",
                  "Share the I/O among the ranks, do less of it, or overlap it "
                  "with the work."},
    [HABIT_STALL] = {"", "without the stall",
                     "Shorten that one step, or let all ranks share it."},
};

static double lead_s(const struct suspects *suspects)
{
    return suspects->slow.useful_s - suspects->rest.useful_s;
}

static bool is_one_stall(const struct suspects *suspects)
{
    const struct facts *slowest = suspects->slow.slowest;

    return slowest->mpi_calls >= MIN_CALLS_FOR_STALL &&
           slowest->stall_s - suspects->rest.slowest->stall_s >=
               lead_s(suspects) / 2;
}

static enum habit choose_habit(const struct suspects *suspects)
{
    if (fmin(suspects->excess.io_s, suspects->slow.slowest->io_s) >=
        lead_s(suspects) / 2)
        return HABIT_IO;
    if (excess_is_sleep(&suspects->excess))
        return HABIT_SLEEP;
    return is_one_stall(suspects) ? HABIT_STALL : HABIT_COMPUTE;
}

static bool is_starved(const struct suspects *suspects)
{
    double slow_s = suspects->slow.useful_s - suspects->slow.lost_s;
    double rest_s = suspects->rest.useful_s - suspects->rest.lost_s;

    return suspects->slow.lost_s >= lead_s(suspects) / 2 &&
           slow_s - rest_s < EQUAL_WORK * fmax(slow_s, lead_s(suspects) / 2);
}

/* The job cannot end before its other programs do. */
static double gain_s(const struct losses *losses, const struct cohort *cohort,
                     double cured_s)
{
    ARRAY_EACH (other, &losses->cohorts)
        if (other != cohort)
            cured_s = fmax(cured_s, other->max_s);
    return losses->max_s - cured_s;
}

static struct phrase say_times(const struct suspects *suspects,
                               enum habit habit)
{
    if (isnan(suspects->slow.slowest->row->mpi_s))
        return say_contrast(suspects, "run", "");
    if (habit == HABIT_SLEEP || habit == HABIT_IO)
        return say_contrast(suspects, "stay", " outside MPI");
    return say_contrast(suspects, "compute", "");
}

static struct phrase say_difference(const struct inquiry *inquiry,
                                    const struct suspects *suspects,
                                    enum habit habit)
{
    const struct lead *cause = &suspects->excess.cause;
    double share = balance_excess_s(&cause->balance) /
                   balance_excess_s(&suspects->excess.total);

    if (!cause->path && !habits[habit].difference[0])
        return phrase_of("%s", "");
    return phrase_of("; %s of the difference is%s%s",
                     !cause->path || share >= 0.5 ? "most" : "the largest part",
                     habits[habit].difference,
                     say_in_function(inquiry, cause->path).text);
}

static void show_circumstances(struct inquiry *inquiry,
                               struct job_finding *finding,
                               const struct suspects *suspects)
{
    const struct party *slow = &suspects->slow;
    struct phrase hosts = say_whole_nodes(inquiry, suspects);

    if (is_one_stall(suspects))
        finding_evidence(inquiry, finding, "When",
                         "one stall of at least %s, about %s into the run",
                         say_seconds(slow->slowest->stall_s).text,
                         say_seconds(slow->slowest->stall_at_s).text);
    if (slow->lost_s - suspects->rest.lost_s >= 0.2 * lead_s(suspects))
        finding_evidence(inquiry, finding, "Also",
                         "about %s of that time went on waiting for a core",
                         say_seconds(slow->lost_s).text);
    else if (hosts.text[0] && slow->count > 1)
        finding_evidence(inquiry, finding, "Also",
                         "these are all the ranks of node %s", hosts.text);
}

static void show_uncompared(struct inquiry *inquiry,
                            struct job_finding *finding,
                            const struct ranklist *slow)
{
    struct excess work = excess_of_all(inquiry, slow);

    if (work.cause.path)
        finding_evidence(
            inquiry, finding, "Cause",
            "no other rank has samples to compare; %s of the work is%s",
            say_percent(work.cause.balance.ours_s / work.total.ours_s).text,
            say_in_function(inquiry, work.cause.path).text);
    else
        finding_evidence(inquiry, finding, "Cause",
                         "unknown: no samples of these ranks to compare");
}

static void show_cause(struct inquiry *inquiry, struct job_finding *finding,
                       const struct suspects *suspects)
{
    const struct excess *excess = &suspects->excess;

    if (excess->cause.path)
        finding_evidence(inquiry, finding, "Cause", "%s",
                         say_stack(inquiry, excess->cause.path, 1).text);
    else if (excess->lead_count)
        finding_evidence(inquiry, finding, "Cause",
                         "the difference lies in no function of the program's "
                         "own, but in");
    else if (excess->total.ours_s > 0)
        finding_evidence(inquiry, finding, "Cause",
                         "no one function stands out from the noise");
    else
        show_uncompared(inquiry, finding, &suspects->slow.ranks);
    excess_show(inquiry, finding, excess);
}

static void file_imbalance(struct inquiry *inquiry, const struct losses *losses,
                           const struct cohort *cohort,
                           const struct suspects *suspects)
{
    const struct party *slow = &suspects->slow;
    enum habit habit = choose_habit(suspects);
    struct phrase scope = losses->cohorts.count > 1
                              ? phrase_of("in %.60s, ", cohort->program)
                              : phrase_of("%s", "");
    struct job_finding *finding =
        finding_open(inquiry, "imbalance", &slow->ranks, suspects->cost_s);

    finding_text(inquiry, finding, "%s%s%s.", scope.text,
                 say_times(suspects, habit).text,
                 say_difference(inquiry, suspects, habit).text);
    finding_locate(inquiry, finding, suspects->excess.cause.path);
    show_cause(inquiry, finding, suspects);
    show_circumstances(inquiry, finding, suspects);
    show_waiters(inquiry, finding, &slow->ranks);
    finding_gain(inquiry, finding,
                 gain_s(losses, cohort,
                        habit == HABIT_COMPUTE
                            ? cohort->mean_s
                            : suspects->rest.slowest->useful_s),
                 habits[habit].cure);
    finding_advice(inquiry, finding, "%s", habits[habit].advice);
}

static void blame(struct inquiry *inquiry, struct losses *losses,
                  const struct suspects *suspects)
{
    ARRAY_EACH (range, &suspects->slow.ranks.ranges)
        if (ranklist_add(&losses->blamed, range->first, range->last) < 0)
            inquiry->failed = true;
    losses->blamed_s += suspects->cost_s;
    losses_claim(losses, suspects->cost_s);
}

static void judge_cohort(struct inquiry *inquiry, struct losses *losses,
                         uint32_t index)
{
    const struct cohort *cohort = &losses->cohorts.items[index];
    double above_s = cohort->max_s - cohort->mean_s;
    struct suspects suspects;

    if (above_s <= cohort->noise_s ||
        !inquiry_matters(inquiry, (double)cohort->count * above_s))
        return;
    suspects_choose(inquiry, losses, index, &suspects);
    if (suspects.slow.count > 0 && suspects.rest.count > 0) {
        blame(inquiry, losses, &suspects);
        if (is_starved(&suspects)) {
            losses->induced_s += suspects.cost_s;
        } else {
            suspects.excess = excess_between(inquiry, &suspects.slow.ranks,
                                             &suspects.rest.ranks);
            if (!find_slow_node(inquiry, &suspects))
                file_imbalance(inquiry, losses, cohort, &suspects);
        }
    }
    suspects_clear(&suspects);
}

void find_imbalance(struct inquiry *inquiry, struct losses *losses)
{
    for (uint32_t i = 0; i < losses->cohorts.count; i++)
        judge_cohort(inquiry, losses, i);
}
