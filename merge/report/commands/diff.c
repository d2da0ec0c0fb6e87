/* diff.c - 'hpcprof diff'. */
#include "merge/report/commands/command.h"
#include "merge/report/compare/compare.h"

static int write_text(const void *diff, FILE *out)
{
    return compare_as_text(diff, out);
}

static int write_json(const void *diff, FILE *out)
{
    return compare_as_json(diff, out);
}

static int write_csv(const void *diff, FILE *out)
{
    return compare_as_csv(diff, out);
}

static int compare(const struct options *options, const struct job *a,
                   const struct job *b, struct error *err)
{
    struct diff diff;
    int status = diff_compute(&diff, a, b);

    if (status < 0)
        error_set(err, "out of memory");
    else if (command_format_is(options, "json"))
        status = command_write(options, write_json, &diff, err);
    else if (command_format_is(options, "csv"))
        status = command_write(options, write_csv, &diff, err);
    else
        status = command_write(options, write_text, &diff, err);
    diff_clear(&diff);
    return status;
}

int diff_command(const struct options *options)
{
    const char *const *directories = options->operands.list.items;
    struct job *a = NULL, *b = NULL;
    struct error err;
    int status;

    if (options->operands.list.count != 2) {
        error_set(&err, "diff takes two results: " HPCPROF_COMMAND
                        " diff DIR_A DIR_B");
        return command_fail(&err);
    }
    if (command_check(options, &err) < 0 ||
        !(a = command_load(options, directories[0], true, &err)) ||
        !(b = command_load(options, directories[1], true, &err)) ||
        compare(options, a, b, &err) < 0)
        status = command_fail(&err);
    else
        status = command_gate(options, a, b);
    job_destroy(a);
    job_destroy(b);
    return status;
}
