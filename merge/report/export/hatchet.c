/* hatchet.c - the call tree in the json-split layout that Hatchet reads with
 * GraphFrame.from_caliper. Node N is entry N + 1 of job.calls.
 */
#include <math.h>
#include <string.h>

#include "merge/report/export/export.h"
#include "merge/report/words/phrase.h"

struct weight {
    double self;
    double total;
};

/* Hatchet takes a rank without rows to have spent nothing, so ranks are told
 * apart only if all of them can be.
 */
static bool has_every_rank(const struct job *job)
{
    return job->rank_trees.count == job->launch.size;
}

static void put_columns(struct json_stream *stream, const struct job *job)
{
    struct pool pool = {0};
    const char *self = job->event ? job->event : "sum#time.duration";
    const char *total = job->event ? pool_printf(&pool, "%s (inc)", job->event)
                                   : "inclusive#sum#time.duration";
    json_t *columns =
        json_pack("[s o o]", "path", json_of_text(self), json_of_text(total));
    json_t *metadata = json_pack("[{sb} {sb} {sb}]", "is_value", 0, "is_value",
                                 1, "is_value", 1);

    if (has_every_rank(job)) {
        columns = json_with_item(columns, json_string("mpi.rank"));
        metadata = json_with_item(metadata, json_pack("{sb}", "is_value", 1));
    }
    stream_put(stream, "columns", columns);
    stream_put(stream, "column_metadata", metadata);
    stream->failed |= pool_clear(&pool) < 0;
}

static void put_nodes(struct json_stream *stream, const struct job *job)
{
    stream_open(stream, "nodes", '[');
    for (size_t i = 1; i < job->calls.count; i++) {
        const struct job_call *call = &job->calls.items[i];
        json_t *node =
            json_pack("{so ss}", "label",
                      json_of_text(phrase_function(job, call->function)),
                      "column", "path");

        if (call->parent)
            node = json_with(node, "parent", json_integer(call->parent - 1));
        stream_put(stream, NULL, node);
    }
    stream_close(stream, ']');
}

/* The rows of one rank, or with NULL the sums over all. */
static void put_rows(struct json_stream *stream, const struct job *job,
                     const struct job_rank_tree *rank, struct weight *weights)
{
    size_t count = job->calls.count;

    memset(weights, 0, count * sizeof(*weights));
    for (size_t i = 0; !rank && i < count; i++)
        weights[i].self = fmax(job->calls.items[i].self, 0);
    for (size_t i = 0; rank && i < rank->shares.count; i++)
        if (rank->shares.items[i].call < count)
            weights[rank->shares.items[i].call].self +=
                fmax(rank->shares.items[i].self, 0);
    for (size_t i = count; i-- > 1;) {
        weights[i].total += weights[i].self;
        weights[job->calls.items[i].parent].total += weights[i].total;
    }
    for (size_t i = 1; i < count; i++) {
        json_t *row = json_pack("[I f f]", (json_int_t)i - 1, weights[i].self,
                                weights[i].total);

        stream_put(stream, NULL,
                   rank ? json_with_item(row, json_integer(rank->rank)) : row);
    }
}

int export_hatchet(const struct job *job, FILE *out)
{
    struct json_stream stream = {.out = out};
    struct pool pool = {0};
    struct weight *weights =
        pool_alloc(&pool, job->calls.count, sizeof(*weights));

    if (!weights)
        return -1;
    stream_open(&stream, NULL, '{');
    put_columns(&stream, job);
    put_nodes(&stream, job);
    stream_open(&stream, "data", '[');
    for (size_t i = 0; has_every_rank(job) && i < job->rank_trees.count; i++)
        put_rows(&stream, job, &job->rank_trees.items[i], weights);
    if (!has_every_rank(job))
        put_rows(&stream, job, NULL, weights);
    stream_close(&stream, ']');
    stream_put(&stream, "command", json_of_text(phrase_command(&pool, job)));
    stream_put(&stream, "mpi.world.size", json_integer(job->launch.size));
    stream_close(&stream, '}');
    stream.failed |= pool_clear(&pool) < 0;
    return stream_finish(&stream);
}
