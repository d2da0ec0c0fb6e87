/* family.c - the kernel's accounts of a process and its descendants. */
#include "agent/counters/family.h"

#include <stdlib.h>
#include <unistd.h>

#include "agent/counters/threads.h"
#include "common/base/clock.h"
#include "common/codec/schema.h"

/* Trying more than these takes longer than listing /proc. */
#define MOST_IDS_IN_TURN 1024

struct family {
    /* Side by side. Parents come first: a child that is reaped during a look
     * is then missed for once, and not counted twice.
     */
    ARRAY(pid_t) pids;
    ARRAY(struct process_stat) stats;

    /* Every process with an id up to the first has been examined twice. Once
     * is not enough, since an id is given out before its process appears.
     */
    pid_t searched_id[2];

    struct costs departed; /* the own costs of all members that have gone */
    struct costs orphaned; /* all costs of those that no member has reaped */
    struct thread_totals threads;
    struct accounts accounts;
};

static void raise_to(int64_t *value, int64_t least)
{
    if (*value < least)
        *value = least;
}

static void costs_add(struct costs *sum, const struct costs *more)
{
    sum->cpu_ns += more->cpu_ns;
    sum->system_ns += more->system_ns;
    sum->minor_faults += more->minor_faults;
    sum->major_faults += more->major_faults;
}

static void costs_raise(struct costs *costs, const struct costs *least)
{
    raise_to(&costs->cpu_ns, least->cpu_ns);
    raise_to(&costs->system_ns, least->system_ns);
    raise_to(&costs->minor_faults, least->minor_faults);
    raise_to(&costs->major_faults, least->major_faults);
}

static bool is_among(const struct family *family, size_t count, pid_t pid)
{
    for (size_t i = 0; i < count; i++)
        if (family->pids.items[i] == pid)
            return true;
    return false;
}

static void add_member(struct family *family, pid_t pid,
                       const struct process_stat *stat)
{
    if (!ARRAY_PUSH(&family->stats))
        return;
    if (!ARRAY_PUSH(&family->pids)) {
        family->stats.count--;
        return;
    }
    family->pids.items[family->pids.count - 1] = pid;
    family->stats.items[family->stats.count - 1] = *stat;
}

struct search {
    struct family *family;
    pid_t after_id;
    pid_t last_id;
};

static void consider(pid_t pid, void *context)
{
    const struct search *search = context;
    struct family *family = search->family;
    bool wrapped = search->last_id < search->after_id;
    struct process_stat stat;

    if ((pid > search->after_id || (wrapped && pid <= search->last_id)) &&
        pid != getpid() && procfs_is_process(pid) &&
        !is_among(family, family->pids.count, pid) &&
        procfs_process(pid, &stat) &&
        is_among(family, family->pids.count, stat.parent))
        add_member(family, pid, &stat);
}

/* Not every kernel lists a process's children, so examine the ids that are
 * new. On a node that starts no processes, that is none.
 */
static void find_children(struct family *family)
{
    struct search search = {.family = family,
                            .after_id = family->searched_id[0],
                            .last_id = procfs_last_id()};
    pid_t fresh = search.last_id - search.after_id;

    if (search.last_id < 0 || fresh < 0 || fresh > MOST_IDS_IN_TURN)
        procfs_each(0, consider, &search);
    else
        for (pid_t id = search.after_id + 1; id <= search.last_id; id++)
            consider(id, &search);
    family->searched_id[0] = family->searched_id[1];
    family->searched_id[1] = search.last_id;
}

/* Where ids have wrapped around, a child may come before its parent. */
static void find_descendants(struct family *family)
{
    struct search search = {.family = family};
    size_t known = 0;

    while (known < family->pids.count) {
        known = family->pids.count;
        procfs_each(0, consider, &search);
    }
}

struct family *family_create(pid_t root, bool attached)
{
    struct family *family = calloc(1, sizeof(*family));
    struct process_stat stat;

    if (!family)
        return NULL;
    family->searched_id[0] = family->searched_id[1] = procfs_last_id();
    family->accounts = (struct accounts){
        .costs = {UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED},
        .runqueue_ns = UNMEASURED,
        .switches = UNMEASURED,
        .migrations = UNMEASURED,
        .rss_bytes = UNMEASURED,
        .peak_rss_bytes = UNMEASURED,
        .peak_swap_bytes = UNMEASURED,
    };
    if (procfs_process(root, &stat))
        add_member(family, root, &stat);
    if (attached)
        find_descendants(family);
    return family;
}

