/* json.c - the whole report, as docs/report.schema.json describes it. */
#include <math.h>

#include "merge/report/export/export.h"
#include "merge/report/views/views.h"
#include "merge/report/words/quantity.h"

#define SCHEMA_VERSION 1

#define WITH_NUMBER(object, from, field)                                       \
    ((object) = json_with(object, #field, json_of_number((from)->field)))
#define WITH_MEASURE(object, from, field)                                      \
    ((object) = json_with(object, #field,                                      \
                          json_of_number(quantity_of((from)->field))))
#define WITH_TEXT(object, from, field)                                         \
    ((object) = json_with(object, #field, json_of_text((from)->field)))

json_t *json_of_job(const struct job *job)
{
    static const char *const modes[] = {[LAUNCH_PROFILE] = "profile",
                                        [LAUNCH_STAT] = "stat",
                                        [LAUNCH_ATTACH] = "attach",
                                        [LAUNCH_NODE] = "node"};
    const struct launch *launch = &job->launch;
    json_t *command = json_array(), *object;

    ARRAY_EACH (argument, &launch->command)
        command = json_with_item(
            command, json_of_text(argument->text ? argument->text : ""));
    object = json_pack(
        "{so so sI sI so so ss?}", "command", command, "launch_id",
        json_of_text(launch->id), "ranks", (json_int_t)launch->size, "nodes",
        (json_int_t)job->nodes.count, "missing_ranks",
        json_of_ranks(&job->missing), "selected_ranks",
        job->selected.ranges.count ? json_of_ranks(&job->selected)
                                   : json_null(),
        "mode", launch->mode < COUNT_OF(modes) ? modes[launch->mode] : NULL);
    WITH_NUMBER(object, job, wall_s);
    WITH_TEXT(object, job, state);
    WITH_TEXT(object, job, end_reason);
    WITH_TEXT(object, job, mpi_source);
    WITH_TEXT(object, job, verdict);
    WITH_NUMBER(object, job, window_s);
    WITH_NUMBER(object, job, wasted_s);
    WITH_MEASURE(object, job, advised_memory_bytes);
    WITH_TEXT(object, job, event);
    WITH_TEXT(object, job, directory);
    WITH_TEXT(object, launch, launcher);
    WITH_TEXT(object, launch, version);
    return json_with(object, "start_unix_s",
                     json_of_number(quantity_of(job->start_unix_ns) / 1e9));
}

json_t *json_of_efficiency(const struct efficiency *efficiency)
{
    json_t *object = json_object();

    WITH_NUMBER(object, efficiency, parallel);
    WITH_NUMBER(object, efficiency, load_balance);
    WITH_NUMBER(object, efficiency, communication);
    WITH_NUMBER(object, efficiency, serialisation);
    WITH_NUMBER(object, efficiency, transfer);
    return object;
}

static json_t *json_of_trust(const struct trust *trust)
{
    json_t *object = json_object();

    WITH_MEASURE(object, trust, samples);
    WITH_MEASURE(object, trust, complete_stacks);
    WITH_MEASURE(object, trust, lost_samples);
    WITH_NUMBER(object, trust, sampling_error);
    WITH_NUMBER(object, trust, core_share);
    WITH_NUMBER(object, trust, cost_share);
    WITH_TEXT(object, trust, no_samples_why);
    return object;
}

static json_t *json_of_counters(const struct job_rank *rank)
{
    json_t *counters = json_object();

    ARRAY_EACH (counter, &rank->counters) {
        json_t *object = json_object();

        WITH_NUMBER(object, counter, value);
        WITH_TEXT(object, counter, unit);
        WITH_NUMBER(object, counter, coverage);
        object = json_with(object, "status",
                           json_string(view_counter_status(counter->status)));
        if (counter->note)
            WITH_TEXT(object, counter, note);
        counters = json_with(counters, counter->name, object);
    }
    return counters;
}

static json_t *json_of_end(const struct job *job, const struct job_rank *rank)
{
    json_t *object = json_object();
    bool seen = rank->last_stack && rank->last_stack <= job->stacks.count;

    WITH_MEASURE(object, rank, exit_code);
    WITH_MEASURE(object, rank, signal);
    WITH_TEXT(object, rank, in_mpi);
    return json_with(
        object, "stack",
        seen
            ? json_of_stack(job, &job->stacks.items[rank->last_stack - 1].stack)
            : json_array());
}

static void put_ranks(struct json_stream *stream, const struct job *job)
{
    struct table table = {.job = job};

    view_ranks(&table);
    stream_open(stream, "ranks", '[');
    for (size_t i = 0; i < table.rows.count; i++) {
        json_t *object = json_of_row(&table, &table.rows.items[i]);

        object = json_with(object, "counters",
                           json_of_counters(&job->ranks.items[i]));
        stream_put(
            stream, NULL,
            json_with(object, "end", json_of_end(job, &job->ranks.items[i])));
    }
    stream_close(stream, ']');
    stream->failed |= table_clear(&table) < 0;
}

static json_t *json_of_spread(const struct spread *spread)
{
    json_t *object = json_object();

    WITH_NUMBER(object, spread, min);
    WITH_NUMBER(object, spread, mean);
    WITH_NUMBER(object, spread, max);
    WITH_NUMBER(object, spread, sum);
    return json_with(object, "max_rank",
                     isnan(spread->max) ? json_null()
                                        : json_integer(spread->max_rank));
}

static json_t *json_of_lines(const struct job *job,
                             const struct job_function *function)
{
    json_t *lines = json_array();

    ARRAY_EACH (line, &function->lines)
        lines = json_with_item(
            lines, json_pack("{so sI so}", "file", json_of_text(line->file),
                             "line", (json_int_t)line->line,
                             job->event ? "self_count" : "self_s",
                             json_of_number(line->self)));
    return lines;
}

/* A count never goes under a name that promises seconds. */
static json_t *json_of_function(const struct job *job,
                                const struct job_function *function)
{
    static const struct spread unmeasured = {
        .min = NAN, .mean = NAN, .max = NAN, .sum = NAN};
    json_t *object = json_object();

    WITH_TEXT(object, function, name);
    WITH_TEXT(object, function, module);
    object =
        json_with(object, "self_s",
                  json_of_spread(job->event ? &unmeasured : &function->self));
    object =
        json_with(object, "total_s",
                  json_of_spread(job->event ? &unmeasured : &function->total));
    if (job->event) {
        object =
            json_with(object, "self_count", json_of_spread(&function->self));
        object =
            json_with(object, "total_count", json_of_spread(&function->total));
    } else {
        object = json_with(object, "self_error_s",
                           json_of_number(function->self_error));
        object = json_with(object, "self_off_cpu_s",
                           json_of_number(function->self_off_cpu));
    }
    object = json_with(object, "in_mpi", json_boolean(function->in_mpi));
    return json_with(object, "lines", json_of_lines(job, function));
}

static json_t *json_of_site(const struct job *job, const struct job_site *site)
{
    json_t *place = json_object(), *object = json_object();

    WITH_TEXT(place, &site->site, function);
    WITH_TEXT(place, &site->site, file);
    place = json_with(place, "line",
                      site->site.line ? json_integer(site->site.line)
                                      : json_null());
    WITH_TEXT(object, site, call);
    object = json_with(object, "site", place);
    WITH_NUMBER(object, site, calls);
    WITH_NUMBER(object, site, sent_bytes);
    object = json_with(object, "time_s", json_of_number(site->time_s.sum));
    WITH_NUMBER(object, site, wait_s);
    WITH_NUMBER(object, site, unclassified_s);
    return json_with(object, "stack", json_of_stack(job, &site->context));
}

static json_t *json_of_evidence(const struct job_finding *finding)
{
    json_t *list = json_array();

    ARRAY_EACH (evidence, &finding->evidence) {
        json_t *object = json_object();

        WITH_TEXT(object, evidence, label);
        WITH_TEXT(object, evidence, text);
        list = json_with_item(list, object);
    }
    return list;
}

static json_t *json_of_finding(const struct job *job,
                               const struct job_finding *finding)
{
    json_t *object = json_object();

    WITH_TEXT(object, finding, kind);
    WITH_TEXT(object, finding, function);
    object = json_with(object, "stack", json_of_stack(job, &finding->stack));
    WITH_NUMBER(object, finding, cost_s);
    WITH_NUMBER(object, finding, gain_s);
    WITH_TEXT(object, finding, text);
    WITH_TEXT(object, finding, advice);
    return json_with(object, "evidence", json_of_evidence(finding));
}

static json_t *json_of_warnings(const struct job *job)
{
    json_t *list = json_array();

    ARRAY_EACH (warning, &job->warnings.list) {
        json_t *object = json_object();

        WITH_TEXT(object, warning, code);
        WITH_TEXT(object, warning, text);
        list = json_with_item(list, object);
    }
    return list;
}

static void put_table(struct json_stream *stream, const char *key,
                      const struct job *job, view_builder *build)
{
    struct table table = {.job = job};

    build(&table);
    stream_put_rows(stream, key, &table);
    stream->failed |= table_clear(&table) < 0;
}

static void put_costs(struct json_stream *stream, const struct job *job)
{
    stream_open(stream, "findings", '[');
    ARRAY_EACH (finding, &job->findings)
        stream_put(stream, NULL,
                   json_with(json_of_finding(job, finding), "ranks",
                             json_of_ranks(&finding->ranks)));
    stream_close(stream, ']');
    stream_open(stream, "functions", '[');
    ARRAY_EACH (function, &job->functions)
        if (function->total.sum > 0)
            stream_put(stream, NULL, json_of_function(job, function));
    stream_close(stream, ']');
    stream_open(stream, "mpi", '[');
    ARRAY_EACH (site, &job->sites)
        stream_put(stream, NULL, json_of_site(job, site));
    stream_close(stream, ']');
}

void export_report(struct json_stream *stream, const struct job *job,
                   const struct table *view)
{
    stream_open(stream, NULL, '{');
    stream_put(stream, "schema", json_integer(SCHEMA_VERSION));
    stream_put(stream, "job", json_of_job(job));
    stream_put(stream, "efficiency", json_of_efficiency(&job->efficiency));
    stream_put(stream, "trust", json_of_trust(&job->trust));
    stream_put(stream, "warnings", json_of_warnings(job));
    put_costs(stream, job);
    put_ranks(stream, job);
    put_table(stream, "nodes", job, view_nodes);
    put_table(stream, "waits", job, view_waits);
    put_table(stream, "matrix", job, view_matrix);
    put_table(stream, "threads", job, view_threads);
    put_table(stream, "counters", job, view_counters);
    put_table(stream, "stacks", job, view_stacks);
    if (view)
        stream_put_rows(stream, "view", view);
    stream_close(stream, '}');
}
