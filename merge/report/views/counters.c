/* counters.c - the views of what was counted, over the job and by rank. */
#include <math.h>
#include <string.h>

#include "merge/report/views/views.h"
#include "merge/report/words/quantity.h"

#define STAT_RANK_COLUMNS 4

double view_rank_count(const struct job_rank *rank, const char *name)
{
    ARRAY_EACH (counter, &rank->counters)
        if (counter->name && name && strcmp(counter->name, name) == 0)
            return counter->value;
    return NAN;
}

const char *view_counter_status(uint32_t status)
{
    static const char *const names[] = {
        [COUNTER_COUNTED] = "counted",
        [COUNTER_SCALED] = "scaled",
        [COUNTER_NOT_COUNTED] = "not counted",
        [COUNTER_NOT_SUPPORTED] = "not supported",
        [COUNTER_NOT_PERMITTED] = "not permitted",
    };

    return status < COUNT_OF(names) ? names[status] : "unknown";
}

static const char *remark(struct pool *pool, const struct job_counter *counter)
{
    const char *text = counter->per_node ? "per node" : "";

    if (counter->status == COUNTER_SCALED)
        text = pool_join(pool, text, ", ",
                         pool_printf(pool, "scaled from %s",
                                     quantity_share(pool, counter->coverage)));
    else if (counter->status != COUNTER_COUNTED)
        text =
            pool_join(pool, text, ", ", view_counter_status(counter->status));
    return text[0] ? text : NULL;
}

void view_counters(struct table *table)
{
    static const struct column columns[] = {
        {"name", "counter", .kind = KIND_NAME},
        {"unit", .kind = KIND_TEXT},
        {"sum", "all", .kind = KIND_AMOUNT},
        {"mean", "mean", .kind = KIND_AMOUNT},
        {"min", "min", .kind = KIND_AMOUNT},
        {"max", "max", .kind = KIND_AMOUNT},
        {"max_rank", "rank", .kind = KIND_INDEX, "the one with the max"},
        {"status", .kind = KIND_TEXT},
        {"coverage", .kind = KIND_SHARE},
        {"scope", .kind = KIND_TEXT},
        {"remark", "remark", .kind = KIND_TEXT},
        {"note", .kind = KIND_TEXT},
    };

    table->title = "Counters";
    table->why_empty = "Nothing was counted.";
    TABLE_COLUMNS(table, columns);
    ARRAY_EACH (counter, &table->job->counters) {
        const struct spread *value = &counter->value;
        bool has_rank = !counter->per_node && value->max > 0;
        const struct cell cells[] = {
            TEXT(counter->name),
            TEXT(counter->unit),
            AMOUNT(value->sum, counter->unit),
            AMOUNT(value->mean, counter->unit),
            AMOUNT(value->min, counter->unit),
            AMOUNT(value->max, counter->unit),
            NUMBER(has_rank ? (double)value->max_rank : NAN),
            TEXT(view_counter_status(counter->status)),
            NUMBER(counter->coverage),
            TEXT(counter->per_node ? "node" : "rank"),
            TEXT(remark(&table->pool, counter)),
            TEXT(counter->note),
        };

        TABLE_ROW(table, cells);
    }
}

/* With few ranks each has a column; with more, their spread takes its place. */
static bool shows_each_rank(const struct job *job)
{
    return job->ranks.count > 0 && job->ranks.count <= STAT_RANK_COLUMNS;
}

static void add_stat_columns(struct table *table)
{
    static const struct column first[] = {
        {"name", "", .kind = KIND_NAME},
        {"sum", "all", .kind = KIND_AMOUNT},
    };
    static const struct column spread[] = {
        {"mean", "mean", .kind = KIND_AMOUNT},
        {"min", "min", .kind = KIND_AMOUNT},
        {"max", "max", .kind = KIND_AMOUNT},
        {"max_rank", "rank", .kind = KIND_INDEX},
    };

    TABLE_COLUMNS(table, first);
    if (!shows_each_rank(table->job)) {
        TABLE_COLUMNS(table, spread);
        return;
    }
    ARRAY_EACH (rank, &table->job->ranks) {
        const char *name = pool_printf(&table->pool, "rank %u", rank->rank);
        const struct column column = {name, name, .kind = KIND_AMOUNT};

        table_add_columns(table, &column, 1);
    }
}

/* 'each' has the figures of the first ranks. */
static void add_stat_row(struct table *table, const char *name,
                         const char *unit, const struct spread *spread,
                         const double each[STAT_RANK_COLUMNS])
{
    struct cell cells[2 + STAT_RANK_COLUMNS] = {
        TEXT(name),
        AMOUNT(spread->sum, unit),
        AMOUNT(spread->mean, unit),
        AMOUNT(spread->min, unit),
        AMOUNT(spread->max, unit),
        NUMBER(each && spread->max > 0 ? (double)spread->max_rank : NAN),
    };

    for (size_t i = 0; shows_each_rank(table->job) && i < STAT_RANK_COLUMNS;
         i++)
        cells[2 + i] = AMOUNT(each ? each[i] : NAN, unit);
    if (!isnan(spread->sum))
        TABLE_ROW(table, cells);
}

static void add_stat_times(struct table *table)
{
    const struct job *job = table->job;
    const struct rank_spreads *over = &job->over_ranks;
    double wall[STAT_RANK_COLUMNS] = {0}, mpi[STAT_RANK_COLUMNS] = {0};
    double wait[STAT_RANK_COLUMNS] = {0}, memory[STAT_RANK_COLUMNS] = {0};

    for (size_t i = 0; i < job->ranks.count && i < STAT_RANK_COLUMNS; i++) {
        wall[i] = job->ranks.items[i].wall_s;
        mpi[i] = job->ranks.items[i].mpi_s;
        wait[i] = job->ranks.items[i].wait_s;
        memory[i] = quantity_of(job->ranks.items[i].peak_rss_bytes);
    }
    add_stat_row(table, "wall time", "s", &over->wall_s, wall);
    add_stat_row(table, "MPI time", "s", &over->mpi_s, mpi);
    add_stat_row(table, "MPI waiting", "s", &over->wait_s, wait);
    add_stat_row(table, "peak memory", "bytes", &over->peak_rss_bytes, memory);
}

static void add_stat_counter(struct table *table,
                             const struct job_counter *counter)
{
    const struct job *job = table->job;
    const char *name = counter->name ? counter->name : "";
    double each[STAT_RANK_COLUMNS] = {0};

    for (size_t i = 0; i < job->ranks.count && i < STAT_RANK_COLUMNS; i++)
        each[i] = view_rank_count(&job->ranks.items[i], name);
    if (counter->status == COUNTER_SCALED)
        name = pool_printf(&table->pool, "%s (scaled, %s)", name,
                           quantity_share(&table->pool, counter->coverage));
    add_stat_row(table, name, counter->unit, &counter->value,
                 counter->per_node ? NULL : each);
}

/* Plugins count every interface and device, whether the job used it or not. */
static bool is_idle_plugin(const struct job_counter *counter)
{
    return counter->value.sum == 0 && counter->name &&
           strchr(counter->name, '.') &&
           (counter->per_node || strncmp(counter->name, "io.", 3) == 0);
}

void view_stat(struct table *table)
{
    table->why_empty = "Nothing was counted.";
    add_stat_columns(table);
    add_stat_times(table);
    ARRAY_EACH (counter, &table->job->counters)
        if (!is_idle_plugin(counter))
            add_stat_counter(table, counter);
}
