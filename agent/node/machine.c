/* machine.c - a node's cores and NUMA domains, as hwloc finds them. */
#include "agent/node/machine.h"

#include <stdlib.h>

#ifdef HAVE_HWLOC
#include <hwloc.h>

struct machine {
    hwloc_topology_t topology;
};

static void keep_what_is_needed(hwloc_topology_t topology)
{
    hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PACKAGE,
                                   HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE,
                                   HWLOC_TYPE_FILTER_KEEP_ALL);
    /* NUMA domains inside a package hang from these, and take their CPUs. */
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_GROUP,
                                   HWLOC_TYPE_FILTER_KEEP_STRUCTURE);
    /* The other ranks' CPUs may lie outside this process's cgroup. This is
     * the flag's old name, which every hwloc 2 knows.
     */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM);
#if HWLOC_API_VERSION >= 0x00020100
    /* This component runs on every CPU in turn, which disturbs the ranks. */
    hwloc_topology_set_components(
        topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
#endif
}

struct machine *machine_load(void)
{
    struct machine *machine = calloc(1, sizeof(*machine));

    /* hwloc's plugins find devices, and take tens of milliseconds to load. */
    setenv("HWLOC_PLUGINS_PATH", "", 1);
    setenv("HWLOC_HIDE_ERRORS", "2", 0);
    if (!machine || hwloc_topology_init(&machine->topology) < 0) {
        free(machine);
        return NULL;
    }
    keep_what_is_needed(machine->topology);
    if (hwloc_topology_load(machine->topology) < 0) {
        machine_destroy(machine);
        return NULL;
    }
    return machine;
}

void machine_destroy(struct machine *machine)
{
    if (machine)
        hwloc_topology_destroy(machine->topology);
    free(machine);
}

static uint32_t count_of(const struct machine *machine, hwloc_obj_type_t type)
{
    int count = hwloc_get_nbobjs_by_type(machine->topology, type);

    return count > 0 ? count : 0;
}

void machine_describe(const struct machine *machine, struct topology *topology)
{
    uint64_t memory = hwloc_get_root_obj(machine->topology)->total_memory;

    topology->cpus = count_of(machine, HWLOC_OBJ_PU);
    topology->cores = count_of(machine, HWLOC_OBJ_CORE);
    topology->packages = count_of(machine, HWLOC_OBJ_PACKAGE);
    topology->numa_nodes = count_of(machine, HWLOC_OBJ_NUMANODE);
    if (memory > 0)
        topology->memory_bytes = (int64_t)memory;
}

/* List the objects that hold any of 'cpus'. Memory without CPUs of its own,
 * such as HBM or CXL, shares those of an earlier domain and is left out.
 */
static int list_holders(const struct machine *machine, hwloc_obj_type_t type,
                        hwloc_const_bitmap_t cpus, char **text)
{
    hwloc_bitmap_t left = hwloc_bitmap_dup(cpus);
    hwloc_bitmap_t holders = hwloc_bitmap_alloc();
    hwloc_obj_t object = NULL;
    int status = left && holders ? 0 : -1;

    while (status == 0 && (object = hwloc_get_next_obj_by_type(
                               machine->topology, type, object))) {
        if (!hwloc_bitmap_intersects(object->cpuset, left))
            continue;
        /* The system numbers cores anew in each package. */
        status = hwloc_bitmap_set(holders, type == HWLOC_OBJ_CORE
                                               ? object->logical_index
                                               : object->os_index) |
                 hwloc_bitmap_andnot(left, left, object->cpuset);
    }
    free(*text);
    *text = NULL;
    if (status == 0 && !hwloc_bitmap_iszero(holders) &&
        hwloc_bitmap_list_asprintf(text, holders) < 0)
        status = -1;
    hwloc_bitmap_free(left);
    hwloc_bitmap_free(holders);
    return status;
}

int machine_place(const struct machine *machine, struct placement *placement)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    int status = cpus ? 0 : -1;

    if (cpus && hwloc_bitmap_list_sscanf(cpus, placement->cpus) == 0)
        status =
            list_holders(machine, HWLOC_OBJ_CORE, cpus, &placement->cores) |
            list_holders(machine, HWLOC_OBJ_NUMANODE, cpus,
                         &placement->numa_nodes);
    hwloc_bitmap_free(cpus);
    return status;
}
#else
struct machine *machine_load(void)
{
    return NULL;
}

void machine_destroy(struct machine *machine)
{
    (void)machine;
}

void machine_describe(const struct machine *machine, struct topology *topology)
{
    (void)machine;
    (void)topology;
}

int machine_place(const struct machine *machine, struct placement *placement)
{
    (void)machine;
    (void)placement;
    return 0;
}
#endif
