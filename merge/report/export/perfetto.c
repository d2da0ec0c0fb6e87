/* perfetto.c - the timeline and the stacks as Trace Event JSON.
 *
 * A profile keeps no trace. The counters are true to the clock, but the slices
 * lay the stacks side by side, as a flame graph does, and their tracks say so.
 */
#include <math.h>
#include <sys/param.h>

#include "merge/report/export/export.h"
#include "merge/report/export/stacks.h"
#include "merge/report/words/phrase.h"

#define STACKS_PID 1
#define OFF_CPU (UINT32_MAX - 1)

/* Perfetto drops deeper slices, and their ends then close their namesakes. */
#define MOST_DEPTH 512

struct slices {
    struct json_stream *stream;
    const struct job *job;
    uint32_t open[MOST_DEPTH]; /* the functions whose slices have begun */
    size_t depth;
    json_int_t tid;
    double now_us; /* a whole number */
    double weight; /* of the stacks so far */
    double ranks;  /* that the weights are summed over */
};

static void put_name(struct json_stream *stream, const char *what,
                     json_int_t pid, json_int_t tid, const char *name)
{
    stream_put(stream, NULL,
               json_pack("{ss ss sI sI s{so}}", "ph", "M", "name", what, "pid",
                         pid, "tid", tid, "args", "name", json_of_text(name)));
}

static void put_edge(const struct slices *slices, const char *phase,
                     uint32_t function)
{
    const char *name = function == OFF_CPU
                           ? OFF_CPU_FRAME
                           : phrase_function(slices->job, function);

    stream_put(slices->stream, NULL,
               json_pack("{ss so si sI so}", "ph", phase, "name",
                         json_of_text(name), "pid", STACKS_PID, "tid",
                         slices->tid, "ts", json_of_number(slices->now_us)));
}

static void close_down_to(struct slices *slices, size_t depth)
{
    while (slices->depth > depth)
        put_edge(slices, "E", slices->open[--slices->depth]);
}

static void open_slice(struct slices *slices, uint32_t function)
{
    put_edge(slices, "B", function);
    slices->open[slices->depth++] = function;
}

static void add_stack(const struct weighted_stack *stack, void *context)
{
    struct slices *slices = context;
    size_t depth = MIN(stack->depth, MOST_DEPTH - 1);
    size_t shared = 0;
    double end_us;

    slices->weight += (double)stack->weight;
    end_us = round(slices->weight / slices->ranks);
    /* Perfetto takes the ends of an instant before its beginnings, so a slice
     * without a length would stay open.
     */
    if (end_us == slices->now_us)
        return;
    while (shared < slices->depth && shared < depth &&
           slices->open[shared] == stack->functions[shared])
        shared++;
    close_down_to(slices, shared);
    for (size_t i = shared; i < depth; i++)
        open_slice(slices, stack->functions[i]);
    if (stack->asleep)
        open_slice(slices, OFF_CPU);
    slices->now_us = end_us;
}

static void put_slices(struct slices *slices, const struct job_rank_tree *rank,
                       const char *name)
{
    const struct spread *root =
        slices->job->calls.count ? &slices->job->calls.items[0].total : NULL;

    slices->tid++;
    slices->now_us = 0;
    slices->weight = 0;
    slices->ranks =
        !rank && root && root->mean > 0 ? round(root->sum / root->mean) : 1;
    put_name(slices->stream, "thread_name", STACKS_PID, slices->tid, name);
    slices->stream->failed |=
        stacks_each(slices->job, rank, add_stack, slices) < 0;
    close_down_to(slices, 0);
}

/* Perfetto draws a counter on until its next value, so where the data ends, it
 * must fall to 0.
 */
static void put_counter(struct json_stream *stream, json_int_t pid, double at_s,
                        const char *name, const char *unit, double value,
                        double before)
{
    if (isfinite(value) || isfinite(before))
        stream_put(stream, NULL,
                   json_pack("{ss ss sI so s{so}}", "ph", "C", "name", name,
                             "pid", pid, "ts",
                             json_of_number(round(at_s * 1e6)), "args", unit,
                             json_of_number(fmax(value, 0))));
}

static void put_track(struct json_stream *stream, const struct job *job,
                      const struct job_track *track, struct pool *pool)
{
    static const struct job_bin none = {
        .cpu_share = NAN, .mpi_share = NAN, .rss_bytes = NAN};
    /* Perfetto joins the threads and processes that have equal numbers. */
    json_int_t pid = STACKS_PID + 2 + (json_int_t)job->rank_trees.count +
                     (track - job->tracks.items);

    put_name(stream, "process_name", pid, pid,
             pool_printf(pool, "rank%s %s",
                         ranklist_count(&track->ranks) == 1 ? "" : "s",
                         phrase_ranks(pool, &track->ranks, 40)));
    for (size_t i = 0; i <= track->bins.count; i++) {
        const struct job_bin *bin =
            i < track->bins.count ? &track->bins.items[i] : &none;
        const struct job_bin *before = i ? &track->bins.items[i - 1] : &none;
        double at_s = (double)i * job->bin_s;

        put_counter(stream, pid, at_s, "CPU", "share", bin->cpu_share,
                    before->cpu_share);
        put_counter(stream, pid, at_s, "MPI", "share", bin->mpi_share,
                    before->mpi_share);
        put_counter(stream, pid, at_s, "memory", "bytes", bin->rss_bytes,
                    before->rss_bytes);
    }
}

int export_perfetto(const struct job *job, FILE *out)
{
    struct json_stream stream = {.out = out};
    struct pool pool = {0};
    struct slices slices = {.stream = &stream, .job = job};

    stream_open(&stream, NULL, '{');
    stream_open(&stream, "traceEvents", '[');
    put_name(&stream, "process_name", STACKS_PID, STACKS_PID,
             pool_printf(&pool, "%s by stack, not in the order of time",
                         job->event ? job->event : "time"));
    put_slices(&slices, NULL, "mean of all ranks");
    ARRAY_EACH (rank, &job->rank_trees)
        put_slices(&slices, rank, pool_printf(&pool, "rank %u", rank->rank));
    ARRAY_EACH (track, &job->tracks)
        put_track(&stream, job, track, &pool);
    stream_close(&stream, ']');
    stream_close(&stream, '}');
    stream.failed |= pool_clear(&pool) < 0;
    return stream_finish(&stream);
}
