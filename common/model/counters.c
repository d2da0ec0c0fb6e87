/* counters.c - the stored form of counts. */
#include "common/model/counters.h"

#define SELF struct counter
const struct schema counter_schema =
    SCHEMA(FIELD(TEXT, name), FIELD(TEXT, unit), FIELD(U32, status),
           FIELD(REAL, value), FIELD(REAL, coverage), FIELD(BOOL, sampled),
           FIELD(TEXT, note));
#undef SELF

#define SELF struct usage
const struct schema usage_schema =
    SCHEMA(FIELD(MEASURE, cpu_ns), FIELD(MEASURE, system_ns),
           FIELD(MEASURE, runqueue_ns), FIELD(MEASURE, peak_rss_bytes),
           FIELD(MEASURE, peak_swap_bytes), FIELD(MEASURE, major_faults));
#undef SELF
