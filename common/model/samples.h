/* samples.h - where one rank's threads spent their time. */
#ifndef HPCPROF_SAMPLES_H
#define HPCPROF_SAMPLES_H

#include "common/codec/schema.h"

/* The one frame of time that only a thread's clocks show. Its 'count' is 0. */
#define FUNCTION_UNSAMPLED "[unsampled]"

/* The one frame of time in exec and the dynamic loader. */
#define FUNCTION_LOADING "[loading]"

enum sample_state {
    SAMPLE_ON_CPU,
    SAMPLE_OFF_CPU, /* asleep: blocked in a system call or on a lock */
};

/* The samples that agree in everything but 'count' and 'weight'. */
struct sample {
    uint32_t path;
    uint32_t thread; /* index into sampling.threads; readers check it */
    uint32_t state;  /* enum sample_state */
    uint32_t event;  /* 0 for time, else 1 + an index into rank.counters */
    uint32_t phase;  /* enum mpi_phase: the process's, at the time */
    uint32_t tag;    /* the thread's MPI tag (see mpi.h) at the time */
    uint64_t count;
    uint64_t weight; /* nanoseconds, or occurrences of the event */
};

/* One thread. Past a table's size, ended threads share a row. */
struct thread {
    char *name;
    int32_t pid;
    int32_t tid;
    uint32_t count;      /* of threads in this row */
    bool is_main;        /* the first thread of its process */
    uint32_t start_path; /* one frame: the function that it was started in */
    int64_t wall_ns;     /* this and the next three may be UNMEASURED */
    int64_t cpu_ns;
    int64_t sleep_ns;
    int64_t runqueue_ns; /* ready to run, but without a core */
    uint32_t last_path;  /* where it was last seen */
    int64_t last_seen_ns;
};

struct sampling {
    char *method;       /* "timer" or "perf"; NULL if nothing was sampled */
    char *absent_why;   /* then: a clause that says why not */
    int64_t period_ns;  /* between a thread's samples, at the end */
    uint64_t lost;      /* samples that found no room */
    int64_t cost_ns;    /* the application's CPU time that sampling took */
    uint32_t last_path; /* where the rank's leading thread was last seen */
    int64_t last_seen_ns;
    ARRAY(struct thread) threads;
    ARRAY(struct sample) samples;
};

extern const struct schema sample_schema;
extern const struct schema thread_schema;
extern const struct schema sampling_schema;

#endif
