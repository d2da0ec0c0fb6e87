/* functions.c - the views of sampled stacks: flat, top down and bottom up. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "merge/report/views/views.h"
#include "merge/report/words/phrase.h"

#define MINOR_FUNCTION_SHARE 0.001
#define MINOR_CALL_SHARE 0.005

#define SELF "in the function itself"
#define TOTAL "in it and in all that it calls"

double view_sampled_total(const struct job *job)
{
    double total = 0;

    ARRAY_EACH (function, &job->functions)
        if (function->self.sum > 0)
            total += function->self.sum;
    return total;
}

/* Columns are described for time. For an event they count instead. */
static void describe(struct table *table, const char *title,
                     const struct column *columns, size_t count)
{
    const char *event = table->job->event;
    bool is_clock = strcmp(phrase_sampled_unit(table->job), "ns") == 0;

    table->title =
        pool_printf(&table->pool, "%s, by %s", title, event ? event : "time");
    table->why_empty = phrase_no_samples(&table->pool, table->job);
    table_add_columns(table, columns, count);
    ARRAY_EACH (column, &table->columns)
        if (job_is_one_rank(table->job) &&
            (strstr(column->key, "_min") || strstr(column->key, "_max")))
            column->heading = NULL;
    ARRAY_EACH (column, &table->columns)
        if (event && column->kind == KIND_SECONDS) {
            column->kind = is_clock ? KIND_NANOSECONDS : KIND_COUNT;
            column->key =
                pool_printf(&table->pool, "%.*s_count",
                            (int)strlen(column->key) - 2, column->key);
        }
}

static double max_rank(const struct spread *spread)
{
    return spread->max > 0 ? (double)spread->max_rank : NAN;
}

static const struct column function_columns[] = {
    {"self_share", "self%", .kind = KIND_SHARE, "of all ranks' samples"},
    {"self_s", "self", .kind = KIND_SECONDS, SELF ", as a mean over ranks"},
    {"self_min_s", "min", .kind = KIND_SECONDS},
    {"self_max_s", "max", .kind = KIND_SECONDS},
    {"self_max_rank", "rank", .kind = KIND_INDEX, "the one with the max"},
    {"self_error_s", .kind = KIND_SECONDS},
    {"self_sum_s", .kind = KIND_SECONDS},
    {"off_cpu_share", "asleep", .kind = KIND_SHARE, "the part of self",
     .spare = true},
    {"total_s", "total", .kind = KIND_SECONDS, TOTAL},
    {"total_min_s", .kind = KIND_SECONDS},
    {"total_max_s", .kind = KIND_SECONDS},
    {"total_max_rank", .kind = KIND_INDEX},
    {"module", "module", .kind = KIND_TEXT, .spare = true},
    {"name", "function", .kind = KIND_NAME},
};

void view_functions(struct table *table)
{
    double whole = view_sampled_total(table->job);

    describe(table, "Functions", function_columns, COUNT_OF(function_columns));
    ARRAY_EACH (function, &table->job->functions) {
        const struct spread *self = &function->self, *total = &function->total;
        struct row row = {.minor = total->sum < MINOR_FUNCTION_SHARE * whole};
        const struct cell cells[] = {
            NUMBER(self->sum / whole),
            NUMBER(self->mean),
            NUMBER(self->min),
            NUMBER(self->max),
            NUMBER(max_rank(self)),
            NUMBER(function->self_error),
            NUMBER(self->sum),
            NUMBER(function->self_off_cpu / self->sum),
            NUMBER(total->mean),
            NUMBER(total->min),
            NUMBER(total->max),
            NUMBER(max_rank(total)),
            TEXT(function->module),
            TEXT(function->name),
        };

        if (total->sum > 0)
            table_add_row(table, row, cells, COUNT_OF(cells));
    }
}

static const struct column tree_columns[] = {
    {"depth", .kind = KIND_INDEX},
    {"total_share", "total%", .kind = KIND_SHARE, "of all ranks' samples"},
    {"total_s", "total", .kind = KIND_SECONDS, TOTAL ", as a mean over ranks"},
    {"total_min_s", "min", .kind = KIND_SECONDS, .spare = true},
    {"total_max_s", "max", .kind = KIND_SECONDS},
    {"total_max_rank", "rank", .kind = KIND_INDEX, "the one with the max"},
    {"self_share", "self%", .kind = KIND_SHARE, SELF},
    {"self_sum_s", .kind = KIND_SECONDS},
    {"name", "function", .kind = KIND_NAME},
};

void view_tree(struct table *table)
{
    double whole = view_sampled_total(table->job);

    describe(table, "Call tree", tree_columns, COUNT_OF(tree_columns));
    ARRAY_EACH (call, &table->job->calls) {
        struct row row = {.depth = call->depth - 1,
                          .minor = call->total.sum < MINOR_CALL_SHARE * whole};
        const struct cell cells[] = {
            NUMBER(row.depth),
            NUMBER(call->total.sum / whole),
            NUMBER(call->total.mean),
            NUMBER(call->total.min),
            NUMBER(call->total.max),
            NUMBER(max_rank(&call->total)),
            NUMBER(call->self / whole),
            NUMBER(call->self),
            TEXT(phrase_function(table->job, call->function)),
        };

        if (call->depth > 0)
            table_add_row(table, row, cells, COUNT_OF(cells));
    }
}

/* Functions are listed costliest first, so their indices order them. */
static int compare_callers(const void *left, const void *right)
{
    const struct job_caller *a = left, *b = right;

    if (a->function != b->function)
        return a->function < b->function ? -1 : 1;
    if (a->self != b->self)
        return a->self > b->self ? -1 : 1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return (a->caller > b->caller) - (a->caller < b->caller);
}

static void add_caller(struct table *table, const struct job_caller *caller,
                       double whole)
{
    const struct job *job = table->job;
    const struct job_function *function =
        &job->functions.items[caller->function];
    struct row row = {.minor = caller->total < MINOR_FUNCTION_SHARE * whole};
    const struct cell cells[] = {
        NUMBER(caller->self),
        NUMBER(caller->total),
        NUMBER(fmin(caller->total / function->total.sum, 1)),
        TEXT(function->name),
        TEXT(phrase_function(job, caller->caller)),
    };

    table_add_row(table, row, cells, COUNT_OF(cells));
}

void view_callers(struct table *table)
{
    static const struct column columns[] = {
        {"self_s", "self", .kind = KIND_SECONDS, SELF ", summed over ranks"},
        {"total_s", "total", .kind = KIND_SECONDS, TOTAL},
        {"share", "share", .kind = KIND_SHARE,
         "this caller's part of the function's total"},
        {"name", "function", .kind = KIND_NAME},
        {"caller", "caller", .kind = KIND_NAME},
    };
    const struct job *job = table->job;
    size_t count = job->callers.count;
    struct job_caller *sorted =
        pool_alloc(&table->pool, count, sizeof(*sorted));
    double whole = view_sampled_total(job);

    describe(table, "Callers", columns, COUNT_OF(columns));
    if (!sorted || !count)
        return;
    memcpy(sorted, job->callers.items, count * sizeof(*sorted));
    qsort(sorted, count, sizeof(*sorted), compare_callers);
    for (size_t i = 0; i < count; i++)
        if (sorted[i].function < job->functions.count)
            add_caller(table, &sorted[i], whole);
}
