/* csv.c - any table as comma-separated values, after RFC 4180. */
#include <math.h>
#include <string.h>

#include "merge/report/export/export.h"
#include "merge/report/words/text.h"

/* Spreadsheets run a field that starts like a formula, quoted or not. An
 * apostrophe before it makes it text.
 */
static void put_text(struct pool *pool, const char *text, FILE *out)
{
    const char *start;
    bool formula, quoted;

    text = text_clean(pool, text, TEXT_PRINTABLE);
    start = text + strspn(text, " ");
    formula = start[0] && strchr("=+-@", start[0]);
    quoted = formula || strpbrk(text, "\",;");
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(quoted ? "\"" : "", out);
}

/* The keys, if 'row' is NULL. */
static int put_row(const struct table *table, const struct row *row, FILE *out)
{
    struct pool pool = {0};

    ARRAY_EACH (column, &table->columns) {
        const struct cell *cell = row ? table_cell(table, row, column) : NULL;

        if (column > table->columns.items)
            fputc(',', out);
        if (!cell)
            put_text(&pool, column->key, out);
        else if (!column_is_numeric(column))
            put_text(&pool, table_cell_text(&pool, table, column, cell), out);
        else if (isfinite(cell->number))
            fprintf(out, cell->number == trunc(cell->number) ? "%.0f" : "%.12g",
                    cell->number);
    }
    fputc('\n', out);
    return pool_clear(&pool);
}

int export_csv(const struct table *table, FILE *out)
{
    int status = put_row(table, NULL, out);

    ARRAY_EACH (row, &table->rows)
        status |= put_row(table, row, out);
    return status < 0 || ferror(out) ? -1 : 0;
}
