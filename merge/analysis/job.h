/* job.h - the tables that every view is drawn from.
 *
 * Times are in seconds and shares run from 0 to 1. What was not measured is
 * NAN, UNMEASURED or NULL. Lists have the costliest first, unless they say
 * otherwise. Texts hold any bytes: views make them safe to show.
 */
#ifndef HPCPROF_JOB_H
#define HPCPROF_JOB_H

#include "common/base/ranklist.h"
#include "common/model/profile.h"

/* A value over the ranks that have it. */
struct spread {
    double min;
    double mean;
    double max;
    double sum;
    uint32_t max_rank;
};

/* Indices into job.functions, outermost first. */
struct stack_entry {
    uint32_t function;
};

struct stack {
    ARRAY(struct stack_entry) frames;
};

struct source_place {
    char *function;
    char *file;
    uint32_t line; /* 0 if unknown */
};

struct job_rank {
    uint32_t rank;
    uint32_t node; /* index into job.nodes */
    char *program;
    char *label;
    double wall_s;
    double cpu_s;
    double off_cpu_s;  /* asleep */
    double runqueue_s; /* waiting for a core */
    int64_t peak_rss_bytes;
    int64_t samples;
    int64_t complete_stacks;
    double useful_s;
    double mpi_s;
    double wait_s;
    double wait_error_s;
    double unclassified_s;
    double transfer_s;
    double caused_wait_s;
    struct placement placement;
    ARRAY(struct counter) counters;
    int64_t exit_code;
    int64_t signal;
    char *in_mpi;
    uint32_t last_stack; /* 1 + an index into job.stacks, or 0 */
};

struct job_node {
    struct node node;
    struct ranklist ranks;
    int64_t peak_rss_bytes; /* the sum of its ranks' peaks */
    double useful_s;        /* these are means over its ranks */
    double mpi_s;
    double wait_s;
    double transfer_s;
};

#define GROUPS_MAX 12

/* Ranks that behaved alike, with their means. In rank order. */
struct job_group {
    struct ranklist ranks;
    double wall_s;
    double useful_s;
    double mpi_s;
    double wait_s;
    double transfer_s;
};

struct job_line {
    char *file;
    uint32_t line;
    double self; /* summed over ranks */
};

/* Functions, calls, callers and lines hold seconds, asleep or not, or counts
 * of job.event. All time below an MPI call is that function's own, and only
 * job.calls looks inside. Functions that are only there, or only in a stack,
 * come last, with NAN times.
 */
struct job_function {
    char *name;
    char *module; /* the file's name, without its directory */
    struct spread self;
    struct spread total;
    double self_off_cpu; /* the part of self.sum spent asleep */
    double self_error;   /* the standard error of self.mean */
    bool in_mpi;         /* all of its time lies inside MPI calls */
    ARRAY(struct job_line) lines;
};

/* The call tree by function, in depth-first order. Entry 0 is the root. */
struct job_call {
    uint32_t parent;
    uint32_t depth;
    uint32_t function; /* meaningless in the root */
    double self;       /* summed over ranks */
    double self_off_cpu;
    struct spread total;
};

struct job_caller {
    uint32_t function;
    uint32_t caller;
    double self; /* the function's own time when called from there, summed */
    double total;
};

/* One rank's share of job.calls, kept for a few telling ranks. */
struct call_share {
    uint32_t call;
    double self;
    double self_off_cpu;
};

struct job_rank_tree {
    uint32_t rank;
    ARRAY(struct call_share) shares;
};

struct job_site {
    char *call;
    struct source_place site;
    struct stack context; /* the commonest stack sampled in it; may be empty */
    uint64_t calls;
    uint64_t sent_bytes;
    struct spread time_s;
    double wait_s; /* summed over ranks */
    double unclassified_s;
};

struct job_wait {
    uint32_t site; /* index into job.sites */
    uint32_t kind; /* enum wait_kind */
    struct ranklist waiters;
    struct ranklist causes;
    char *cause_function;
    double wait_s; /* summed over the waiters */
    double error_s;
};

/* The sparse communication matrix, by sender and then receiver. */
struct job_link {
    uint32_t from;
    uint32_t to;
    uint64_t messages;
    uint64_t sent_bytes;
};

/* In rank order. */
struct job_thread {
    uint32_t rank;
    char *name;
    int32_t tid;
    char *role; /* "main", "worker" or "helper" */
    double wall_s;
    double cpu_s;
    double useful_s;
    double idle_s;
    double mpi_s;
    double off_cpu_s;
    double runqueue_s;
};

/* The unit of derived counters, which ranks have among their counters too. */
#define UNIT_RATIO "ratio"

struct job_counter {
    char *name;
    char *unit;
    uint32_t status; /* the worst among the ranks */
    double coverage; /* the least */
    struct spread value;
    bool per_node; /* the spread is over nodes */
    /* Derived, such as instructions per cycle; 'sum' is the job's. */
    bool is_ratio;
    bool sampled;
    char *note;
};

