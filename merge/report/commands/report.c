/* report.c - 'hpcprof report'. */
#include <stdlib.h>
#include <string.h>

#include "merge/report/commands/command.h"
#include "merge/report/export/export.h"
#include "merge/report/terminal/terminal.h"
#include "merge/report/views/views.h"
#include "merge/report/words/phrase.h"

/* The formats that show a whole job, whatever the view. */
static const struct whole_format {
    const char *name;
    int (*write)(const struct job *job, FILE *out);
    bool of_stacks; /* for which a brief job will do */
} whole_formats[] = {
    {.name = "html", .write = report_html},
    {.name = "folded", .write = export_folded, .of_stacks = true},
    {.name = "speedscope", .write = export_speedscope, .of_stacks = true},
    {.name = "perfetto", .write = export_perfetto, .of_stacks = true},
    {.name = "hatchet", .write = export_hatchet, .of_stacks = true},
};

struct request {
    const struct options *options;
    const struct view *view;
    const struct whole_format *whole; /* NULL for text, CSV and JSON */
    struct job **jobs;
    size_t count;
    struct table table; /* the view of one job, or the steps of several */
};

static bool wants_summary(const struct request *request)
{
    return request->view == view_find(NULL);
}

static int read_request(struct request *request, struct error *err)
{
    const struct options *options = request->options;

    request->count =
        options->operands.list.count ? options->operands.list.count : 1;
    request->view = view_find(options->view);
    for (size_t i = 0; i < COUNT_OF(whole_formats); i++)
        if (command_format_is(options, whole_formats[i].name))
            request->whole = &whole_formats[i];
    if (!request->view)
        return error_set(err, "unknown view '%s'", options->view);
    if (request->count > 1 && (request->whole || !wants_summary(request)))
        return error_set(
            err,
            "several results make one table of steps; give --%s %s one result",
            request->whole ? "format" : "view",
            request->whole ? options->format : options->view);
    if (options->sort && request->whole)
        return error_set(err,
                         "--sort applies to text, csv and json, but not to %s",
                         options->format);
    if (options->sort && request->count == 1 && wants_summary(request) &&
        command_format_is(options, "text"))
        return error_set(err, "--sort needs a table, such as --view functions");
    return command_check(options, err);
}

static int load_jobs(struct request *request, struct error *err)
{
    const struct options *options = request->options;
    const struct words *operands = &options->operands;
    bool brief = request->whole ? request->whole->of_stacks
                                : request->view->brief &&
                                      !command_format_is(options, "json");

    request->jobs = calloc(request->count, sizeof(*request->jobs));
    if (!request->jobs)
        return error_set(err, "out of memory");
    for (size_t i = 0; i < request->count; i++) {
        request->jobs[i] = command_load(
            options, operands->list.count ? operands->list.items[i] : ".",
            brief, err);
        if (!request->jobs[i])
            return -1;
    }
    return 0;
}

static int build_table(struct request *request, struct error *err)
{
    request->table.job = request->jobs[0];
    if (request->count > 1)
        view_steps(&request->table, request->jobs, request->count);
    else if (!request->whole)
        request->view->build(&request->table);
    if (request->table.pool.failed)
        return error_set(err, "out of memory");
    return request->options->sort
               ? table_sort(&request->table, request->options->sort, err)
               : 0;
}

static int write_json(const struct request *request, FILE *out)
{
    struct json_stream stream = {.out = out};
    bool with_view = request->count == 1 &&
                     (!wants_summary(request) || request->options->sort);

    if (request->count > 1)
        stream_open(&stream, NULL, '[');
    for (size_t i = 0; i < request->count; i++)
        export_report(&stream, request->jobs[i],
                      with_view ? &request->table : NULL);
    if (request->count > 1)
        stream_close(&stream, ']');
    return stream_finish(&stream);
}

static int write_text(const struct request *request, FILE *out)
{
    struct screen screen;

    screen_open(&screen, out);
    if (request->count > 1)
        print_table(&screen, &request->table);
    else if (wants_summary(request))
        print_summary(&screen, request->jobs[0]);
    else
        print_view(&screen, request->view->name, &request->table,
                   request->options->sort != NULL);
    return screen_close(&screen);
}

static int write_report(const void *context, FILE *out)
{
    const struct request *request = context;

    if (request->whole)
        return request->whole->write(request->jobs[0], out);
    if (command_format_is(request->options, "json"))
        return write_json(request, out);
    if (command_format_is(request->options, "csv"))
        return export_csv(&request->table, out);
    return write_text(request, out);
}

/* CSV and stacks have no place to say why they are empty. */
static void explain_emptiness(struct request *request)
{
    const struct job *job = request->jobs[0];

    if (request->whole && request->whole->of_stacks &&
        view_sampled_total(job) <= 0)
        command_say(phrase_no_samples(&request->table.pool, job));
    else if (command_format_is(request->options, "csv") &&
             !request->table.rows.count)
        command_say(request->table.why_empty);
}

int report_command(const struct options *options)
{
    struct request request = {.options = options};
    enum exit_status status = STATUS_DONE;
    struct error err;

    if (read_request(&request, &err) < 0 || load_jobs(&request, &err) < 0 ||
        build_table(&request, &err) < 0 ||
        command_write(options, write_report, &request, &err) < 0) {
        status = command_fail(&err);
    } else {
        explain_emptiness(&request);
        for (size_t i = 0; i < request.count; i++) {
            enum exit_status gated =
                command_gate(options, NULL, request.jobs[i]);

            status = gated > status ? gated : status;
        }
    }
    table_clear(&request.table);
    for (size_t i = 0; request.jobs && i < request.count; i++)
        job_destroy(request.jobs[i]);
    free(request.jobs);
    return status;
}
