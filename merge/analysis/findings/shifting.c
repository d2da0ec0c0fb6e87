/* shifting.c - waiting that totals hide, because the late rank changes. */
#include <math.h>

#include "merge/analysis/findings/detectors.h"
#include "merge/analysis/findings/waiters.h"

/* Steps vary on any machine. Unless late steps do something that the others
 * do not, only a larger loss than usual is the program's.
 */
#define JITTER_FLOOR 0.10

/* A rank is a culprit if it causes this share of what the worst one does. */
#define CULPRIT_SHARE 0.3

/* Long steps that keep nobody waiting are long on all ranks at once. Beyond
 * this many times the waiting, they say nothing about it.
 */
#define MAX_LATENESS 3

/* Taking a sample lengthens its step, so in very short steps nearly all samples
 * read as late. The usual steps' samples may fall short by this factor.
 */
#define MAX_SHORTFALL 4

/* Late steps up to this many times the delay are mostly the delay itself, and
 * so need no usual steps to be set against.
 */
#define MOSTLY_DELAY 1.5

/* Scaling by zero would lose the proportions among the usual steps. */
#define MIN_SCALE 1e-3

/* How the function was found. */
enum ground {
    BY_LATE_STEPS,
    BY_OTHER_RANKS,
    BY_SHARE, /* it is most of the culprits' work, as in a pipeline */
};

struct turns {
    struct ranklist culprits;
    const struct facts *worst;
    double cost_s;
    double caused_s; /* by the mean culprit */
    struct excess excess;
    enum ground ground;
};

/* What is left once the ranks that are slow throughout have had their part. */
static double unclaimed_s(const struct losses *losses,
                          const struct facts *facts, double blamed_count)
{
    double caused_s = facts->row->caused_wait_s;

    if (ranklist_has(&losses->blamed, facts->rank))
        caused_s -= losses->blamed_s / blamed_count;
    return caused_s > 0 ? caused_s : 0;
}

static void choose_culprits(struct inquiry *inquiry,
                            const struct losses *losses, struct turns *turns)
{
    double blamed = (double)ranklist_count(&losses->blamed);
    double most_s = 0;
    double count = 0;

    ARRAY_EACH (facts, &inquiry->ranks) {
        if (unclaimed_s(losses, facts, blamed) > most_s) {
            most_s = unclaimed_s(losses, facts, blamed);
            turns->worst = facts;
        }
    }
    ARRAY_EACH (facts, &inquiry->ranks) {
        double caused_s = unclaimed_s(losses, facts, blamed);

        if (caused_s > 0 && caused_s >= CULPRIT_SHARE * most_s) {
            inquiry_list(inquiry, &turns->culprits, facts->rank);
            turns->caused_s += (caused_s - turns->caused_s) / ++count;
        }
    }
}

static double weigh_lateness(const struct rank *rank,
                             const struct sample *sample, const void *context)
{
    const double *factor = context;

    (void)rank;
    return sample->tag & TAG_LATE ? *factor : -*factor;
}

/* A late step holds a usual step's work too. The delay is at least what the
 * others waited, each; the rest is taken to be spread as in the usual steps.
 * Ranks that are slow throughout are left out, as their lateness is explained.
 */
static struct excess excess_of_late_steps(struct inquiry *inquiry,
                                          const struct losses *losses,
                                          const struct turns *turns)
{
    double delay_s = turns->caused_s / (double)(inquiry->ranks.count - 1);
    struct ranklist fresh = {0};
    struct ranklist few = {0};
    struct weighing weighing = {0};
    const struct balance *total = &weighing.total;
    double factor;

    ranklist_subtract(inquiry, &turns->culprits, &losses->blamed, &fresh);
    pick_few(inquiry, &fresh, &few);
    factor = 1 / fmax((double)ranklist_count(&few), 1);
    weighing_add_ranks(inquiry, &weighing, &few, weigh_lateness, &factor);
    factor = (total->ours_s - delay_s) / total->theirs_s;
    if (factor > MAX_SHORTFALL && total->ours_s > MOSTLY_DELAY * delay_s)
        weighing_clear(&weighing);
    weighing_scale_theirs(&weighing, fmin(fmax(factor, MIN_SCALE), 1));
    ranklist_clear(&fresh);
    ranklist_clear(&few);
    return weighing_explain(inquiry, &weighing);
}

/* Where each rank is always late in a phase of its own, no step stands out. */
static struct excess excess_of_worst(struct inquiry *inquiry,
                                     const struct facts *worst)
{
    struct ranklist one = {0};
    struct ranklist rest = {0};
    struct excess excess;

    ARRAY_EACH (facts, &inquiry->ranks)
        if (facts->cohort == worst->cohort)
            inquiry_list(inquiry, facts == worst ? &one : &rest, facts->rank);
    excess = excess_between(inquiry, &one, &rest);
    ranklist_clear(&one);
    ranklist_clear(&rest);
    return excess;
}

static void explain(struct inquiry *inquiry, const struct losses *losses,
                    struct turns *turns)
{
    double least_s = turns->caused_s / (double)(inquiry->ranks.count - 1) / 4;
    struct excess other;
    double late_s;

    turns->excess = excess_of_late_steps(inquiry, losses, turns);
    late_s = balance_excess_s(&turns->excess.cause.balance);
    turns->ground = BY_LATE_STEPS;
    if (late_s >= least_s && late_s <= MAX_LATENESS * turns->caused_s)
        return;
    turns->ground = BY_OTHER_RANKS;
    turns->excess = (struct excess){0};
    if (ranklist_has(&losses->blamed, turns->worst->rank))
        return;
    other = excess_of_worst(inquiry, turns->worst);
    if (balance_excess_s(&other.cause.balance) >= least_s)
        turns->excess = other;
}

