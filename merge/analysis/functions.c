/* functions.c - the table of functions, with their hottest lines. */
#include "merge/analysis/costs.h"

#define LINES_MAX 10

struct candidate {
    struct job_function row; /* its texts are the outline's */
    uint32_t function;
};

static int by_cost(const void *left, const void *right)
{
    const struct job_function *a = &((const struct candidate *)left)->row;
    const struct job_function *b = &((const struct candidate *)right)->row;
    int order = costlier(a->self.sum, b->self.sum);

    if (!order)
        order = costlier(a->total.sum, b->total.sum);
    if (!order)
        order = text_order(a->name, b->name);
    return order ? order : text_order(a->module, b->module);
}

static struct candidate nominate(const struct function_cost *cost,
                                 const struct pass *pass, uint32_t index)
{
    const struct calltree *tree = &pass->outline.tree;
    const struct function *function = &tree->functions.items[index];
    size_t ranks = population(pass->sampled_ranks, &cost->total);
    bool timed = cost->total.ranks > 0;

    return (struct candidate){
        .function = index,
        .row = {
            .name = function->name,
            .module = tree->modules.items[function->module].path,
            .self = tally_spread(&cost->self, ranks, pass->scale),
            .total = tally_spread(&cost->total, ranks, pass->scale),
            .self_off_cpu = timed ? cost->self_off_cpu * pass->scale : NAN,
            .self_error =
                timed ? sqrt(cost->variance) * pass->scale / (double)ranks
                      : NAN,
            .in_mpi = timed && !cost->outside_mpi,
        }};
}

static int by_place(const void *left, const void *right)
{
    const struct job_line *a = left;
    const struct job_line *b = right;

    return a->line != b->line ? ORDER(a->line, b->line)
                              : text_order(a->file, b->file);
}

static int by_line_cost(const void *a, const void *b)
{
    int order = costlier(((const struct job_line *)a)->self,
                         ((const struct job_line *)b)->self);

    return order ? order : by_place(a, b);
}

/* A line has several frames where it is inlined, or in several builds. */
static void keep_hottest(struct job_function *function, double scale)
{
    struct job_line *lines = function->lines.items;

    SORT(&function->lines, by_place);
    for (size_t i = 1; i < function->lines.count; i++)
        if (by_place(&lines[i - 1], &lines[i]) == 0) {
            lines[i].self += lines[i - 1].self;
            lines[i - 1].self = 0;
        }
    SORT(&function->lines, by_line_cost);
    while (
        function->lines.count > LINES_MAX ||
        (function->lines.count && lines[function->lines.count - 1].self == 0))
        free(lines[--function->lines.count].file);
    ARRAY_EACH (line, &function->lines)
        line->self *= scale;
}

static int list_lines(const struct costs *costs, const struct pass *pass)
{
    const struct outline *outline = &pass->outline;
    struct job *job = pass->job;

    for (size_t i = 0; i < costs->frames.count; i++) {
        const struct frame *frame = &outline->source->frames.items[i];
        const char *file = outline->source->files.items[frame->file].path;
        uint32_t index = outline->listed[outline->functions[frame->function]];
        struct job_line *line;

        if (costs->frames.items[i] == 0 || !frame->line || !file ||
            index == UNLISTED)
            continue;
        line = JOB_PUSH(job_line, &job->functions.items[index].lines);
        if (!line || text_set(&line->file, file) < 0)
            return -1;
        line->line = frame->line;
        line->self = costs->frames.items[i];
    }
    ARRAY_EACH (function, &job->functions)
        keep_hottest(function, pass->scale);
    return 0;
}

int costs_list_functions(const struct costs *costs, struct pass *pass)
{
    size_t count = costs->functions.count;
    struct candidate *candidates = calloc(count, sizeof(*candidates));
    uint32_t *listed = calloc(count, sizeof(*listed));
    size_t used = 0;
    int status = 0;

    pass->outline.listed = listed;
    if (!candidates || !listed) {
        free(candidates);
        return -1;
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct function_cost *cost = &costs->functions.items[i];

        listed[i] = UNLISTED;
        if (i > 0 && (cost->total.ranks > 0 || cost->named))
            candidates[used++] = nominate(cost, pass, i);
    }
    qsort(candidates, used, sizeof(*candidates), by_cost);
    for (uint32_t i = 0; i < used && status == 0; i++) {
        struct job_function *row = ARRAY_PUSH(&pass->job->functions);

        listed[candidates[i].function] = i;
        status =
            row ? schema_copy(&job_function_schema, row, &candidates[i].row)
                : -1;
    }
    free(candidates);
    return status < 0 ? -1 : list_lines(costs, pass);
}
