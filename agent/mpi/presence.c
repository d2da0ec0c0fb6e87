/* presence.c - whether a rank has loaded an MPI library. */
#include "agent/mpi/presence.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"

#define DEEPEST_CHILD 4

/* libmpi.so, libmpich.so, libmpi_cray.so and so on; not libmpiseq.so. */
static bool is_mpi_library(const char *path)
{
    static const char *const stems[] = {"libmpi.", "libmpi_", "libmpich",
                                        "libmpitrampoline"};
    const char *file = basename(path);

    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (strncmp(file, stems[i], strlen(stems[i])) == 0)
            return !strstr(file, "stub");
    return false;
}

bool presence_in_region(const struct region *region)
{
    uint32_t count = region->module_count;

    for (uint32_t i = 1; i < count && i < REGION_MODULES; i++) {
        uint32_t at = region->modules[i].path;

        if (region->modules[i].ready && at < REGION_NAME_BYTES &&
            memchr(region->names + at, 0, REGION_NAME_BYTES - at) &&
            is_mpi_library(region->names + at))
            return true;
    }
    return false;
}

bool presence_in_tree(const struct calltree *tree)
{
    ARRAY_EACH (module, &tree->modules)
        if (module->path && is_mpi_library(module->path))
            return true;
    return false;
}

static enum presence in_maps(pid_t pid)
{
    bool has_mpi = false;
    bool has_shim = false;
    char line[PATH_MAX + 128];
    FILE *maps;

    snprintf(line, sizeof(line), "/proc/%d/maps", pid);
    maps = fopen(line, "re");
    if (!maps)
        return PRESENCE_NONE;
    while (fgets(line, sizeof(line), maps)) {
        has_mpi = has_mpi || is_mpi_library(line);
        has_shim = has_shim || strstr(line, "/libhpcprof-mpi.so");
    }
    fclose(maps);
    if (!has_mpi)
        return PRESENCE_NONE;
    return has_shim ? PRESENCE_WITH_SHIM : PRESENCE_WITHOUT_SHIM;
}

static enum presence in_family(pid_t pid, int depth)
{
    enum presence presence = in_maps(pid);
    char children[256] = "";
    char *next = children;
    long child;

    if (depth < DEEPEST_CHILD)
        file_read_text(children, sizeof(children), "/proc/%d/task/%d/children",
                       pid, pid);
    while (presence == PRESENCE_NONE && (child = strtol(next, &next, 10)) > 0)
        presence = in_family((pid_t)child, depth + 1);
    return presence;
}

enum presence presence_in_processes(pid_t pid)
{
    return in_family(pid, 0);
}