void family_destroy(struct family *family)
{
    if (!family)
        return;
    thread_totals_clear(&family->threads);
    ARRAY_CLEAR(&family->pids);
    ARRAY_CLEAR(&family->stats);
    free(family);
}

void family_want_migrations(struct family *family)
{
    family->threads.wants_migrations = true;
}

/* Reread every member, and drop those that have gone. */
static void reread_members(struct family *family)
{
    size_t kept = 0;

    /* Before any is dropped: a parent may have reaped a child, and gone too. */
    for (size_t i = 0; i < family->pids.count; i++) {
        struct process_stat *last = &family->stats.items[i];
        struct process_stat now;

        if (procfs_process(family->pids.items[i], &now) &&
            now.born == last->born) {
            *last = now;
            continue;
        }
        costs_add(&family->departed, &last->own);
        if (!is_among(family, i, last->parent)) {
            costs_add(&family->orphaned, &last->own);
            costs_add(&family->orphaned, &last->reaped);
        }
        last->parent = -1;
    }
    for (size_t i = 0; i < family->pids.count; i++)
        if (family->stats.items[i].parent >= 0) {
            family->pids.items[kept] = family->pids.items[i];
            family->stats.items[kept++] = family->stats.items[i];
        }
    family->pids.count = family->stats.count = kept;
}

/* Both sums are lower bounds: one lacks children that were never seen, and the
 * other those whose parent ignores SIGCHLD.
 */
static void add_up(struct family *family)
{
    struct accounts *accounts = &family->accounts;
    struct costs seen = family->departed;
    struct costs reaped = family->orphaned;
    int64_t rss_bytes = 0;

    ARRAY_EACH (stat, &family->stats) {
        costs_add(&seen, &stat->own);
        costs_add(&reaped, &stat->own);
        costs_add(&reaped, &stat->reaped);
        rss_bytes += stat->rss_bytes;
    }
    accounts->rss_bytes = rss_bytes > 0 ? rss_bytes : UNMEASURED;
    raise_to(&accounts->peak_rss_bytes, accounts->rss_bytes);
    if (family->stats.count == 0)
        return;
    costs_raise(&accounts->costs, &seen);
    costs_raise(&accounts->costs, &reaped);
}

void family_glance(struct family *family)
{
    reread_members(family);
    add_up(family);
}

static void update_memory(struct family *family)
{
    int64_t all_swap_bytes = 0;

    ARRAY_EACH (pid, &family->pids) {
        int64_t peak_rss_bytes;
        int64_t swap_bytes;

        if (!procfs_memory(*pid, &peak_rss_bytes, &swap_bytes))
            continue;
        all_swap_bytes += swap_bytes;
        raise_to(&family->accounts.peak_rss_bytes, peak_rss_bytes);
        raise_to(&family->accounts.peak_swap_bytes, all_swap_bytes);
    }
}

void family_update(struct family *family)
{
    struct thread_totals *threads = &family->threads;
    struct accounts *accounts = &family->accounts;

    find_children(family);
    family_glance(family);
    update_memory(family);
    thread_totals_update(threads, family->pids.items, family->pids.count);
    if (threads->has_scheduling) {
        raise_to(&accounts->runqueue_ns, threads->runqueue_ns);
        raise_to(&accounts->switches, threads->switches);
    }
    if (threads->has_migrations)
        raise_to(&accounts->migrations, threads->migrations);
}

static int64_t timeval_ns(struct timeval time)
{
    return time.tv_sec * NS_PER_S + time.tv_usec * NS_PER_US;
}

void family_finish(struct family *family, const struct rusage *rusage)
{
    struct costs all = {
        .cpu_ns = timeval_ns(rusage->ru_utime) + timeval_ns(rusage->ru_stime),
        .system_ns = timeval_ns(rusage->ru_stime),
        .minor_faults = rusage->ru_minflt,
        .major_faults = rusage->ru_majflt,
    };

    family_update(family);
    costs_add(&all, &family->orphaned);
    for (size_t i = 1; i < family->stats.count; i++) {
        costs_add(&all, &family->stats.items[i].own);
        costs_add(&all, &family->stats.items[i].reaped);
    }
    costs_raise(&family->accounts.costs, &all);
    raise_to(&family->accounts.switches, rusage->ru_nvcsw + rusage->ru_nivcsw);
    raise_to(&family->accounts.peak_rss_bytes, rusage->ru_maxrss * 1024);
}

const struct accounts *family_accounts(const struct family *family)
{
    return &family->accounts;
}

const pid_t *family_pids(const struct family *family, size_t *count)
{
    *count = family->pids.count;
    return family->pids.items;
}

char *family_cpus(const struct family *family)
{
    return bindings_format(&family->threads.bindings);
}
