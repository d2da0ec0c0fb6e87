/* hpcprof_plugin.h - adding a source of counters to hpcprof.
 *
 * A plugin is a shared library NAME.so that exports one descriptor,
 * hpcprof_plugin_NAME. It runs in a process of hpcprof's, never in the
 * application's, and is called from one thread. No call may block.
 */
#ifndef HPCPROF_PLUGIN_H
#define HPCPROF_PLUGIN_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Changes whenever a built plugin would no longer work. */
#define HPCPROF_PLUGIN_ABI 1

#ifdef __cplusplus
#define HPCPROF_PLUGIN_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define HPCPROF_PLUGIN_EXPORT __attribute__((visibility("default")))
#endif

enum hpcprof_scope {
    HPCPROF_SCOPE_RANK = 1,
    HPCPROF_SCOPE_NODE = 2, /* read once per node, however many ranks it has */
};

/* What a call is given. It is valid until the call returns. */
struct hpcprof_call {
    /* Goes before paths in /proc and /sys: "", except in tests. */
    const char *root;

    /* In a rank's read(): its processes, parents first. The first is the
     * application, which at the last call is a zombie.
     */
    const pid_t *pids;
    size_t pid_count;

    /* In read(): report a running total, which is shown as "NAME.counter",
     * less its value when the measurement began. 'unit' is "count", "bytes",
     * "ns" or "uJ". Both strings are copied.
     */
    void (*total)(struct hpcprof_call *call, const char *counter,
                  const char *unit, uint64_t value);

    /* Before failing: say why, as a clause. */
    char why[256];
};

struct hpcprof_plugin {
    uint32_t abi;   /* HPCPROF_PLUGIN_ABI; the first member in every version */
    uint32_t scope; /* enum hpcprof_scope */
    const char *name;
    const char *description; /* one line, for 'hpcprof list' */

    /* Optional. Returns -1 if this node or user lacks what it reads, and the
     * plugin is then left out without a warning.
     */
    int (*probe)(struct hpcprof_call *call);

    /* Optional, both. Returns the plugin's state, or NULL for failure. */
    void *(*create)(struct hpcprof_call *call);
    void (*destroy)(void *state);

    /* Called at the start, at the end, and at least once a minute. After it
     * returns -1 it is not called again, and its counts are dropped.
     */
    int (*read)(void *state, struct hpcprof_call *call);
};

#ifdef __cplusplus
}
#endif

#endif
