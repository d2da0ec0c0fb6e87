/* plugins.c - the running counter plugins of one scope, and their totals. */
#include "agent/counters/plugins.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/counters/guard.h"
#include "agent/counters/loader.h"
#include "common/model/counters.h"

struct total {
    char name[128];
    char unit[16];
    uint64_t last;
    uint64_t sum; /* of its rises */
};

struct running {
    struct hpcprof_call call; /* first: take_total gets back here from it */
    struct loaded_plugin loaded;
    void *state;
    bool absent;
    bool failed;
    bool overflowed;
    ARRAY(struct total) totals;
};

struct plugins {
    enum hpcprof_scope scope;
    struct warnings *warnings;
    ARRAY(struct running) list;
};

static void warn(struct plugins *plugins, const char *name, const char *why)
{
    warnings_add(plugins->warnings, "plugin_skipped",
                 "plugin %s is skipped: %.255s", name,
                 why[0] ? why : "it failed, and gave no reason");
}

static void take_total(struct hpcprof_call *call, const char *counter,
                       const char *unit, uint64_t value)
{
    struct running *running = (struct running *)call;
    struct total fresh = {.last = value};
    struct total *added;

    if (!counter || !unit)
        return;
    snprintf(fresh.name, sizeof(fresh.name), "%s.%s", running->loaded.name,
             counter);
    for (char *letter = fresh.name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    ARRAY_EACH (total, &running->totals)
        if (strcmp(total->name, fresh.name) == 0) {
            /* A total that fell was reset, or has lost a process. */
            total->sum += value > total->last ? value - total->last : 0;
            total->last = value;
            return;
        }
    snprintf(fresh.unit, sizeof(fresh.unit), "%s", unit);
    added = running->totals.count < PLUGIN_MOST_COUNTERS
                ? ARRAY_PUSH(&running->totals)
                : NULL;
    if (added)
        *added = fresh;
    else
        running->overflowed = true;
}

static void call_start(void *context)
{
    struct running *running = context;
    const struct hpcprof_plugin *plugin = running->loaded.plugin;

    running->absent = plugin->probe && plugin->probe(&running->call) < 0;
    if (running->absent || !plugin->create)
        return;
    running->state = plugin->create(&running->call);
    running->failed = !running->state;
}

static void call_read(void *context)
{
    struct running *running = context;

    running->failed =
        running->loaded.plugin->read(running->state, &running->call) < 0;
}

static void call_destroy(void *context)
{
    struct running *running = context;

    if (running->state && running->loaded.plugin->destroy)
        running->loaded.plugin->destroy(running->state);
}

/* Returns false, after a warning, if the plugin failed. */
static bool attempt(struct plugins *plugins, struct running *running,
                    void (*call)(void *running))
{
    int crash;

    running->call.why[0] = '\0';
    crash = guard_run(call, running);
    if (crash) {
        snprintf(running->call.why, sizeof(running->call.why),
                 "it crashed (%s)", strsignal(crash));
        running->state = NULL;
        running->failed = true;
    }
    if (running->failed) {
        warn(plugins, running->loaded.name, running->call.why);
        ARRAY_CLEAR(&running->totals);
    }
    return !running->failed;
}

static void stop(struct running *running)
{
    guard_run(call_destroy, running);
    dlclose(running->loaded.library);
    ARRAY_CLEAR(&running->totals);
}

static bool start(struct plugins *plugins, struct running *running)
{
    return running->loaded.plugin->scope == plugins->scope &&
           attempt(plugins, running, call_start) && !running->absent;
}

static void adopt(const struct loaded_plugin *loaded, const struct error *err,
                  void *context)
{
    struct plugins *plugins = context;
    struct running running = {.call = {.root = "", .total = take_total},
                              .loaded = *loaded};
    struct running *slot;

    if (!loaded->plugin) {
        /* Ranks and nodes look in the same places; once is enough. */
        if (plugins->scope == HPCPROF_SCOPE_RANK)
            warn(plugins, loaded->name, err->text);
        return;
    }
    slot = start(plugins, &running) ? ARRAY_PUSH(&plugins->list) : NULL;
    if (slot)
        *slot = running;
    else
        stop(&running);
}

struct plugins *plugins_create(enum hpcprof_scope scope,
                               struct warnings *warnings)
{
    struct plugins *plugins = calloc(1, sizeof(*plugins));

    if (!plugins)
        return NULL;
    plugins->scope = scope;
    plugins->warnings = warnings;
    loader_each(adopt, plugins);
    return plugins;
}

void plugins_destroy(struct plugins *plugins)
{
    if (!plugins)
        return;
    ARRAY_EACH (running, &plugins->list)
        stop(running);
    ARRAY_CLEAR(&plugins->list);
    free(plugins);
}

void plugins_read(struct plugins *plugins, const pid_t *pids, size_t pid_count)
{
    ARRAY_EACH (running, &plugins->list) {
        if (running->failed)
            continue;
        running->call.pids = pids;
        running->call.pid_count = pid_count;
        if (attempt(plugins, running, call_read) && running->overflowed)
            warnings_add(plugins->warnings, "plugin_too_large",
                         "only the first %d counters of plugin %s are kept",
                         PLUGIN_MOST_COUNTERS, running->loaded.name);
    }
}

void plugins_restart(struct plugins *plugins)
{
    ARRAY_EACH (running, &plugins->list)
        ARRAY_EACH (total, &running->totals)
            total->sum = 0;
}

int plugins_report(const struct plugins *plugins, void *counters)
{
    ARRAY_EACH (running, &plugins->list)
        ARRAY_EACH (total, &running->totals) {
            struct counter *counter =
                counter_add(counters, total->name, total->unit);

            if (!counter)
                return -1;
            counter->status = COUNTER_COUNTED;
            counter->value = (double)total->sum;
            counter->coverage = 1;
        }
    return 0;
}
