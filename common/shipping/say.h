/* say.h - hpcprof's own lines among a job's output. */
#ifndef HPCPROF_SAY_H
#define HPCPROF_SAY_H

/* Followed by a result, it gathers the nodes' own journals. */
#define GATHER_COMMAND "srun --mpi=pmix " HPCPROF_COMMAND " merge"

/* Print "hpcprof: ..." to standard error, as one line in one write. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Warn that 'cause' cost the summary, and say how to read 'directory', which
 * is NULL or empty if nothing was stored.
 */
void say_no_summary(const char *cause, const char *directory);

#endif
