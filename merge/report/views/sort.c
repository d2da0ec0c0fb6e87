/* sort.c - ordering a table's rows by one column. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "merge/report/views/table.h"

struct entry {
    struct row row;
    size_t position;
    size_t parent; /* 1 + its position, or 0 for the outermost rows */
    double number; /* rising */
    const char *text;
};

static const struct column *find_column(const struct table *table,
                                        const char *key)
{
    ARRAY_EACH (column, &table->columns)
        if (strcasecmp(column->key, key) == 0)
            return column;
    ARRAY_EACH (column, &table->columns)
        if (column->heading && strcasecmp(column->heading, key) == 0)
            return column;
    ARRAY_EACH (column, &table->columns)
        if (column->kind == KIND_NAME && strcasecmp(key, "name") == 0)
            return column;
    return NULL;
}

static int refuse(struct table *table, const char *key, struct error *err)
{
    const char *keys = "";

    ARRAY_EACH (column, &table->columns)
        keys = pool_join(&table->pool, keys, ", ", column->key);
    return error_set(err, "--sort: this view has no column '%s'; it has %s",
                     key, keys);
}

static void read_key(struct entry *entry, struct table *table,
                     const struct column *column)
{
    const struct cell *cell = table_cell(table, &entry->row, column);

    if (column_is_numeric(column)) {
        entry->number =
            column->kind == KIND_INDEX ? cell->number : -cell->number;
    } else if (column->kind == KIND_RANKS) {
        entry->number = cell->ranks && cell->ranks->ranges.count
                            ? (double)cell->ranks->ranges.items[0].first
                            : NAN;
    } else {
        entry->text = table_cell_text(&table->pool, table, column, cell);
        entry->number = entry->text ? 0 : NAN;
    }
    if (isnan(entry->number))
        entry->number = INFINITY;
}

static int compare(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = a->text && b->text ? strcmp(a->text, b->text) : 0;

    if (a->parent != b->parent)
        return a->parent < b->parent ? -1 : 1;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return order ? order : a->position < b->position ? -1 : 1;
}

static size_t find_parent(const struct entry *entries, size_t position)
{
    size_t parent = position;

    while (parent &&
           entries[parent - 1].row.depth >= entries[position].row.depth)
        parent = entries[parent - 1].parent;
    return parent;
}

/* The entries are sorted by parent, so a parent has its place before any of
 * its children needs one. 'sizes' counts the rows of each subtree.
 */
static void place(struct table *table, const struct entry *entries,
                  const size_t *sizes, size_t *next_free)
{
    for (size_t i = 0; i < table->rows.count; i++) {
        size_t self = entries[i].position + 1;
        size_t at = next_free[entries[i].parent];

        table->rows.items[at] = entries[i].row;
        next_free[entries[i].parent] += sizes[self];
        next_free[self] = at + 1;
    }
}

int table_sort(struct table *table, const char *key, struct error *err)
{
    const struct column *column = find_column(table, key);
    size_t count = table->rows.count;
    struct entry *entries = pool_alloc(&table->pool, count, sizeof(*entries));
    size_t *sizes = pool_alloc(&table->pool, count + 1, sizeof(*sizes));
    size_t *next_free = pool_alloc(&table->pool, count + 1, sizeof(*next_free));

    if (!entries || !sizes || !next_free)
        return error_set(err, "out of memory");
    if (!column)
        return refuse(table, key, err);
    for (size_t i = 0; i < count; i++) {
        entries[i] = (struct entry){.row = table->rows.items[i], .position = i};
        entries[i].parent = find_parent(entries, i);
        read_key(&entries[i], table, column);
    }
    for (size_t i = count; i > 0; i--)
        sizes[entries[i - 1].parent] += ++sizes[i];
    qsort(entries, count, sizeof(*entries), compare);
    place(table, entries, sizes, next_free);
    return 0;
}
