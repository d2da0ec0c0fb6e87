/* plugin.h - between libhpcprof-mpi.so, the shim, and a plugin for one MPI.
 *
 * The shim exports MPI's names and knows no MPI types: every argument of every
 * call is an integer or a pointer, so it passes them on as words.
 */
#ifndef HPCPROF_MPI_PLUGIN_H
#define HPCPROF_MPI_PLUGIN_H

#include "common/tables/mpi_section.h"
#include "common/tables/probe_api.h"

#define MPI_PLUGIN_SYMBOL "hpcprof_mpi_plugin"
#define MPI_PLUGIN_ABI 1

#define EXPORT __attribute__((visibility("default")))

/* Keeps a function out of the wrappers that inline everything else. */
#define RARE __attribute__((cold, noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum call_id {
#define CALL(name) CALL_##name,
#include "calls.def"
#undef CALL
    CALL_COUNT
};

typedef void (*shim_function)(void);

/* What the shim tells a wrapper, which takes the call's own arguments and
 * sets 'frame' to 0 as it returns.
 */
struct shim_thread {
    uintptr_t frame;    /* of the entry point in progress, or 0 */
    shim_function next; /* what the application would have called */
    const void *caller;
    const void *fortran_caller;
    void *state; /* the plugin's */
};

EXPORT extern __thread struct shim_thread hpcprof_mpi_thread
    __attribute__((tls_model("initial-exec")));
#define THREAD hpcprof_mpi_thread

struct mpi_host {
    const struct probe_api *probe;
    struct mpi_section *section; /* its 'library' is filled in */
    const char *file;            /* the MPI library's, without a directory */
    void *(*symbol)(const char *name); /* as the application sees it */
    bool has_other_tool; /* one comes between the wrappers and the library */
};

struct mpi_plugin {
    uint32_t abi;
    uint32_t calls;         /* CALL_COUNT */
    uint32_t section_bytes; /* sizeof(struct mpi_section) */
    const shim_function *wrappers;

    /* Whether the library has the ABI that this plugin was built for. It makes
     * no call that depends on the answer.
     */
    bool (*accepts)(const struct mpi_host *host);

    /* 'call' has initialised MPI. 'host' lasts. False if it cannot record. */
    bool (*start)(const struct mpi_host *host, enum call_id call);

    /* MPI_Abort is about to be called, perhaps from within another call. */
    void (*abort)(int code);
};

#endif
