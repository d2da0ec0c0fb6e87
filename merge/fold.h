/* fold.h - folding a launch's pieces into one stored result. */
#ifndef HPCPROF_MERGE_FOLD_H
#define HPCPROF_MERGE_FOLD_H

#include <stdio.h>

#include "merge/analysis/job.h"

#define WARNING_NOT_STORED "not_stored"

struct fold_request {
    /* Of one launch. The first, if any, gets the result; the others are only
     * read. */
    const char *const *directories;
    size_t count;
    FILE *blocks;                  /* optional: more blocks of journals */
    void (*progress)(double done); /* optional */
    bool closing; /* the job has just ended, whatever its journals last said */
};

/* Store the profile, and remove the journals that can add nothing to it. The
 * caller owns the job. If it was not stored, job.directory is NULL, and a
 * warning tells of any failure. NULL if there is nothing to show.
 */
struct job *fold(const struct fold_request *request, struct error *err);

/* Whether two directories hold pieces of the same launch. */
bool fold_is_same_launch(const char *one, const char *other);

#endif
