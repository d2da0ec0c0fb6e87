/* counters.h - what was counted for one rank or node. */
#ifndef HPCPROF_MODEL_COUNTERS_H
#define HPCPROF_MODEL_COUNTERS_H

#include "common/codec/schema.h"

enum counter_status {
    COUNTER_COUNTED,
    COUNTER_SCALED,      /* multiplexed: extrapolated from 'coverage' */
    COUNTER_NOT_COUNTED, /* opened, but never scheduled */
    COUNTER_NOT_SUPPORTED,
    COUNTER_NOT_PERMITTED,
};

/* Every rank has "task-clock" (ns), "page-faults", "context-switches" and
 * "cpu-migrations".
 */
struct counter {
    char *name;
    char *unit;      /* "ns", "bytes", "uJ" or "count" */
    uint32_t status; /* enum counter_status */
    double value;    /* NAN unless counted or scaled */
    double coverage; /* the share of the run that it was counting */
    bool sampled;    /* samples were asked for, whether or not any came */
    char *note;      /* why it is missing, or what stands in for it */
};

/* The kernel's account of the application with its children. Any may be
 * UNMEASURED.
 */
struct usage {
    int64_t cpu_ns;
    int64_t system_ns;   /* the part of cpu_ns spent in the kernel */
    int64_t runqueue_ns; /* threads ready to run, but without a core */
    int64_t peak_rss_bytes;
    int64_t peak_swap_bytes;
    int64_t major_faults;
};

extern const struct schema counter_schema;
extern const struct schema usage_schema;

/* Append a counter without a value to an ARRAY(struct counter). Strings are
 * copied. NULL if memory ran out.
 */
struct counter *counter_add(void *counters, const char *name, const char *unit);

/* Replace the note by a copy of 'note', unless that is NULL. */
int counter_annotate(struct counter *counter, const char *note);

#endif