static void explain_by_share(struct inquiry *inquiry, struct turns *turns)
{
    struct excess work = excess_of_all(inquiry, &turns->culprits);

    if (work.cause.balance.ours_s > work.total.ours_s / 2) {
        turns->excess = work;
        turns->ground = BY_SHARE;
    }
}

/* Whether the cause has twice its usual share of the time. */
static bool is_distinct(const struct excess *excess)
{
    const struct balance *cause = &excess->cause.balance;

    return excess->cause.path && cause->ours_s * excess->total.theirs_s >
                                     2 * cause->theirs_s * excess->total.ours_s;
}

static void show_cause(struct inquiry *inquiry, struct job_finding *finding,
                       const struct turns *turns)
{
    const struct lead *cause = &turns->excess.cause;

    if (!cause->path) {
        finding_evidence(inquiry, finding, "Cause", "%s",
                         turns->worst->row->samples > 0
                             ? "no one function stands out in the late steps"
                             : "unknown: these ranks have no samples");
        return;
    }
    finding_evidence(inquiry, finding, "Cause", "%s",
                     say_stack(inquiry, cause->path, 1).text);
    if (turns->ground == BY_SHARE)
        finding_evidence(
            inquiry, finding, NULL,
            "is %s of their work; no function stands out in late steps",
            say_percent(cause->balance.ours_s / turns->excess.total.ours_s)
                .text);
    else if (turns->ground == BY_LATE_STEPS)
        finding_evidence(inquiry, finding, NULL,
                         "about %s more per rank in steps that ran late",
                         say_seconds(balance_excess_s(&cause->balance)).text);
    else
        finding_evidence(inquiry, finding, NULL, "%s on rank %u against %s",
                         say_seconds(cause->balance.ours_s).text,
                         turns->worst->rank,
                         say_seconds(cause->balance.theirs_s).text);
}

static struct phrase say_reason(const struct inquiry *inquiry,
                                const struct turns *turns)
{
    const struct lead *cause = &turns->excess.cause;
    double delay_s = turns->caused_s / (double)(inquiry->ranks.count - 1);

    if (!cause->path)
        return phrase_of("%s", "");
    if (turns->ground == BY_SHARE)
        return phrase_of(", and most of the work is%s",
                         say_in_function(inquiry, cause->path).text);
    return phrase_of(", %s%s%s",
                     balance_excess_s(&cause->balance) < delay_s / 2
                         ? "part of the time "
                         : "",
                     excess_is_sleep(&turns->excess) ? "asleep" : "busy",
                     say_in_function(inquiry, cause->path).text);
}

static void file_turns(struct inquiry *inquiry, const struct turns *turns)
{
    const struct ranklist *culprits = &turns->culprits;
    uint32_t path = turns->excess.cause.path;
    struct job_finding *finding =
        finding_open(inquiry, "imbalance", culprits, turns->cost_s);

    finding_text(
        inquiry, finding, "%s %s%s; waiting for %s takes %s of the job.",
        say_ranks(culprits).text,
        agree(culprits, "is late in some steps", "take turns at being late"),
        say_reason(inquiry, turns).text, agree(culprits, "it", "them"),
        say_percent(turns->cost_s / inquiry->budget_s).text);
    inquiry->turns_s = turns->cost_s;
    finding_locate(inquiry, finding, path);
    show_cause(inquiry, finding, turns);
    show_waiters(inquiry, finding, culprits);
    finding_gain(inquiry, finding, turns->cost_s / (double)inquiry->ranks.count,
                 "with every step even");
    finding_advice(inquiry, finding,
                   "Balance each step, not only the whole run, or synchronise "
                   "less often.");
}

/* Even if ranks only ever worked one at a time, they would wait no longer
 * than for each other's work. Any more is spent on messages under way.
 */
static double most_that_work_explains_s(const struct inquiry *inquiry,
                                        const struct losses *losses)
{
    double useful_s = 0;

    ARRAY_EACH (cohort, &losses->cohorts)
        useful_s += (double)cohort->count * cohort->mean_s;
    return fmax(
        (double)(inquiry->ranks.count - 1) * useful_s - losses->blamed_s, 0);
}

/* While one rank has no core, all of the others may be waiting for it. */
static double most_that_starving_explains_s(const struct inquiry *inquiry)
{
    double starved_s = 0;

    if (starved_share(inquiry) < LOSS_FLOOR)
        return 0;
    ARRAY_EACH (facts, &inquiry->ranks)
        starved_s += facts->starved_s;
    return (double)(inquiry->ranks.count - 1) * starved_s;
}

static void judge(struct inquiry *inquiry, struct losses *losses,
                  struct turns *turns)
{
    explain(inquiry, losses, turns);
    if (!is_distinct(&turns->excess)) {
        double induced_s =
            fmin(turns->cost_s, most_that_starving_explains_s(inquiry));

        losses->induced_s += induced_s;
        turns->cost_s -= induced_s;
        if (turns->cost_s < JITTER_FLOOR * inquiry->budget_s)
            return;
    }
    if (!turns->excess.cause.path)
        explain_by_share(inquiry, turns);
    file_turns(inquiry, turns);
}

void find_shifting(struct inquiry *inquiry, struct losses *losses)
{
    struct turns turns = {0};

    if (inquiry->ranks.count < 2)
        return;
    turns.cost_s =
        fmin(losses->shifting_s, most_that_work_explains_s(inquiry, losses));
    losses->shifting_s -= turns.cost_s;
    if (!inquiry_matters(inquiry, turns.cost_s) ||
        turns.cost_s <= losses->wait_error_s)
        return;
    choose_culprits(inquiry, losses, &turns);
    if (turns.worst)
        judge(inquiry, losses, &turns);
    ranklist_clear(&turns.culprits);
}
