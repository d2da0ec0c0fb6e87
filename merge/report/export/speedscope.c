/* speedscope.c - the job's stacks, and those of its telling ranks, in
 * speedscope's own format.
 */
#include "merge/report/export/export.h"
#include "merge/report/export/stacks.h"
#include "merge/report/words/phrase.h"

struct sampled {
    const struct job *job;
    json_t *samples;
    json_t *weights;
    int64_t total;
};

/* The frames are the job's functions, followed by these. */
enum {
    FRAME_UNKNOWN,
    FRAME_OFF_CPU,
};

static void add_stack(const struct weighted_stack *stack, void *context)
{
    struct sampled *sampled = context;
    json_int_t count = (json_int_t)sampled->job->functions.count;
    json_t *frames = json_array();

    for (size_t i = 0; i < stack->depth; i++)
        frames =
            json_with_item(frames, json_integer(stack->functions[i] < count
                                                    ? stack->functions[i]
                                                    : count + FRAME_UNKNOWN));
    if (stack->asleep)
        frames = json_with_item(frames, json_integer(count + FRAME_OFF_CPU));
    sampled->samples = json_with_item(sampled->samples, frames);
    sampled->weights =
        json_with_item(sampled->weights, json_integer(stack->weight));
    sampled->total += stack->weight;
}

static void put_profile(struct json_stream *stream, const struct job *job,
                        const struct job_rank_tree *rank, const char *name)
{
    struct sampled sampled = {
        .job = job, .samples = json_array(), .weights = json_array()};

    stream->failed |= stacks_each(job, rank, add_stack, &sampled) < 0;
    stream_put(stream, NULL,
               json_pack("{ss so ss si sI so so}", "type", "sampled", "name",
                         json_of_text(name), "unit",
                         job->event ? "none" : "microseconds", "startValue", 0,
                         "endValue", (json_int_t)sampled.total, "samples",
                         sampled.samples, "weights", sampled.weights));
}

static void put_frames(struct json_stream *stream, const struct job *job)
{
    stream_open(stream, "shared", '{');
    stream_open(stream, "frames", '[');
    for (uint32_t i = 0; i <= job->functions.count + FRAME_UNKNOWN; i++) {
        json_t *frame =
            json_pack("{so}", "name", json_of_text(phrase_function(job, i)));

        if (i < job->functions.count && job->functions.items[i].module)
            frame = json_with(frame, "file",
                              json_of_text(job->functions.items[i].module));
        stream_put(stream, NULL, frame);
    }
    stream_put(stream, NULL, json_pack("{ss}", "name", OFF_CPU_FRAME));
    stream_close(stream, ']');
    stream_close(stream, '}');
}

int export_speedscope(const struct job *job, FILE *out)
{
    struct json_stream stream = {.out = out};
    struct pool pool = {0};

    stream_open(&stream, NULL, '{');
    stream_put(
        &stream, "$schema",
        json_string("https://www.speedscope.app/file-format-schema.json"));
    stream_put(&stream, "name", json_of_text(phrase_command(&pool, job)));
    stream_put(&stream, "exporter", json_string("hpcprof@" HPCPROF_VERSION));
    put_frames(&stream, job);
    stream_open(&stream, "profiles", '[');
    put_profile(&stream, job, NULL, phrase_size(&pool, job));
    ARRAY_EACH (rank, &job->rank_trees)
        put_profile(&stream, job, rank,
                    pool_printf(&pool, "rank %u", rank->rank));
    stream_close(&stream, ']');
    stream_close(&stream, '}');
    stream.failed |= pool_clear(&pool) < 0;
    return stream_finish(&stream);
}
