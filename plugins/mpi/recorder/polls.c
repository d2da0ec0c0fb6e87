/* polls.c - which gaps between empty polls are time in MPI too. */
#include "plugins/mpi/recorder/polls.h"

/* A poll this long was moving data, and a gap this long may be a sleep. */
#define LONG_NS 30e3
/* Bindings, locks, a slow clock or a slow core lengthen even an empty loop. */
#define SLOWER_LOOP 4
/* After this many gaps of work in a row, so many more are taken on trust. */
#define DOUBTS 4
#define GAPS_TRUSTED 128

/* A loop that has spun, and then took long. */
static bool spin_resumes(struct recorded_thread *thread, double gap_ns)
{
    struct site *site = thread->last_site;

    if (spin_was_interrupted(&thread->spin, gap_ns))
        return true;
    /* If the polls were timed in full, this was work and settles the doubt. */
    if (site->polling != POLLING_SLOW)
        site->polling =
            site->polling == POLLING_QUICK ? POLLING_IN_DOUBT : POLLING_QUICK;
    return false;
}

/* Telling sleep from work takes system calls, so where it was work it is seldom
 * asked again. A thread that sleeps between polls while others call MPI is
 * there to make progress, and holds nothing up.
 */
static bool slept(struct recorded_thread *thread, double gap_ns)
{
    struct site *site = thread->last_site;

    if (gap_ns < LONG_NS || __builtin_popcount(recorder.open_slots) > 1) {
        site->may_sleep = false;
        return false;
    }
    if (thread->spin.is_marked) {
        site->may_sleep = spin_was_idle(&thread->spin, gap_ns);
        if (site->may_sleep)
            site->doubts = 0;
        else if (++site->doubts % DOUBTS == 0)
            site->trust = GAPS_TRUSTED;
        return site->may_sleep;
    }
    if (site->trust > 0)
        site->trust--;
    else
        site->may_sleep = true;
    return false;
}

static RARE bool gap_is_idle(struct recorded_thread *thread, int64_t gap)
{
    double gap_ns = (double)gap / recorder.ticks_per_ns;

    if (thread->spin.polls >= SPIN_POLLS)
        return spin_resumes(thread, gap_ns);
    if (!slept(thread, gap_ns))
        return false;
    thread->spin.polls = 1;
    return true;
}

bool polls_go_on(struct recorded_thread *thread, const struct site *site,
                 int64_t now)
{
    int64_t gap = now - thread->last_end;

    if (gap < thread->spin.limit || (site->polls && gap_is_idle(thread, gap)))
        return true;
    thread->spin.polls = 0;
    return false;
}

/* The longest gap of an empty loop. It holds the wrapper's own way out and in,
 * which follows the core's speed as the polls' length does.
 */
static int64_t empty_gap(int64_t shortest_poll)
{
    int64_t least = recorder.spin_ticks;
    int64_t most = SLOWER_LOOP * least;
    int64_t gap = 2 * shortest_poll;

    if (gap > most || THREAD.fortran_caller || recorder.threaded ||
        !recorder.clock.is_counter)
        return most;
    return gap > least ? gap : least;
}

/* While a thread spins, the clock may be read only at its polls' starts. Then a
 * gap has a poll in it.
 */
void polls_count(const struct call *call)
{
    struct spin *spin = &call->thread->spin;
    struct site *site = call->site;
    int64_t length = call->end - call->entered;

    if (UNLIKELY(site->polling == POLLING_IN_DOUBT &&
                 (double)length > LONG_NS * recorder.ticks_per_ns))
        site->polling = POLLING_SLOW;
    if (++spin->polls > SPIN_POLLS)
        return;
    if (spin->polls == 1 || length < spin->shortest)
        spin->shortest = length;
    spin->limit = empty_gap(spin->shortest);
    if (spin->polls == SPIN_POLLS) {
        site->may_sleep = false;
        if (site->polling == POLLING_QUICK && !recorder.threaded)
            spin->limit += spin->shortest + spin->shortest / 2;
    }
    spin->is_marked = site->may_sleep || spin->polls == SPIN_POLLS;
    if (UNLIKELY(spin->is_marked))
        spin_mark(spin);
}
