/* samples.c - the stored form of a rank's samples. */
#include "common/model/samples.h"

#define SELF struct sample
const struct schema sample_schema = SCHEMA(
    FIELD(PATH, path), FIELD(U32, thread), FIELD(U32, state), FIELD(U32, event),
    FIELD(U32, phase), FIELD(U32, tag), FIELD(U64, count), FIELD(U64, weight));
#undef SELF

#define SELF struct thread
const struct schema thread_schema =
    SCHEMA(FIELD(TEXT, name), FIELD(I32, pid), FIELD(I32, tid),
           FIELD(U32, count), FIELD(BOOL, is_main), FIELD(PATH, start_path),
           FIELD(MEASURE, wall_ns), FIELD(MEASURE, cpu_ns),
           FIELD(MEASURE, sleep_ns), FIELD(MEASURE, runqueue_ns),
           FIELD(PATH, last_path), FIELD(MEASURE, last_seen_ns));
#undef SELF

#define SELF struct sampling
const struct schema sampling_schema = SCHEMA(
    FIELD(TEXT, method), FIELD(TEXT, absent_why), FIELD(MEASURE, period_ns),
    FIELD(U64, lost), FIELD(MEASURE, cost_ns), FIELD(PATH, last_path),
    FIELD(MEASURE, last_seen_ns), NESTED(ARRAY, threads, &thread_schema),
    NESTED(ARRAY, samples, &sample_schema));
#undef SELF
