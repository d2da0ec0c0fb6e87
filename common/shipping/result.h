/* result.h - making a launch's directory, or finding it made by another node.
 */
#ifndef HPCPROF_RESULT_H
#define HPCPROF_RESULT_H

#include <limits.h>

#include "common/base/error.h"
#include "common/shipping/identity.h"

struct result {
    char directory[PATH_MAX]; /* absolute; empty until it is open */
    bool has_claim;           /* it made the link that result_settle removes */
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
void result_settle(struct result *result, uint64_t key);

#endif
