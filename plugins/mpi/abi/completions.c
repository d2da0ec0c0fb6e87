/* completions.c - hooks for the calls that start, complete and free requests.
 */

#include "plugins/mpi/abi/hooks.h"

/* A call that completes no known request, and is this short, did not wait. */
#define BRIEF_NS 2000
/* How often an MPI_Testall that finds nothing looks for the reason. Most polls
 * of a thread that spins do not come here.
 */
#define POLLS_PER_WATCH 8

void start_end(struct wrapped *self, int count, const MPI_Request *requests)
{
    self->call.verdict = VERDICT_LOCAL;
    for (int i = 0; self->ok && i < count; i++) {
        struct request *request = request_find(requests[i]);

        if (request && request->persistent)
            request_start(request, &self->call);
    }
}

static struct request *find_active(const struct wrapped *self, int index)
{
    struct request *request;

    if (index < 0 || index >= self->batch.count)
        return NULL;
    request = request_find(self->batch.handles[index]);
    return request && request->active ? request : NULL;
}

/* MPI overwrites the handles that it completes, so they are copied. Returns
 * room for 'statuses' statuses.
 */
static MPI_Status *copy_handles(struct wrapped *self, int count,
                                const MPI_Request *requests, int statuses)
{
    struct batch *batch = &self->batch;
    size_t status_bytes = (statuses + statuses % 2) * sizeof(MPI_Status);
    char *room = NULL;

    if (count > 0 && requests)
        room =
            call_scratch(&self->call, status_bytes + count * sizeof(*requests));
    batch->count = room ? count : 0;
    batch->decider = -1;
    batch->live = requests;
    if (room) {
        batch->handles = (MPI_Request *)(room + status_bytes);
        for (int i = 0; i < count; i++)
            batch->handles[i] = requests[i];
    }
    return (MPI_Status *)room;
}

void test_begin(struct wrapped *self, const MPI_Request *request,
                MPI_Status **status)
{
    struct batch *batch = &self->batch;

    batch->count = request != NULL;
    batch->decider = -1;
    batch->live = request;
    batch->handles = &self->spare->request;
    if (request)
        self->spare->request = *request;
    if (requests_needing_status)
        poll_begin(self, status);
}

static void await_first(struct wrapped *self)
{
    const struct request *request = find_active(self, 0);

    if (!request)
        return;
    call_awaits(&self->call, post_peer(&request->post));
    if (request->post.kind == POST_COLLECTIVE)
        self->call.thread->open->collective = request->post.comm->id;
}

void wait_begin(struct wrapped *self, const MPI_Request *request,
                MPI_Status **status)
{
    test_begin(self, request, status);
    await_first(self);
}

void any_begin(struct wrapped *self, int count, const MPI_Request *requests,
               MPI_Status **status)
{
    copy_handles(self, count, requests, 0);
    if (requests_needing_status)
        poll_begin(self, status);
}

void many_begin(struct wrapped *self, int count, const MPI_Request *requests,
                MPI_Status **statuses)
{
    bool lend = requests_needing_status && *statuses == MPI_STATUSES_IGNORE;
    MPI_Status *room = copy_handles(self, count, requests, lend ? count : 0);

    if (lend && room)
        *statuses = room;
}

void waitall_begin(struct wrapped *self, int count, const MPI_Request *requests,
                   MPI_Status **statuses)
{
    many_begin(self, count, requests, statuses);
    watch_until_complete(self);
}

/* The requests that a call completed: indices[i] has statuses[i]. */
struct completed {
    int count;
    const int *indices;         /* NULL for all of the batch */
    const MPI_Status *statuses; /* may be NULL */
};

static struct request *completed_request(const struct wrapped *self,
                                         const struct completed *done, int i)
{
    return find_active(self, done->indices ? done->indices[i] : i);
}

/* Where watching did not tell, the request last seen pending decides, or else
 * the last that is not a send.
 */
