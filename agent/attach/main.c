/* main.c - hpcprof-attach: the commands that start no application. */
#include <stdlib.h>

#include "agent/attach/doctor.h"
#include "agent/attach/list.h"
#include "agent/attach/vigil.h"
#include "common/shipping/say.h"

static int inform(const struct options *options)
{
    int status = EXIT_SUCCESS;

    if (options->operands.list.count > 0) {
        say("unexpected argument '%s'", options->operands.list.items[0]);
        return EXIT_BAD_INPUT;
    }
    if (options->command == COMMAND_LIST) {
        list_events();
        list_plugins();
    } else if (doctor_examine() < 0) {
        status = EXIT_FAILURE;
    }
    return fflush(stdout) == 0 ? status : EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    struct options options;
    struct error err;
    int status = EXIT_USAGE;

    if (options_parse(&options, argc, argv, &err) < 0)
        say("%s", err.text);
    else if (options.command == COMMAND_RECORD)
        status = vigil_keep(&options);
    else
        status = inform(&options);
    options_clear(&options);
    return status;
}
