/* views.h - each view of a job, as a table.
 *
 * A builder fills an empty table from table.job, which must outlive it.
 */
#ifndef HPCPROF_REPORT_VIEWS_H
#define HPCPROF_REPORT_VIEWS_H

#include "merge/report/views/table.h"

typedef void view_builder(struct table *table);

view_builder view_findings, view_ranks, view_nodes, view_threads, view_stacks,
    view_timeline, view_functions, view_tree, view_callers, view_mpi,
    view_waits, view_matrix, view_counters, view_stat, view_ranks_and_counts;

struct view {
    const char *name;
    view_builder *build;
    bool brief; /* a brief job has all that it shows */
};

/* NULL names the summary, whose table is the findings. NULL if unknown. */
const struct view *view_find(const char *name);

/* One row for each of several jobs. */
void view_steps(struct table *table, struct job *const *jobs, size_t count);

/* The sum of all functions' own time or events: what shares are taken of. */
double view_sampled_total(const struct job *job);

const char *view_host(const struct job *job, const struct job_rank *rank);
double view_rank_count(const struct job_rank *rank, const char *name);
const char *view_counter_status(uint32_t status);

#endif
