/* starvation.c - ranks that were ready to run, but had no core. */
#include <math.h>

#include "merge/analysis/findings/detectors.h"
#include "merge/analysis/findings/seating.h"

enum rival {
    RIVAL_THREADS, /* the rank's own */
    RIVAL_RANKS,
    RIVAL_STRANGERS,
    RIVAL_UNKNOWN,
    RIVALS,
};

struct victims {
    struct ranklist ranks;
    double starved_s;
    double wall_s;
    const struct facts *worst;
    struct seat seat; /* the worst one's */
};

static enum rival choose_rival(const struct facts *facts,
                               const struct seat *seat)
{
    if (!seat->seats)
        return RIVAL_UNKNOWN;
    if (facts->busy_threads > seat->seats)
        return RIVAL_THREADS;
    return seat->load > 1.01 ? RIVAL_RANKS : RIVAL_STRANGERS;
}

static void sort_victim(struct inquiry *inquiry, const struct facts *facts,
                        const struct seat *seat, void *context)
{
    struct victims *victims = context;

    if (!(facts->starved_s >= LOSS_FLOOR * facts->row->wall_s))
        return;
    victims += choose_rival(facts, seat);
    inquiry_list(inquiry, &victims->ranks, facts->rank);
    victims->starved_s += facts->starved_s;
    victims->wall_s += facts->row->wall_s;
    if (!victims->worst || facts->starved_s > victims->worst->starved_s) {
        victims->worst = facts;
        victims->seat = *seat;
    }
}

static struct phrase say_seats(const struct inquiry *inquiry,
                               const struct victims *victims)
{
    const char *cpus = victims->worst->row->placement.cpus;

    return phrase_of("CPU%s %.24s of %s", victims->seat.seats == 1 ? "" : "s",
                     cpus ? cpus : "?", inquiry_host(inquiry, victims->worst));
}

static void show_rival(struct inquiry *inquiry, struct job_finding *finding,
                       enum rival rival, const struct victims *victims)
{
    const struct facts *worst = victims->worst;
    struct phrase seats = say_seats(inquiry, victims);

    switch (rival) {
    case RIVAL_THREADS:
        finding_evidence(inquiry, finding, "Cause",
                         "rank %u runs %u busy threads on %s", worst->rank,
                         worst->busy_threads, seats.text);
        finding_advice(inquiry, finding,
                       "Give each rank a core per thread (srun -c %u, mpirun "
                       "--map-by slot:PE=%u), or run fewer threads.",
                       worst->busy_threads, worst->busy_threads);
        break;
    case RIVAL_RANKS:
        finding_evidence(
            inquiry, finding, "Cause", "the job runs %.0f busy threads on %s",
            victims->seat.load * (double)victims->seat.seats, seats.text);
        finding_advice(inquiry, finding,
                       "Run fewer ranks on a node, or bind each to cores of "
                       "its own.");
        break;
    case RIVAL_STRANGERS:
        finding_evidence(
            inquiry, finding, "Cause", "rank %u lost %s on %s, %s", worst->rank,
            say_seconds(worst->starved_s).text, seats.text,
            victims->seat.seats == 1 ? "which no other rank uses"
                                     : "which are enough for the job");
        finding_advice(inquiry, finding,
                       "Look there for other processes or a CPU quota, or ask "
                       "for whole nodes (sbatch --exclusive).");
        break;
    default:
        finding_advice(inquiry, finding,
                       "Check the ranks' binding, and what else runs on %s.",
                       inquiry_host(inquiry, worst));
    }
}

static void file_victims(struct inquiry *inquiry, enum rival rival,
                         const struct victims *victims, double cost_s,
                         double direct_s)
{
    static const char *const because[RIVALS] = {
        [RIVAL_THREADS] = ": threads share cores",
        [RIVAL_RANKS] = ": ranks share cores",
        [RIVAL_STRANGERS] = ": the CPU went to other processes",
        [RIVAL_UNKNOWN] = "",
    };
    struct job_finding *finding =
        finding_open(inquiry, "placement", &victims->ranks, cost_s);

    finding_text(inquiry, finding, "%s waited for a core %s of the time%s.",
                 say_ranks(&victims->ranks).text,
                 say_percent(victims->starved_s / victims->wall_s).text,
                 because[rival]);
    show_rival(inquiry, finding, rival, victims);
    if (direct_s < 0.9 * cost_s)
        finding_evidence(
            inquiry, finding, "Cost",
            "about %s of work held up, and %s in MPI that followed",
            say_seconds(direct_s).text, say_seconds(cost_s - direct_s).text);
}

/* A message cannot move while either end is off its core, so that share of the
 * time in MPI is no fault of the network.
 */
static double stalled_share(const struct inquiry *inquiry)
{
    double ends = inquiry->ranks.count > 1 ? 2 : 1;

    return fmin(ends * starved_share(inquiry), 1);
}

void find_starvation(struct inquiry *inquiry, struct losses *losses)
{
    struct victims victims[RIVALS] = {0};
    double stalled = stalled_share(inquiry);
    double mpi_s = losses->transfer_s + losses->shifting_s + losses->unjudged_s;
    double direct_s = 0;
    double starved_s = 0;
    double filed = 0;
    double cost_s;

    each_seat(inquiry, SEAT_CPU, sort_victim, victims);
    for (size_t i = 0; i < RIVALS; i++)
        starved_s += victims[i].starved_s;
    ARRAY_EACH (facts, &inquiry->ranks)
        direct_s += facts->lost_s;
    cost_s =
        fmin(direct_s + losses->induced_s + stalled * mpi_s, inquiry->budget_s);
    for (size_t i = 0; i < RIVALS; i++) {
        double part = victims[i].starved_s / starved_s;

        if (victims[i].worst && inquiry_matters(inquiry, part * cost_s)) {
            file_victims(inquiry, (enum rival)i, &victims[i], part * cost_s,
                         part * direct_s);
            filed += part;
        }
        ranklist_clear(&victims[i].ranks);
    }
    losses->transfer_s *= 1 - filed * stalled;
    losses->shifting_s *= 1 - filed * stalled;
    losses->unjudged_s *= 1 - filed * stalled;
}
