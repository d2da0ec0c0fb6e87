/* table.h - rows and typed columns, which any format can write. */
#ifndef HPCPROF_REPORT_TABLE_H
#define HPCPROF_REPORT_TABLE_H

#include "merge/analysis/job.h"
#include "merge/report/words/pool.h"

enum column_kind {
    KIND_TEXT,
    KIND_NAME,  /* of a function: text that can be shortened with care */
    KIND_RANKS, /* cell.ranks */
    KIND_STACK, /* cell.stack */
    KIND_INDEX, /* a number that names something; those below measure */
    KIND_COUNT,
    KIND_SECONDS,
    KIND_NANOSECONDS,
    KIND_BYTES,
    KIND_SHARE,
    KIND_AMOUNT, /* in the unit that cell.text names */
};

struct column {
    const char *key;     /* in JSON and CSV, and for --sort */
    const char *heading; /* for people; NULL keeps it to JSON and CSV */
    bool spare;          /* a narrow terminal can do without it */
    enum column_kind kind;
    const char *meaning; /* shown below the table; may be NULL */
};

/* NAN or NULL where nothing was measured. Pointers are borrowed. */
struct cell {
    double number;
    union {
        const char *text;
        const struct ranklist *ranks;
        const struct stack *stack;
    };
};

#define NUMBER(value) ((struct cell){.number = (value)})
#define TEXT(value) ((struct cell){.text = (value)})
#define RANKS(value) ((struct cell){.ranks = (value)})
#define STACK(value) ((struct cell){.stack = (value)})
#define AMOUNT(value, unit) ((struct cell){.number = (value), .text = (unit)})

struct row {
    size_t first_cell;
    uint32_t depth; /* in a tree, whose rows are in depth-first order */
    bool minor;     /* too small to be worth a terminal's line */
};

/* Set 'job' and zero the rest. Running out of memory shows in pool.failed. */
struct table {
    const struct job *job;
    const char *title;
    const char *why_empty; /* a sentence, for when there are no rows */
    ARRAY(struct column) columns;
    ARRAY(struct row) rows;
    ARRAY(struct cell) cells;
    struct pool pool;
};

void table_add_columns(struct table *table, const struct column *columns,
                       size_t count);

/* Start a row, once all columns are there, and give it its first cells. */
void table_add_row(struct table *table, struct row row,
                   const struct cell *cells, size_t count);

#define TABLE_COLUMNS(table, columns)                                          \
    table_add_columns(table, columns, COUNT_OF(columns))
#define TABLE_ROW(table, cells)                                                \
    table_add_row(table, (struct row){0}, cells, COUNT_OF(cells))

static inline struct cell *table_cell(const struct table *table,
                                      const struct row *row,
                                      const struct column *column)
{
    return &table->cells
                .items[row->first_cell + (column - table->columns.items)];
}

/* The table must have a column with this key. */
const struct cell *table_find_cell(const struct table *table,
                                   const struct row *row, const char *key);

static inline bool column_is_numeric(const struct column *column)
{
    return column->kind >= KIND_INDEX;
}

/* Sort by the column with this key or heading: measures fall, names and ranks
 * rise, the unmeasured come last, and equal rows keep their order. A tree
 * stays a tree.
 */
int table_sort(struct table *table, const char *key, struct error *err);

/* A cell that is not numeric, in full and not cleaned; NULL if it is empty. */
const char *table_cell_text(struct pool *pool, const struct table *table,
                            const struct column *column,
                            const struct cell *cell);

/* Returns -1 if memory had run out at any point. */
int table_clear(struct table *table);

#endif
