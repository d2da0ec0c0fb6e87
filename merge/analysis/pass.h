/* pass.h - what the parts that each build some tables have in common. */
#ifndef HPCPROF_PASS_H
#define HPCPROF_PASS_H

#include "merge/analysis/keys.h"
#include "merge/analysis/outline.h"
#include "merge/analysis/tables.h"
#include "merge/analysis/tally.h"

/* Executables that are told apart. Any more share the last place. */
#define PROGRAMS_MAX 64

#define NO_EVENT UINT32_MAX

/* What the efficiencies need of a rank beyond its row. */
struct rank_extra {
    struct span span;
    uint32_t program;
};

struct pass {
    struct tables_input input;
    struct job *job;
    struct reading *readings;
    struct outline outline;
    double scale; /* from the weights of samples to the tables' unit */
    size_t ranks[PROGRAMS_MAX];
    size_t sampled_ranks[PROGRAMS_MAX];
    ARRAY(struct rank_extra) extras; /* parallel to job.ranks */
    uint32_t *job_calls; /* for each call of the outline; 0 if it has no row */

    /* Of the rank being added. */
    struct crew crew;
    struct span span;
    uint64_t program; /* as a bit */
    uint32_t event;   /* as its samples name it, or NO_EVENT */
    bool on_cpu_only;
};

/* A part gets 'size' zeroed bytes as 'self'. Its functions may be NULL, and
 * fail only for lack of memory.
 */
struct part {
    size_t size;
    int (*add)(void *self, struct pass *pass, const struct rank *rank);
    int (*finish)(void *self, struct pass *pass);
    void (*clear)(void *self);
};

extern const struct part ranks_part;
extern const struct part efficiency_part;
extern const struct part groups_part;
extern const struct part nodes_part;
extern const struct part costs_part;
extern const struct part sites_part;
extern const struct part links_part;
extern const struct part threads_part;
extern const struct part counters_part;
extern const struct part timeline_part;
extern const struct part stacks_part;
extern const struct part trust_part;
extern const struct part notices_part;

/* Add the rank to job.rank_trees, once job.calls is made. */
int trees_add(const struct pass *pass, const struct rank *rank);

/* Whether a sample of the rank being added belongs in the tables. */
static inline bool pass_wants(const struct pass *pass,
                              const struct sample *sample)
{
    return sample->event == pass->event && pass->event != NO_EVENT &&
           !(pass->on_cpu_only && sample->state != SAMPLE_ON_CPU) &&
           crew_counts(&pass->crew, sample, pass->readings);
}

/* The sum of 'counts', such as pass.ranks, over the programs of a tally. */
static inline size_t population(const size_t counts[PROGRAMS_MAX],
                                const struct tally *tally)
{
    size_t sum = 0;

    for (uint64_t left = tally->programs; left; left &= left - 1)
        sum += counts[__builtin_ctzll(left)];
    return sum;
}

/* The row of the rank being added. */
static inline struct job_rank *pass_row(const struct pass *pass)
{
    return &pass->job->ranks.items[pass->job->ranks.count - 1];
}

#endif
