/* grid.c - a table as aligned text that fits the screen. */
#include <math.h>
#include <string.h>

#include "merge/report/terminal/terminal.h"
#include "merge/report/words/name.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/quantity.h"
#include "merge/report/words/text.h"

#define GAP 2
#define RANKS_WIDTH 20
#define ROOMY_NAME_WIDTH 36 /* spare columns give way until names have this */
#define ROOMY_TEXT_WIDTH 24
#define LEAST_WIDTH 8

struct slot {
    size_t width;  /* 0 if the column is not shown */
    bool measured; /* in any row */
    bool crowded_out;
    bool narrowed;
};

struct grid {
    struct screen *screen;
    const struct table *table;
    struct slot *slots;
    size_t most_rows;
};

static const char *number_text(struct pool *pool, enum column_kind kind,
                               const struct cell *cell)
{
    switch (kind) {
    case KIND_INDEX:
        return pool_printf(pool, "%.0f", cell->number);
    case KIND_COUNT:
        return quantity_count(pool, cell->number);
    case KIND_SECONDS:
        return quantity_seconds(pool, cell->number);
    case KIND_NANOSECONDS:
        return quantity_in(pool, cell->number, "ns");
    case KIND_BYTES:
        return quantity_bytes(pool, cell->number);
    case KIND_SHARE:
        return quantity_share(pool, cell->number);
    default:
        return quantity_in(pool, cell->number, cell->text);
    }
}

/* Cleaned, or NULL if the cell is empty. 'line' holds the strings. */
static const char *cell_text(struct screen *line, const struct table *table,
                             const struct row *row, const struct column *column)
{
    const struct cell *cell = table_cell(table, row, column);
    const char *text;

    if (column_is_numeric(column))
        return isfinite(cell->number)
                   ? number_text(&line->pool, column->kind, cell)
                   : NULL;
    if (column->kind == KIND_RANKS && cell->ranks && cell->ranks->ranges.count)
        return phrase_ranks(&line->pool, cell->ranks, RANKS_WIDTH);
    text = table_cell_text(&line->pool, table, column, cell);
    return text ? screen_clean(line, text) : NULL;
}

static size_t indent_of(const struct row *row, const struct column *column)
{
    return column->kind == KIND_NAME ? row->depth : 0;
}

static void measure_row(struct grid *grid, const struct row *row)
{
    struct screen line = {.unicode = grid->screen->unicode};
    struct slot *slot = grid->slots;

    ARRAY_EACH (column, &grid->table->columns) {
        const char *text =
            column->heading ? cell_text(&line, grid->table, row, column) : NULL;

        if (text) {
            size_t width = indent_of(row, column) + text_width(text);
            size_t least = text_width(screen_clean(&line, column->heading));

            width = width > least ? width : least;
            slot->width = width > slot->width ? width : slot->width;
            slot->measured = true;
        }
        slot++;
    }
    grid->screen->pool.failed |= pool_clear(&line.pool) < 0;
}

static size_t total_width(const struct grid *grid, bool roomy_is_enough)
{
    size_t total = 0;

    for (size_t i = 0; i < grid->table->columns.count; i++) {
        enum column_kind kind = grid->table->columns.items[i].kind;
        size_t roomy = kind == KIND_NAME ? ROOMY_NAME_WIDTH : ROOMY_TEXT_WIDTH;
        size_t width = grid->slots[i].width;

        if (width)
            total += GAP + (roomy_is_enough && width > roomy ? roomy : width);
    }
    return total ? total - GAP : 0;
}

static struct slot *widest_text(const struct grid *grid)
{
    struct slot *widest = NULL;

    for (size_t i = 0; i < grid->table->columns.count; i++)
        if (!column_is_numeric(&grid->table->columns.items[i]) &&
            grid->slots[i].width > (widest ? widest->width : LEAST_WIDTH))
            widest = &grid->slots[i];
    return widest;
}

static void fit(struct grid *grid)
{
    size_t limit = grid->screen->width;
    struct slot *widest;

    for (size_t i = 0; i < grid->table->columns.count; i++)
        if (grid->slots[i].width > limit)
            grid->slots[i].width = limit;
    for (size_t i = grid->table->columns.count; i-- > 0;)
        if (grid->table->columns.items[i].spare && grid->slots[i].width &&
            total_width(grid, true) > limit)
            grid->slots[i] =
                (struct slot){.measured = true, .crowded_out = true};
    while (total_width(grid, false) > limit && (widest = widest_text(grid))) {
        widest->width--;
        widest->narrowed = true;
    }
}

