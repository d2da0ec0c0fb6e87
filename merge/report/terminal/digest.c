/* digest.c - the summary's short tables. */
#include <math.h>

#include "merge/report/terminal/terminal.h"
#include "merge/report/views/views.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/quantity.h"

#define TOP_FUNCTION_SHARE 0.01

/* An MPI call is a wait whether it spins or sleeps. */
static const char *top_name(struct pool *pool,
                            const struct job_function *function)
{
    if (function->in_mpi || !(function->self_off_cpu > function->self.sum / 2))
        return function->name;
    return pool_printf(pool, "%s [asleep]", function->name);
}

void print_top_functions(struct screen *screen, const struct job *job,
                         size_t most_rows, size_t most_lines)
{
    static const struct column columns[] = {
        {"share", "self%", .kind = KIND_SHARE},
        {"mean", "mean", .kind = KIND_AMOUNT},
        {"max", "max", .kind = KIND_AMOUNT},
        {"rank", "rank", .kind = KIND_INDEX},
    };
    struct column name = {"name", "top functions, by their own time",
                          .kind = KIND_NAME};
    const char *unit = phrase_sampled_unit(job);
    bool alone = job_is_one_rank(job);
    double whole = view_sampled_total(job);
    struct table table = {.job = job};

    if (job->event)
        name.heading =
            pool_printf(&table.pool, "top functions, by %s", job->event);
    TABLE_COLUMNS(&table, columns);
    table_add_columns(&table, &name, 1);
    ARRAY_EACH (function, &job->functions) {
        const struct spread *self = &function->self;
        const struct cell cells[] = {
            NUMBER(self->sum / whole), AMOUNT(self->mean, unit),
            AMOUNT(alone ? NAN : self->max, unit),
            NUMBER(alone ? NAN : (double)self->max_rank),
            TEXT(top_name(&table.pool, function))};

        if (table.rows.count < most_rows && self->sum > 0 &&
            (!table.rows.count || self->sum >= TOP_FUNCTION_SHARE * whole))
            TABLE_ROW(&table, cells);
    }
    if (table.rows.count)
        print_grid(screen, &table, 0);
    else
        screen_paragraph(screen, STYLE_PLAIN,
                         phrase_no_samples(&screen->pool, job), most_lines);
    screen->pool.failed |= table_clear(&table) < 0;
}

void print_stat(struct screen *screen, const struct job *job, size_t most_rows,
                size_t most_lines)
{
    struct table table = {.job = job};
    const char *absent = "";

    view_stat(&table);
    print_grid(screen, &table, most_rows);
    if (table.rows.count > most_rows)
        screen_paragraph(screen, STYLE_FAINT,
                         pool_printf(&screen->pool,
                                     "and %zu more in --view counters",
                                     table.rows.count - most_rows),
                         1);
    ARRAY_EACH (counter, &job->counters)
        if (counter->name && counter->status > COUNTER_SCALED)
            absent =
                pool_join(&screen->pool, absent, SCREEN_SEPARATOR,
                          pool_printf(&screen->pool, "%s %s", counter->name,
                                      view_counter_status(counter->status)));
    if (absent[0])
        screen_paragraph(screen, STYLE_FAINT, absent, most_lines);
    screen->pool.failed |= table_clear(&table) < 0;
}

void print_processes(struct screen *screen, const struct job *job,
                     size_t most_rows)
{
    static const struct column columns[] = {
        {"cpu_s", "cpu", .kind = KIND_SECONDS},
        {"mpi_s", "in MPI", .kind = KIND_SECONDS},
        {"rss_bytes", "memory", .kind = KIND_BYTES},
        {"rank", "--rank", .kind = KIND_INDEX},
        {"label", "busiest processes", .kind = KIND_TEXT},
    };
    struct table table = {.job = job};

    TABLE_COLUMNS(&table, columns);
    ARRAY_EACH (rank, &job->ranks) {
        const struct cell cells[] = {
            NUMBER(rank->cpu_s), NUMBER(rank->mpi_s),
            NUMBER(quantity_of(rank->peak_rss_bytes)), NUMBER(rank->rank),
            TEXT(rank->label ? rank->label : rank->program)};

        TABLE_ROW(&table, cells);
    }
    if (table_sort(&table, "cpu_s", NULL) == 0)
        print_grid(screen, &table, most_rows);
    screen->pool.failed |= table_clear(&table) < 0;
}
