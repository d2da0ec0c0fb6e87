/* sketch.h - made-up ranks, for tests of what the merger makes of them.
 *
 * A stack reads "main;solve@solve.c:12;libc.so.6!memcpy": functions from the
 * outermost, each with an optional module (by default "app") and line. Any
 * failure fails the test. A pointer to a rank, thread, sample or site lasts
 * until the next of its kind is added.
 */
#ifndef HPCPROF_TESTS_SKETCH_H
#define HPCPROF_TESTS_SKETCH_H

#include "merge/load.h"
#include "tests/unit/unit.h"

/* Every rank starts at this instant of its own clock. */
#define SKETCH_START_S 100.0

#define assert_near(value, expected, tolerance)                                \
    do {                                                                       \
        double near_value = (value);                                           \
                                                                               \
        if (!(near_value >= (expected) - (tolerance) &&                        \
              near_value <= (expected) + (tolerance)))                         \
            fail_msg("%s is %g, not %g", #value, near_value,                   \
                     (double)(expected));                                      \
    } while (0)

int64_t sketch_ns(double seconds);

/* A launch of 'size' ranks, none of which has been added. */
struct profile *sketch_create(uint32_t size);
void sketch_destroy(struct profile *profile);

uint32_t sketch_path(struct profile *profile, const char *stack);

/* A rank of "app" whose one thread was busy throughout, and that exited 0. */
struct rank *sketch_rank(struct profile *profile, uint32_t number,
                         const char *host, double wall_s);

/* Make it a rank that was still running when it was last seen, long ago. */
void sketch_cut(struct rank *rank);

/* Another thread, for as long as the rank ran. Returns its index. */
uint32_t sketch_thread(struct rank *rank, const char *name, double cpu_s);

/* Samples of the main thread on a CPU, at 100 Hz. */
struct sample *sketch_sample(struct profile *profile, struct rank *rank,
                             const char *stack, double seconds);

/* Intercept MPI, with a window that ends this long after the rank's start. */
void sketch_window(struct rank *rank, double end_s);

/* Time in an MPI call made from 'stack', with its samples. Unless waits are
 * added, the merger has to judge it.
 */
struct mpi_site *sketch_mpi(struct profile *profile, struct rank *rank,
                            const char *stack, const char *call,
                            double seconds);

/* Say that this much of a site's time was waiting, and the rest transfer. */
void sketch_wait(struct rank *rank, struct mpi_site *site, enum wait_kind kind,
                 int32_t cause, double seconds);

struct counter *sketch_counter(struct rank *rank, const char *name,
                               double value);

/* The job that the merger makes of the profile. 'query' may be NULL. */
struct job *sketch_job(const struct profile *profile,
                       const struct job_query *query);

/* A new directory, and removing it with the files in it. */
char *sketch_directory(void);
void sketch_remove(char *directory);

/* Append the profile to DIRECTORY/NAME.journal. */
void sketch_journal(const struct profile *profile, const char *directory,
                    const char *name);

/* The row of that name; the test fails without one. */
const struct job_function *sketch_function(const struct job *job,
                                           const char *name);

#endif
