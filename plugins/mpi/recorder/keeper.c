/* keeper.c - keeping the operations with the highest weight / draw. */
#include "plugins/mpi/recorder/keeper.h"

#include <stdlib.h>

/* Keeping a record costs several calls' worth. Without a floor, a loop of
 * short calls would pay that for each of its first ten thousands.
 */
#define FLOOR_NS (50 * NS_PER_US)

struct heap_entry {
    float priority;
    uint32_t row;
};

uint64_t keeper_threshold;

static struct heap_entry heap[MPI_SAMPLE_MOST]; /* the lowest first */
static uint32_t count;
static uint32_t capacity;

static void set_threshold(float threshold)
{
    keeper_threshold =
        threshold < 0x1p62F ? (uint64_t)threshold : UINT64_C(1) << 62;
    recorder.section->threshold = threshold;
}

void keeper_start(int world_size)
{
    const char *wish = getenv("HPCPROF_MPI_SAMPLE");
    long wished = wish ? strtol(wish, NULL, 10) : 0;

    capacity = mpi_sample_capacity(world_size);
    if (wished > 0)
        capacity = wished < MPI_SAMPLE_MOST ? wished : MPI_SAMPLE_MOST;
    set_threshold((float)(FLOOR_NS * recorder.ticks_per_ns));
}

static void push(struct heap_entry entry)
{
    uint32_t at = count++;

    for (; at > 0 && heap[(at - 1) / 2].priority > entry.priority;
         at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static void replace_lowest(struct heap_entry entry)
{
    uint32_t at = 0;

    for (uint32_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count &&
                 heap[child + 1].priority < heap[child].priority;
        if (heap[child].priority >= entry.priority)
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = entry;
}

/* The threshold is the highest priority that has been turned away. */
static struct section_record *make_room(float priority)
{
    struct heap_entry entry = {.priority = priority, .row = count};

    if (count < capacity) {
        push(entry);
    } else if (priority <= heap[0].priority) {
        if (priority > recorder.section->threshold)
            set_threshold(priority);
        return NULL;
    } else {
        set_threshold(heap[0].priority);
        entry.row = heap[0].row;
        replace_lowest(entry);
    }
    return &recorder.section->records[entry.row];
}

static void describe_past(struct section_record *record,
                          const struct operation *operation,
                          const struct call *call)
{
    struct moment arrived = operation->posted;
    struct past past;

    if (operation->role == RECORD_RECEIVE && arrived.number < history.count)
        arrived = history_resumption(arrived, call_moment(call));
    past = history_between(operation->previous, arrived);
    record->resume_after = (float)(arrived.at - operation->posted.at);
    record->prior_site = past.longest.site;
    record->prior_peer = past.longest.peer;
    record->prior = (float)(past.longest.end - past.longest.start);
    record->prior_before =
        past.longest.site ? (float)(operation->posted.at - past.longest.end)
                          : 0;
    record->step_site = past.step_site;
}

void keeper_keep(struct operation operation, struct call call)
{
    double weight = (double)(call.end - operation.previous);
    struct section_record *record =
        make_room((float)(weight / mpi_key_draw(operation.key)));
    /* Outside the window a record still tells the partner when it came. */
    bool judged = recorder.counting && call.verdict == VERDICT_JUDGED;

    if (!record)
        return;
    atomic_store_explicit(&record->key, 0, memory_order_relaxed);
    atomic_thread_fence(memory_order_release);
    record->end = call.end;
    record->post_ago = call.end - operation.posted.at;
    record->weight = (float)weight;
    record->busy = judged ? (float)(call.end - call.start + call.polled) : 0;
    record->peer = operation.peer;
    record->tag = operation.tag;
    record->site = call.site->id;
    record->role = operation.role;
    record->flags = operation.flags & ~(judged ? 0 : RECORD_DECIDES);
    describe_past(record, &operation, &call);
    atomic_store_explicit(&record->key, operation.key, memory_order_release);
    atomic_store_explicit(&recorder.section->record_count, count,
                          memory_order_release);
}
