/* assess.c - from a surveyed pile to tables and findings. */
#include "merge/assess.h"

#include "common/base/clock.h"
#include "merge/analysis/findings/findings.h"
#include "merge/analysis/tables.h"

struct assessment {
    struct pile *pile;
    const struct ranklist *selected;
    struct tables *tables;
    struct findings *findings;
    struct error *err;
};

static int add_rank(const struct rank *rank, void *context)
{
    const struct assessment *assessment = context;

    if (tables_add(assessment->tables, rank) < 0)
        return -1;
    if (assessment->selected && !ranklist_has(assessment->selected, rank->rank))
        return 0;
    return findings_add(assessment->findings, rank);
}

static int add_tree(const struct rank *rank, void *tables)
{
    return tables_add_tree(tables, rank);
}

static int each_rank(const struct witness *witness,
                     const struct ranklist *ranks,
                     int (*visit)(const struct rank *rank, void *context),
                     void *context)
{
    const struct assessment *assessment = witness->self;
    const struct pile_reader reader = {.ranks =
                                           ranks ? ranks : assessment->selected,
                                       .visit = visit,
                                       .context = context};

    return pile_read(assessment->pile, &reader, assessment->err);
}

static int conclude(struct assessment *assessment, struct job *job)
{
    const struct witness witness = {.tree = &assessment->pile->common.tree,
                                    .job_function =
                                        tables_function_map(assessment->tables),
                                    .each_rank = each_rank,
                                    .self = assessment};
    struct ranklist telling = {0};
    int status;

    /* Unless reading a rank again has a better reason. */
    error_set(assessment->err, "out of memory working out the findings");
    status = findings_conclude(assessment->findings, job, &witness);
    if (status == 0)
        status = trees_choose(job, &telling);
    if (status == 0 && telling.ranges.count > 0)
        status = each_rank(&witness, &telling, add_tree, assessment->tables);
    ranklist_clear(&telling);
    return status;
}

static int check_selection(const struct pile *pile,
                           const struct ranklist *ranks, struct error *err)
{
    uint32_t size = pile->common.launch.size;
    char text[64];

    if (!ranks)
        return 0;
    if (ranklist_overlaps(ranks, size, UINT32_MAX))
        return error_set(
            err, "there is no rank %u: the job's ranks are 0 to %u",
            ranks->ranges.items[ranks->ranges.count - 1].last, size - 1);
    if (books_count(&pile->colophon.books, ranks) == 0)
        return error_set(err, "rank %s left no data",
                         ranklist_format(ranks, text, sizeof(text)));
    return 0;
}

static int run(struct assessment *assessment, const struct job_query *query,
               FILE *copy, struct job *job)
{
    struct pile *pile = assessment->pile;
    /* Until the books are closed, they need the ranks that are not selected
     * too.
     */
    const struct pile_reader reader = {
        .ranks = pile->colophon.books.closed ? assessment->selected : NULL,
        .visit = add_rank,
        .context = assessment,
        .copy = copy,
        .progress = query->progress};

    if (!assessment->tables || !assessment->findings)
        return error_set(assessment->err, "out of memory making the tables");
    if (check_selection(pile, assessment->selected, assessment->err) < 0 ||
        pile_read(pile, &reader, assessment->err) < 0 ||
        tables_finish(assessment->tables, assessment->err) < 0)
        return -1;
    return conclude(assessment, job);
}

struct job *assess(struct pile *pile, const struct job_query *query,
                   bool running, FILE *copy, struct error *err)
{
    const struct ranklist *selected =
        query->ranks && query->ranks->ranges.count > 0 ? query->ranks : NULL;
    const struct tables_input input = {.common = &pile->common,
                                       .warnings = &pile->colophon.warnings,
                                       .books = &pile->colophon.books,
                                       .selected = selected,
                                       .event = query->event,
                                       .running = running,
                                       .now_unix_ns =
                                           clock_read_ns(CLOCK_REALTIME)};
    struct job *job = job_create();
    struct assessment assessment = {
        .pile = pile,
        .selected = selected,
        .tables = job ? tables_create(&input, job) : NULL,
        .findings = findings_create(&pile->common.tree),
        .err = err};
    int status = run(&assessment, query, copy, job);

    findings_destroy(assessment.findings);
    tables_destroy(assessment.tables);
    if (status < 0) {
        job_destroy(job);
        return NULL;
    }
    if (query->brief)
        job_abridge(job);
    return job;
}
