/* call.c - what every call costs: entering, accounting and leaving. */
#include "plugins/mpi/recorder/history.h"
#include "plugins/mpi/recorder/polls.h"

/* The rank is in MPI from when its first thread enters. A thread may be inside
 * already, if an exception or longjmp left its last call.
 */
static void join_others(struct recorded_thread *thread, int64_t start)
{
    recorder.inside -= thread->inside;
    if (recorder.inside++ == 0 && start > recorder.section->counted_until)
        recorder.section->counted_until = start;
    thread->inside = true;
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

bool call_enter(struct call *call, enum call_id id)
{
    struct recorded_thread *thread = THREAD.state;
    struct section_call *open;
    int64_t start;

    if (UNLIKELY(!recorder.active) ||
        (UNLIKELY(!thread) && !(thread = recorder_adopt())))
        return false;
    recorder_lock();
    start = call->entered = recorder_now();

    call->site = site_find(id, THREAD.caller);
    if (UNLIKELY(thread->spin.polls > 0) &&
        polls_go_on(thread, call->site, start))
        start = thread->last_end;
    else if (thread->last_site)
        end_step(thread, start - thread->last_end);

    call->thread = thread;
    call->start = start;
    call->bytes = 0;
    call->peer = NO_RANK;
    call->verdict = VERDICT_OPAQUE;

    if (UNLIKELY(recorder.threaded))
        join_others(thread, start);
    else
        recorder.section->counted_until = start;
    open = thread->open;
    open->peer = NO_RANK;
    open->since = start;
    open->collective = 0;
    open->site = call->site->id;
    thread->marks->tag = call->site->id | TAG_INSIDE;
    return true;
}

/* The mark moves first, so that the agent never counts a stretch twice. */
static void step_out(const struct call *call)
{
    struct mpi_section *section = recorder.section;
    struct recorded_thread *thread = call->thread;
    int64_t length = call->end - section->counted_until;

    section->counted_until = call->end;
    if (LIKELY(recorder.counting))
        section->busy_ticks += length;
    thread->open->site = 0;
    thread->last_end = call->end;
    thread->marks->tag = call->site->id;
    if (UNLIKELY(thread->marks->fresh))
        recorder.probe->settle(0);
}

/* All that call_leave would do for one more poll like the last. */
static void leave_spinning(const struct call *call)
{
    int64_t length = call->end - call->start;

    call->site->totals->calls++;
    call->site->totals->ticks += length;
    call->site->polled += length;
    call->thread->spin.polls++;
    history_extend(call->end);
    step_out(call);
}

/* A spinning thread reads the clock once per poll, and the next poll accounts
 * for this one's time. That cannot tell a long poll from work after it, so a
 * site at which it may have been a poll reads it twice.
 */
bool call_return(struct call *call, bool empty)
{
    const struct recorded_thread *thread = call->thread;

    if (empty && thread->spin.polls >= SPIN_POLLS &&
        call->site->polling == POLLING_QUICK && !recorder.threaded) {
        call->end = call->entered;
        if (thread->spin.polls % SPIN_POLLS &&
            thread->last_site == call->site && recorder.counting) {
            leave_spinning(call);
            return false;
        }
    } else {
        recorder_lock();
        call->end = recorder_now();
    }
    if (UNLIKELY(recorder.delayed))
        call->start = recorder_check_delay(call->start, call->end);
    return true;
}

/* Empty polls belong to the call that ends them, but not those from before
 * the rank last blocked: they were about something else.
 */
void call_judge(struct call *call)
{
    call->verdict = VERDICT_JUDGED;
    call->polled = 0;
    if (UNLIKELY(call->site->polls) && call->start > recorder.blocked_until) {
        int64_t most = call->start - recorder.blocked_until;

        call->polled = call->site->polled < most ? call->site->polled : most;
    }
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
    polls_count(call);
}

static void note_completion(const struct call *call)
{
    recorder.section->polling.site = 0;
    if (UNLIKELY(call->site->polls))
        call->site->polled = 0;
    else if (call->verdict == VERDICT_JUDGED)
        recorder.blocked_until = call->end;
    call->thread->spin.polls = 0;
    history_add(call);
}

void call_leave(struct call *call)
{
    struct recorded_thread *thread = call->thread;

    if (LIKELY(recorder.counting))
        add_to_totals(call);

    if (call->verdict == VERDICT_EMPTY)
        note_empty_poll(call);
    else
        note_completion(call);
    step_out(call);
    thread->last_site = call->site;
    if (UNLIKELY(recorder.threaded)) {
        recorder.inside--;
        thread->inside = false;
        recorder_unlock();
    }
}
