/* recorder.h - timing calls into the rank's section. It knows no MPI types.
 *
 * Under MPI_THREAD_MULTIPLE one lock guards all of the plugin's state. A
 * wrapper holds it throughout, except while it is in MPI. Times are in ticks.
 */
#ifndef HPCPROF_MPI_RECORDER_H
#define HPCPROF_MPI_RECORDER_H

#include <pthread.h>

#include "common/model/mpi.h"
#include "plugins/mpi/plugin.h"
#include "plugins/mpi/recorder/sites.h"
#include "plugins/mpi/recorder/spin.h"

#pragma GCC visibility push(hidden)

/* What a call's time was. */
enum verdict {
    VERDICT_OPAQUE, /* there is no telling whether it waited */
    VERDICT_LOCAL,  /* it needed no partner */
    VERDICT_JUDGED, /* an operation in the sample can stand for it */
    VERDICT_EMPTY,  /* a poll that found nothing */
};

struct recorded_thread {
    struct probe_marks *marks;
    struct section_call *open;
    bool inside; /* only under MPI_THREAD_MULTIPLE, as is recorder.inside */
    struct site *last_site;
    int64_t last_end;
    struct spin spin;
    void *scratch;
    size_t scratch_bytes;
};

struct call {
    struct recorded_thread *thread;
    struct site *site;
    int64_t entered;
    int64_t start; /* earlier than that, if it follows a poll closely */
    int64_t end;
    int64_t polled; /* the empty polls that it ends; set by call_judge */
    uint64_t bytes;
    int32_t peer; /* for whom it waited, or NO_RANK */
    enum verdict verdict;
};

struct recorder {
    bool active;
    bool counting; /* in the window, and neither paused nor delayed */
    bool threaded;
    bool delayed;
    bool paused;
    struct tick_clock clock;
    struct mpi_section *section;
    const struct probe_api *probe;
    int64_t spin_ticks; /* a gap between polls that is too short to be work */
    int64_t blocked_until; /* the end of the last call that blocked */
    double ticks_per_ns;
    uint32_t inside;     /* threads in MPI */
    uint32_t open_slots; /* a bit for each row of section.open in use */
    pthread_mutex_t lock;
};

extern struct recorder recorder;

/* Opens the window. False if memory ran out. */
bool recorder_start(const struct mpi_host *host, int world_rank, int world_size,
                    bool threaded);
void recorder_pause(bool paused);
void recorder_close_window(void);

/* Memory of the thread's own, until its next call; NULL if there is none. */
void *call_scratch(struct call *call, size_t bytes);

/* Takes the lock, unless it returns false: then the call is not recorded. */
bool call_enter(struct call *call, enum call_id id);

/* MPI has returned: takes the lock again. 'empty' is for a poll in vain.
 * False if there is no more to do: the call has been left.
 */
bool call_return(struct call *call, bool empty);

/* Accounts for the call by its verdict, and releases the lock. */
void call_leave(struct call *call);

/* Note that an operation in the sample can stand for the call. */
void call_judge(struct call *call);

/* For a call that counts but has no time in the window. */
void call_count_alone(struct call *call);

/* These two are for call.c. The second returns from when the call counts. */
RARE struct recorded_thread *recorder_adopt(void);
RARE int64_t recorder_check_delay(int64_t start, int64_t end);

static inline int64_t recorder_now(void)
{
    return ticks_read(&recorder.clock);
}

static inline void recorder_lock(void)
{
    if (UNLIKELY(recorder.threaded))
        pthread_mutex_lock(&recorder.lock);
}

static inline void recorder_unlock(void)
{
    if (UNLIKELY(recorder.threaded))
        pthread_mutex_unlock(&recorder.lock);
}

/* Say for whom the call waits, in case it never returns. */
static inline void call_awaits(struct call *call, int32_t peer)
{
    call->peer = peer;
    call->thread->open->peer = peer;
}

#pragma GCC visibility pop

#endif
