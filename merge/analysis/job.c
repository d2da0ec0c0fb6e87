/* job.c - the tables' defaults and stored form. */
#include "merge/analysis/job.h"

#include <stdlib.h>

#define SELF struct rank_range
static const struct schema rank_range_schema =
    SCHEMA(FIELD(U32, first), FIELD(U32, last));
#undef SELF

#define SELF struct ranklist
const struct schema ranklist_schema =
    SCHEMA(NESTED(ARRAY, ranges, &rank_range_schema));
#undef SELF

#define SELF struct spread
static const struct schema spread_schema =
    SCHEMA(FIELD(REAL, min), FIELD(REAL, mean), FIELD(REAL, max),
           FIELD(REAL, sum), FIELD(U32, max_rank));
#undef SELF

#define SELF struct stack_entry
static const struct schema stack_entry_schema = SCHEMA(FIELD(U32, function));
#undef SELF

#define SELF struct stack
static const struct schema stack_schema =
    SCHEMA(NESTED(ARRAY, frames, &stack_entry_schema));
#undef SELF

#define SELF struct source_place
static const struct schema source_place_schema =
    SCHEMA(FIELD(TEXT, function), FIELD(TEXT, file), FIELD(U32, line));
#undef SELF

#define SELF struct job_rank
const struct schema job_rank_schema = SCHEMA(
    FIELD(U32, rank), FIELD(U32, node), FIELD(TEXT, program),
    FIELD(TEXT, label), FIELD(REAL, wall_s), FIELD(REAL, cpu_s),
    FIELD(REAL, off_cpu_s), FIELD(REAL, runqueue_s),
    FIELD(MEASURE, peak_rss_bytes), FIELD(MEASURE, samples),
    FIELD(MEASURE, complete_stacks), FIELD(REAL, useful_s), FIELD(REAL, mpi_s),
    FIELD(REAL, wait_s), FIELD(REAL, wait_error_s), FIELD(REAL, unclassified_s),
    FIELD(REAL, transfer_s), FIELD(REAL, caused_wait_s),
    NESTED(STRUCT, placement, &placement_schema),
    NESTED(ARRAY, counters, &counter_schema), FIELD(MEASURE, exit_code),
    FIELD(MEASURE, signal), FIELD(TEXT, in_mpi), FIELD(U32, last_stack));
#undef SELF

#define SELF struct job_node
const struct schema job_node_schema = SCHEMA(
    NESTED(STRUCT, node, &node_schema), NESTED(STRUCT, ranks, &ranklist_schema),
    FIELD(MEASURE, peak_rss_bytes), FIELD(REAL, useful_s), FIELD(REAL, mpi_s),
    FIELD(REAL, wait_s), FIELD(REAL, transfer_s));
#undef SELF

#define SELF struct job_group
const struct schema job_group_schema =
    SCHEMA(NESTED(STRUCT, ranks, &ranklist_schema), FIELD(REAL, wall_s),
           FIELD(REAL, useful_s), FIELD(REAL, mpi_s), FIELD(REAL, wait_s),
           FIELD(REAL, transfer_s));
#undef SELF

#define SELF struct job_line
const struct schema job_line_schema =
    SCHEMA(FIELD(TEXT, file), FIELD(U32, line), FIELD(REAL, self));
#undef SELF

#define SELF struct job_function
const struct schema job_function_schema = SCHEMA(
    FIELD(TEXT, name), FIELD(TEXT, module),
    NESTED(STRUCT, self, &spread_schema), NESTED(STRUCT, total, &spread_schema),
    FIELD(REAL, self_off_cpu), FIELD(REAL, self_error), FIELD(BOOL, in_mpi),
    NESTED(ARRAY, lines, &job_line_schema));
#undef SELF

#define SELF struct job_call
const struct schema job_call_schema =
    SCHEMA(FIELD(U32, parent), FIELD(U32, depth), FIELD(U32, function),
           FIELD(REAL, self), FIELD(REAL, self_off_cpu),
           NESTED(STRUCT, total, &spread_schema));
