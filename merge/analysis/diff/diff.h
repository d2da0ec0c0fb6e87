/* diff.h - what changed between two jobs, and whether it is more than noise. */
#ifndef HPCPROF_DIFF_H
#define HPCPROF_DIFF_H

#include "merge/analysis/diff/measure.h"

/* Either side is NAN if its job did not measure it. */
struct change {
    double a;
    double b;
    double noise; /* how far two equal runs may differ */
};

/* A function's own time, or the time in one MPI call from one function. */
struct diff_item {
    const char *name;
    const char *caller; /* of an MPI call */
    struct change mean; /* over the ranks */
    struct change max;  /* in the busiest rank; functions only */
    struct change sum;
    struct change wait; /* a mean over the ranks; MPI calls only */
    struct change calls;
};

/* The largest change comes first. */
struct diff_items {
    ARRAY(struct diff_item) list;
};

/* Borrows the jobs and their names. */
struct diff {
    const struct job *a;
    const struct job *b;
    /* The jobs differ in size. Items are then judged by their sums, which stay
     * the same when a fixed problem scales perfectly.
     */
    bool scaling;
    double speedup;            /* A's wall time over B's */
    double scaling_efficiency; /* the speed-up over the growth in ranks */
    bool changed;              /* anything is beyond noise */
    struct change measures[MEASURE_COUNT];
    struct diff_items functions;
    struct diff_items sites;
};

/* -1 if memory ran out. Whatever the outcome, diff_clear releases it. */
int diff_compute(struct diff *diff, const struct job *a, const struct job *b);
void diff_clear(struct diff *diff);

bool change_is_real(const struct change *change);
bool diff_item_changed(const struct diff *diff, const struct diff_item *item);

#endif
