/* costs.h - samples summed by call, function and line, in their own weights. */
#ifndef HPCPROF_COSTS_H
#define HPCPROF_COSTS_H

#include "merge/analysis/pass.h"

struct call_cost {
    uint32_t parent;
    uint32_t function;
    /* Whose own time it is: the MPI call's above it, or else its function's. */
    uint32_t owner;
    bool in_call;     /* it is an MPI call, or below one */
    bool inner;       /* it is below one, and so in the tree alone */
    bool recursive;   /* the function is above it too */
    bool repeats_arc; /* and was called from the same function there */
    bool touched;     /* by the rank being added, which the next two are of */
    double rank_self;
    double rank_total;
    double self;
    double self_off_cpu;
    struct tally total;
};

struct function_cost {
    struct tally self;
    struct tally total;
    double self_off_cpu;
    double variance;
    bool outside_mpi;
    bool named; /* by a stack */
};

/* Indexed as the outline's calls and functions, and the source's frames. */
struct costs {
    ARRAY(struct call_cost) calls;
    ARRAY(struct function_cost) functions;
    ARRAY(double) frames;
    ARRAY(uint32_t) touched; /* parents before their children */
};

/* Make job.functions and outline.listed. */
int costs_list_functions(const struct costs *costs, struct pass *pass);

/* Then make job.calls, job.callers and pass.job_calls. */
int costs_list_calls(const struct costs *costs, struct pass *pass);

#endif
