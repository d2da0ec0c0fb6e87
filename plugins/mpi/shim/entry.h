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

extern __thread struct shim_thread shim_thread
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* NULL until MPI has started and a plugin has accepted it. */
extern const shim_function *shim_wrappers __attribute__((visibility("hidden")));

#define CALLER __builtin_return_address(0)
#define FRAME ((uintptr_t)__builtin_dwarf_cfa())
#define THREAD ((word)&shim_thread)

/* False within another call. That is told by the depth of the stack, so that
 * an exception or longjmp out of an error handler does not end the recording.
 */
static inline bool shim_enter(shim_function next, const void *caller,
                              uintptr_t frame)
{
    if (frame < shim_thread.frame)
        return false;
    shim_thread.frame = frame;
    shim_thread.next = next;
    shim_thread.caller =
        shim_thread.fortran_caller ? shim_thread.fortran_caller : caller;
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these are parameter lists. */
#define C_ENTRY(symbol, id, params, args, wrapper_args, wrapper_params)        \
    EXPORT int symbol params;                                                  \
    EXPORT int symbol params                                                   \
    {                                                                          \
        static struct next_cache cache;                                        \
        struct next next = next_find(&cache, #symbol, CALLER);                 \
        int result;                                                            \
                                                                               \
        if (!shim_wrappers || next.foreign ||                                  \
            !shim_enter(next.function, CALLER, FRAME))                         \
            return ((int(*) params)next.function)args;                         \
        result = ((int(*) wrapper_params)shim_wrappers[id])wrapper_args;       \
        shim_thread.frame = 0;                                                 \
        return result;                                                         \
    }

#define C_ENTRIES(name, ...)                                                   \
    C_ENTRY(MPI_##name, CALL_##name, __VA_ARGS__)                              \
    C_ENTRY(PMPI_##name, CALL_##name, __VA_ARGS__)

#define FORTRAN_ENTRY(symbol, params, args)                                    \
    EXPORT void symbol params;                                                 \
    EXPORT void symbol params                                                  \
    {                                                                          \
        static struct next_cache cache;                                        \
        struct next next = next_find(&cache, #symbol, CALLER);                 \
        const void *outer = shim_thread.fortran_caller;                        \
                                                                               \
        shim_thread.fortran_caller = CALLER;                                   \
        ((void(*) params)next.function) args;                                  \
        shim_thread.fortran_caller = outer;                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
