/* tenants.c - the rows of a whole node's result, which are bounded in number.
 */
#include "agent/attach/tenants.h"

#include <stdlib.h>
#include <string.h>

/* Past each of these, new rows of that kind are no longer made. */
#define MOST_FOR_PROCESSES 256
#define MOST_FOR_PROGRAMS 512
#define MOST_FOR_RANKS 2048

static bool is_same(const struct stranger *a, const struct stranger *b)
{
    if (a->job[0] || b->job[0])
        return a->rank == b->rank && strcmp(a->job, b->job) == 0;
    return a->pid == b->pid && strcmp(a->program, b->program) == 0;
}

static struct tenant *find(const struct tenants *tenants,
                           const struct stranger *who)
{
    ARRAY_EACH (tenant, &tenants->list)
        if (is_same(&(*tenant)->who, who))
            return *tenant;
    return NULL;
}

static struct tenant *add(struct tenants *tenants, const struct stranger *who,
                          int64_t start_ns)
{
    struct tenant *tenant = calloc(1, sizeof(*tenant));

    if (!tenant || !ARRAY_PUSH(&tenants->list)) {
        free(tenant);
        return NULL;
    }
    tenant->who = *who;
    tenant->start_ns = tenant->seen_ns = start_ns;
    tenant->peak_rss_bytes = UNMEASURED;
    tenants->list.items[tenants->list.count - 1] = tenant;
    return tenant;
}

struct tenant *tenants_admit(struct tenants *tenants, struct stranger who,
                             int64_t start_ns)
{
    size_t count = tenants->list.count;
    struct tenant *tenant;

    if (who.is_kernel)
        who = (struct stranger){.program = "kernel threads"};
    tenant = find(tenants, &who);
    if (!tenant &&
        count >= (who.job[0] ? MOST_FOR_RANKS : MOST_FOR_PROCESSES)) {
        who.pid = 0;
        who.job[0] = '\0';
        tenant = find(tenants, &who);
        if (!tenant && count >= MOST_FOR_PROGRAMS) {
            who = (struct stranger){.program = "other programs"};
            tenant = find(tenants, &who);
        }
    }
    return tenant ? tenant : add(tenants, &who, start_ns);
}

static int compare(const void *first, const void *second)
{
    const struct tenant *a = *(struct tenant *const *)first;
    const struct tenant *b = *(struct tenant *const *)second;
    int order = strverscmp(a->who.job, b->who.job);

    if (!a->who.job[0] != !b->who.job[0])
        return a->who.job[0] ? -1 : 1;
    if (order != 0)
        return order;
    if (a->who.job[0])
        return (a->who.rank > b->who.rank) - (a->who.rank < b->who.rank);
    return (a->cpu_ns < b->cpu_ns) - (a->cpu_ns > b->cpu_ns);
}

void tenants_sort(struct tenants *tenants)
{
    if (tenants->list.count > 1)
        qsort(tenants->list.items, tenants->list.count,
              sizeof(*tenants->list.items), compare);
}

void tenants_clear(struct tenants *tenants)
{
    ARRAY_EACH (tenant, &tenants->list) {
        ledger_clear(&(*tenant)->ledger);
        free(*tenant);
    }
    ARRAY_CLEAR(&tenants->list);
}
