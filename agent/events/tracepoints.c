/* tracepoints.c - the kernel's tracepoints, named SYSTEM:NAME. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/events/names.h"
#include "common/base/file.h"

static const char *tracing_directory(void)
{
    static const char *const places[] = {"/sys/kernel/tracing",
                                         "/sys/kernel/debug/tracing"};
    char path[PATH_MAX];

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        snprintf(path, sizeof(path), "%s/available_events", places[i]);
        if (access(path, R_OK) == 0)
            return places[i];
    }
    return NULL;
}

bool tracepoints_visible(void)
{
    return tracing_directory() != NULL;
}

static void tracepoint_each(name_visitor visit, void *context)
{
    const char *directory = tracing_directory();
    char line[PATH_MAX];
    FILE *file;

    if (!directory)
        return;
    snprintf(line, sizeof(line), "%s/available_events", directory);
    file = fopen(line, "re");
    if (!file)
        return;
    while (fgets(line, sizeof(line), file)) {
        line[strcspn(line, "\n")] = '\0';
        visit(line, NULL, context);
    }
    fclose(file);
}

/* Give the name in 'context' the kernel's letter case. */
static void respell(const char *name, const char *description, void *context)
{
    (void)description;
    if (strcasecmp(name, context) == 0)
        snprintf(context, EVENT_NAME_BYTES, "%s", name);
}

static bool tracepoint_find(const char *name, struct event *event)
{
    const char *directory = strchr(name, ':') ? tracing_directory() : NULL;
    char spelled[EVENT_NAME_BYTES];
    char *point = spelled;
    const char *system;
    char id[32];

    if (!directory)
        return false;
    snprintf(spelled, sizeof(spelled), "%s", name);
    tracepoint_each(respell, spelled);
    system = strsep(&point, ":");
    if (!point || file_read_text(id, sizeof(id), "%s/events/%s/%s/id",
                                 directory, system, point) <= 0)
        return false;
    event->type = PERF_TYPE_TRACEPOINT;
    event->config[0] = strtoull(id, NULL, 10);
    return true;
}

const struct catalogue catalogue_tracepoints = {
    .title = "Tracepoints",
    .find = tracepoint_find,
    .each = tracepoint_each,
};
