/* flame.c - the page's call tree, without the calls too thin to be drawn. */
#include <math.h>

#include "merge/report/html/data.h"
#include "merge/report/words/phrase.h"

#define MOST_CALLS 6000
#define MOST_TREES 40
#define THINNEST_SHARE 1e-6

struct flame {
    const struct job *job;
    uint32_t *places; /* of each call in the page; its parent's if left out */
    uint32_t *names;  /* 1 + the place of each function's name, or 0 */
    double *weights;  /* scratch, by place */
    json_t *name_list;
};

/* One rank's hot path is kept even where 100,000 others dwarf its sum. */
static size_t count_from(const struct job *job, double least)
{
    size_t count = 0;

    ARRAY_EACH (call, &job->calls)
        count += call->total.max >= least;
    return count;
}

static json_int_t name_of(struct flame *flame, uint32_t function)
{
    const struct job *job = flame->job;
    uint32_t *name =
        &flame->names[function < job->functions.count ? function
                                                      : job->functions.count];

    if (!*name) {
        flame->name_list = json_with_item(
            flame->name_list,
            json_pack(
                "[o b]",
                data_of_text(phrase_function(job, function), DATA_NAME_WIDTH),
                function < job->functions.count &&
                    job->functions.items[function].in_mpi));
        *name = (uint32_t)json_array_size(flame->name_list);
    }
    return (json_int_t)*name - 1;
}

static json_t *data_of_calls(struct flame *flame)
{
    const struct job *job = flame->job;
    double least = THINNEST_SHARE * job->calls.items[0].total.max;
    json_t *calls = json_array();

    while (isfinite(least) && count_from(job, least) > MOST_CALLS)
        least *= 1.5;
    for (size_t i = 0; i < job->calls.count; i++) {
        const struct job_call *call = &job->calls.items[i];
        json_int_t parent = i ? flame->places[call->parent] : 0;

        flame->places[i] = (uint32_t)parent;
        if (i && !(call->total.max >= least))
            continue;
        flame->places[i] = (uint32_t)json_array_size(calls);
        calls = json_with_item(
            calls, json_pack("[I I o o I]", parent,
                             name_of(flame, i ? call->function : UINT32_MAX),
                             json_of_number(call->total.mean),
                             json_of_number(call->total.max),
                             (json_int_t)call->total.max_rank));
    }
    return calls;
}

/* A rank's own time in each call, with that of the calls left out below it. */
static json_t *data_of_tree(struct flame *flame,
                            const struct job_rank_tree *tree, size_t places)
{
    json_t *own = json_array();

    ARRAY_EACH (share, &tree->shares)
        if (share->call < flame->job->calls.count)
            flame->weights[flame->places[share->call]] += fmax(share->self, 0);
    for (size_t place = 0; place < places; place++) {
        own = json_with_item(own, json_of_number(flame->weights[place]));
        flame->weights[place] = 0;
    }
    return json_pack("{sI so}", "rank", (json_int_t)tree->rank, "own", own);
}

json_t *data_of_flame(const struct job *job)
{
    struct pool pool = {0};
    struct flame flame = {
        .job = job,
        .places = pool_alloc(&pool, job->calls.count, sizeof(uint32_t)),
        .names = pool_alloc(&pool, job->functions.count + 1, sizeof(uint32_t)),
        .weights = pool_alloc(&pool, job->calls.count, sizeof(double))};
    double most = job->calls.count ? job->calls.items[0].total.max : 0;
    json_t *calls, *trees;

    if (pool.failed || !isnormal(THINNEST_SHARE * most) || most < 0)
        return pool_clear(&pool) < 0 ? NULL : json_null();
    flame.name_list = json_array();
    calls = data_of_calls(&flame);
    trees = json_array();
    for (size_t i = 0; i < job->rank_trees.count && i < MOST_TREES; i++)
        trees = json_with_item(trees,
                               data_of_tree(&flame, &job->rank_trees.items[i],
                                            json_array_size(calls)));
    pool_clear(&pool);
    return json_pack("{so so so}", "names", flame.name_list, "calls", calls,
                     "trees", trees);
}
