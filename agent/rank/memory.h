/* memory.h - the memory limit that a rank runs under, and who enforced it. */
#ifndef HPCPROF_RANK_MEMORY_H
#define HPCPROF_RANK_MEMORY_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct memory_watch {
    int64_t limit_bytes; /* shared by the node's ranks; may be UNMEASURED */
    char events_path[PATH_MAX];
    int64_t kills_before;
};

/* 'root' is "" but in tests, where it holds proc/ and sys/. */
void memory_watch_init(struct memory_watch *watch, const char *root);

/* Whether the OOM killer has struck in this control group since then. */
bool memory_watch_saw_kill(const struct memory_watch *watch);

#endif
