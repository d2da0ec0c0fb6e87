/* views.c - the list of views, and those that show whole jobs. */
#include <string.h>

#include "merge/report/views/views.h"
#include "merge/report/words/phrase.h"

static const struct view views[] = {
    {.name = "summary", .build = view_findings, .brief = true},
    {.name = "ranks", .build = view_ranks_and_counts},
    {.name = "functions", .build = view_functions, .brief = true},
    {.name = "tree", .build = view_tree, .brief = true},
    {.name = "callers", .build = view_callers, .brief = true},
    {.name = "mpi", .build = view_mpi, .brief = true},
    {.name = "waits", .build = view_waits, .brief = true},
    {.name = "matrix", .build = view_matrix},
    {.name = "threads", .build = view_threads},
    {.name = "counters", .build = view_counters, .brief = true},
    {.name = "timeline", .build = view_timeline, .brief = true},
    {.name = "stacks", .build = view_stacks, .brief = true},
};

const struct view *view_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (!name || strcmp(views[i].name, name) == 0)
            return &views[i];
    return NULL;
}

void view_findings(struct table *table)
{
    static const struct column columns[] = {
        {"kind", "kind", .kind = KIND_TEXT},
        {"ranks", "ranks", .kind = KIND_RANKS},
        {"cost_s", "cost", .kind = KIND_SECONDS, "in rank-seconds"},
        {"gain_s", "gain", .kind = KIND_SECONDS, "wall time that a cure saves"},
        {"function", "function", .kind = KIND_NAME},
        {"stack", .kind = KIND_STACK},
        {"text", .kind = KIND_TEXT},
        {"advice", .kind = KIND_TEXT},
    };

    table->title = "Findings";
    table->why_empty = "Nothing cost as much as 5% of the job's time.";
    TABLE_COLUMNS(table, columns);
    ARRAY_EACH (finding, &table->job->findings) {
        const struct cell cells[] = {
            TEXT(finding->kind),     RANKS(&finding->ranks),
            NUMBER(finding->cost_s), NUMBER(finding->gain_s),
            TEXT(finding->function), STACK(&finding->stack),
            TEXT(finding->text),     TEXT(finding->advice),
        };

        TABLE_ROW(table, cells);
    }
}

static void add_step(struct table *table, const struct job *job)
{
    const char *directory = phrase_directory(job);
    const struct job_finding *finding =
        job->findings.count ? job->findings.items : NULL;
    const struct cell cells[] = {
        TEXT(directory),
        TEXT(job->launch.id),
        TEXT(phrase_command(&table->pool, job)),
        NUMBER(job->launch.size),
        NUMBER(job->nodes.count),
        NUMBER(job->wall_s),
        NUMBER(job->efficiency.parallel),
        NUMBER(job->efficiency.load_balance),
        NUMBER(job->efficiency.communication),
        NUMBER(job->wasted_s),
        TEXT(job->state),
        TEXT(finding ? finding->kind : NULL),
        TEXT(finding ? finding->function : NULL),
    };

    TABLE_ROW(table, cells);
}

void view_steps(struct table *table, struct job *const *jobs, size_t count)
{
    static const struct column columns[] = {
        {"result", "result", .kind = KIND_NAME},
        {"launch_id", .kind = KIND_TEXT},
        {"command", .kind = KIND_TEXT},
        {"ranks", "ranks", .kind = KIND_COUNT},
        {"nodes", "nodes", .kind = KIND_COUNT, .spare = true},
        {"wall_s", "wall", .kind = KIND_SECONDS},
        {"parallel", "parallel", .kind = KIND_SHARE,
         "the share of the ranks' time that was useful"},
        {"load_balance", "balance", .kind = KIND_SHARE, .spare = true},
        {"communication", "comm", .kind = KIND_SHARE, .spare = true},
        {"wasted_s", "wasted", .kind = KIND_SECONDS, "in rank-seconds"},
        {"state", "state", .kind = KIND_TEXT},
        {"finding", "finding", .kind = KIND_TEXT, "the costliest one"},
        {"function", "function", .kind = KIND_NAME, .spare = true},
    };

    table->title = "Steps";
    TABLE_COLUMNS(table, columns);
    for (size_t i = 0; i < count; i++)
        add_step(table, jobs[i]);
}
