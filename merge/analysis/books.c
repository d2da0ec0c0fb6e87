/* books.c - what no rank can tell alone. */
#include "merge/analysis/books.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>

#include "merge/analysis/tally.h"

/* Any process has a little time before its first sample and after its last. */
#define UNSAMPLED_MIN_NS 1e8

#define SELF struct account
static const struct schema account_schema =
    SCHEMA(FIELD(U32, rank), FIELD(REAL, finalize_s), FIELD(REAL, caused_s));
#undef SELF

#define SELF struct books
const struct schema books_schema =
    SCHEMA(NESTED(ARRAY, accounts, &account_schema), FIELD(I64, first_unix_ns),
           FIELD(I64, longest_ns), FIELD(U32, last_rank), FIELD(U32, outcome),
           FIELD(BOOL, closed));
#undef SELF

static int64_t window_end_ns(const struct rank *rank)
{
    return rank->mpi.window_end_ns >= 0 ? rank->mpi.window_end_ns
                                        : rank->observed_ns;
}

static struct span intercepted_span(const struct rank *rank)
{
    const struct mpi_profile *mpi = &rank->mpi;
    double start_s =
        fmax(seconds(mpi->window_start_ns), seconds(rank->start_ns));
    double window_s = fmax(0, seconds(window_end_ns(rank)) - start_s -
                                  fmax(0, seconds(mpi->paused_ns)));

    return (struct span){.timing = TIMING_INTERCEPTED,
                         .cut = mpi->window_end_ns < 0,
                         .window_s = window_s,
                         .mpi_s = fmin(seconds(mpi->mpi_ns), window_s)};
}

/* Time without stacks could be MPI's. If it is most, MPI itself may be unseen.
 * Samples say nothing of the time without a core, so that is left out.
 */
static bool is_mostly_unsampled(const struct rank *rank,
                                const struct crew *crew, bool has_mpi)
{
    double seen_s = seconds(rank->observed_ns - rank->start_ns);

    if (crew->lead < rank->sampling.threads.count)
        seen_s -= fmax(
            0, seconds(rank->sampling.threads.items[crew->lead].runqueue_ns));
    return crew->unsampled_ns > UNSAMPLED_MIN_NS &&
           crew->unsampled_ns / 1e9 > (has_mpi ? 0.1 : 0.5) * seen_s;
}

struct span span_measure(const struct rank *rank, const struct crew *crew,
                         uint32_t size)
{
    const struct member *lead = &crew->members.items[crew->lead];
    double sampled_ns = lead->cpu_ns + lead->sleep_ns;
    double mpi_ns = lead->mpi_cpu_ns + lead->mpi_sleep_ns;
    double wall_s = seconds(rank->observed_ns - rank->start_ns);
    bool unseen = rank->mpi.loaded && !rank->mpi.intercepted;
    bool has_mpi = lead->calls_mpi || unseen;
    struct span span = {.timing = unseen ? TIMING_UNKNOWN : TIMING_NONE,
                        .cut = rank->end.state == ENDING_UNSEEN,
                        .window_s = wall_s,
                        .mpi_s = NAN};

    if (rank->mpi.intercepted && rank->mpi.window_start_ns >= 0 &&
        rank->mpi.mpi_ns >= 0)
        return intercepted_span(rank);
    /* It never came back from MPI_Init, so its window has not begun. */
    if (rank->mpi.intercepted && mpi_ns == lead->mpi_edge_ns &&
        (rank->mpi.open_site || mpi_ns > 0))
        return (struct span){.timing = TIMING_INTERCEPTED, .cut = true};
    if ((has_mpi || size > 1) && is_mostly_unsampled(rank, crew, has_mpi)) {
        span.timing = TIMING_UNKNOWN;
        return span;
    }
    /* Shares of the run, since samples miss the time spent without a core. */
    if (sampled_ns > 0 && has_mpi) {
        span.timing = TIMING_ESTIMATED;
        span.cut = rank->end.state != ENDING_EXITED;
        span.window_s = wall_s * (1 - lead->mpi_edge_ns / sampled_ns);
        span.mpi_s = wall_s * (mpi_ns - lead->mpi_edge_ns) / sampled_ns;
    }
    return span;
}

struct span span_of_process(const struct rank *rank, const struct crew *crew)
{
    struct span span = {
        .cut = true, .window_s = seconds(rank->usage.cpu_ns), .mpi_s = NAN};
    bool has_mpi = rank->mpi.loaded;
    double sampled_ns = 0;
    double mpi_ns = 0;

    ARRAY_EACH (member, &crew->members) {
        has_mpi |= member->calls_mpi;
        sampled_ns += member->cpu_ns;
        mpi_ns += member->mpi_cpu_ns;
    }
    if (isnan(span.window_s))
        span.window_s = sampled_ns / 1e9;
    if (has_mpi && sampled_ns > 0) {
        span.timing = TIMING_ESTIMATED;
        span.mpi_s = span.window_s * mpi_ns / sampled_ns;
    }
    return span;
}

int books_open(struct books *books, uint32_t rank, int64_t start_unix_ns,
               int64_t wall_ns)
{
    struct account *account = ARRAY_PUSH(&books->accounts);

    if (!account)
        return -1;
    account->rank = rank;
    if (books->accounts.count == 1 || start_unix_ns < books->first_unix_ns)
        books->first_unix_ns = start_unix_ns;
    if (wall_ns > books->longest_ns)
        books->longest_ns = wall_ns;
    return 0;
}

static int by_rank(const void *key, const void *item)
{
    return ORDER(*(const uint32_t *)key, ((const struct account *)item)->rank);
}

