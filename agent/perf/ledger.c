/* ledger.c - one rank's samples from perf events, added up. */
#include "agent/perf/ledger.h"

#include "common/base/file.h"
#include "common/base/map.h"

/* Later threads share the row with id 0. */
#define MOST_THREADS 1024

struct ledger_thread {
    pid_t tid;
    pid_t pid;
    char name[16];
    uint32_t row; /* in the rank that is being written */
    uint32_t last_path;
    int64_t last_seen_ns;
    UT_hash_handle hh;
};

struct entry_key {
    struct ledger_thread *thread;
    const struct event *event;
    uint32_t path;
    uint32_t phase;
};

struct ledger_entry {
    struct entry_key key;
    uint64_t count;
    uint64_t weight;
    UT_hash_handle hh;
};

static struct ledger_thread *thread_of(struct ledger *ledger, pid_t pid,
                                       pid_t tid)
{
    struct ledger_thread *thread;

    HASH_FIND_INT(ledger->threads, &tid, thread);
    if (thread)
        return thread;
    if (tid && HASH_COUNT(ledger->threads) >= MOST_THREADS)
        return thread_of(ledger, pid, 0);
    thread = calloc(1, sizeof(*thread));
    if (!thread)
        return NULL;
    thread->tid = tid;
    thread->pid = pid;
    if (file_read_text(thread->name, sizeof(thread->name),
                       "/proc/%d/task/%d/comm", pid, tid) <= 0)
        snprintf(thread->name, sizeof(thread->name), tid ? "ended" : "others");
    thread->name[strcspn(thread->name, "\n")] = '\0';
    HASH_ADD_INT(ledger->threads, tid, thread);
    if (MAP_HOLDS(thread))
        return thread;
    free(thread);
    return NULL;
}

static struct ledger_entry *entry_of(struct ledger *ledger,
                                     const struct entry_key *key)
{
    struct ledger_entry *entry;

    HASH_FIND(hh, ledger->entries, key, sizeof(*key), entry);
    if (entry)
        return entry;
    entry = calloc(1, sizeof(*entry));
    if (!entry)
        return NULL;
    entry->key = *key;
    HASH_ADD(hh, ledger->entries, key, sizeof(*key), entry);
    if (MAP_HOLDS(entry))
        return entry;
    free(entry);
    return NULL;
}

void ledger_add(struct ledger *ledger, const struct hit *hit, uint32_t phase)
{
    struct ledger_entry *entry;
    struct entry_key key;

    memset(&key, 0, sizeof(key));
    key.thread = thread_of(ledger, hit->pid, hit->tid);
    key.event = hit->event;
    key.path = hit->path;
    key.phase = phase;
    entry = key.thread ? entry_of(ledger, &key) : NULL;
    if (!entry) {
        ledger->lost++;
        return;
    }
    entry->count++;
    entry->weight += hit->weight;
    if (hit->event)
        return;
    key.thread->last_path = hit->path;
    key.thread->last_seen_ns = hit->time_ns;
    if (hit->pid == hit->tid) {
        ledger->last_path = hit->path;
        ledger->last_seen_ns = hit->time_ns;
    }
}

void ledger_clear(struct ledger *ledger)
{
    MAP_DESTROY(ledger->entries, free);
    MAP_DESTROY(ledger->threads, free);
}

uint64_t ledger_weight(const struct ledger *ledger, const struct event *event)
{
    uint64_t weight = 0;

    for (const struct ledger_entry *entry = ledger->entries; entry;
         entry = entry->hh.next)
        if (entry->key.event == event)
            weight += entry->weight;
    return weight;
}

uint32_t rank_event_number(const struct rank *rank, const struct event *event)
{
    for (size_t i = 0; i < rank->counters.count; i++)
        if (strcmp(rank->counters.items[i].name, event->name) == 0)
            return i + 1;
    return 0;
}

/* Another source may have given the thread a row already. */
static struct thread *row_of(const struct ledger_thread *thread,
                             struct sampling *sampling)
{
    struct thread *row;

    ARRAY_EACH (known, &sampling->threads)
        if (known->tid == thread->tid)
            return known;
    row = schema_push(&thread_schema, &sampling->threads);
    if (!row)
        return NULL;
    row->name = strdup(thread->name);
    row->pid = thread->pid;
    row->tid = thread->tid;
    row->count = 1;
    row->is_main = thread->pid == thread->tid;
    return row->name ? row : NULL;
}

static int write_threads(const struct ledger *ledger, const uint32_t *paths,
                         struct sampling *sampling)
{
    for (struct ledger_thread *thread = ledger->threads; thread;
         thread = thread->hh.next) {
        struct thread *row = row_of(thread, sampling);

        if (!row)
            return -1;
        thread->row = row - sampling->threads.items;
        if (thread->last_path && thread->last_seen_ns > row->last_seen_ns) {
            row->last_path = paths[thread->last_path];
            row->last_seen_ns = thread->last_seen_ns;
        }
    }
    return 0;
}

int ledger_write(const struct ledger *ledger, const uint32_t *paths,
                 struct rank *rank)
{
    struct sampling *sampling = &rank->sampling;

    if (write_threads(ledger, paths, sampling) < 0)
        return -1;
    for (const struct ledger_entry *entry = ledger->entries; entry;
         entry = entry->hh.next) {
        const struct entry_key *key = &entry->key;
        uint32_t event = key->event ? rank_event_number(rank, key->event) : 0;
        struct sample *sample;

        if (key->event && !event)
            continue;
        sample = ARRAY_PUSH(&sampling->samples);
        if (!sample)
            return -1;
        *sample = (struct sample){.path = paths[key->path],
                                  .thread = key->thread->row,
                                  .state = SAMPLE_ON_CPU,
                                  .event = event,
                                  .phase = key->phase,
                                  .count = entry->count,
                                  .weight = entry->weight};
    }
    if (ledger->last_path && ledger->last_seen_ns > sampling->last_seen_ns) {
        sampling->last_path = paths[ledger->last_path];
        sampling->last_seen_ns = ledger->last_seen_ns;
    }
    sampling->lost += ledger->lost;
    return 0;
}
