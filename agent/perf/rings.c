/* rings.c - a ring for each CPU, as large as the limits allow. */
#include "agent/perf/rings.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "agent/counters/bindings.h"
#include "agent/perf/records.h"
#include "common/base/file.h"

#define LARGEST_BYTES ((size_t)2 << 20)
#define SMALLEST_BYTES ((size_t)16 << 10)
#define ALL_BYTES ((size_t)64 << 20)

struct cpus {
    struct ranklist online;
    struct binding bound;
};

static bool is_bound(const struct cpus *cpus, uint32_t cpu)
{
    return CPU_ISSET_S(cpu, sizeof(cpus->bound.mask),
                       (const cpu_set_t *)cpus->bound.mask);
}

static void find_cpus(struct cpus *cpus, pid_t pid)
{
    cpu_set_t *mask = (cpu_set_t *)cpus->bound.mask;
    char text[4096] = "";

    file_read_text(text, sizeof(text), "/sys/devices/system/cpu/online");
    text[strcspn(text, "\n")] = '\0';
    if (ranklist_parse(&cpus->online, text, NULL) < 0)
        ranklist_add(&cpus->online, 0, sysconf(_SC_NPROCESSORS_ONLN) - 1);
    if (!pid || sched_getaffinity(pid, sizeof(cpus->bound.mask), mask) < 0)
        memset(mask, 0xff, sizeof(cpus->bound.mask));
}

static size_t wanted_bytes(const struct cpus *cpus)
{
    size_t bytes = LARGEST_BYTES;
    size_t count = 0;

    ARRAY_EACH (range, &cpus->online.ranges)
        for (uint32_t cpu = range->first; cpu <= range->last; cpu++)
            count += is_bound(cpus, cpu);
    while (bytes * count > ALL_BYTES && bytes > LARGEST_BYTES / 8)
        bytes /= 2;
    return bytes;
}

static int open_some(struct rings *rings, const struct cpus *cpus, bool bound,
                     size_t bytes, struct refusal *refusal)
{
    ARRAY_EACH (range, &cpus->online.ranges)
        for (uint32_t cpu = range->first; cpu <= range->last; cpu++) {
            struct ring *ring;

            if (is_bound(cpus, cpu) != bound)
                continue;
            ring = ARRAY_PUSH(&rings->list);
            if (!ring) {
                *refusal = (struct refusal){.status = COUNTER_NOT_COUNTED,
                                            .why = "memory ran out"};
                return -1;
            }
            if (ring_open(ring, (int)cpu, bytes, refusal) < 0) {
                rings->list.count--;
                return -1;
            }
        }
    return 0;
}

int rings_open(struct rings *rings, pid_t pid, struct refusal *refusal)
{
    size_t page = sysconf(_SC_PAGESIZE);
    size_t smallest = page > SMALLEST_BYTES ? page : SMALLEST_BYTES;
    struct cpus cpus = {0};
    struct refusal ignored;
    int status;

    find_cpus(&cpus, pid);
    rings->bytes = wanted_bytes(&cpus);
    while ((status = open_some(rings, &cpus, true, rings->bytes, refusal)) <
           0) {
        rings_close(rings);
        if (refusal->code != ENOMEM || rings->bytes <= smallest)
            break;
        rings->bytes /= 2;
        rings->cramped = true;
    }
    if (status == 0)
        open_some(rings, &cpus, false, smallest, &ignored);
    ranklist_clear(&cpus.online);
    return status;
}

void rings_close(struct rings *rings)
{
    ARRAY_EACH (ring, &rings->list)
        ring_close(ring);
    ARRAY_CLEAR(&rings->list);
}

static int64_t next_time_ns(const struct ring *ring, void *scratch)
{
    const struct perf_event_header *record = ring_peek(ring, scratch);

    return record ? record_time_ns(record) : INT64_MAX;
}

void rings_drain(struct rings *rings, int64_t until_ns,
                 void (*visit)(const struct perf_event_header *record,
                               void *context),
                 void *context)
{
    static uint64_t scratch[RECORD_MOST_BYTES / sizeof(uint64_t)];

    ARRAY_EACH (ring, &rings->list)
        ring->next_ns = next_time_ns(ring, scratch);
    while (rings->list.count > 0) {
        struct ring *first = rings->list.items;
        const struct perf_event_header *record;

        ARRAY_EACH (ring, &rings->list)
            if (ring->next_ns < first->next_ns)
                first = ring;
        record = first->next_ns <= until_ns ? ring_peek(first, scratch) : NULL;
        if (!record)
            return;
        visit(record, context);
        ring_consume(first, record);
        first->next_ns = next_time_ns(first, scratch);
    }
}
