/* source.c - the agent's source for MPI: what the plugin recorded, or else
 * whether there was an MPI to record.
 */
#include <stdlib.h>
#include <string.h>

#include "agent/mpi/presence.h"
#include "agent/mpi/section.h"

#define FIRST_PAUSE_NS (50 * NS_PER_MS)
#define LONGEST_PAUSE_NS (60 * NS_PER_S)

struct mpi_source {
    const struct target *target;
    struct warnings *warnings;
    const struct mpi_section *section; /* NULL without a region */
    bool loaded;
    int64_t pause_ns; /* between looks for it */
    int64_t ended_ns;
};

static void *mpi_create(const struct target *target, struct warnings *warnings)
{
    struct mpi_source *source = calloc(1, sizeof(*source));

    if (!source)
        return NULL;
    source->target = target;
    source->warnings = warnings;
    if (target->region)
        source->section =
            (const void *)((const char *)target->region + REGION_MPI_OFFSET);
    return source;
}

static uint32_t state_of(const struct mpi_source *source)
{
    return source->section ? source->section->state : SECTION_UNUSED;
}

static struct reading open_section(struct mpi_source *source)
{
    if (source->target->ended && !source->ended_ns)
        source->ended_ns = clock_now_ns();
    return section_open(source->target, source->section, source->ended_ns);
}

static void mpi_gauge(void *self, struct gauge *gauge)
{
    struct reading reading;

    if (state_of(self) < SECTION_RECORDING)
        return;
    reading = open_section(self);
    gauge->mpi_ns = section_busy_ns(&reading);
}

/* Looks ever more seldom for an MPI of which the section says nothing. */
static int64_t mpi_poll(void *self, int64_t now_ns)
{
    struct mpi_source *source = self;
    enum presence presence;

    if (source->loaded || state_of(source) != SECTION_UNUSED)
        return INT64_MAX;
    presence = source->pause_ns ? presence_in_processes(source->target->pid)
                                : PRESENCE_NONE;
    source->loaded = presence != PRESENCE_NONE;
    if (presence == PRESENCE_WITHOUT_SHIM && source->target->preloaded)
        warnings_add(
            source->warnings, "mpi_not_preloaded",
            "MPI's calls are not timed, as the program runs without hpcprof's "
            "libraries: if a script sets LD_PRELOAD, make it append");
    source->pause_ns = source->pause_ns ? 2 * source->pause_ns : FIRST_PAUSE_NS;
    if (source->pause_ns > LONGEST_PAUSE_NS)
        source->pause_ns = LONGEST_PAUSE_NS;
    return now_ns + source->pause_ns;
}

static void warn_of_gaps(struct mpi_source *source)
{
    const struct mpi_section *section = source->section;
    uint32_t launched = source->target->region->size;

    if (section->world_size != (int64_t)launched)
        warnings_add(source->warnings, "mpi_size_mismatch",
                     "the launcher started %u rank%s, but MPI_COMM_WORLD has "
                     "%d: use the launcher of the program's own MPI, or the "
                     "right 'srun --mpi=' option",
                     launched, launched == 1 ? "" : "s", section->world_size);
    if (section->inits > 1)
        warnings_add(source->warnings, "mpi_several_programs",
                     "several processes of one rank started MPI, and only the "
                     "first one's calls are timed: run each under its own "
                     "hpcprof");
    if (section->sites_overflowed)
        warnings_add(source->warnings, "mpi_sites_full",
                     "MPI is called from over 3,000 places; the later ones "
                     "are timed together, without their callers");
    if (section->peers_overflowed)
        warnings_add(source->warnings, "mpi_peers_full",
                     "the matrix holds a rank's first %d peers only",
                     SECTION_PEERS);
}

static int mpi_snapshot(void *self, struct rank *rank, struct calltree *tree)
{
    struct mpi_source *source = self;
    const struct region *region = source->target->region;
    uint32_t state = state_of(source);
    struct reading reading;

    source->loaded = source->loaded || state != SECTION_UNUSED ||
                     presence_in_tree(tree) ||
                     (region && presence_in_region(region));
    rank->mpi.loaded = source->loaded;
    if (state < SECTION_NO_PLUGIN)
        return 0;
    rank->mpi.library =
        strndup(source->section->library, sizeof(source->section->library));
    if (!rank->mpi.library)
        return -1;
    if (state == SECTION_NO_PLUGIN)
        return warnings_add(source->warnings, "mpi_no_plugin",
                            "no plugin fits this MPI (%s), so its calls are "
                            "not timed: build one with "
                            "-DHPCPROF_MPI_COMPILERS=/path/to/mpicc",
                            rank->mpi.library);
    warn_of_gaps(source);
    reading = open_section(source);
    return section_read(&reading, &rank->mpi, tree);
}

const struct source source_mpi = {
    .name = "mpi",
    .create = mpi_create,
    .destroy = free,
    .poll = mpi_poll,
    .gauge = mpi_gauge,
    .snapshot = mpi_snapshot,
};
