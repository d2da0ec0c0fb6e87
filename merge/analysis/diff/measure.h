/* measure.h - the single figures by which jobs are compared and gated. */
#ifndef HPCPROF_MEASURE_H
#define HPCPROF_MEASURE_H

#include "merge/analysis/job.h"

enum measure {
    MEASURE_WALL,
    MEASURE_PARALLEL,
    MEASURE_LOAD_BALANCE,
    MEASURE_COMMUNICATION,
    MEASURE_SERIALISATION,
    MEASURE_TRANSFER,
    MEASURE_USEFUL, /* this and the next three are means over ranks */
    MEASURE_MPI,
    MEASURE_WAIT,
    MEASURE_CPU,
    MEASURE_MEMORY, /* the largest rank's peak */
    MEASURE_FINDINGS,
    MEASURE_MISSING,
    MEASURE_COUNT,
};

struct measure_name {
    const char *key;
    const char *unit; /* "s", "share", "bytes" or "count" */
    const char *title;
};

extern const struct measure_name measure_names[MEASURE_COUNT];

/* NAN if it was not measured. */
double measure_of(const struct job *job, enum measure measure);

#endif
