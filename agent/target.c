/* target.c - reading the parts of a rank's region that all sources share. */
#include <limits.h>
#include <stdio.h>

#include "agent/source.h"

uint32_t target_module(const struct target *target, uint32_t entry,
                       struct calltree *tree)
{
    const struct region *region = target->region;
    const struct region_module *module;
    char build_id[2 * sizeof(module->build_id) + 1] = "";
    char path[PATH_MAX];
    uint32_t start;
    uint32_t room;

    if (!region || entry == 0 || entry >= REGION_MODULES)
        return 0;
    module = &region->modules[entry];
    if (!atomic_load(&module->ready))
        return 0;
    start = module->path;
    if (start >= REGION_NAME_BYTES)
        return 0;
    room = REGION_NAME_BYTES - start;
    snprintf(path, sizeof(path), "%.*s", (int)room, region->names + start);
    for (size_t i = 0;
         i < module->build_id_bytes && i < sizeof(module->build_id); i++)
        snprintf(build_id + 2 * i, 3, "%02x", module->build_id[i]);
    return calltree_module(tree, path, build_id[0] ? build_id : NULL);
}
