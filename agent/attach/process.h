/* process.h - one attached process: its counts and its sleeping threads. */
#ifndef HPCPROF_ATTACH_PROCESS_H
#define HPCPROF_ATTACH_PROCESS_H

#include "agent/attach/stranger.h"
#include "agent/perf/ledger.h"
#include "agent/source.h"
#include "common/model/timeline.h"

#define PROCESS_SOURCES 2

/* It must not move once it has been started. */
struct process {
    struct stranger stranger;
    struct target target;
    void *states[PROCESS_SOURCES];
    int64_t due_ns[PROCESS_SOURCES];
    struct warnings warnings;
    struct timeline timeline;
    struct ledger ledger; /* for the caller to fill */
    int64_t check_ns;     /* when to see next whether it still runs */
    int64_t ended_ns;     /* 0 while it runs */
};

/* Give a zeroed process its id, or explain why that will not do. */
int process_find(struct process *process, const char *id, struct error *err);

void process_start(struct process *process, const struct options *options,
                   uint32_t rank);
void process_clear(struct process *process);

/* It and its descendants, until the next poll. */
const pid_t *process_pids(const struct process *process, size_t *count);

/* Do periodic work; returns when to be called next, or NEVER once it ended. */
int64_t process_poll(struct process *process, int64_t now_ns);

/* Fill in all of 'rank' but the samples in the ledger. */
int process_snapshot(struct process *process, int64_t now_ns, struct rank *rank,
                     struct calltree *tree);

#endif
