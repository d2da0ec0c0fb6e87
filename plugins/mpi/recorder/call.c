/* call.c - what every call costs: entering, accounting and leaving. */
#include "plugins/mpi/recorder/history.h"
#include "plugins/mpi/recorder/recorder.h"

/* Threads beyond the table's size share its last row. */
static struct section_call *take_slot(void)
{
    uint32_t slot = 0;

    if (UNLIKELY(recorder.threaded)) {
        slot = ~recorder.open_slots ? __builtin_ctz(~recorder.open_slots)
                                    : SECTION_THREADS;
        recorder.open_slots |= (uint32_t)(UINT64_C(1) << slot);
    }
    recorder.inside++;
    return &recorder.section->open[slot];
}

static void release_slot(struct recorded_thread *thread)
{
    if (UNLIKELY(recorder.threaded)) {
        ptrdiff_t slot = thread->open - recorder.section->open;

        recorder.open_slots &= ~(uint32_t)(UINT64_C(1) << slot);
    }
    recorder.inside--;
    thread->open->site = 0;
    thread->open = NULL;
}

/* Samples of a step that ran longer than is usual after its site are marked,
 * which tells the slow rank's extra work even if the ranks take turns.
 */
static void end_step(struct recorded_thread *thread, int64_t length)
{
    struct site *site = thread->last_site;

    site->steps++;
    site->step_ticks += length;
    if (UNLIKELY(thread->marks->fresh)) {
        int64_t mean = site->step_ticks / site->steps;

        recorder.probe->settle(length > mean + mean / 16 ? TAG_LATE : 0);
    }
}

/* The rest of a loop that does nothing but poll is time in MPI too. */
static bool spin_goes_on(struct recorded_thread *thread,
                         const struct site *site, int64_t now)
{
    struct spin *spin = &thread->spin;
    int64_t gap = now - thread->last_end;

    if (gap < spin->limit)
        return true;
    if (spin->polls >= SPIN_POLLS && site->polls) {
        if (spin_was_interrupted(spin, (double)gap / recorder.ticks_per_ns))
            return true;
        thread->last_site->dawdles = true;
    }
    spin->polls = 0;
    return false;
}

bool call_enter(struct call *call, enum call_id id, struct shim_thread *owner)
{
    struct recorded_thread *thread = owner->state;
    struct section_call *open;
    int64_t start;

    if (!recorder.active || (!thread && !(thread = recorder_adopt(owner))))
        return false;
    recorder_lock();
    start = call->entered = recorder_now();
    if (UNLIKELY(thread->open)) /* an exception or longjmp left the last call */
        release_slot(thread);
    call->site = site_find(id, owner->caller);
    if (thread->spin.polls > 0 && spin_goes_on(thread, call->site, start))
        start = thread->last_end;
    else if (thread->last_site)
        end_step(thread, start - thread->last_end);

    call->thread = thread;
    call->start = start;
    call->bytes = 0;
    call->peer = NO_RANK;
    call->verdict = VERDICT_OPAQUE;

    if (recorder.inside == 0 && start > recorder.section->counted_until)
        recorder.section->counted_until = start;
    open = thread->open = take_slot();
    open->peer = NO_RANK;
    open->since = start;
    open->collective = 0;
    open->site = call->site->id;
    thread->marks->tag = call->site->id | TAG_INSIDE;
    return true;
}

/* A spinning thread reads the clock once per poll, and the next poll accounts
 * for this one's time. That cannot tell a long poll from work after it, so a
 * site at which either has happened reads it twice.
 */
void call_return(struct call *call, bool empty)
{
    recorder_lock();
    if (empty && call->thread->spin.polls >= SPIN_POLLS && !call->site->dawdles)
        call->end = call->entered;
    else
        call->end = recorder_now();
    if (UNLIKELY(recorder.delayed))
        recorder_check_delay(call);
}

/* Empty polls belong to the call that ends them, but not those from before
 * the rank last blocked: they were about something else.
 */
void call_judge(struct call *call)
{
    int64_t most = call->start - recorder.blocked_until;

    call->verdict = VERDICT_JUDGED;
    call->polled = call->site->polled < most ? call->site->polled : most;
    if (call->polled < 0)
        call->polled = 0;
}

void call_count_alone(struct call *call)
{
    call->site->totals->calls++;
}

static void add_to_totals(const struct call *call)
{
    struct section_site *totals = call->site->totals;
    int64_t length = call->end - call->start;

    totals->calls++;
    totals->sent_bytes += call->bytes;
    totals->ticks += length;
    if (call->verdict == VERDICT_JUDGED)
        totals->judged_ticks += length + call->polled;
    else if (call->verdict == VERDICT_LOCAL)
        totals->local_ticks += length;
    else if (call->verdict == VERDICT_EMPTY)
        call->site->polled += length;
}

/* The mark moves first, so that the agent never counts a stretch twice. */
static void add_to_busy_time(int64_t end)
{
    struct mpi_section *section = recorder.section;
    int64_t length = end - section->counted_until;

    if (length <= 0)
        return;
    section->counted_until = end;
    if (recorder.counting)
        section->busy_ticks += length;
}

static void count_poll(const struct call *call)
{
    struct spin *spin = &call->thread->spin;
    int64_t length = call->end - call->entered;

    if (UNLIKELY(++spin->polls <= SPIN_POLLS)) {
        if (spin->polls == 1 || length < spin->shortest)
            spin->shortest = length;
        spin->limit = recorder.spin_ticks;
    }
    if (UNLIKELY(spin->polls == SPIN_POLLS)) {
        spin_mark(spin);
        spin->limit += call->site->dawdles ? 0 : 2 * spin->shortest;
    }
}

static void note_empty_poll(const struct call *call)
{
    struct section_call *polling = &recorder.section->polling;

    call->site->polls = true;
    if (!polling->site)
        polling->since = call->start;
    if (polling->site != call->site->id) {
        polling->peer = call->peer;
        polling->site = call->site->id;
    }
    history_add_poll(call);
    count_poll(call);
}

static void note_completion(const struct call *call)
{
    recorder.section->polling.site = 0;
    if (call->verdict == VERDICT_JUDGED && !call->site->polls)
        recorder.blocked_until = call->end;
    call->site->polled = 0;
    call->thread->spin.polls = 0;
    history_add(call);
}

void call_leave(struct call *call)
{
    struct recorded_thread *thread = call->thread;

    if (recorder.counting)
        add_to_totals(call);
    add_to_busy_time(call->end);
    if (call->verdict == VERDICT_EMPTY)
        note_empty_poll(call);
    else
        note_completion(call);
    release_slot(thread);

    thread->last_site = call->site;
    thread->last_end = call->end;
    thread->marks->tag = call->site->id;
    if (UNLIKELY(thread->marks->fresh))
        recorder.probe->settle(0);
    recorder_unlock();
}
