/* lineage.h - to which row of a result each running process belongs. */
#ifndef HPCPROF_ATTACH_LINEAGE_H
#define HPCPROF_ATTACH_LINEAGE_H

#include <stdbool.h>
#include <sys/types.h>

#include "agent/attach/stranger.h"
#include "common/base/map.h"

/* A pointer to one of these, NULL at first, is the whole table. */
struct lineage {
    pid_t pid;
    void *row; /* the caller's */
    char
        name[16]; /* known even if the process is gone before it is looked at */
    bool is_new;  /* it began during the measurement */
    bool ended;
    struct stranger who; /* these two are the caller's as well */
    int64_t cpu_ns;
    UT_hash_handle hh;
};

/* Find or add. NULL if memory ran out. */
struct lineage *lineage_of(struct lineage **table, pid_t pid);

/* Take in a harvest's on_change. A new process joins its parent's row. Returns
 * the process's entry, or NULL if memory ran out.
 */
struct lineage *lineage_change(struct lineage **table, pid_t pid, pid_t parent,
                               const char *name);

/* Forget those that have ended. Their last samples come just after the news. */
void lineage_prune(struct lineage **table);
void lineage_clear(struct lineage **table);

#endif
