/* procfs.c - what the kernel tells any user of a process or thread. */
#include "agent/counters/procfs.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/array.h"
#include "common/base/clock.h"
#include "common/base/file.h"

#define KERNEL_THREAD_FLAG 0x00200000

/* Columns of /proc/PID/stat, numbered as in proc(5). */
enum column {
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_MINOR = 10,
    STAT_REAPED_MINOR = 11,
    STAT_MAJOR = 12,
    STAT_REAPED_MAJOR = 13,
    STAT_USER = 14,
    STAT_SYSTEM = 15,
    STAT_REAPED_USER = 16,
    STAT_REAPED_SYSTEM = 17,
    STAT_THREADS = 20,
    STAT_BORN = 22,
    STAT_RSS = 24,
};

/* The clock is exact where the file has hundredths of a second. */
static void refine_cpu_time(pid_t pid, int64_t *cpu_ns)
{
    clockid_t clock;
    int64_t exact_ns;

    if (clock_getcpuclockid(pid, &clock) != 0)
        return;
    exact_ns = clock_read_ns(clock);
    if (exact_ns > *cpu_ns)
        *cpu_ns = exact_ns;
}

bool procfs_process(pid_t pid, struct process_stat *stat)
{
    int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
    int64_t at[STAT_RSS + 1];
    char text[1024];
    const char *name;
    char *cursor;

    if (file_read_text(text, sizeof(text), "/proc/%d/stat", pid) <= 0)
        return false;
    name = strchr(text, '(');
    cursor = strrchr(text, ')');
    if (!name || !cursor || strlen(cursor) < 4)
        return false;
    snprintf(stat->name, sizeof(stat->name), "%.*s", (int)(cursor - name - 1),
             name + 1);
    stat->ended = cursor[2] == 'Z' || cursor[2] == 'X';
    cursor += 3;
    for (int column = STAT_PARENT; column <= STAT_RSS; column++)
        at[column] = strtoll(cursor, &cursor, 10);
    stat->ended &= at[STAT_THREADS] <= 1;
    stat->is_kernel = at[STAT_FLAGS] & KERNEL_THREAD_FLAG;
    stat->parent = (pid_t)at[STAT_PARENT];
    stat->born = at[STAT_BORN];
    stat->rss_bytes = at[STAT_RSS] * sysconf(_SC_PAGESIZE);
    stat->own = (struct costs){
        .cpu_ns = (at[STAT_USER] + at[STAT_SYSTEM]) * tick_ns,
        .system_ns = at[STAT_SYSTEM] * tick_ns,
        .minor_faults = at[STAT_MINOR],
        .major_faults = at[STAT_MAJOR],
    };
    stat->reaped = (struct costs){
        .cpu_ns = (at[STAT_REAPED_USER] + at[STAT_REAPED_SYSTEM]) * tick_ns,
        .system_ns = at[STAT_REAPED_SYSTEM] * tick_ns,
        .minor_faults = at[STAT_REAPED_MINOR],
        .major_faults = at[STAT_REAPED_MAJOR],
    };
    refine_cpu_time(pid, &stat->own.cpu_ns);
    return true;
}

/* The number on the line that reads "KEY : NUMBER", times 'scale'. */
static bool keyed_number(const char *text, const char *key, int64_t scale,
                         int64_t *value)
{
    const char *line = strstr(text, key);
    const char *colon = line ? strchr(line, ':') : NULL;

    if (colon)
        *value = strtoll(colon + 1, NULL, 10) * scale;
    return colon != NULL;
}

bool procfs_memory(pid_t pid, int64_t *peak_rss_bytes, int64_t *swap_bytes)
{
    char text[8192];

    return file_read_text(text, sizeof(text), "/proc/%d/status", pid) > 0 &&
           keyed_number(text, "\nVmHWM", 1024, peak_rss_bytes) &&
           keyed_number(text, "\nVmSwap", 1024, swap_bytes);
}

bool procfs_thread(pid_t pid, pid_t tid, struct thread_stat *stat)
{
    char text[128];
    char *cursor = text;

    if (file_read_text(text, sizeof(text), "/proc/%d/task/%d/schedstat", pid,
                       tid) <= 0)
        return false;
    stat->cpu_ns = strtoll(cursor, &cursor, 10);
    stat->runqueue_ns = strtoll(cursor, &cursor, 10);
    stat->switches = strtoll(cursor, &cursor, 10);
    /* Kernels that keep no such statistics write zeros. */
    return stat->switches > 0;
}

bool procfs_migrations(pid_t pid, pid_t tid, int64_t *migrations)
{
    char text[1024];

    return file_read_text(text, sizeof(text), "/proc/%d/task/%d/sched", pid,
                          tid) > 0 &&
           keyed_number(text, "\nse.nr_migrations", 1, migrations);
}

bool procfs_is_process(pid_t id)
{
    clockid_t clock;

    return clock_getcpuclockid(id, &clock) == 0;
}

pid_t procfs_last_id(void)
{
    char text[128];
    const char *space;

    if (file_read_text(text, sizeof(text), "/proc/loadavg") <= 0)
        return -1;
    space = strrchr(text, ' ');
    return space ? (pid_t)strtol(space, NULL, 10) : -1;
}

bool procfs_each(pid_t pid, void (*visit)(pid_t id, void *context),
                 void *context)
{
    char path[64] = "/proc";
    const struct dirent *entry;
    ARRAY(pid_t) ids = {0};
    DIR *directory;

    if (pid)
        snprintf(path, sizeof(path), "/proc/%d/task", pid);
    directory = opendir(path);
    if (!directory)
        return false;
    while ((entry = readdir(directory))) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

        if (id > 0 && ARRAY_PUSH(&ids))
            ids.items[ids.count - 1] = id;
    }
    closedir(directory);
    /* Only now, or a thread that inherits an event might be given it twice. */
    ARRAY_EACH (id, &ids)
        visit(*id, context);
    ARRAY_CLEAR(&ids);
    return true;
}
