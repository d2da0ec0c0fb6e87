/* rank.h - all that is known of one rank, from its start to one instant. */
#ifndef HPCPROF_MODEL_RANK_H
#define HPCPROF_MODEL_RANK_H

#include "common/model/counters.h"
#include "common/model/ending.h"
#include "common/model/mpi.h"
#include "common/model/placement.h"
#include "common/model/samples.h"
#include "common/model/warning.h"

/* A point of the timeline. Totals run from the start; any may be UNMEASURED. */
struct gauge {
    int64_t at_ns;
    int64_t cpu_ns;
    int64_t mpi_ns;
    int64_t rss_bytes;
};

struct rank {
    uint32_t rank;
    uint64_t sequence; /* of two snapshots of a rank, the higher one counts */
    char *host;
    char *program; /* the executable's name; MPMD ranks differ in it */
    char *label;   /* in whole-node results: the process, or its job and rank */
    int32_t pid;
    int64_t start_ns;
    int64_t start_unix_ns;    /* the same instant, on the node's wall clock */
    int64_t observed_ns;      /* when it ended, or else when this was taken */
    int64_t next_snapshot_ns; /* when the next is due, if it still runs */
    int64_t agent_cpu_ns;     /* hpcprof's own processes; may be UNMEASURED */
    struct usage usage;
    ARRAY(struct counter) counters;
    ARRAY(struct gauge) timeline; /* thinned as the run ages */
    struct sampling sampling;
    struct mpi_profile mpi;
    struct placement placement;
    struct ending end;
    struct warnings warnings;
};

extern const struct schema gauge_schema;
extern const struct schema rank_schema;

#endif
