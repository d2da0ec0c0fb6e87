/* list.c - 'hpcprof list': the events and plugins that this user has here. */
#include "agent/attach/list.h"

#include <dlfcn.h>
#include <string.h>

#include "agent/counters/counts.h"
#include "agent/counters/loader.h"
#include "agent/events/names.h"
#include "agent/events/open.h"

#define NAME_COLUMNS 28

struct section {
    const struct catalogue *catalogue;
    /* For the long catalogues: one event that stands for them all. */
    const struct event *witness;
    size_t shown;
    size_t left_out;
    struct refusal refusal; /* of the first that was left out */
};

static void print_row(const char *name, const char *text)
{
    if (text)
        printf("  %-*s %s\n", NAME_COLUMNS, name, text);
    else
        printf("  %s\n", name);
}

static void offer_event(const char *name, const char *description,
                        void *context)
{
    struct section *section = context;
    struct events events = {0};
    struct refusal refusal = {.why = "it needs the values of some terms"};
    bool usable = section->witness && !section->refusal.why[0];

    if (!section->witness && events_parse(&events, name, NULL) == 0) {
        usable = event_try(events.list.items, &refusal);
        if (!usable && event_is_accounted(events.list.items)) {
            usable = true;
            description = "counted, but cannot be sampled";
        }
    }
    events_clear(&events);
    if (section->shown + section->left_out == 0)
        printf("%s\n", section->catalogue->title);
    if (usable) {
        print_row(name, description);
        section->shown++;
    } else if (section->left_out++ == 0 && !section->witness) {
        section->refusal = refusal;
    }
}

static void list_catalogue(const struct catalogue *catalogue,
                           const struct event *witness)
{
    struct section section = {.catalogue = catalogue, .witness = witness};

    if (witness)
        event_try(witness, &section.refusal);
    catalogue->each(offer_event, &section);
    if (section.left_out > 0)
        printf("  (%zu left out: %s)\n", section.left_out, section.refusal.why);
    if (section.shown + section.left_out > 0)
        putchar('\n');
}

void list_events(void)
{
    const struct event hardware = {.type = PERF_TYPE_HARDWARE,
                                   .config = {PERF_COUNT_HW_CPU_CYCLES}};
    const struct event kernel = {.type = PERF_TYPE_SOFTWARE,
                                 .config = {PERF_COUNT_SW_CONTEXT_SWITCHES}};

    list_catalogue(&catalogue_generic, NULL);
    list_catalogue(&catalogue_pmu, NULL);
    list_catalogue(&catalogue_pfm, &hardware);
    list_catalogue(&catalogue_tracepoints, &kernel);
}

static void print_plugin(const struct loaded_plugin *loaded,
                         const struct error *err, void *context)
{
    const struct hpcprof_plugin *plugin = loaded->plugin;
    struct hpcprof_call call = {.root = ""};
    char text[600];

    (void)context;
    if (!plugin)
        snprintf(text, sizeof(text), "skipped: %s", err->text);
    else if (plugin->probe && plugin->probe(&call) < 0)
        snprintf(text, sizeof(text), "not here: %.255s", call.why);
    else
        snprintf(text, sizeof(text), "per %s: %s",
                 plugin->scope == HPCPROF_SCOPE_NODE ? "node" : "rank",
                 plugin->description ? plugin->description : "counters");
    print_row(loaded->name, text);
    if (plugin)
        dlclose(loaded->library);
}

void list_plugins(void)
{
    printf("Plugins, which run without being asked for\n");
    loader_each(print_plugin, NULL);
}