#undef SELF

#define SELF struct job_caller
const struct schema job_caller_schema =
    SCHEMA(FIELD(U32, function), FIELD(U32, caller), FIELD(REAL, self),
           FIELD(REAL, total));
#undef SELF

#define SELF struct call_share
static const struct schema call_share_schema =
    SCHEMA(FIELD(U32, call), FIELD(REAL, self), FIELD(REAL, self_off_cpu));
#undef SELF

#define SELF struct job_rank_tree
const struct schema job_rank_tree_schema =
    SCHEMA(FIELD(U32, rank), NESTED(ARRAY, shares, &call_share_schema));
#undef SELF

#define SELF struct job_site
const struct schema job_site_schema =
    SCHEMA(FIELD(TEXT, call), NESTED(STRUCT, site, &source_place_schema),
           NESTED(STRUCT, context, &stack_schema), FIELD(U64, calls),
           FIELD(U64, sent_bytes), NESTED(STRUCT, time_s, &spread_schema),
           FIELD(REAL, wait_s), FIELD(REAL, unclassified_s));
#undef SELF

#define SELF struct job_wait
const struct schema job_wait_schema = SCHEMA(
    FIELD(U32, site), FIELD(U32, kind),
    NESTED(STRUCT, waiters, &ranklist_schema),
    NESTED(STRUCT, causes, &ranklist_schema), FIELD(TEXT, cause_function),
    FIELD(REAL, wait_s), FIELD(REAL, error_s));
#undef SELF

#define SELF struct job_link
static const struct schema job_link_schema =
    SCHEMA(FIELD(U32, from), FIELD(U32, to), FIELD(U64, messages),
           FIELD(U64, sent_bytes));
#undef SELF

#define SELF struct job_thread
const struct schema job_thread_schema =
    SCHEMA(FIELD(U32, rank), FIELD(TEXT, name), FIELD(I32, tid),
           FIELD(TEXT, role), FIELD(REAL, wall_s), FIELD(REAL, cpu_s),
           FIELD(REAL, useful_s), FIELD(REAL, idle_s), FIELD(REAL, mpi_s),
           FIELD(REAL, off_cpu_s), FIELD(REAL, runqueue_s));
#undef SELF

#define SELF struct job_counter
const struct schema job_counter_schema =
    SCHEMA(FIELD(TEXT, name), FIELD(TEXT, unit), FIELD(U32, status),
           FIELD(REAL, coverage), NESTED(STRUCT, value, &spread_schema),
           FIELD(BOOL, per_node), FIELD(BOOL, is_ratio), FIELD(BOOL, sampled),
           FIELD(TEXT, note));
#undef SELF

#define SELF struct job_bin
const struct schema job_bin_schema = SCHEMA(
    FIELD(REAL, cpu_share), FIELD(REAL, mpi_share), FIELD(REAL, rss_bytes));
#undef SELF

#define SELF struct job_track
const struct schema job_track_schema =
    SCHEMA(NESTED(STRUCT, ranks, &ranklist_schema),
           NESTED(ARRAY, bins, &job_bin_schema));
#undef SELF

#define SELF struct job_stack
const struct schema job_stack_schema =
    SCHEMA(NESTED(STRUCT, ranks, &ranklist_schema),
           NESTED(STRUCT, stack, &stack_schema),
           NESTED(STRUCT, place, &source_place_schema), FIELD(TEXT, in_mpi),
           FIELD(REAL, age_s));
#undef SELF

#define SELF struct evidence
const struct schema evidence_schema =
    SCHEMA(FIELD(TEXT, label), FIELD(TEXT, text));
#undef SELF

#define SELF struct job_finding
const struct schema job_finding_schema =
    SCHEMA(FIELD(TEXT, kind), NESTED(STRUCT, ranks, &ranklist_schema),
           FIELD(TEXT, function), NESTED(STRUCT, stack, &stack_schema),
           FIELD(REAL, cost_s), FIELD(REAL, gain_s), FIELD(TEXT, text),
           FIELD(TEXT, advice), NESTED(ARRAY, evidence, &evidence_schema));
