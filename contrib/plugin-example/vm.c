/* vm.c - an example plugin: what the node's memory manager did during a job. */
#include <hpcprof_plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const wanted[] = {"pgfault", "pswpin", "pswpout",
                                     "numa_miss", "thp_fault_fallback"};

static int vm_read(void *state, struct hpcprof_call *call)
{
    FILE *file = fopen("/proc/vmstat", "re");
    char key[64];
    char value[32];

    (void)state;
    if (!file) {
        snprintf(call->why, sizeof(call->why), "cannot read /proc/vmstat");
        return -1;
    }
    while (fscanf(file, "%63s %31s", key, value) == 2)
        for (size_t i = 0; i < sizeof(wanted) / sizeof(wanted[0]); i++)
            if (strcmp(key, wanted[i]) == 0)
                call->total(call, key, "count", strtoull(value, NULL, 10));
    fclose(file);
    return 0;
}

HPCPROF_PLUGIN_EXPORT const struct hpcprof_plugin hpcprof_plugin_vm = {
    .abi = HPCPROF_PLUGIN_ABI,
    .scope = HPCPROF_SCOPE_NODE,
    .name = "vm",
    .description = "faults, swapping and NUMA misses of the whole node",
    .read = vm_read,
};