static int guess_decider(const struct wrapped *self,
                         const struct completed *done)
{
    int64_t best_score = -1;
    int best = -1;

    if (done->count == 1)
        return 0;
    for (int i = 0; i < done->count; i++) {
        const struct request *request = completed_request(self, done, i);
        int64_t score;

        if (!request || request->post.kind == POST_LOCAL)
            continue;
        score = request->seen_pending +
                (request->post.operation.role != RECORD_SEND);
        if (score >= best_score) {
            best_score = score;
            best = i;
        }
    }
    return best;
}

static void complete(struct wrapped *self, const struct completed *done)
{
    struct call *call = &self->call;
    int decider = self->batch.decider >= 0 ? self->batch.decider
                                           : guess_decider(self, done);
    struct request *deciding =
        decider >= 0 ? completed_request(self, done, decider) : NULL;

    /* The verdict comes first, as each record notes the call's length. */
    if (deciding && deciding->post.kind >= POST_MESSAGE)
        call_judge(call);
    else if (call->end - call->start < BRIEF_NS * recorder.ticks_per_ns)
        call->verdict = VERDICT_LOCAL;
    for (int i = 0; i < done->count; i++) {
        struct request *request =
            i == decider ? deciding : completed_request(self, done, i);

        if (!request)
            continue;
        request_resolve(request, done->statuses ? &done->statuses[i] : NULL);
        if (request == deciding) {
            call->verdict = VERDICT_OPAQUE;
            post_decide(&request->post, call);
            deciding = NULL;
        } else {
            keeper_offer(&request->post.operation, call);
        }
        request_finish(request);
    }
}

/* After an error, the handles tell which requests are gone. */
static RARE void abandon(struct batch batch)
{
    for (int i = 0; i < batch.count; i++) {
        struct request *request = request_find(batch.handles[i]);

        if (request && request->active && batch.live[i] != batch.handles[i])
            request_remove(request);
    }
}

static void found_nothing(struct wrapped *self)
{
    self->call.verdict = VERDICT_EMPTY;
    if (self->batch.count == 1 &&
        recorder.section->polling.site != self->call.site->id)
        await_first(self);
}

static void end(struct wrapped *self, const int *flag, int count,
                const int *indices, const MPI_Status *statuses)
{
    if (UNLIKELY(!self->ok))
        abandon(self->batch);
    else if (flag && !*flag)
        found_nothing(self);
    else
        complete(self, &(struct completed){count, indices, statuses});
}

#define UNLESS(ignore, status) ((status) == (ignore) ? NULL : (status))

void wait_end(struct wrapped *self, const int *flag, const MPI_Status *status)
{
    end(self, flag, 1, NULL, UNLESS(MPI_STATUS_IGNORE, status));
}

void any_end(struct wrapped *self, const int *flag, const int *index,
             const MPI_Status *status)
{
    end(self, flag, 1, index, UNLESS(MPI_STATUS_IGNORE, status));
}

void all_end(struct wrapped *self, const int *flag, const MPI_Status *statuses)
{
    struct call *call = &self->call;

    end(self, flag, self->batch.count, NULL,
        UNLESS(MPI_STATUSES_IGNORE, statuses));
    if (call->verdict != VERDICT_EMPTY) {
        call->site->misses = 0;
    } else if (call->site->misses++ % POLLS_PER_WATCH == 0) {
        watch_once(self);
        call->end = recorder_now();
    }
}

void some_end(struct wrapped *self, const int *count, const int *indices,
              const MPI_Status *statuses)
{
    end(self, count, self->ok ? *count : 0, indices,
        UNLESS(MPI_STATUSES_IGNORE, statuses));
}

void cancel_begin(struct wrapped *self, const MPI_Request *handle)
{
    struct request *request = handle ? request_find(*handle) : NULL;

    self->call.verdict = VERDICT_LOCAL;
    if (request && request->active)
        request_cancel(request);
}

/* Nothing will complete the request, so its partner hears of it now. */
void request_free_begin(struct wrapped *self, const MPI_Request *handle)
{
    struct request *request = handle ? request_find(*handle) : NULL;

    self->call.verdict = VERDICT_LOCAL;
    if (!request)
        return;
    self->call.end = self->call.start;
    request_resolve(request, NULL);
    if (request->active)
        keeper_offer(&request->post.operation, &self->call);
    request_remove(request);
}
