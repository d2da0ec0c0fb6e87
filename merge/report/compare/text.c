/* text.c - a comparison for people. */
#include <math.h>
#include <string.h>

#include "merge/report/compare/compare.h"
#include "merge/report/terminal/terminal.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/quantity.h"

#define LEAST_ITEMS 5 /* shown even if they did not change */

/* The difference, which a "~" marks as noise. */
static struct cell difference(struct pool *pool, const struct change *change,
                              const char *unit)
{
    double by = change->b - change->a;
    const char *size = strcmp(unit, "share") == 0
                           ? pool_printf(pool, "%.1f points", 100 * fabs(by))
                           : quantity_in(pool, fabs(by), unit);

    if (isnan(by))
        return TEXT(NULL);
    return TEXT(pool_printf(pool, "%s %s%s", change_is_real(change) ? " " : "~",
                            by == 0  ? " "
                            : by < 0 ? "-"
                                     : "+",
                            size));
}

static void print_and_clear(struct screen *screen, struct table *table)
{
    if (table->rows.count) {
        print_grid(screen, table, 0);
        screen_end_line(screen);
    }
    screen->pool.failed |= table_clear(table) < 0;
}

static void print_measures(struct screen *screen, const struct diff *diff)
{
    static const struct column columns[] = {
        {"a", "A", .kind = KIND_AMOUNT},
        {"b", "B", .kind = KIND_AMOUNT},
        {"change", "  change", .kind = KIND_TEXT},
        {"name", "the job", .kind = KIND_NAME},
    };
    struct table table = {0};

    TABLE_COLUMNS(&table, columns);
    for (enum measure i = 0; i < MEASURE_COUNT; i++) {
        const struct change *change = &diff->measures[i];
        const char *unit = measure_names[i].unit;
        const struct cell cells[] = {AMOUNT(change->a, unit),
                                     AMOUNT(change->b, unit),
                                     difference(&table.pool, change, unit),
                                     TEXT(measure_names[i].title)};

        if (i != MEASURE_FINDINGS && fmax(change->a, change->b) > 0)
            TABLE_ROW(&table, cells);
    }
    print_and_clear(screen, &table);
}

static void add_item(struct table *table, const struct diff *diff,
                     const struct diff_item *item, const char *unit)
{
    const struct change *judged = diff->scaling ? &item->sum : &item->mean;
    const struct change unshown = {.a = NAN, .b = NAN};
    const struct change *max =
        diff->scaling || diff->a->launch.size == 1 ? &unshown : &item->max;
    const struct cell cells[] = {
        AMOUNT(judged->a, unit), AMOUNT(judged->b, unit),
        difference(&table->pool, judged, unit),
        difference(&table->pool, max, unit),
        TEXT(pool_join(&table->pool, item->name, " < ",
                       item->caller ? item->caller : ""))};

    TABLE_ROW(table, cells);
}

static void print_items(struct screen *screen, const struct diff *diff,
                        const struct diff_items *items, const char *what,
                        const char *unit)
{
    struct table table = {0};
    const struct column columns[] = {
        {"a", "A", .kind = KIND_AMOUNT},
        {"b", "B", .kind = KIND_AMOUNT},
        {"change", "  change", .kind = KIND_TEXT},
        {"max", "  busiest rank", .kind = KIND_TEXT},
        {"name",
         pool_printf(&table.pool, "%s, %s", what,
                     diff->scaling ? "all ranks" : "per rank"),
         .kind = KIND_NAME},
    };

    TABLE_COLUMNS(&table, columns);
    ARRAY_EACH (item, &items->list)
        if (item - items->list.items < LEAST_ITEMS ||
            diff_item_changed(diff, item))
            add_item(&table, diff, item, unit);
    print_and_clear(screen, &table);
}

static bool has_finding(const struct job *job, const char *kind)
{
    ARRAY_EACH (finding, &job->findings)
        if (finding->kind && kind && strcmp(finding->kind, kind) == 0)
            return true;
    return false;
}

static void print_findings_only_in(struct screen *screen, const char *label,
                                   const struct job *job,
                                   const struct job *other)
{
    ARRAY_EACH (finding, &job->findings)
        if (!has_finding(other, finding->kind))
            screen_entry(screen, label, finding->text, 0);
}

static void print_side(struct screen *screen, const char *label,
                       const struct job *job)
{
    screen_entry(screen, label, phrase_directory(job), 0);
    print_heading(screen, job);
}

static bool both_have(struct screen *screen, const char *what, bool a, bool b)
{
    if (a != b) {
        screen_paragraph(screen, STYLE_PLAIN,
                         pool_printf(&screen->pool, "%s has no %s to compare.",
                                     a ? "B" : "A", what),
                         0);
        screen_end_line(screen);
    }
    return a && b;
}

int compare_as_text(const struct diff *diff, FILE *out)
{
    struct screen screen;

    screen_open(&screen, out);
    print_side(&screen, "A", diff->a);
    print_side(&screen, "B", diff->b);
    screen_end_line(&screen);
    screen_paragraph(&screen, STYLE_BOLD, compare_verdict(&screen.pool, diff),
                     0);
    if (diff->changed) {
        print_findings_only_in(&screen, "Gone", diff->a, diff->b);
        print_findings_only_in(&screen, "New", diff->b, diff->a);
    }
    screen_end_line(&screen);
    print_measures(&screen, diff);
    if (both_have(&screen, "samples", diff->a->trust.samples > 0,
                  diff->b->trust.samples > 0))
        print_items(&screen, diff, &diff->functions,
                    diff->a->event ? diff->a->event : "own time",
                    compare_unit(diff));
    if (both_have(&screen, "timed MPI calls", diff->a->sites.count,
                  diff->b->sites.count))
        print_items(&screen, diff, &diff->sites, "MPI time", "s");
    screen_paragraph(
        &screen, STYLE_FAINT,
        "~ marks a difference within noise: the error of sampling, and an "
        "assumed 10% between equal runs, or more where cores were shared.",
        0);
    return screen_close(&screen);
}
