/* next.h - the function that a caller would have reached without the shim.
 *
 * Mostly that is the next one in the global scope. But a module loaded with
 * RTLD_LOCAL, such as mpi4py's, has its own scope, and two such modules may
 * have different libraries: a real MPI, and a serial stand-in.
 */
#ifndef HPCPROF_MPI_NEXT_H
#define HPCPROF_MPI_NEXT_H

#include "plugins/mpi/plugin.h"

struct next {
    shim_function function; /* never NULL */
    bool foreign;           /* it is not of the library that is recorded */
};

/* One for each exported name; starts zeroed. */
struct next_cache {
    _Atomic(shim_function) global;
    _Atomic(struct next_local *) locals;
};

struct next next_search(struct next_cache *cache, const char *name,
                        const void *caller);

static inline struct next next_find(struct next_cache *cache, const char *name,
                                    const void *caller)
{
    shim_function global =
        atomic_load_explicit(&cache->global, memory_order_relaxed);

    if (__builtin_expect(!global, 0))
        return next_search(cache, name, caller);
    return (struct next){.function = global};
}

/* The address of 'name' outside the shim as 'caller' sees it, or NULL. */
void *next_symbol(const char *name, const void *caller);

/* From now on, any library but the one with this PMPI_Init is foreign. */
void next_choose(const void *init);

#endif
