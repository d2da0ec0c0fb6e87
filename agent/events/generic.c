/* generic.c - the event names that perf has on every machine. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "agent/events/names.h"

#define HARDWARE(id) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##id
#define SOFTWARE(id) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##id

static const struct generic {
    const char *name;
    const char *alias;
    uint32_t type;
    uint64_t config;
} generics[] = {
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK)},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK)},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS)},
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS)},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES)},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES)},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES)},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES)},
    {"stalled-cycles-frontend", "idle-cycles-frontend",
     HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", "idle-cycles-backend",
     HARDWARE(STALLED_CYCLES_BACKEND)},
};

static const char *const caches[] = {
    [PERF_COUNT_HW_CACHE_L1D] = "L1-dcache",
    [PERF_COUNT_HW_CACHE_L1I] = "L1-icache",
    [PERF_COUNT_HW_CACHE_LL] = "LLC",
    [PERF_COUNT_HW_CACHE_DTLB] = "dTLB",
    [PERF_COUNT_HW_CACHE_ITLB] = "iTLB",
    [PERF_COUNT_HW_CACHE_BPU] = "branch",
    [PERF_COUNT_HW_CACHE_NODE] = "node",
};

/* By operation, and then by result. */
static const char *const accesses[][2] = {
    [PERF_COUNT_HW_CACHE_OP_READ] = {"loads", "load-misses"},
    [PERF_COUNT_HW_CACHE_OP_WRITE] = {"stores", "store-misses"},
    [PERF_COUNT_HW_CACHE_OP_PREFETCH] = {"prefetches", "prefetch-misses"},
};

#define CACHE_EVENTS (COUNT_OF(caches) * COUNT_OF(accesses) * 2)

/* Name the cache event with this index, and return its encoding. */
static uint64_t cache_event(size_t index, char name[EVENT_NAME_BYTES])
{
    uint64_t result = index % 2;
    uint64_t operation = index / 2 % COUNT_OF(accesses);
    uint64_t cache = index / 2 / COUNT_OF(accesses);

    snprintf(name, EVENT_NAME_BYTES, "%s-%s", caches[cache],
             accesses[operation][result]);
    return cache | operation << 8 | result << 16;
}

static bool encode(struct event *event, uint32_t type, uint64_t config)
{
    event->type = type;
    event->config[0] = config;
    return true;
}

static bool is_raw(const char *name)
{
    size_t digits;

    if (name[0] != 'r' && name[0] != 'R')
        return false;
    name += strncasecmp(name + 1, "0x", 2) == 0 ? 3 : 1;
    digits = strspn(name, "0123456789abcdefABCDEF");
    return digits > 0 && digits <= 16 && !name[digits];
}

static bool generic_find(const char *name, struct event *event)
{
    char known[EVENT_NAME_BYTES];

    for (size_t i = 0; i < COUNT_OF(generics); i++) {
        const struct generic *row = &generics[i];

        if (strcasecmp(name, row->name) == 0 ||
            (row->alias && strcasecmp(name, row->alias) == 0))
            return encode(event, row->type, row->config);
    }
    for (size_t i = 0; i < CACHE_EVENTS; i++) {
        uint64_t config = cache_event(i, known);

        if (strcasecmp(name, known) == 0)
            return encode(event, PERF_TYPE_HW_CACHE, config);
    }
    return is_raw(name) &&
           encode(event, PERF_TYPE_RAW, strtoull(name + 1, NULL, 16));
}

static void generic_each(name_visitor visit, void *context)
{
    char text[EVENT_NAME_BYTES];

    for (size_t i = 0; i < COUNT_OF(generics); i++) {
        const char *alias = generics[i].alias;

        if (alias)
            snprintf(text, sizeof(text), "also called %s", alias);
        visit(generics[i].name, alias ? text : NULL, context);
    }
    for (size_t i = 0; i < CACHE_EVENTS; i++) {
        cache_event(i, text);
        visit(text, NULL, context);
    }
}

const struct catalogue catalogue_generic = {
    .title = "perf's generic events",
    .find = generic_find,
    .each = generic_each,
};

bool event_is_clock(const struct event *event)
{
    return event->type == PERF_TYPE_SOFTWARE &&
           (event->config[0] == PERF_COUNT_SW_TASK_CLOCK ||
            event->config[0] == PERF_COUNT_SW_CPU_CLOCK);
}

bool event_is_cycles(const struct event *event)
{
    return !event->lack && event->type == PERF_TYPE_HARDWARE &&
           event->config[0] == PERF_COUNT_HW_CPU_CYCLES;
}
