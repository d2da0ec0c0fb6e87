/* books.h - what no rank can tell alone: where the job's window ends, who
 * caused how much waiting, and how the job ended.
 *
 * A result stores them, so that a few ranks can be judged without the rest.
 */
#ifndef HPCPROF_BOOKS_H
#define HPCPROF_BOOKS_H

#include "common/base/ranklist.h"
#include "merge/analysis/crew.h"

/* How a rank's MPI time is known. */
enum timing {
    TIMING_NONE,    /* it has no MPI */
    TIMING_UNKNOWN, /* it has, but neither wrappers nor samples saw it */
    TIMING_ESTIMATED,
    TIMING_INTERCEPTED,
};

enum outcome {
    OUTCOME_FINISHED,
    OUTCOME_FAILED,
    OUTCOME_INTERRUPTED,
};

/* One rank's own part of the window. */
struct span {
    enum timing timing;
    bool cut; /* it was never seen to reach its end */
    double window_s;
    double mpi_s;
};

struct account {
    uint32_t rank;
    double finalize_s; /* from the end of its own window to the job's */
    double caused_s;
    /* Not stored. */
    struct span span;
    double end_s; /* of its window, from the job's start */
};

struct books {
    ARRAY(struct account) accounts; /* one per rank present, in rank order */
    int64_t first_unix_ns;          /* the earliest start */
    int64_t longest_ns;             /* the longest run */
    uint32_t last_rank;             /* whose window ended last */
    uint32_t outcome;               /* enum outcome */
    bool closed;
    /* Not stored. */
    bool estimated;
    bool unaligned;
    double outcome_s; /* when the outcome was decided */
};

extern const struct schema books_schema;

/* For a rank of a launch of 'size' ranks. */
struct span span_measure(const struct rank *rank, const struct crew *crew,
                         uint32_t size);

/* The same for one of a whole node's processes. They wait for no common end,
 * and only their CPU time is seen.
 */
struct span span_of_process(const struct rank *rank, const struct crew *crew);

/* Open every account in rank order, add each rank once, and then close. Only
 * opening can fail, for lack of memory.
 */
int books_open(struct books *books, uint32_t rank, int64_t start_unix_ns,
               int64_t wall_ns);
void books_add(struct books *books, const struct rank *rank,
               const struct span *span);
void books_close(struct books *books, bool one_node);

/* NULL if the rank is not present. */
struct account *books_find(const struct books *books, uint32_t rank);

/* How many of 'ranks' (NULL for all) are present. */
size_t books_count(const struct books *books, const struct ranklist *ranks);

/* Check stored books. */
int books_validate(const struct books *books, struct error *err);

#endif
