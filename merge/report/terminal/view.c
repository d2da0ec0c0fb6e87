/* view.c - the views other than the summary, as text. */
#include <math.h>
#include <string.h>

#include "merge/report/terminal/terminal.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/quantity.h"

#define RANKS_WIDTH 40
#define FRAME_INDENT 4

static void print_stack_title(struct screen *screen, const struct table *table,
                              const struct row *row)
{
    struct pool *pool = &screen->pool;
    const struct ranklist *ranks = table_find_cell(table, row, "ranks")->ranks;
    const char *call = table_find_cell(table, row, "in_mpi")->text;
    double age_s = table_find_cell(table, row, "age_s")->number;
    size_t count = ranklist_count(ranks);
    const char *title = phrase_ranks(pool, ranks, RANKS_WIDTH);

    title = count == 1
                ? pool_printf(pool, "rank %s", title)
                : pool_printf(pool, "%s (%s)",
                              quantity_plural(pool, count, "rank"), title);
    if (call)
        title = pool_printf(pool, "%s in %s", title, call);
    if (age_s >= 0.1)
        title = pool_printf(pool, "%s" SCREEN_SEPARATOR "seen up to %s ago",
                            title, quantity_seconds(pool, age_s));
    screen_paragraph(screen, STYLE_BOLD, title, 0);
}

/* Innermost first, as debuggers do. */
static void print_stack(struct screen *screen, const struct table *table,
                        const struct row *row)
{
    const struct stack *stack = table_find_cell(table, row, "stack")->stack;
    const char *placed = table_find_cell(table, row, "function")->text;
    const char *line = phrase_line(
        &screen->pool, table_find_cell(table, row, "file")->text,
        (uint32_t)fmax(table_find_cell(table, row, "line")->number, 0));

    print_stack_title(screen, table, row);
    for (size_t i = stack->frames.count; i-- > 0;) {
        const char *name =
            phrase_function(table->job, stack->frames.items[i].function);

        screen_move(screen, FRAME_INDENT);
        screen_put(screen, STYLE_PLAIN,
                   screen_name(screen, name, screen->width - FRAME_INDENT));
        if (line && placed && strcmp(name, placed) == 0) {
            screen_move(screen, screen->column + 2);
            screen_put(screen, STYLE_FAINT, line);
            line = NULL;
        }
        screen_end_line(screen);
    }
    if (!stack->frames.count) {
        screen_move(screen, FRAME_INDENT);
        screen_paragraph(screen, STYLE_FAINT, "no stack was taken", 0);
    }
}

static void print_stacks(struct screen *screen, const struct table *table)
{
    screen_paragraph(
        screen, STYLE_LABEL,
        pool_printf(&screen->pool, "%s, innermost call first", table->title),
        0);
    ARRAY_EACH (row, &table->rows) {
        print_stack(screen, table, row);
        screen_end_line(screen);
    }
}

static void print_counter_notes(struct screen *screen, const struct job *job)
{
    ARRAY_EACH (counter, &job->counters)
        if (counter->name && counter->note)
            screen_entry(screen, "Note",
                         pool_printf(&screen->pool, "%s: %s", counter->name,
                                     counter->note),
                         0);
}

void print_view(struct screen *screen, const char *name,
                const struct table *table, bool sorted)
{
    const struct job *job = table->job;

    print_heading(screen, job);
    screen_end_line(screen);
    if (table->rows.count && strcmp(name, "stacks") == 0)
        print_stacks(screen, table);
    else if (table->rows.count && strcmp(name, "timeline") == 0 && !sorted)
        print_timeline(screen, job);
    else
        print_table(screen, table);
    if (strcmp(name, "counters") == 0)
        print_counter_notes(screen, job);
    if (job->missing.ranges.count)
        screen_entry(screen, "Missing",
                     pool_printf(&screen->pool, "no data from ranks %s",
                                 phrase_ranks(&screen->pool, &job->missing,
                                              RANKS_WIDTH)),
                     0);
    print_warnings(screen, job, 0, 0);
}
