/* mpi_sample.c - the form in which sampled MPI operations reach the merger. */
#include "common/model/mpi_sample.h"

#define SELF struct mpi_record
const struct schema mpi_record_schema = SCHEMA(
    FIELD(U64, key), FIELD(U32, role), FIELD(U32, flags), FIELD(U32, site),
    FIELD(I32, peer), FIELD(I32, tag), FIELD(I64, end_ns), FIELD(I64, busy_ns),
    FIELD(I64, weight_ns), FIELD(I64, post_ago_ns), FIELD(I64, resume_ago_ns),
    FIELD(U32, prior_site), FIELD(I32, prior_peer), FIELD(I64, prior_ns),
    FIELD(I64, prior_ago_ns), FIELD(U32, step_site));
#undef SELF

#define SELF struct mpi_sample
const struct schema mpi_sample_schema = SCHEMA(
    FIELD(U64, clock_id), FIELD(I64, origin_ticks), FIELD(I64, origin_ns),
    FIELD(REAL, ns_per_tick), FIELD(I64, threshold_ns),
    NESTED(ARRAY, records, &mpi_record_schema));
#undef SELF
