/* rank.c - the stored form of a rank. */
#include "common/model/rank.h"

#define SELF struct gauge
const struct schema gauge_schema =
    SCHEMA(FIELD(I64, at_ns), FIELD(MEASURE, cpu_ns), FIELD(MEASURE, mpi_ns),
           FIELD(MEASURE, rss_bytes));
#undef SELF

#define SELF struct rank
const struct schema rank_schema =
    SCHEMA(FIELD(U32, rank), FIELD(U64, sequence), FIELD(TEXT, host),
           FIELD(TEXT, program), FIELD(TEXT, label), FIELD(I32, pid),
           FIELD(I64, start_ns), FIELD(I64, start_unix_ns),
           FIELD(I64, observed_ns), FIELD(MEASURE, next_snapshot_ns),
           FIELD(MEASURE, agent_cpu_ns), NESTED(STRUCT, usage, &usage_schema),
           NESTED(ARRAY, counters, &counter_schema),
           NESTED(ARRAY, timeline, &gauge_schema),
           NESTED(STRUCT, sampling, &sampling_schema),
           NESTED(STRUCT, mpi, &mpi_profile_schema),
           NESTED(STRUCT, placement, &placement_schema),
           NESTED(STRUCT, end, &ending_schema),
           NESTED(STRUCT, warnings, &warnings_schema));
#undef SELF
