/* command.h - what 'hpcprof report' and 'hpcprof diff' do alike. */
#ifndef HPCPROF_REPORT_COMMAND_H
#define HPCPROF_REPORT_COMMAND_H

#include "merge/report/report.h"

enum exit_status {
    STATUS_DONE,
    STATUS_GATE_HELD,
    STATUS_ERROR,
};

/* Print one safe line on standard error. */
void command_say(const char *text);

/* Say the error. Returns STATUS_ERROR. */
int command_fail(const struct error *err);

/* Refuse what can be seen to be wrong before anything is read. */
int command_check(const struct options *options, struct error *err);

bool command_format_is(const struct options *options, const char *format);

/* Load a result, showing progress, and name it if it was picked from many. */
struct job *command_load(const struct options *options, const char *directory,
                         bool brief, struct error *err);

/* Call 'write' on standard output or the file of -o. */
int command_write(const struct options *options,
                  int (*write)(const void *context, FILE *out),
                  const void *context, struct error *err);

/* Test each --fail-if, and say which hold. 'before' is NULL in a report. */
enum exit_status command_gate(const struct options *options,
                              const struct job *before,
                              const struct job *after);

#endif
