/* report.h - the views, as the merger and the commands use them. */
#ifndef HPCPROF_REPORT_H
#define HPCPROF_REPORT_H

#include <stdio.h>

#include "common/options/options.h"
#include "merge/analysis/job.h"

/* What a job ends with: the summary, or for --stat the table of counters, and
 * the warnings. Colour and characters suit 'out'. A brief job will do.
 */
int report_closing(const struct job *job, FILE *out);

/* The warnings alone, for --quiet. */
int report_warnings(const struct job *job, FILE *out);

/* The self-contained page. */
int report_html(const struct job *job, FILE *out);

/* 'hpcprof report' and 'hpcprof diff'. They return the exit status. */
int report_command(const struct options *options);
int diff_command(const struct options *options);

#endif
