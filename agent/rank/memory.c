/* memory.c - the memory limit that a rank runs under, and who enforced it. */
#include "agent/rank/memory.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/codec/schema.h"

/* Version 1 writes "no limit" as a number near 2^63. */
#define NO_LIMIT_BYTES (INT64_C(1) << 60)

struct hierarchy {
    const char *line; /* how its line in /proc/self/cgroup goes on */
    const char *mount;
    const char *limit;
    const char *events;
};

static const struct hierarchy hierarchies[] = {
    {.line = ":memory:",
     .mount = "/sys/fs/cgroup/memory",
     .limit = "memory.limit_in_bytes",
     .events = "memory.oom_control"},
    {.line = "0::",
     .mount = "/sys/fs/cgroup",
     .limit = "memory.max",
     .events = "memory.events"},
};

static int64_t read_kills(const char *path)
{
    static const char key[] = "\noom_kill ";
    char text[512];
    const char *line;

    file_read_text(text, sizeof(text), "%s", path);
    line = strstr(text, key);
    return line ? strtoll(line + strlen(key), NULL, 10) : UNMEASURED;
}

static void lower_limit(struct memory_watch *watch, int64_t bytes)
{
    if (bytes > 0 && bytes < NO_LIMIT_BYTES &&
        (watch->limit_bytes == UNMEASURED || bytes < watch->limit_bytes))
        watch->limit_bytes = bytes;
}

/* The limit may be set on any group above, such as the job's. */
static void climb(struct memory_watch *watch, const char *root,
                  const struct hierarchy *hierarchy, char *group)
{
    for (char *slash = group; slash;) {
        char text[32];

        if (file_read_text(text, sizeof(text), "%s%s%s/%s", root,
                           hierarchy->mount, group, hierarchy->limit) > 0) {
            lower_limit(watch, strtoll(text, NULL, 10));
            if (!watch->events_path[0])
                snprintf(watch->events_path, sizeof(watch->events_path),
                         "%s%s%s/%s", root, hierarchy->mount, group,
                         hierarchy->events);
        }
        slash = strrchr(group, '/');
        if (slash)
            *slash = '\0';
    }
}

static int64_t variable(const char *name)
{
    const char *text = getenv(name);
    int64_t value = text ? strtoll(text, NULL, 10) : 0;

    return value > 0 && value < INT32_MAX ? value : 0;
}

void memory_watch_init(struct memory_watch *watch, const char *root)
{
    int64_t granted_mb = variable("SLURM_MEM_PER_NODE");
    char groups[2 * PATH_MAX];

    *watch = (struct memory_watch){.limit_bytes = UNMEASURED};
    file_read_text(groups, sizeof(groups), "%s/proc/self/cgroup", root);
    for (size_t i = 0; i < COUNT_OF(hierarchies); i++) {
        char *group = strstr(groups, hierarchies[i].line);

        if (!group)
            continue;
        group += strlen(hierarchies[i].line);
        group[strcspn(group, "\n")] = '\0';
        climb(watch, root, &hierarchies[i], group);
        break;
    }
    watch->kills_before = read_kills(watch->events_path);
    if (!granted_mb)
        granted_mb =
            variable("SLURM_MEM_PER_CPU") * variable("SLURM_CPUS_ON_NODE");
    if (granted_mb < INT32_MAX)
        lower_limit(watch, granted_mb << 20);
}

bool memory_watch_saw_kill(const struct memory_watch *watch)
{
    return watch->kills_before != UNMEASURED &&
           read_kills(watch->events_path) > watch->kills_before;
}
