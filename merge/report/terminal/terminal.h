/* terminal.h - the parts that text reports are made of. */
#ifndef HPCPROF_REPORT_TERMINAL_H
#define HPCPROF_REPORT_TERMINAL_H

#include "merge/report/terminal/screen.h"
#include "merge/report/views/table.h"

/* The summary: within 80 columns and 40 lines, whatever the job. */
void print_summary(struct screen *screen, const struct job *job);

/* One line: the command, its size, its time and its state. */
void print_heading(struct screen *screen, const struct job *job);

/* At most 'most' of them, each cut after 'most_lines'; 0 for no limit. */
void print_warnings(struct screen *screen, const struct job *job, size_t most,
                    size_t most_lines);

/* A table's headings and its first 'most_rows' rows, or all if that is 0. */
void print_grid(struct screen *screen, const struct table *table,
                size_t most_rows);

/* The same, with its title and what its columns mean. */
void print_table(struct screen *screen, const struct table *table);

/* A view other than the summary: as a picture, where that is clearer. */
void print_view(struct screen *screen, const char *name,
                const struct table *table, bool sorted);

/* A bar for each of the job's groups of ranks, but for at most 'most_rows'. */
void print_bars(struct screen *screen, const struct job *job, size_t most_rows);

/* Other parts of the summary. Any paragraph is cut after 'most_lines'. */
void print_evidence(struct screen *screen, const struct job_finding *finding,
                    size_t most, size_t most_lines);
void print_top_functions(struct screen *screen, const struct job *job,
                         size_t most_rows, size_t most_lines);
void print_stat(struct screen *screen, const struct job *job, size_t most_rows,
                size_t most_lines);
void print_processes(struct screen *screen, const struct job *job,
                     size_t most_rows);

void print_timeline(struct screen *screen, const struct job *job);

/* Shares from 0 to 1, on standard error, once the work has taken a second. */
void progress_show(double done);
void progress_end(void);

#endif
