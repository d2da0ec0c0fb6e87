/* recorder.h - driving a rank's sources, and taking its snapshots. */
#ifndef HPCPROF_RANK_RECORDER_H
#define HPCPROF_RANK_RECORDER_H

#include "agent/source.h"
#include "common/shipping/protocol.h"

struct recorder;

/* The arguments outlive it. 'region' may be NULL. Returns NULL if memory ran
 * out.
 */
struct recorder *recorder_create(const struct options *options,
                                 const struct brief *brief,
                                 struct region *region);
void recorder_destroy(struct recorder *recorder);

/* What becomes of the application. */
void recorder_started(struct recorder *recorder, const struct start *start);
void recorder_told(struct recorder *recorder, int signal_number);
void recorder_ended(struct recorder *recorder, const struct outcome *outcome);
void recorder_cut_off(struct recorder *recorder);

/* Do periodic work; returns when to be called next. */
int64_t recorder_poll(struct recorder *recorder, int64_t now_ns);

/* Append a block with all that is known of the rank. */
int recorder_snapshot(struct recorder *recorder, struct bytes *block);

/* What is added here goes into every later snapshot. */
struct warnings *recorder_warnings(struct recorder *recorder);

/* The facts of the latest snapshot on which closing depends. */
struct digest {
    struct ending end;
    int64_t start_ns;
    int64_t mpi_start_ns; /* may be UNMEASURED */
    bool mpi_unfinished;  /* it has initialised MPI, and not finalised it */
    bool mpi_aborted;
};

const struct digest *recorder_digest(const struct recorder *recorder);

#endif
