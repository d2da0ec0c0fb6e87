/* source.h - one kind of measurement of a rank, as the agent drives it.
 *
 * The agent has one thread. It creates the sources while the application is
 * forked but held before its exec, so create() must be quick. When the
 * application ends, it stays a zombie until the last snapshot has been taken.
 */
#ifndef HPCPROF_SOURCE_H
#define HPCPROF_SOURCE_H

#include <sys/resource.h>
#include <sys/types.h>

#include "common/model/profile.h"
#include "common/options/options.h"
#include "common/tables/region.h"

/* What is measured. It outlives the sources. */
struct target {
    const struct options *options;
    pid_t pid;
    bool sampled;   /* neither --stat nor --sample-ranks leaves this rank out */
    bool preloaded; /* false for static programs, --no-preload, ... */
    const char *why_not_preloaded; /* then: a clause that says why not */
    uint32_t rank;
    int64_t measure_from_ns;
    struct region *region; /* all REGION_BYTES of it; NULL if there is none */

    /* This agent replaces a lost one, after the application has ended. */
    bool late;
    bool ended;
    struct rusage rusage; /* once ended: with the children that it waited for */
};

struct source {
    const char *name;

    /* Returns NULL to step aside, with a warning unless that is expected.
     * 'warnings' outlives the source, and goes into every snapshot.
     */
    void *(*create)(const struct target *target, struct warnings *warnings);
    void (*destroy)(void *self);

    /* Optional. Do periodic work; returns when to be called next. */
    int64_t (*poll)(void *self, int64_t now_ns);

    /* Optional. Cheaply fill in the source's part of a timeline point. */
    void (*gauge)(void *self, struct gauge *gauge);

    /* Fill in the source's part of 'rank' with all since the start. 'tree' is
     * the same one at every call, so its indices may be kept. Returns -1 if
     * memory ran out.
     */
    int (*snapshot)(void *self, struct rank *rank, struct calltree *tree);
};

/* In the order of their snapshots. */
extern const struct source
    source_counters; /* usage, counters, placement.cpus */
extern const struct source source_sampling; /* the probe, sleepers, crashes */
extern const struct source source_perf;     /* samples from perf events */
extern const struct source source_mpi;

/* The index in 'tree' of an entry of region.modules; 0 if it is not valid. */
uint32_t target_module(const struct target *target, uint32_t entry,
                       struct calltree *tree);

#endif
