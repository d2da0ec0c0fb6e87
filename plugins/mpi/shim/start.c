/* start.c - the entry points that work without a plugin: MPI_Init, which picks
 * one, and MPI_Abort.
 */
#include <dlfcn.h>
#include <errno.h>

#include "plugins/mpi/shim/choose.h"
#include "plugins/mpi/shim/entry.h"
#include "plugins/mpi/shim/weak.h"

__thread struct shim_thread THREAD;
const shim_function *shim_wrappers;

static struct mpi_host host;
static const struct mpi_plugin *plugin;

shim_function c_enter(struct next_cache *cache, const char *name,
                      const void *caller, uintptr_t frame, enum call_id id)
{
    struct next next = next_find(cache, name, caller);

    if (shim_wrappers && !next.foreign &&
        shim_enter(next.function, caller, frame))
        return shim_wrappers[id];
    return next.function;
}

shim_function fortran_enter(struct next_cache *cache, const char *name,
                            const void *caller)
{
    THREAD.fortran_caller = caller;
    return next_find(cache, name, caller).function;
}

static const struct probe_api *find_probe(void)
{
    const struct probe_api *(*get)(void) =
        dlsym(RTLD_DEFAULT, "hpcprof_probe_api");
    const struct probe_api *probe = get ? get() : NULL;

    dlerror();
    return probe && probe->abi == PROBE_API_ABI ? probe : NULL;
}

/* A rank's section belongs to the first of its processes that starts MPI. */
static bool claim_section(void)
{
    if (host.section)
        return false;
    host.probe = find_probe();
    if (!host.probe)
        return false;
    host.section = host.probe->map(REGION_MPI_OFFSET, REGION_MPI_BYTES);
    if (!host.section || host.section->inits++ > 0)
        return false;
    host.section->state = SECTION_STARTING;
    return true;
}

static void start_plugin(enum call_id call, const void *init)
{
    const struct mpi_plugin *chosen =
        choose_describe(&host, init) ? choose_plugin(&host) : NULL;

    if (!chosen || !chosen->start(&host, call)) {
        host.section->state = SECTION_NO_PLUGIN;
        return;
    }
    next_choose(init);
    plugin = chosen;
    shim_wrappers = chosen->wrappers;
    host.section->state = SECTION_RECORDING;
}

/* MPI_Init ignores the two words that only MPI_Init_thread has. */
static int initialise(enum call_id call, shim_function next, const void *caller,
                      uintptr_t frame, const word args[4])
{
    bool outermost = shim_enter(next, caller, frame);
    /* Serial stand-ins for MPI have no profiling interface. */
    const void *init = outermost ? next_symbol("PMPI_Init", caller) : NULL;
    bool claimed = init && claim_section();
    int result = ((int (*)(word, word, word, word))next)(args[0], args[1],
                                                         args[2], args[3]);
    int saved_errno = errno;

    if (claimed && result == 0)
        start_plugin(call, init);
    if (outermost) {
        weak_unbind(); /* for modules that were loaded since the start */
        THREAD.frame = 0;
    }
    errno = saved_errno;
    return result;
}

/* Programs ask dlsym for these to see whether they have MPI. A library's first
 * version, if it is not the default, binds calls but is hidden from dlsym.
 */
#define INIT_ENTRY(symbol, call)                                               \
    __asm__(".symver shim_" #symbol ", " #symbol "@HPCPROF");                  \
    EXPORT int shim_##symbol(word a1, word a2, word a3, word a4);              \
    EXPORT int shim_##symbol(word a1, word a2, word a3, word a4)               \
    {                                                                          \
        static struct next_cache cache;                                        \
                                                                               \
        return initialise(call, next_find(&cache, #symbol, CALLER).function,   \
                          CALLER, FRAME, (word[]){a1, a2, a3, a4});            \
    }

INIT_ENTRY(MPI_Init, CALL_Init)
INIT_ENTRY(PMPI_Init, CALL_Init)
INIT_ENTRY(MPI_Init_thread, CALL_Init_thread)
INIT_ENTRY(PMPI_Init_thread, CALL_Init_thread)

/* Launchers answer MPI_Abort with SIGKILL, so the profile is shipped first.
 * Error handlers call it from within other calls, and it counts there too.
 */
static void before_abort(const void *caller, int code)
{
    static atomic_flag seen = ATOMIC_FLAG_INIT;

    if (!host.probe || atomic_flag_test_and_set(&seen))
        return;
    THREAD.caller = THREAD.fortran_caller ? THREAD.fortran_caller : caller;
    if (plugin)
        plugin->abort(code);
    host.probe->flush();
}

#define ABORT_ENTRY(symbol)                                                    \
    EXPORT int symbol(word comm, int code);                                    \
    EXPORT int symbol(word comm, int code)                                     \
    {                                                                          \
        static struct next_cache cache;                                        \
        struct next next = next_find(&cache, #symbol, CALLER);                 \
                                                                               \
        before_abort(CALLER, code);                                            \
        THREAD.frame = FRAME;                                                  \
        code = ((int (*)(word, int))next.function)(comm, code);                \
        THREAD.frame = 0;                                                      \
        return code;                                                           \
    }

ABORT_ENTRY(MPI_Abort)
ABORT_ENTRY(PMPI_Abort)
