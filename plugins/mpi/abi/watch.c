/* watch.c - finding out which of several requests holds a call up.
 *
 * MPI_Request_get_status leaves a request as it is, so the application's own
 * call still completes them all, with the same statuses and errors.
 */
#include "plugins/mpi/abi/hooks.h"
#include "plugins/mpi/abi/hush.h"

/* After this the wait is left to MPI, which may know to sleep, or that another
 * of the requests has failed.
 */
#define PATIENCE_NS NS_PER_S
/* Calls that are shorter than this on average are not worth the watching. */
#define WORTHWHILE_NS 1000
/* MPIX_STREAM_NULL, which the headers of older MPICHs lack. */
#define MPICH_STREAM_NULL 0x3c000000

enum progress {
    PROGRESS_COMPLETE,
    PROGRESS_PENDING,
    PROGRESS_FAILED,
};

static int peek(MPI_Request handle, int *complete)
{
    if (!library.is_complete)
        return library.Request_get_status(handle, complete, MPI_STATUS_IGNORE);
    *complete = library.is_complete(handle);
    return *complete ? MPI_SUCCESS : library.progress(MPICH_STREAM_NULL);
}

/* The lock is let go, since MPI may run for long. */
static enum progress look_at(MPI_Request handle, int64_t until, int64_t *now)
{
    int complete = 0;
    int result;

    recorder_unlock();
    do {
        result = peek(handle, &complete);
        *now = recorder_now();
    } while (result == MPI_SUCCESS && !complete && *now < until);
    recorder_lock();
    if (result != MPI_SUCCESS)
        return PROGRESS_FAILED;
    return complete ? PROGRESS_COMPLETE : PROGRESS_PENDING;
}

static void await(struct call *call, const struct request *request)
{
    call_awaits(call, post_peer(&request->post));
    call->thread->open->collective =
        request->post.kind == POST_COLLECTIVE ? request->post.comm->id : 0;
}

/* Whether there is anything to learn by watching. Requests of files and windows
 * may advance only in a real wait, so one of those decides unwatched.
 */
static bool has_rivals(struct wrapped *self)
{
    struct batch *batch = &self->batch;
    int rivals = 0;

    for (int i = 0; i < batch->count; i++) {
        const struct request *request = request_find(batch->handles[i]);

        if (!request || !request->active || request->post.kind == POST_LOCAL)
            continue;
        batch->decider = i;
        await(&self->call, request);
        if (request->post.kind == POST_OPAQUE)
            return false;
        rivals++;
    }
    return rivals > 1;
}

static const struct request *find_watchable(MPI_Request handle)
{
    const struct request *request = request_find(handle);

    return request && request->active && request->post.kind >= POST_MESSAGE
               ? request
               : NULL;
}

static bool hush_batch(struct hush *hush, const struct batch *batch)
{
    for (int i = 0; i < batch->count; i++) {
        const struct request *request = find_watchable(batch->handles[i]);

        if (request && !hush_add(hush, request->post.comm))
            return false;
    }
    return true;
}

/* The last request to take at least an eighth of the longest decides. */
static void watch_in_turn(struct wrapped *self)
{
    struct batch *batch = &self->batch;
    int64_t since = self->call.start;
    int64_t until = since + (int64_t)(PATIENCE_NS * recorder.ticks_per_ns);
    enum progress progress = PROGRESS_COMPLETE;
    int64_t longest = 0;

    for (int i = 0; i < batch->count && progress == PROGRESS_COMPLETE; i++) {
        const struct request *request = find_watchable(batch->handles[i]);
        int64_t now;

        if (!request)
            continue;
        await(&self->call, request);
        progress = look_at(batch->handles[i], until, &now);
        if (now - since > longest)
            longest = now - since;
        if (8 * (now - since) >= longest || progress == PROGRESS_PENDING)
            batch->decider = i;
        since = now;
    }
}

static void find_laggard(struct wrapped *self)
{
    for (int i = 0; i < self->batch.count; i++) {
        MPI_Request handle = self->batch.handles[i];
        struct request *request;
        int64_t now;

        if (!find_watchable(handle) ||
            look_at(handle, 0, &now) == PROGRESS_COMPLETE)
            continue;
        request = request_find(handle);
        if (request) {
            request->seen_pending = now;
            self->call.peer = post_peer(&request->post);
            recorder.section->polling.peer = self->call.peer;
        }
        return;
    }
}

static __attribute__((noinline)) void hushed(void (*watch)(struct wrapped *),
                                             struct wrapped *self)
{
    struct hush hush = {0};

    if (hush_batch(&hush, &self->batch))
        watch(self);
    hush_end(&hush);
}

static void quietly(void (*watch)(struct wrapped *), struct wrapped *self)
{
    struct wrapped copy = {.call = self->call, .batch = self->batch};

    hushed(watch, &copy);
    self->call.peer = copy.call.peer;
    self->batch.decider = copy.batch.decider;
}

void watch_until_complete(struct wrapped *self)
{
    const struct section_site *totals = self->call.site->totals;

    if (!has_rivals(self))
        return;
    self->batch.decider = -1;
    call_awaits(&self->call, NO_RANK);
    self->call.thread->open->collective = 0;
    /* Another tool would find no wait left to measure. */
    if (!library.has_other_tool &&
        (double)totals->ticks >=
            (double)totals->calls * WORTHWHILE_NS * recorder.ticks_per_ns)
        quietly(watch_in_turn, self);
}

void watch_once(struct wrapped *self)
{
    if (self->batch.count > 1)
        quietly(find_laggard, self);
}
