/* mpi.c - the stored form of a rank's MPI calls. */
#include "common/model/mpi.h"

#define SELF struct mpi_site
const struct schema mpi_site_schema =
    SCHEMA(FIELD(U32, id), FIELD(TEXT, call), FIELD(PATH, path),
           FIELD(U64, calls), FIELD(U64, sent_bytes), FIELD(I64, time_ns),
           FIELD(I64, judged_ns), FIELD(I64, local_ns), FIELD(MEASURE, wait_ns),
           FIELD(MEASURE, unclassified_ns));
#undef SELF

#define SELF struct mpi_peer
const struct schema mpi_peer_schema =
    SCHEMA(FIELD(U32, rank), FIELD(U64, messages), FIELD(U64, sent_bytes));
#undef SELF

#define SELF struct mpi_communicator
const struct schema mpi_communicator_schema =
    SCHEMA(FIELD(U64, id), FIELD(U32, size), FIELD(U64, collectives));
#undef SELF

#define SELF struct mpi_wait
const struct schema mpi_wait_schema =
    SCHEMA(FIELD(U32, site), FIELD(U32, kind), FIELD(I32, peer),
           FIELD(I32, cause), FIELD(U32, cause_site), FIELD(I64, wait_ns));
#undef SELF

#define SELF struct mpi_profile
const struct schema mpi_profile_schema = SCHEMA(
    FIELD(BOOL, intercepted), FIELD(BOOL, loaded), FIELD(TEXT, library),
    FIELD(MEASURE, world_rank), FIELD(MEASURE, world_size),
    FIELD(MEASURE, window_start_ns), FIELD(MEASURE, window_end_ns),
    FIELD(MEASURE, mpi_ns), FIELD(I64, paused_ns), FIELD(MEASURE, cost_ns),
    FIELD(U32, open_site), FIELD(MEASURE, open_since_ns),
    FIELD(MEASURE, open_peer), FIELD(U64, open_collective),
    FIELD(BOOL, aborted), FIELD(I32, abort_code),
    NESTED(ARRAY, sites, &mpi_site_schema),
    NESTED(ARRAY, peers, &mpi_peer_schema),
    NESTED(ARRAY, communicators, &mpi_communicator_schema),
    NESTED(STRUCT, sample, &mpi_sample_schema), FIELD(I64, clock_offset_ns),
    FIELD(BOOL, clock_aligned), FIELD(MEASURE, wait_ns),
    FIELD(MEASURE, wait_error_ns), FIELD(MEASURE, unclassified_ns),
    NESTED(ARRAY, waits, &mpi_wait_schema));
#undef SELF
