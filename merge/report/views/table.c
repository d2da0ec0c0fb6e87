/* table.c - rows and typed columns, which any format can write. */
#include <math.h>
#include <string.h>

#include "merge/report/views/table.h"
#include "merge/report/words/phrase.h"

void table_add_columns(struct table *table, const struct column *columns,
                       size_t count)
{
    struct column *added = ARRAY_GROW(&table->columns, count);

    if (added)
        memcpy(added, columns, count * sizeof(*columns));
    else
        table->pool.failed = true;
}

void table_add_row(struct table *table, struct row row,
                   const struct cell *cells, size_t count)
{
    struct cell *added;
    struct row *slot;

    if (table->pool.failed)
        return;
    row.first_cell = table->cells.count;
    added = ARRAY_GROW(&table->cells, table->columns.count);
    slot = added ? ARRAY_PUSH(&table->rows) : NULL;
    if (!slot) {
        table->pool.failed = true;
        return;
    }
    *slot = row;
    for (size_t i = 0; i < table->columns.count; i++)
        added[i] = i < count ? cells[i] : NUMBER(NAN);
}

const struct cell *table_find_cell(const struct table *table,
                                   const struct row *row, const char *key)
{
    const struct column *column = table->columns.items;

    while (strcmp(column->key, key) != 0)
        column++;
    return table_cell(table, row, column);
}

static const char *stack_text(struct pool *pool, const struct job *job,
                              const struct stack *stack)
{
    size_t size = 1;
    char *text, *end;

    ARRAY_EACH (frame, &stack->frames)
        size += strlen(phrase_function(job, frame->function)) + 1;
    text = end = pool_alloc(pool, size, 1);
    if (!text)
        return NULL;
    ARRAY_EACH (frame, &stack->frames) {
        if (end > text)
            *end++ = ';';
        end = stpcpy(end, phrase_function(job, frame->function));
    }
    return text[0] ? text : NULL;
}

const char *table_cell_text(struct pool *pool, const struct table *table,
                            const struct column *column,
                            const struct cell *cell)
{
    if (column->kind == KIND_STACK)
        return cell->stack ? stack_text(pool, table->job, cell->stack) : NULL;
    if (column->kind == KIND_RANKS)
        return cell->ranks && cell->ranks->ranges.count
                   ? phrase_ranks(pool, cell->ranks, 0)
                   : NULL;
    return cell->text;
}

int table_clear(struct table *table)
{
    ARRAY_CLEAR(&table->columns);
    ARRAY_CLEAR(&table->rows);
    ARRAY_CLEAR(&table->cells);
    return pool_clear(&table->pool);
}
