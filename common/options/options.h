/* options.h - the command line and its HPCPROF_ variables.
 *
 * One table holds each option's flag, variable and help. The launcher parses
 * the command line, and hands it unchanged to the part that does the work,
 * which parses it again.
 */
#ifndef HPCPROF_OPTIONS_H
#define HPCPROF_OPTIONS_H

#include <stdio.h>

#include "common/base/ranklist.h"

/* When recording, as env's. */
#define EXIT_USAGE 125
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127

/* For the other commands. */
#define EXIT_BAD_INPUT 2

enum command {
    COMMAND_RECORD,
    COMMAND_REPORT,
    COMMAND_DIFF,
    COMMAND_MERGE,
    COMMAND_LIST,
    COMMAND_DOCTOR,
    COMMAND_COUNT,
};

/* Strings point into argv or the environment; NULL where not given. */
struct words {
    ARRAY(const char *) list;
};

struct options {
    enum command command;
    bool help;
    bool version;

    /* Recording: the application and its arguments. Otherwise: directories.
     * A NULL follows the last.
     */
    struct words operands;
    const char *output;  /* a directory when recording, else a file */
    struct words events; /* each as typed: a list with commas, when recording */

    bool stat;
    bool quiet;
    bool no_preload;
    bool allow_launcher;
    bool call_graph; /* perf's -g, which changes nothing */
    double frequency_hz;
    struct ranklist sample_ranks; /* empty for all */
    double delay_s;
    double deadline_s; /* 0 where not given */
    struct words pids; /* each as typed: a list with commas */
    bool whole_node;
    double duration_s; /* 0 for no limit */

    const char *view;
    const char *format;
    const char *sort;
    struct ranklist ranks; /* empty for all */
    struct words fail_if;
};

/* Parse argv[1] onwards. Whatever the outcome, 'command' is set and
 * options_clear releases the rest.
 */
int options_parse(struct options *options, int argc, char *const *argv,
                  struct error *err);
void options_clear(struct options *options);

/* Print the help for a command. */
void options_help(enum command command, FILE *out);

/* Whether HPCPROF_DISABLE asks for the application to be executed bare. */
bool options_disabled(void);

#endif
