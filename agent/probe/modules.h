/* modules.h - which executable or library holds an address.
 *
 * The dynamic loader's list is read without its lock, and nothing that is read
 * is trusted. Nor is dlopen intercepted, since where it searches depends on who
 * calls it. All but modules_start is safe in a signal handler.
 */
#ifndef HPCPROF_PROBE_MODULES_H
#define HPCPROF_PROBE_MODULES_H

#include "agent/probe/memory.h"
#include "agent/unwind/space.h"

struct module_view {
    uint64_t start; /* of the code segment, in the process */
    uint64_t end;
    uint32_t id; /* an entry of region.modules */
    bool permanent;
    uint64_t bias;
    uint64_t entry;
    struct tables tables;

    /* Bytes that differ once another module has taken its place. */
    uint64_t witness;
    uint32_t witness_size;
    uint64_t witness_hash;
};

bool modules_start(void);

/* Look through the loader's list. This takes tens of microseconds. */
bool modules_find(uint64_t pc, struct module_view *view);
bool modules_still_loaded(const struct module_view *view);

#endif