/* The timeline: at most 256 rows of neighbouring ranks, by job.bin_s. */
struct job_bin {
    double cpu_share; /* means over the row's ranks */
    double mpi_share;
    double rss_bytes; /* the largest */
};

struct job_track {
    struct ranklist ranks;
    ARRAY(struct job_bin) bins;
};

/* Ranks that are, or ended, in the same place. The largest group first. */
struct job_stack {
    struct ranklist ranks;
    struct stack stack;
    struct source_place place; /* of the innermost frame that has a line */
    char *in_mpi;
    double age_s; /* of the oldest sighting */
};

/* A line that supports a finding, such as "Wait": "rank 1 waits 2.6 s ...". */
struct evidence {
    char *label; /* one word of at most 6 letters, or NULL to go on */
    char *text;
};

struct job_finding {
    char *kind;
    struct ranklist ranks;
    char *function;
    struct stack stack;
    double cost_s; /* rank-seconds */
    double gain_s; /* the wall time that a cure would save */
    char *text;    /* one sentence that stands alone */
    char *advice;  /* what to try */
    ARRAY(struct evidence) evidence;
};

struct efficiency {
    double parallel;
    double load_balance;
    double communication;
    double serialisation;
    double transfer;
};

/* Columns of job.ranks, which a brief job may not have. */
struct rank_spreads {
    struct spread wall_s;
    struct spread cpu_s;
    struct spread useful_s;
    struct spread mpi_s;
    struct spread wait_s;
    struct spread peak_rss_bytes;
};

/* How far to trust the tables. */
struct trust {
    int64_t samples;
    int64_t complete_stacks;
    int64_t lost_samples;
    double sampling_error; /* the standard error of a rank's largest share */
    double core_share; /* of the time that ranks wanted a core, they had one */
    double cost_share; /* hpcprof's own CPU time, against the job's */
    char *no_samples_why; /* a sentence, whenever 'samples' is not above 0 */
};

struct job {
    char *directory; /* where the result is; NULL if it was not stored */
    struct launch launch;
    struct ranklist selected; /* empty if all ranks are */
    struct ranklist missing;
    char *event;      /* NULL for time */
    char *state;      /* finished, failed, running or interrupted */
    char *end_reason; /* a clause; NULL if it finished or still runs */
    char *mpi_source; /* intercepted, estimated or none */
    char *verdict;    /* the whole report in a sentence */
    int64_t start_unix_ns;
    double wall_s;
    double window_s;
    double wasted_s; /* rank-seconds of the window that were not useful */
    double bin_s;
    int64_t advised_memory_bytes; /* per node, to ask for next time */
    struct efficiency efficiency;
    struct trust trust;
    struct rank_spreads over_ranks;
    ARRAY(struct job_rank) ranks; /* in rank order, without the missing */
    ARRAY(struct job_node) nodes;
    ARRAY(struct job_group) groups;
    ARRAY(struct job_function) functions;
    ARRAY(struct job_call) calls;
    ARRAY(struct job_caller) callers;
    ARRAY(struct job_rank_tree) rank_trees;
    ARRAY(struct job_site) sites;
    ARRAY(struct job_wait) waits;
    ARRAY(struct job_link) links;
    ARRAY(struct job_thread) threads;
    ARRAY(struct job_counter) counters;
    ARRAY(struct job_track) tracks;
    ARRAY(struct job_stack) stacks;
    ARRAY(struct job_finding) findings;
    struct warnings warnings; /* each once, with the ranks that it concerns */
};

extern const struct schema job_schema;

/* An empty job, in which nothing is measured. NULL if memory ran out. */
struct job *job_create(void);
void job_destroy(struct job *job);

/* Up to this many ranks, a brief job keeps job.ranks. */
#define BRIEF_RANKS_MAX 64

/* Drop the tables that grow with the ranks. */
void job_abridge(struct job *job);

/* Check a decoded job's indices, lists and texts, so that it can be drawn. */
bool job_is_sound(const struct job *job);

/* Append a row in which nothing is measured to one of the tables above, as in
 * JOB_PUSH(job_finding, &job->findings). NULL if memory ran out. The job frees
 * the row's texts and lists.
 */
#define JOB_PUSH(type, table)                                                  \
    ((struct type *)schema_push(&type##_schema, (table)))

extern const struct schema ranklist_schema;
extern const struct schema job_rank_schema;
extern const struct schema job_node_schema;
extern const struct schema job_group_schema;
extern const struct schema job_line_schema;
extern const struct schema job_function_schema;
extern const struct schema job_call_schema;
extern const struct schema job_caller_schema;
extern const struct schema job_rank_tree_schema;
extern const struct schema job_site_schema;
extern const struct schema job_wait_schema;
extern const struct schema job_thread_schema;
extern const struct schema job_counter_schema;
extern const struct schema job_bin_schema;
extern const struct schema job_track_schema;
extern const struct schema job_stack_schema;
extern const struct schema evidence_schema;
extern const struct schema job_finding_schema;

#endif
