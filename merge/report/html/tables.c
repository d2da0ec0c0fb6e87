/* tables.c - the views that the page shows as sortable tables. */
#include <string.h>

#include "merge/report/html/data.h"
#include "merge/report/views/views.h"
#include "merge/report/words/phrase.h"

#define MOST_FRAMES 64
#define MOST_LINES 8
#define MOST_FUNCTIONS 1000

static const struct shown_view {
    const char *name;
    view_builder *build;
    size_t most_rows;
    bool by_extremes; /* rather than the first rows */
} shown_views[] = {
    {"ranks", view_ranks, 1024, true},
    {"nodes", view_nodes, 1024, true},
    {"functions", view_functions, MOST_FUNCTIONS, false},
    {"mpi", view_mpi, 300, false},
    {"waits", view_waits, 300, false},
    {"counters", view_counters, 200, false},
    {"stacks", view_stacks, 24, false},
};

/* Innermost first, since that end tells the most. */
static json_t *data_of_stack(const struct job *job, const struct stack *stack)
{
    json_t *names = json_array();
    size_t count = stack->frames.count;

    for (size_t i = 1; i <= count && i <= MOST_FRAMES; i++)
        names = json_with_item(
            names,
            data_of_text(
                phrase_function(job, stack->frames.items[count - i].function),
                DATA_NAME_WIDTH));
    return names;
}

static json_t *data_of_cell(struct table *table, const struct column *column,
                            const struct cell *cell)
{
    if (column_is_numeric(column))
        return json_of_number(cell->number);
    if (column->kind == KIND_STACK)
        return column->heading ? data_of_stack(table->job, cell->stack)
                               : json_null();
    if (column->kind == KIND_RANKS)
        return json_of_text(
            phrase_ranks(&table->pool, cell->ranks, DATA_RANKS_WIDTH));
    return data_of_text(cell->text, DATA_NAME_WIDTH);
}

static json_t *with_row(json_t *rows, struct table *table, size_t index)
{
    json_t *cells = json_array();

    ARRAY_EACH (column, &table->columns)
        cells = json_with_item(
            cells,
            data_of_cell(table, column,
                         table_cell(table, &table->rows.items[index], column)));
    return json_with_item(rows, cells);
}

static double useful_s(const struct table *table, size_t index)
{
    return table_find_cell(table, &table->rows.items[index], "useful_s")
        ->number;
}

/* The busiest and the idlest of each run of neighbours: a mean would hide the
 * one rank in a hundred that is at fault.
 */
static json_t *with_extremes(json_t *rows, struct table *table, size_t runs)
{
    for (size_t run = 0; run < runs; run++) {
        size_t first = run * table->rows.count / runs,
               end = (run + 1) * table->rows.count / runs;
        size_t busiest = first, idlest = end - 1;

        for (size_t i = first; i < end; i++) {
            busiest =
                useful_s(table, i) > useful_s(table, busiest) ? i : busiest;
            idlest = useful_s(table, i) < useful_s(table, idlest) ? i : idlest;
        }
        rows = with_row(rows, table, busiest < idlest ? busiest : idlest);
        if (busiest != idlest)
            rows = with_row(rows, table, busiest < idlest ? idlest : busiest);
    }
    return rows;
}

static json_t *data_of_columns(const struct table *table)
{
    static const char *const kinds[] = {
        [KIND_TEXT] = "text",     [KIND_NAME] = "name",
        [KIND_RANKS] = "ranks",   [KIND_STACK] = "stack",
        [KIND_INDEX] = "index",   [KIND_COUNT] = "count",
        [KIND_SECONDS] = "s",     [KIND_BYTES] = "bytes",
        [KIND_SHARE] = "share",   [KIND_AMOUNT] = "amount",
        [KIND_NANOSECONDS] = "ns"};
    json_t *columns = json_array();

    ARRAY_EACH (column, &table->columns)
        columns = json_with_item(
            columns, json_pack("{ss ss? ss ss?}", "key", column->key, "heading",
                               column->heading, "kind", kinds[column->kind],
                               "meaning", column->meaning));
    return columns;
}

static json_t *data_of_view(const struct job *job,
                            const struct shown_view *view)
{
    struct table table = {.job = job};
    json_t *rows = json_array(), *value;

    view->build(&table);
    if (view->by_extremes && table.rows.count > view->most_rows)
        rows = with_extremes(rows, &table, view->most_rows / 2);
    else
        for (size_t i = 0; i < table.rows.count && i < view->most_rows; i++)
            rows = with_row(rows, &table, i);
    value = json_pack("{so so sI so}", "columns", data_of_columns(&table),
                      "rows", rows, "total", (json_int_t)table.rows.count,
                      "whyEmpty", json_of_text(table.why_empty));
    if (table_clear(&table) == 0)
        return value;
    json_decref(value);
    return NULL;
}

/* The hot lines of each row of the table of functions. */
static json_t *data_of_lines(const struct job *job)
{
    json_t *functions = json_array();

    ARRAY_EACH (function, &job->functions) {
        json_t *lines;

        if (!(function->total.sum > 0) ||
            json_array_size(functions) == MOST_FUNCTIONS)
            continue;
        lines = json_array();
        for (size_t i = 0; i < function->lines.count && i < MOST_LINES; i++) {
            const struct job_line *line = &function->lines.items[i];

            lines = json_with_item(
                lines,
                json_pack("[o I o]",
                          data_of_text(line->file ? basename(line->file) : "?",
                                       DATA_NAME_WIDTH),
                          (json_int_t)line->line,
                          json_of_number(line->self / function->self.sum)));
        }
        functions = json_with_item(functions, lines);
    }
    return functions;
}

json_t *data_of_tables(const struct job *job)
{
    json_t *tables = json_pack("{so}", "lines", data_of_lines(job));

    for (size_t i = 0; i < COUNT_OF(shown_views); i++)
        tables = json_with(tables, shown_views[i].name,
                           data_of_view(job, &shown_views[i]));
    return tables;
}
