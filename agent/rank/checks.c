/* checks.c - signs that a profile is not of what the user thinks. */
#include "agent/rank/checks.h"

#include <inttypes.h>
#include <limits.h>

#include "common/shipping/names.h"

#define CODE "launcher_inside"

static void warn_if_launcher(const char *program, struct warnings *warnings)
{
    if (is_launcher(program) && !warnings_has(warnings, CODE))
        warnings_add(warnings, CODE,
                     "the command started a launcher (%s), whose ranks are not "
                     "profiled one by one; put " HPCPROF_COMMAND " after the "
                     "launcher, as in 'mpirun -n 4 " HPCPROF_COMMAND " ./app'",
                     name_of_path(program));
}

/* The probe lists the executable of every process, however short-lived. */
static void check_modules(const struct region *region,
                          struct warnings *warnings)
{
    uint32_t count = atomic_load(&region->module_count);

    for (uint32_t i = 1; i <= count && i < REGION_MODULES; i++) {
        uint32_t start = region->modules[i].path;
        char path[PATH_MAX];

        if (!atomic_load(&region->modules[i].ready) ||
            start >= REGION_NAME_BYTES)
            continue;
        snprintf(path, sizeof(path), "%.*s", (int)(REGION_NAME_BYTES - start),
                 region->names + start);
        warn_if_launcher(path, warnings);
    }
}

void check_for_launcher(const struct target *target, const struct rank *rank,
                        struct warnings *warnings)
{
    if (target->options->allow_launcher || warnings_has(warnings, CODE))
        return;
    if (target->region)
        check_modules(target->region, warnings);
    ARRAY_EACH (thread, &rank->sampling.threads)
        if (thread->is_main && thread->name)
            warn_if_launcher(thread->name, warnings);
}

void check_size(const struct identity *identity, const struct rank *rank,
                struct warnings *warnings)
{
    int64_t size = rank->mpi.world_size;

    if (size == UNMEASURED || identity->size == 0 || size == identity->size ||
        warnings_has(warnings, CODE))
        return;
    if (size == 1)
        warnings_add(
            warnings, "size_mismatch",
            "the launcher started %u ranks, but MPI sees each as a job "
            "of 1: use the launcher of the program's own MPI, or "
            "another 'srun --mpi='",
            identity->size);
    else
        warnings_add(warnings, "size_mismatch",
                     "MPI has %" PRId64 " ranks, but the launcher's variables "
                     "(%s) say %u, so ranks may be missing or misnumbered",
                     size, identity->launcher, identity->size);
}