#undef SELF

#define SELF struct efficiency
static const struct schema efficiency_schema =
    SCHEMA(FIELD(REAL, parallel), FIELD(REAL, load_balance),
           FIELD(REAL, communication), FIELD(REAL, serialisation),
           FIELD(REAL, transfer));
#undef SELF

#define SELF struct rank_spreads
static const struct schema rank_spreads_schema =
    SCHEMA(NESTED(STRUCT, wall_s, &spread_schema),
           NESTED(STRUCT, cpu_s, &spread_schema),
           NESTED(STRUCT, useful_s, &spread_schema),
           NESTED(STRUCT, mpi_s, &spread_schema),
           NESTED(STRUCT, wait_s, &spread_schema),
           NESTED(STRUCT, peak_rss_bytes, &spread_schema));
#undef SELF

#define SELF struct trust
static const struct schema trust_schema =
    SCHEMA(FIELD(MEASURE, samples), FIELD(MEASURE, complete_stacks),
           FIELD(MEASURE, lost_samples), FIELD(REAL, sampling_error),
           FIELD(REAL, core_share), FIELD(REAL, cost_share),
           FIELD(TEXT, no_samples_why));
#undef SELF

#define SELF struct job
const struct schema job_schema =
    SCHEMA(FIELD(TEXT, directory), NESTED(STRUCT, launch, &launch_schema),
           NESTED(STRUCT, selected, &ranklist_schema),
           NESTED(STRUCT, missing, &ranklist_schema), FIELD(TEXT, event),
           FIELD(TEXT, state), FIELD(TEXT, end_reason), FIELD(TEXT, mpi_source),
           FIELD(TEXT, verdict), FIELD(MEASURE, start_unix_ns),
           FIELD(REAL, wall_s), FIELD(REAL, window_s), FIELD(REAL, wasted_s),
           FIELD(REAL, bin_s), FIELD(MEASURE, advised_memory_bytes),
           NESTED(STRUCT, efficiency, &efficiency_schema),
           NESTED(STRUCT, trust, &trust_schema),
           NESTED(STRUCT, over_ranks, &rank_spreads_schema),
           NESTED(ARRAY, ranks, &job_rank_schema),
           NESTED(ARRAY, nodes, &job_node_schema),
           NESTED(ARRAY, groups, &job_group_schema),
           NESTED(ARRAY, functions, &job_function_schema),
           NESTED(ARRAY, calls, &job_call_schema),
           NESTED(ARRAY, callers, &job_caller_schema),
           NESTED(ARRAY, rank_trees, &job_rank_tree_schema),
           NESTED(ARRAY, sites, &job_site_schema),
           NESTED(ARRAY, waits, &job_wait_schema),
           NESTED(ARRAY, links, &job_link_schema),
           NESTED(ARRAY, threads, &job_thread_schema),
           NESTED(ARRAY, counters, &job_counter_schema),
           NESTED(ARRAY, tracks, &job_track_schema),
           NESTED(ARRAY, stacks, &job_stack_schema),
           NESTED(ARRAY, findings, &job_finding_schema),
           NESTED(STRUCT, warnings, &warnings_schema));
#undef SELF

struct job *job_create(void)
{
    struct job *job = malloc(sizeof(*job));

    if (job)
        schema_init(&job_schema, job);
    return job;
}

void job_destroy(struct job *job)
{
    if (job)
        schema_clear(&job_schema, job);
    free(job);
}

static void drop(const struct schema *schema, void *table)
{
    struct array *rows = table;

    for (size_t i = 0; i < rows->count; i++)
        schema_clear(schema, schema_item(schema, rows, i));
    array_clear(rows);
}

void job_abridge(struct job *job)
{
    if (job->ranks.count <= BRIEF_RANKS_MAX)
        return;
    drop(&job_rank_schema, &job->ranks);
    drop(&job_link_schema, &job->links);
    drop(&job_thread_schema, &job->threads);
}
