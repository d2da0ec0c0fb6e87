/* entry.h - the templates of the exported functions.
 *
 * Fortran bindings convert their arguments and call MPI_Name or PMPI_Name, so
 * both of those lead to the wrapper, and a Fortran entry point only notes who
 * called. Whatever a thread calls while it is in a wrapper goes straight on:
 * thus each call counts once, and other PMPI tools see what they always saw.
 */
#ifndef HPCPROF_MPI_ENTRY_H
#define HPCPROF_MPI_ENTRY_H

#include "plugins/mpi/shim/next.h"

typedef uintptr_t word;

/* NULL until MPI has started and a plugin has accepted it. */
extern const shim_function *shim_wrappers __attribute__((visibility("hidden")));

#define CALLER __builtin_return_address(0)
#define FRAME ((uintptr_t)__builtin_dwarf_cfa())

/* False within another call. That is told by the depth of the stack, so that
 * an exception or longjmp out of an error handler does not end the recording.
 */
static inline bool shim_enter(shim_function next, const void *caller,
                              uintptr_t frame)
{
    if (UNLIKELY(frame < THREAD.frame))
        return false;
    THREAD.frame = frame;
    THREAD.next = next;
    THREAD.caller = THREAD.fortran_caller ? THREAD.fortran_caller : caller;
    return true;
}

/* Returns the wrapper, or else what the application would have called. */
RARE shim_function c_enter(struct next_cache *cache, const char *name,
                           const void *caller, uintptr_t frame,
                           enum call_id id);

/* Notes the caller, and returns the binding to call. */
shim_function fortran_enter(struct next_cache *cache, const char *name,
                            const void *caller);

/* NOLINTBEGIN(bugprone-macro-parentheses): these are parameter lists. */
#define C_ENTRY(symbol, id, params, args)                                      \
    EXPORT int symbol params;                                                  \
    EXPORT int symbol params                                                   \
    {                                                                          \
        static struct next_cache cache;                                        \
        shim_function next = cache.global;                                     \
                                                                               \
        if (LIKELY(next && shim_wrappers && shim_enter(next, CALLER, FRAME)))  \
            return ((int(*) params)shim_wrappers[id])args;                     \
        return (                                                               \
            (int(*) params)c_enter(&cache, #symbol, CALLER, FRAME, id))args;   \
    }

#define C_ENTRIES(name, ...)                                                   \
    C_ENTRY(MPI_##name, CALL_##name, __VA_ARGS__)                              \
    C_ENTRY(PMPI_##name, CALL_##name, __VA_ARGS__)

#define FORTRAN_ENTRY(symbol, params, args)                                    \
    EXPORT void symbol params;                                                 \
    EXPORT void symbol params                                                  \
    {                                                                          \
        static struct next_cache cache;                                        \
        const void *outer = THREAD.fortran_caller;                             \
                                                                               \
        ((void(*) params)fortran_enter(&cache, #symbol, CALLER)) args;         \
        THREAD.fortran_caller = outer;                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
