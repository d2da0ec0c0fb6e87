/* result.h - making a launch's directory, or finding it made by another node.
 */
#ifndef HPCPROF_RESULT_H
#define HPCPROF_RESULT_H

#include <limits.h>

#include "common/base/error.h"
#include "common/shipping/identity.h"

struct result {
    char directory[PATH_MAX]; /* absolute; empty until it is open */
    char claim[PATH_MAX];     /* see result_settle; empty if it is another's */
};

/* Open OUTPUT/hpcprof-PROGRAM-ID, with a number added if that name is taken by
 * another launch, or by a run in which identity.rank has already taken part.
 * The directory then has a roster.
 */
int result_open(struct result *result, const char *output, const char *program,
                const struct identity *identity, struct error *err);

/* Ranks that run different programs agree on one name through a hidden link
 * beside the directory. Remove that, once no rank needs it any more.
 */
void result_settle(struct result *result);

#endif
