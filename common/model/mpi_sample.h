/* mpi_sample.h - a fixed-size sample of one rank's single MPI operations.
 *
 * The partners in a message or a collective compute the same key without
 * talking. Each keeps its record if weight / mpi_key_draw(key) exceeds its own
 * threshold, so they mostly keep the same operations.
 */
#ifndef HPCPROF_MODEL_MPI_SAMPLE_H
#define HPCPROF_MODEL_MPI_SAMPLE_H

#include "common/codec/schema.h"

enum record_role {
    RECORD_SEND,
    RECORD_RECEIVE,
    RECORD_PROBE, /* found a message, and left it for a receive */
    RECORD_BARRIER,
    RECORD_N_TO_N,
    RECORD_BROADCAST, /* data flows from the root */
    RECORD_REDUCE,    /* data flows to the root */
};

/* Of the operations that a call completed, the one that stands for the call. */
#define RECORD_DECIDES 1U
#define RECORD_ROOT 2U
/* No member can complete this collective before all have posted it. */
#define RECORD_SYNCHRONISES 4U

/* One rank's side of a message or a collective. "Ago" is before end_ns. */
struct mpi_record {
    uint64_t key;
    uint32_t role;  /* enum record_role */
    uint32_t flags; /* RECORD_DECIDES, ... */
    uint32_t site;  /* of the call that completed it */
    int32_t peer;   /* for a collective, the number of members */
    int32_t tag;
    int64_t end_ns;        /* when that call returned, on the sample's clock */
    int64_t busy_ns;       /* that call's length, with its failed polls */
    int64_t weight_ns;     /* since the previous post on the same channel */
    int64_t post_ago_ns;   /* the start of the call that posted it */
    int64_t resume_ago_ns; /* a receiver came back to MPI to serve it */

    /* What the rank did between the previous post and this arrival: its
     * longest call, and the call before its longest step of work.
     */
    uint32_t prior_site; /* 0 if it made none */
    int32_t prior_peer;
    int64_t prior_ns;
    int64_t prior_ago_ns; /* the end of that call */
    uint32_t step_site;
};

/* The sample's clock reads 0 at origin_ticks of a counter that the ranks with
 * the same host and clock_id share. If ns_per_tick is NAN, they share the
 * sample's clock itself.
 */
struct mpi_sample {
    uint64_t clock_id;
    int64_t origin_ticks;
    int64_t origin_ns; /* the same instant, on the rank's own clock */
    double ns_per_tick;
    int64_t threshold_ns;
    ARRAY(struct mpi_record) records;
};

#define MPI_SAMPLE_MOST 16384
#define MPI_SAMPLE_LEAST 64

/* How many records each rank of a job keeps, so that the merger's work hardly
 * grows with the job.
 */
static inline uint32_t mpi_sample_capacity(uint32_t ranks)
{
    uint32_t share = (UINT32_C(1) << 20) / (ranks ? ranks : 1);

    if (share > MPI_SAMPLE_MOST)
        return MPI_SAMPLE_MOST;
    return share < MPI_SAMPLE_LEAST ? MPI_SAMPLE_LEAST : share;
}

/* Uniform in (0, 1). It leaves the key's low half free for hash tables. */
static inline double mpi_key_draw(uint64_t key)
{
    return ((double)(uint32_t)(key >> 32) + 0.5) * 0x1p-32;
}

extern const struct schema mpi_record_schema;
extern const struct schema mpi_sample_schema;

#endif
