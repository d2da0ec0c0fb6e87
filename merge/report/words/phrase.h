/* phrase.h - a job's facts in words that every format shares. Not cleaned. */
#ifndef HPCPROF_REPORT_PHRASE_H
#define HPCPROF_REPORT_PHRASE_H

#include "merge/analysis/job.h"
#include "merge/report/words/pool.h"

/* Never NULL, whatever the index. */
const char *phrase_function(const struct job *job, uint32_t function);

/* "0-7,64-71", ending in "..." past 'width' columns; 0 for no limit. */
const char *phrase_ranks(struct pool *pool, const struct ranklist *ranks,
                         size_t width);

/* The command line, quoted as for a shell. */
const char *phrase_command(struct pool *pool, const struct job *job);

/* "2 ranks on 1 node". */
const char *phrase_size(struct pool *pool, const struct job *job);

/* "file.c:12", without the directory; NULL if it is unknown. */
const char *phrase_line(struct pool *pool, const char *file, uint32_t line);

/* The result's directory: relative, if it lies below the current one. */
const char *phrase_directory(const struct job *job);

/* Clauses with 'separator' between them; "" if there is nothing to say. */
const char *phrase_memory(struct pool *pool, const struct job *job,
                          const char *separator);
const char *phrase_trust(struct pool *pool, const struct job *job,
                         const char *separator);

/* Sentences that say why a job has no stacks, or no MPI calls. */
const char *phrase_no_samples(struct pool *pool, const struct job *job);
const char *phrase_no_mpi(const struct job *job);

/* The unit of the functions' figures: "s", or for an event "ns" or "count". */
const char *phrase_sampled_unit(const struct job *job);

bool job_has_mpi(const struct job *job);

/* Whether one rank is shown, so that a spread over ranks says nothing. */
bool job_is_one_rank(const struct job *job);

#endif
