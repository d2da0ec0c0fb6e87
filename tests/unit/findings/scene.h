/* scene.h - made-up jobs, and assertions about what is found in them. */
#ifndef HPCPROF_TESTS_SCENE_H
#define HPCPROF_TESTS_SCENE_H

#include "tests/unit/merge/sketch.h"

/* Every scene lasts this long. */
#define SCENE_S 10.0

/* The next rank, in MPI from start to end, with no samples yet. */
struct rank *scene_rank(struct profile *profile, const char *host);

/* The next rank, which computes in main;step;solve and spends the rest of the
 * scene in MPI_Allreduce, waiting for 'cause' unless that is NO_RANK.
 */
struct rank *scene_solver(struct profile *profile, const char *host,
                          double solve_s, int32_t cause);

/* Set one of a profile's texts. */
void scene_text(char **text, const char *value);

/* The job; the profile is destroyed. */
struct job *scene_job(struct profile *profile);

/* The first finding, which must be like this. 'function' may be NULL. */
const struct job_finding *expect_first(const struct job *job, const char *kind,
                                       const char *ranks, const char *function);

size_t count_findings(const struct job *job, const char *kind);

/* The text of the evidence with that label; the test fails without one. */
const char *evidence_of(const struct job_finding *finding, const char *label);

#endif