struct account *books_find(const struct books *books, uint32_t rank)
{
    struct account *accounts = books->accounts.items;

    if (rank < books->accounts.count && accounts[rank].rank == rank)
        return &accounts[rank];
    return accounts ? bsearch(&rank, accounts, books->accounts.count,
                              sizeof(*accounts), by_rank)
                    : NULL;
}

size_t books_count(const struct books *books, const struct ranklist *ranks)
{
    size_t count = 0;

    ARRAY_EACH (account, &books->accounts)
        count += !ranks || ranklist_has(ranks, account->rank);
    return count;
}

/* An instant of a rank, in seconds from the job's start on the common clock. */
static double job_instant_s(const struct books *books, const struct rank *rank,
                            int64_t instant_ns)
{
    long double ns = (long double)rank->start_unix_ns - books->first_unix_ns +
                     instant_ns - rank->start_ns + rank->mpi.clock_offset_ns;

    return (double)(ns / 1e9L);
}

static bool came_from_outside(int signal)
{
    return signal == SIGTERM || signal == SIGINT || signal == SIGKILL ||
           signal == SIGHUP || signal == SIGQUIT || signal == SIGXCPU ||
           signal == SIGUSR1 || signal == SIGUSR2;
}

static enum outcome rank_outcome(const struct rank *rank,
                                 const struct span *span)
{
    const struct ending *end = &rank->end;

    if (end->crash_signal || end->oom_killed || rank->mpi.aborted)
        return OUTCOME_FAILED;
    if (end->state == ENDING_SIGNALED)
        return came_from_outside(end->signal) ? OUTCOME_INTERRUPTED
                                              : OUTCOME_FAILED;
    if (end->state != ENDING_EXITED)
        return end->told_signal || end->cut_off ||
                       rank->next_snapshot_ns >= 0 ||
                       (span->timing == TIMING_INTERCEPTED && span->cut)
                   ? OUTCOME_INTERRUPTED
                   : OUTCOME_FINISHED;
    if (end->exit_code == 0 && !span->cut)
        return OUTCOME_FINISHED;
    return end->told_signal ? OUTCOME_INTERRUPTED : OUTCOME_FAILED;
}

/* A failure that follows a request to end is only its consequence. */
static void add_outcome(struct books *books, const struct rank *rank,
                        const struct span *span)
{
    enum outcome outcome = rank_outcome(rank, span);
    bool told = rank->end.told_signal && rank->end.told_ns >= 0;
    int64_t at_ns = rank->observed_ns;
    double at_s;

    if (outcome == OUTCOME_FINISHED)
        return;
    if (rank->end.crash_signal && rank->end.crash_ns >= 0)
        at_ns = rank->end.crash_ns;
    else if (rank->mpi.aborted && rank->mpi.open_since_ns >= 0)
        at_ns = rank->mpi.open_since_ns;
    if (told && rank->end.told_ns < at_ns) {
        at_ns = rank->end.told_ns;
        outcome = OUTCOME_INTERRUPTED;
    }
    at_s = job_instant_s(books, rank, at_ns);
    /* A rank that just vanished tells nothing of when, or why. */
    if (outcome == OUTCOME_INTERRUPTED && !told)
        at_s = INFINITY;
    /* Launchers end the other ranks within moments, and clocks differ. */
    if (outcome == OUTCOME_FAILED)
        at_s -= 0.05;
    if (books->outcome == OUTCOME_FINISHED || at_s < books->outcome_s) {
        books->outcome = outcome;
        books->outcome_s = at_s;
    }
}

void books_add(struct books *books, const struct rank *rank,
               const struct span *span)
{
    struct account *account = books_find(books, rank->rank);

    account->span = *span;
    account->end_s = job_instant_s(books, rank, window_end_ns(rank));
    books->estimated |= span->timing == TIMING_ESTIMATED;
    books->unaligned |=
        span->timing == TIMING_INTERCEPTED && !rank->mpi.clock_aligned;
    ARRAY_EACH (wait, &rank->mpi.waits) {
        struct account *cause = books_find(books, (uint32_t)wait->cause);

        if (cause && cause != account && wait->wait_ns > 0)
            cause->caused_s += seconds(wait->wait_ns);
    }
    add_outcome(books, rank, span);
}

void books_close(struct books *books, bool one_node)
{
    /* Without a common clock: ranks leave MPI_Init at nearly one instant. */
    bool by_length = books->estimated || (books->unaligned && !one_node);
    struct account *last = NULL;

    ARRAY_EACH (account, &books->accounts) {
        if (by_length)
            account->end_s = account->span.window_s;
        if (account->span.timing >= TIMING_ESTIMATED &&
            (!last || account->end_s > last->end_s))
            last = account;
    }
    books->closed = true;
    if (!last)
        return;
    books->last_rank = last->rank;
    ARRAY_EACH (account, &books->accounts)
        if (account->span.timing >= TIMING_ESTIMATED && !account->span.cut) {
            account->finalize_s = last->end_s - account->end_s;
            last->caused_s += account->finalize_s;
        }
}

int books_validate(const struct books *books, struct error *err)
{
    const struct account *accounts = books->accounts.items;

    if (!books->closed || books->accounts.count == 0 || books->longest_ns < 0 ||
        books->last_rank > RANK_MAX)
        return error_set(err, "its list of ranks is missing");
    for (size_t i = 0; i < books->accounts.count; i++)
        if (accounts[i].rank > RANK_MAX ||
            (i > 0 && accounts[i].rank <= accounts[i - 1].rank))
            return error_set(err, "its list of ranks is out of order");
    return 0;
}
