/* bindings.c - the CPUs that a rank's work was bound to. */
#include "agent/counters/bindings.h"

#include <sched.h>
#include <string.h>

#include "common/base/ranklist.h"

#define MOST_BINDINGS 1024

/* A binding matters with this fraction of the busiest one's time. */
#define LEAST_FRACTION 5

void bindings_credit(struct bindings *bindings, pid_t tid, int64_t cpu_ns)
{
    struct binding now = {.cpu_ns = cpu_ns};
    struct binding *added;

    if (sched_getaffinity(tid, sizeof(now.mask), (cpu_set_t *)now.mask) < 0)
        return;
    ARRAY_EACH (binding, &bindings->list)
        if (memcmp(binding->mask, now.mask, sizeof(now.mask)) == 0) {
            binding->cpu_ns += cpu_ns;
            return;
        }
    if (bindings->list.count == MOST_BINDINGS)
        return;
    added = ARRAY_PUSH(&bindings->list);
    if (added)
        *added = now;
}

static void add_cpus(struct ranklist *cpus, const struct binding *binding)
{
    for (uint32_t cpu = 0; cpu < BINDING_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, sizeof(binding->mask),
                        (const cpu_set_t *)binding->mask))
            ranklist_add(cpus, cpu, cpu);
}

char *bindings_format(const struct bindings *bindings)
{
    struct ranklist cpus = {0};
    char text[BINDING_CPUS * 4];
    int64_t busiest_ns = 0;

    if (bindings->list.count == 0)
        return NULL;
    ARRAY_EACH (binding, &bindings->list)
        if (binding->cpu_ns > busiest_ns)
            busiest_ns = binding->cpu_ns;
    ARRAY_EACH (binding, &bindings->list)
        if (binding->cpu_ns >= busiest_ns / LEAST_FRACTION)
            add_cpus(&cpus, binding);
    ranklist_format(&cpus, text, sizeof(text));
    ranklist_clear(&cpus);
    return strdup(text);
}