static void put_cell(struct screen *screen, enum style style,
                     const struct column *column, size_t end, const char *text)
{
    size_t room = end > screen->column ? end - screen->column : 0;

    if (column_is_numeric(column))
        screen_put_right(screen, style, end, text);
    else if (column->kind == KIND_NAME)
        screen_put(screen, style, name_shorten(&screen->pool, text, room));
    else
        screen_put(screen, style, text_cut(&screen->pool, text, room));
}

/* The headings, if 'row' is NULL. */
static void print_row(const struct grid *grid, const struct row *row)
{
    struct screen line = *grid->screen;
    size_t start = 0;

    line.pool = (struct pool){0};
    ARRAY_EACH (column, &grid->table->columns) {
        const struct slot *slot =
            &grid->slots[column - grid->table->columns.items];
        size_t width = slot->width;
        size_t indent = row ? indent_of(row, column) : 0;
        const char *text = column->heading;

        if (!width)
            continue;
        if (row)
            text = cell_text(&line, grid->table, row, column);
        if (text && slot->narrowed && column->kind == KIND_NAME)
            text = name_without_namespace(text);
        screen_move(&line, start + (indent < width / 2 ? indent : width / 2));
        put_cell(&line, row ? STYLE_PLAIN : STYLE_BOLD, column, start + width,
                 text                        ? text
                 : column_is_numeric(column) ? "-"
                                             : "");
        start += width + GAP;
    }
    screen_end_line(&line);
    grid->screen->lines = line.lines;
    grid->screen->pool.failed |= pool_clear(&line.pool) < 0;
}

/* Returns the number of rows that it was called on. */
static size_t each_shown_row(struct grid *grid,
                             void (*visit)(struct grid *, const struct row *))
{
    size_t shown = 0;

    ARRAY_EACH (row, &grid->table->rows)
        if (!row->minor && (!grid->most_rows || shown < grid->most_rows)) {
            visit(grid, row);
            shown++;
        }
    return shown;
}

static void visit_printing(struct grid *grid, const struct row *row)
{
    print_row(grid, row);
}

static size_t draw(struct grid *grid)
{
    grid->slots = pool_alloc(&grid->screen->pool, grid->table->columns.count,
                             sizeof(*grid->slots));
    if (!grid->slots || !each_shown_row(grid, measure_row))
        return 0;
    fit(grid);
    print_row(grid, NULL);
    return each_shown_row(grid, visit_printing);
}

void print_grid(struct screen *screen, const struct table *table,
                size_t most_rows)
{
    struct grid grid = {
        .screen = screen, .table = table, .most_rows = most_rows};

    draw(&grid);
}

static void print_legend(const struct grid *grid, size_t hidden_rows)
{
    struct screen *screen = grid->screen;
    const char *absent = "", *hidden = "";

    if (hidden_rows)
        hidden = quantity_plural(&screen->pool, hidden_rows, "small row");
    ARRAY_EACH (column, &grid->table->columns) {
        const struct slot *slot =
            &grid->slots[column - grid->table->columns.items];

        if (column->heading && !slot->measured && column->kind > KIND_INDEX)
            absent = pool_join(&screen->pool, absent, ", ", column->heading);
        if (slot->crowded_out)
            hidden = pool_join(&screen->pool, hidden, ", ", column->heading);
        if (!slot->width || !column->meaning)
            continue;
        screen_put(screen, STYLE_BOLD, column->heading);
        screen_move(screen, SCREEN_LABEL_WIDTH + GAP);
        screen_paragraph(screen, STYLE_FAINT, column->meaning, 0);
    }
    if (absent[0])
        screen_paragraph(
            screen, STYLE_FAINT,
            pool_printf(&screen->pool, "Not measured: %s.", absent), 0);
    if (hidden[0])
        screen_paragraph(
            screen, STYLE_FAINT,
            pool_printf(&screen->pool, "Left to --format csv: %s.", hidden), 0);
}

void print_table(struct screen *screen, const struct table *table)
{
    struct grid grid = {.screen = screen, .table = table};
    size_t shown;

    screen_paragraph(screen, STYLE_LABEL, table->title, 0);
    if (!table->rows.count) {
        screen_paragraph(screen, STYLE_PLAIN, table->why_empty, 0);
        return;
    }
    shown = draw(&grid);
    screen_end_line(screen);
    if (grid.slots)
        print_legend(&grid, table->rows.count - shown);
}
