/* command.c - what 'hpcprof report' and 'hpcprof diff' do alike. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "merge/analysis/diff/gate.h"
#include "merge/load.h"
#include "merge/report/commands/command.h"
#include "merge/report/terminal/terminal.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/quantity.h"

void command_say(const char *text)
{
    struct screen screen;

    screen_open(&screen, stderr);
    fprintf(stderr, HPCPROF_COMMAND ": %s\n", screen_clean(&screen, text));
    screen_close(&screen);
}

int command_fail(const struct error *err)
{
    command_say(err->text);
    return STATUS_ERROR;
}

int command_check(const struct options *options, struct error *err)
{
    struct gate gate;

    if (options->events.list.count > 1)
        return error_set(err, "--event: one event is shown at a time");
    ARRAY_EACH (test, &options->fail_if.list)
        if (gate_parse(&gate, *test, options->command == COMMAND_DIFF, err) < 0)
            return error_prefix(err, "--fail-if '%.80s'", *test);
    return 0;
}

bool command_format_is(const struct options *options, const char *format)
{
    return strcmp(options->format ? options->format : "text", format) == 0;
}

static bool is_inside(const char *result, const char *directory)
{
    struct stat a, b;

    return result && stat(result, &a) == 0 && stat(directory, &b) == 0 &&
           S_ISDIR(b.st_mode) && (a.st_dev != b.st_dev || a.st_ino != b.st_ino);
}

struct job *command_load(const struct options *options, const char *directory,
                         bool brief, struct error *err)
{
    struct job_query query = {
        .ranks = options->ranks.ranges.count ? &options->ranks : NULL,
        .event =
            options->events.list.count ? options->events.list.items[0] : NULL,
        .brief = brief,
        .progress = progress_show};
    struct pool pool = {0};
    struct job *job;

    progress_show(0);
    job = job_load(directory, &query, err);
    /* The summary of a whole node lists its processes, however many. */
    if (job && brief && job->launch.mode == LAUNCH_NODE && !job->ranks.count) {
        job_destroy(job);
        query.brief = false;
        job = job_load(directory, &query, err);
    }
    progress_end();
    if (job && is_inside(job->directory, directory))
        command_say(pool_printf(&pool, "the newest result is %s",
                                phrase_directory(job)));
    pool_clear(&pool);
    return job;
}

int command_write(const struct options *options,
                  int (*write)(const void *context, FILE *out),
                  const void *context, struct error *err)
{
    bool to_file = options->output && strcmp(options->output, "-") != 0;
    const char *name = to_file ? options->output : "the output";
    FILE *out = to_file ? fopen(name, "we") : stdout;
    int status;

    if (!out)
        return error_errno(err, "cannot write %s", name);
    status = write(context, out);
    if (status < 0 && !ferror(out))
        errno = ENOMEM;
    if (to_file ? fclose(out) : fflush(out))
        status = -1;
    return status < 0 ? error_errno(err, "cannot write %s", name) : 0;
}

/* A test of what was not measured must not pass in silence. */
static enum exit_status test_gate(struct pool *pool, const char *test,
                                  const struct job *before,
                                  const struct job *after)
{
    const struct measure_name *name;
    struct gate gate;
    double figure;

    if (gate_parse(&gate, test, before != NULL, NULL) < 0)
        return STATUS_ERROR;
    name = &measure_names[gate.measure];
    figure = gate_figure(&gate, before, after);
    if (isnan(figure)) {
        command_say(pool_printf(
            pool, "--fail-if '%s' cannot be tested: %s was not measured", test,
            name->title));
        return STATUS_ERROR;
    }
    if (!gate_holds(&gate, figure) && !gate_is_cut_short(&gate, before, after))
        return STATUS_DONE;
    if (!gate_holds(&gate, figure)) {
        command_say(pool_printf(
            pool, "--fail-if '%s' cannot be tested: a run did not finish",
            test));
        return STATUS_ERROR;
    }
    command_say(pool_printf(pool, "--fail-if '%s' holds in %s: %s %s %s", test,
                            phrase_directory(after), name->title,
                            gate.subject == GATE_VALUE ? "is" : "changed by",
                            quantity_in(pool, figure,
                                        gate.subject == GATE_RELATIVE_CHANGE
                                            ? "share"
                                            : name->unit)));
    return STATUS_GATE_HELD;
}

enum exit_status command_gate(const struct options *options,
                              const struct job *before, const struct job *after)
{
    enum exit_status worst = STATUS_DONE;
    struct pool pool = {0};

    ARRAY_EACH (test, &options->fail_if.list) {
        enum exit_status status = test_gate(&pool, *test, before, after);

        worst = status > worst ? status : worst;
    }
    pool_clear(&pool);
    return worst;
}
