/* main.c - the hpcprof command: records a program, or hands over to a part. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/install.h"
#include "common/shipping/say.h"
#include "launcher/mistakes.h"
#include "launcher/program.h"
#include "launcher/record.h"
#include "launcher/refusal.h"

static int hand_over(const char *part, char **argv, int failure)
{
    struct error err;

    install_execute(part, argv, &err);
    say("%s", err.text);
    return failure;
}

/* Under a launcher, 'merge' first gathers the nodes' journals. */
static const char *part_for(const struct options *options)
{
    struct identity identity;

    if (options->command == COMMAND_REPORT || options->command == COMMAND_DIFF)
        return "hpcprof-merge";
    if (options->command != COMMAND_MERGE)
        return "hpcprof-attach";
    identity_find(&identity);
    return identity.size > 1 ? "hpcprof-carrier" : "hpcprof-merge";
}

static int execute_bare(const struct options *options)
{
    char *const *words = (char *const *)options->operands.list.items;
    struct error err;
    int status;

    execvp(words[0], words);
    status = program_explain(words[0], errno, &err);
    return refuse(NULL, status, &err);
}

static int run(const struct options *options, char **argv)
{
    struct error err;

    if (options->help || options->version) {
        if (options->help)
            options_help(options->command, stdout);
        else
            puts(HPCPROF_COMMAND " " HPCPROF_VERSION);
        return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_USAGE;
    }
    if (options->command != COMMAND_RECORD)
        return hand_over(part_for(options), argv, EXIT_BAD_INPUT);
    if (options->operands.list.count > 0 && options_disabled())
        return execute_bare(options);
    if (options->pids.list.count > 0 || options->whole_node)
        return hand_over(part_for(options), argv, EXIT_USAGE);
    if (mistakes_check(options, argv, &err) < 0)
        return refuse(NULL, EXIT_USAGE, &err);
    return record(options, argv);
}

int main(int argc, char **argv)
{
    struct options options;
    struct error err;
    int status;

    if (options_parse(&options, argc, argv, &err) == 0) {
        status = run(&options, argv);
    } else if (options.command == COMMAND_RECORD) {
        mistakes_hint(argv, &err);
        status = refuse(NULL, EXIT_USAGE, &err);
    } else {
        status = refuse(NULL, EXIT_BAD_INPUT, &err);
    }
    options_clear(&options);
    return status;
}
