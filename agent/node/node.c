/* node.c - what is measured once per node, by its leader. */
#include "agent/node/node.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/counters/plugins.h"
#include "agent/node/machine.h"
#include "common/base/file.h"

struct node_meter {
    struct warnings *warnings;
    struct plugins *plugins;
    bool loaded;
    struct machine *machine; /* may be NULL even then */
    char cpu_model[128];
};

struct node_meter *node_meter_create(struct warnings *warnings)
{
    struct node_meter *meter = calloc(1, sizeof(*meter));

    if (!meter)
        return NULL;
    meter->warnings = warnings;
    meter->plugins = plugins_create(HPCPROF_SCOPE_NODE, warnings);
    if (!meter->plugins) {
        free(meter);
        return NULL;
    }
    plugins_read(meter->plugins, NULL, 0);
    return meter;
}

void node_meter_destroy(struct node_meter *meter)
{
    if (!meter)
        return;
    plugins_destroy(meter->plugins);
    machine_destroy(meter->machine);
    free(meter);
}

void node_meter_restart(struct node_meter *meter)
{
    plugins_read(meter->plugins, NULL, 0);
    plugins_restart(meter->plugins);
}

static void find_cpu_model(struct node_meter *meter)
{
    char text[1024] = "";
    const char *line;

    file_read_text(text, sizeof(text), "/proc/cpuinfo");
    line = strstr(text, "model name");
    line = line ? strstr(line, ": ") : NULL;
    if (line)
        snprintf(meter->cpu_model, sizeof(meter->cpu_model), "%.*s",
                 (int)strcspn(line + 2, "\n"), line + 2);
}

static const struct machine *machine_of(struct node_meter *meter)
{
    if (meter->loaded)
        return meter->machine;
    meter->loaded = true;
    meter->machine = machine_load();
    find_cpu_model(meter);
#ifdef HAVE_HWLOC
    if (!meter->machine)
        warnings_add(meter->warnings, "no_topology",
                     "hwloc cannot read a node's topology, so its ranks are "
                     "not placed on cores and NUMA domains");
#endif
    return meter->machine;
}

int node_meter_read(struct node_meter *meter, struct node *node)
{
    const struct machine *machine = machine_of(meter);
    struct topology *topology = &node->topology;

    schema_clear(&topology_schema, topology);
    topology->cpus = sysconf(_SC_NPROCESSORS_ONLN);
    topology->memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (machine)
        machine_describe(machine, topology);
    if (meter->cpu_model[0])
        topology->cpu_model = strdup(meter->cpu_model);
    plugins_read(meter->plugins, NULL, 0);
    return plugins_report(meter->plugins, &node->counters);
}

int node_meter_place(struct node_meter *meter, struct placement *placement)
{
    const struct machine *machine = machine_of(meter);

    return machine && placement->cpus ? machine_place(machine, placement) : 0;
}
