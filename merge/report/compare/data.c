/* data.c - a comparison for programs: one row for each figure. */
#include <math.h>

#include "merge/report/compare/compare.h"
#include "merge/report/export/export.h"

#define SCHEMA_VERSION 1

struct subject {
    const char *section;
    const char *name;
    const char *caller;
};

static void add_change(struct table *table, const struct subject *subject,
                       const char *figure, const char *unit,
                       const struct change *change)
{
    const char *verdict = change->b > change->a ? "rose" : "fell";
    const struct cell cells[] = {
        TEXT(subject->section),
        TEXT(subject->name),
        TEXT(subject->caller),
        TEXT(figure),
        TEXT(unit),
        NUMBER(change->a),
        NUMBER(change->b),
        NUMBER(change->b - change->a),
        NUMBER(change->noise),
        TEXT(isnan(change->b - change->a) ? NULL
             : change_is_real(change)     ? verdict
                                          : "same"),
    };

    if (!isnan(change->a) || !isnan(change->b))
        TABLE_ROW(table, cells);
}

static void add_items(struct table *table, const char *section,
                      const struct diff_items *items, const char *unit)
{
    ARRAY_EACH (item, &items->list) {
        const struct subject subject = {section, item->name, item->caller};

        add_change(table, &subject, "mean", unit, &item->mean);
        add_change(table, &subject, "max", unit, &item->max);
        add_change(table, &subject, "sum", unit, &item->sum);
        add_change(table, &subject, "wait", "s", &item->wait);
        add_change(table, &subject, "calls", "count", &item->calls);
    }
}

static void build(struct table *table, const struct diff *diff)
{
    static const struct column columns[] = {
        {"section", .kind = KIND_TEXT}, {"name", .kind = KIND_NAME},
        {"caller", .kind = KIND_NAME},  {"figure", .kind = KIND_TEXT},
        {"unit", .kind = KIND_TEXT},    {"a", .kind = KIND_AMOUNT},
        {"b", .kind = KIND_AMOUNT},     {"change", .kind = KIND_AMOUNT},
        {"noise", .kind = KIND_AMOUNT}, {"verdict", .kind = KIND_TEXT},
    };

    TABLE_COLUMNS(table, columns);
    for (enum measure i = 0; i < MEASURE_COUNT; i++) {
        const struct subject subject = {.section = "job",
                                        .name = measure_names[i].key};

        add_change(table, &subject, "value", measure_names[i].unit,
                   &diff->measures[i]);
    }
    add_items(table, "function", &diff->functions, compare_unit(diff));
    add_items(table, "mpi", &diff->sites, "s");
}

int compare_as_csv(const struct diff *diff, FILE *out)
{
    struct table table = {0};
    int status;

    build(&table, diff);
    status = export_csv(&table, out);
    return table_clear(&table) < 0 ? -1 : status;
}

int compare_as_json(const struct diff *diff, FILE *out)
{
    struct json_stream stream = {.out = out};
    struct table table = {0};

    build(&table, diff);
    stream_open(&stream, NULL, '{');
    stream_put(&stream, "schema", json_integer(SCHEMA_VERSION));
    stream_put(&stream, "a", json_of_job(diff->a));
    stream_put(&stream, "b", json_of_job(diff->b));
    stream_put(&stream, "verdict",
               json_of_text(compare_verdict(&table.pool, diff)));
    stream_put(&stream, "changed", json_boolean(diff->changed));
    stream_put(&stream, "speedup", json_of_number(diff->speedup));
    stream_put(&stream, "scaling_efficiency",
               json_of_number(diff->scaling ? diff->scaling_efficiency : NAN));
    stream_put_rows(&stream, "changes", &table);
    stream_close(&stream, '}');
    stream.failed |= table_clear(&table) < 0;
    return stream_finish(&stream);
}
