/* census.c - finding the threads and children in which no probe runs. */
#include "agent/sampling/census.h"

#include <dirent.h>

#include "common/base/file.h"

struct round {
    struct watch *watch;
    const struct census *last;
    struct census next;
    int64_t now_ns;
};

static bool was_stranger(const struct census *census, pid_t tid)
{
    ARRAY_EACH (stranger, &census->strangers)
        if (*stranger == tid)
            return true;
    return false;
}

static void meet(struct round *round, pid_t pid, pid_t tid)
{
    struct registers regs;
    struct task task;
    pid_t *stranger;

    if (tid <= 0 || probe_row_find(round->watch->tables, pid, tid))
        return;
    task_open(&task, pid, tid, false);
    if (task_read_state(&task, &regs) == TASK_ENDED)
        return;
    if (!round->watch->target->preloaded || was_stranger(round->last, tid))
        watch_adopt(round->watch, pid, tid, round->now_ns);
    else if ((stranger = ARRAY_PUSH(&round->next.strangers)))
        *stranger = tid;
}

static void meet_threads(struct round *round, pid_t pid)
{
    struct dirent *entry;
    char path[32];
    DIR *threads;

    snprintf(path, sizeof(path), "/proc/%d/task", pid);
    threads = opendir(path);
    if (!threads)
        return;
    while ((entry = readdir(threads)))
        meet(round, pid, (pid_t)strtol(entry->d_name, NULL, 10));
    closedir(threads);
}

static void meet_children(struct round *round, pid_t pid)
{
    char text[4096];
    char *at = text;
    pid_t child;

    if (file_read_text(text, sizeof(text), "/proc/%d/task/%d/children", pid,
                       pid) <= 0)
        return;
    /* A number that was cut off has no space after it. */
    while ((child = (pid_t)strtol(at, &at, 10)) > 0 && *at == ' ')
        meet(round, child, child);
}

void census_take(struct census *census, struct watch *watch, int64_t now_ns)
{
    struct round round = {.watch = watch, .last = census, .now_ns = now_ns};
    pid_t root = watch->target->pid;

    /* Its first thread may have ended before the others. */
    if (!watch->target->ended) {
        meet_threads(&round, root);
        meet_children(&round, root);
    }
    for (uint32_t i = 0; i < probe_row_count(watch->tables); i++) {
        const struct probe_row *row = &watch->tables->rows[i];

        if (row->is_main && row->pid != root && atomic_load(&row->holder) > 0) {
            meet_threads(&round, row->pid);
            meet_children(&round, row->pid);
        }
    }
    census_clear(census);
    *census = round.next;
}

void census_clear(struct census *census)
{
    ARRAY_CLEAR(&census->strangers);
}
