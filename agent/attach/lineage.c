/* lineage.c - to which row of a result each running process belongs. */
#include "agent/attach/lineage.h"

#include <stdio.h>

#include "agent/counters/procfs.h"

struct lineage *lineage_of(struct lineage **table, pid_t pid)
{
    struct lineage *entry;

    HASH_FIND_INT(*table, &pid, entry);
    if (entry)
        return entry;
    entry = calloc(1, sizeof(*entry));
    if (!entry)
        return NULL;
    entry->pid = pid;
    HASH_ADD_INT(*table, pid, entry);
    if (MAP_HOLDS(entry))
        return entry;
    free(entry);
    return NULL;
}

struct lineage *lineage_change(struct lineage **table, pid_t pid, pid_t parent,
                               const char *name)
{
    struct lineage *elder = parent ? lineage_of(table, parent) : NULL;
    struct lineage *entry = lineage_of(table, pid);
    struct process_stat stat;

    if (!entry)
        return NULL;
    entry->ended = !parent && !name;
    if (elder) {
        if (!elder->name[0] && procfs_process(parent, &stat))
            memcpy(elder->name, stat.name, sizeof(elder->name));
        entry->row = elder->row;
        entry->is_new = true;
        memmove(entry->name, elder->name, sizeof(entry->name));
    }
    if (name)
        snprintf(entry->name, sizeof(entry->name), "%s", name);
    return entry;
}

void lineage_prune(struct lineage **table)
{
    struct lineage *entry;
    struct lineage *next;

    HASH_ITER(hh, *table, entry, next)
    if (entry->ended) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): misreads uthash */
        HASH_DEL(*table, entry);
        free(entry);
    }
}

void lineage_clear(struct lineage **table)
{
    MAP_DESTROY(*table, free);
}
