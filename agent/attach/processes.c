/* processes.c - the subject of -p: some processes, and those that they start.
 */
#include <string.h>

#include "agent/attach/lineage.h"
#include "agent/attach/process.h"
#include "agent/attach/subject.h"
#include "agent/perf/outcome.h"
#include "common/shipping/wait.h"

struct processes {
    const struct events *events;
    ARRAY(struct process) list;
    ARRAY(pid_t) sampled;
    struct lineage *lineage;
    struct harvest *harvest; /* NULL if none is sampled */
};

static void take_hit(const struct hit *hit, void *self)
{
    struct processes *processes = self;
    struct lineage *entry = lineage_of(&processes->lineage, hit->pid);
    struct process *process = entry ? entry->row : NULL;

    if (process)
        ledger_add(&process->ledger, hit, PHASE_BEFORE);
}

static void take_change(pid_t pid, pid_t parent, const char *name, void *self)
{
    struct processes *processes = self;

    lineage_change(&processes->lineage, pid, parent, name);
}

static void processes_destroy(void *self)
{
    struct processes *processes = self;

    if (!processes)
        return;
    harvest_destroy(processes->harvest);
    lineage_clear(&processes->lineage);
    ARRAY_EACH (process, &processes->list)
        process_clear(process);
    ARRAY_CLEAR(&processes->list);
    ARRAY_CLEAR(&processes->sampled);
    free(processes);
}

static int find_one(struct processes *processes, const char *id,
                    struct error *err)
{
    struct process *added = ARRAY_PUSH(&processes->list);

    if (!added || process_find(added, id, err) < 0)
        return -1;
    for (struct process *other = processes->list.items; other < added; other++)
        if (other->stranger.pid == added->stranger.pid) {
            processes->list.count--;
            break;
        }
    return 0;
}

static int find_all(struct processes *processes, const struct words *pids,
                    struct error *err)
{
    for (size_t i = 0; i < pids->list.count; i++)
        for (const char *id = pids->list.items[i]; id;) {
            if (find_one(processes, id, err) < 0)
                return -1;
            id = strchr(id, ',');
            id = id ? id + 1 : NULL;
        }
    return 0;
}

static int enrol(struct processes *processes, struct process *process)
{
    size_t count;
    const pid_t *pids = process_pids(process, &count);

    for (size_t i = 0; i < count; i++) {
        struct lineage *entry = lineage_of(&processes->lineage, pids[i]);

        if (!entry)
            return -1;
        if (!entry->row) {
            if (!ARRAY_PUSH(&processes->sampled))
                return -1;
            processes->sampled.items[processes->sampled.count - 1] = pids[i];
        }
        /* One that was named has its own samples, even if its parent was too.
         */
        if (!entry->row || pids[i] == process->target.pid)
            entry->row = process;
    }
    return 0;
}

static int start_all(struct processes *processes, const struct options *options)
{
    ARRAY_EACH (process, &processes->list) {
        process_start(process, options, process - processes->list.items);
        if (process->target.sampled && enrol(processes, process) < 0)
            return -1;
    }
    if (processes->sampled.count == 0)
        return 0;
    processes->harvest = harvest_create(&(struct harvest_plan){
        .reach = REACH_ATTACHED,
        .pids = processes->sampled.items,
        .pid_count = processes->sampled.count,
        .with_time = true,
        .events = processes->events,
        .rate_hz = options->frequency_hz,
        .on_hit = take_hit,
        .on_change = take_change,
        .context = processes,
    });
    return processes->harvest ? 0 : -1;
}

static void *processes_create(const struct options *options,
                              const struct events *events, struct error *err)
{
    struct processes *processes = calloc(1, sizeof(*processes));

    error_set(err, "out of memory");
    if (!processes)
        return NULL;
    processes->events = events;
    if (find_all(processes, &options->pids, err) == 0 &&
        start_all(processes, options) == 0)
        return processes;
    processes_destroy(processes);
    return NULL;
}

static int64_t processes_poll(void *self, int64_t now_ns)
{
    struct processes *processes = self;
    int64_t harvest_ns =
        processes->harvest ? harvest_poll(processes->harvest) : NEVER;
    int64_t next_ns = NEVER;

    ARRAY_EACH (process, &processes->list)
        next_ns = earlier(next_ns, process_poll(process, now_ns));
    return next_ns == NEVER ? -1 : earlier(next_ns, harvest_ns);
}

static void processes_stop(void *self)
{
    struct processes *processes = self;

    if (processes->harvest)
        harvest_stop(processes->harvest);
}

static int add_rank(struct processes *processes, struct process *process,
                    const uint32_t *paths, struct profile *profile)
{
    struct rank *rank = schema_push(&rank_schema, &profile->ranks);

    if (!rank ||
        process_snapshot(process, clock_now_ns(), rank, &profile->tree) < 0)
        return -1;
    if (!process->target.sampled || !processes->harvest)
        return 0;
    if (process->target.pid == processes->sampled.items[0])
        rank->sampling.lost += harvest_lost(processes->harvest);
    if (ledger_write(&process->ledger, paths, rank) < 0)
        return -1;
    return outcome_explain(processes->harvest, rank, &profile->tree);
}

static int processes_snapshot(void *self, struct profile *profile)
{
    struct processes *processes = self;
    uint32_t *paths = NULL;
    int status = 0;

    if (processes->harvest) {
        harvest_poll(processes->harvest);
        harvest_warn(processes->harvest, &profile->warnings);
        paths =
            calltree_absorb(&profile->tree, harvest_tree(processes->harvest));
        status = paths ? 0 : -1;
    }
    lineage_prune(&processes->lineage);
    if (status == 0 && profile->launch.command.count == 0)
        status = stranger_command(&processes->list.items[0].stranger,
                                  &profile->launch);
    ARRAY_EACH (process, &processes->list)
        if (status == 0)
            status = add_rank(processes, process, paths, profile);
    free(paths);
    return status;
}

const struct subject subject_processes = {
    .mode = LAUNCH_ATTACH,
    .create = processes_create,
    .destroy = processes_destroy,
    .poll = processes_poll,
    .stop = processes_stop,
    .snapshot = processes_snapshot,
};
