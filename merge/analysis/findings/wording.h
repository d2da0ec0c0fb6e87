/* wording.h - numbers, ranks and names as findings spell them.
 *
 * A phrase is returned by value, so 'say_seconds(x).text' lasts until the end
 * of the expression that it is in.
 */
#ifndef HPCPROF_FINDINGS_WORDING_H
#define HPCPROF_FINDINGS_WORDING_H

#include "merge/analysis/job.h"

struct phrase {
    char text[320];
};

struct phrase phrase_of(const char *format, ...)
    __attribute__((format(printf, 1, 2)));

struct phrase say_seconds(double seconds); /* "35 ms", "2.6 s", "3.1 h" */
struct phrase say_number(double value);    /* "2.6", "310", "4.2 million" */
struct phrase say_count(double count);     /* "7", "12,500" */
struct phrase say_bytes(double bytes);     /* "512 B", "1.5 GB" */
struct phrase say_percent(double share);   /* "38%" */
struct phrase say_signal(int signal);      /* "SIGSEGV" */

/* "rank 3", "ranks 0,4-7", or "250 ranks (0,4,8,...)". */
struct phrase say_ranks(const struct ranklist *ranks);

/* Whichever word agrees with say_ranks(ranks). */
const char *agree(const struct ranklist *ranks, const char *one,
                  const char *several);

/* A function without its namespaces, template arguments and parameters. */
struct phrase say_function(const char *name);

/* The innermost frame of a path: "solve (solver.c:12)". */
struct phrase say_frame(const struct calltree *tree, uint32_t path);

/* The user's own function so many levels above a call site, or NULL. */
const char *site_caller(const struct job *job, const struct job_site *site,
                        size_t level);

/* A call site and its callers: "MPI_Send < exchange < step". */
struct phrase say_site(const struct job *job, const struct job_site *site);

#endif
