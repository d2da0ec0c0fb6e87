/* calls.c - the call tree in depth-first order, and each function's callers. */
#include "merge/analysis/costs.h"

struct branch {
    uint32_t call;
    uint32_t parent;
    uint32_t function; /* index into job.functions */
    double total;
};

/* Siblings together, the costliest last. */
static int by_family(const void *left, const void *right)
{
    const struct branch *a = left;
    const struct branch *b = right;

    if (a->parent != b->parent)
        return ORDER(a->parent, b->parent);
    return a->total != b->total ? ORDER(a->total, b->total)
                                : ORDER(b->function, a->function);
}

static int add_call(const struct costs *costs, struct pass *pass, uint32_t call)
{
    const struct call_cost *cost = &costs->calls.items[call];
    struct job *job = pass->job;
    struct job_call *row = JOB_PUSH(job_call, &job->calls);

    if (!row)
        return -1;
    pass->job_calls[call] = (uint32_t)job->calls.count - 1;
    row->self = cost->self * pass->scale;
    row->self_off_cpu = cost->self_off_cpu * pass->scale;
    row->total = tally_spread(&cost->total,
                              population(pass->sampled_ranks, &cost->total),
                              pass->scale);
    if (call > 0) {
        row->parent = pass->job_calls[cost->parent];
        row->depth = job->calls.items[row->parent].depth + 1;
        row->function = pass->outline.listed[cost->function];
    }
    return 0;
}

/* 'first' and 'pending' are zeroed, and have room for a number per call. */
static int walk(const struct costs *costs, struct pass *pass,
                struct branch *branches, uint32_t *first, uint32_t *pending)
{
    size_t count = 0;
    size_t depth = 1;

    for (uint32_t i = 1; i < costs->calls.count; i++) {
        const struct call_cost *cost = &costs->calls.items[i];

        if (cost->total.ranks > 0)
            branches[count++] = (struct branch){
                .call = i,
                .parent = cost->parent,
                .function = pass->outline.listed[cost->function],
                .total = cost->total.sum + cost->total.value};
    }
    qsort(branches, count, sizeof(*branches), by_family);
    for (size_t i = count; i > 0; i--)
        first[branches[i - 1].parent] = (uint32_t)i - 1;
    while (depth > 0) {
        uint32_t call = pending[--depth];

        if (add_call(costs, pass, call) < 0)
            return -1;
        for (size_t i = first[call]; i < count && branches[i].parent == call;
             i++)
            pending[depth++] = branches[i].call;
    }
    return 0;
}

static int by_caller_cost(const void *left, const void *right)
{
    const struct job_caller *a = left;
    const struct job_caller *b = right;
    int order = ORDER(a->function, b->function);

    if (!order)
        order = costlier(a->self, b->self);
    if (!order)
        order = costlier(a->total, b->total);
    return order ? order : ORDER(a->caller, b->caller);
}

static int add_caller(struct keys *arcs, struct job *job,
                      const struct call_cost *cost, const uint32_t arc[2])
{
    uint32_t index = keys_number(arcs, arc, 2 * sizeof(*arc), NULL);
    struct job_caller *row;

    if (index == NO_KEY ||
        (index == job->callers.count && !ARRAY_PUSH(&job->callers)))
        return -1;
    row = &job->callers.items[index];
    row->function = arc[0];
    row->caller = arc[1];
    row->self +=
        cost->in_call ? cost->total.sum + cost->total.value : cost->self;
    if (!cost->repeats_arc)
        row->total += cost->total.sum + cost->total.value;
    return 0;
}

static int list_callers(const struct costs *costs, struct pass *pass)
{
    const uint32_t *listed = pass->outline.listed;
    struct keys arcs = {0};
    int status = 0;

    ARRAY_EACH (cost, &costs->calls) {
        uint32_t arc[2] = {listed[cost->function],
                           listed[costs->calls.items[cost->parent].function]};

        if (status == 0 && cost->parent && !cost->inner &&
            cost->total.ranks > 0)
            status = add_caller(&arcs, pass->job, cost, arc);
    }
    keys_clear(&arcs);
    ARRAY_EACH (row, &pass->job->callers) {
        row->self *= pass->scale;
        row->total *= pass->scale;
    }
    SORT(&pass->job->callers, by_caller_cost);
    return status;
}

int costs_list_calls(const struct costs *costs, struct pass *pass)
{
    size_t count = costs->calls.count;
    struct branch *branches = calloc(count, sizeof(*branches));
    uint32_t *scratch = calloc(2 * count, sizeof(*scratch));
    int status = -1;

    pass->job_calls = calloc(count, sizeof(*pass->job_calls));
    if (branches && scratch && pass->job_calls)
        status = walk(costs, pass, branches, scratch, scratch + count);
    free(branches);
    free(scratch);
    return status < 0 ? -1 : list_callers(costs, pass);
}
