/* journal.h - a node's checkpoint in the result's directory. */
#ifndef HPCPROF_JOURNAL_H
#define HPCPROF_JOURNAL_H

#include <limits.h>

#include "common/model/profile.h"
#include "common/options/options.h"
#include "common/shipping/identity.h"

/* Zeroed, it has no file yet. */
struct journal {
    char path[PATH_MAX];
};

/* Make 'blocks' the journal's whole contents, atomically. The first call finds
 * a name that no other journal has, beginning with 'stem'.
 */
int journal_write(struct journal *journal, const char *directory,
                  const char *stem, const struct bytes *blocks,
                  struct error *err);

/* Append a profile to 'blocks', as one block unless it is too large for that.
 */
int journal_encode(const struct profile *profile, struct bytes *blocks,
                   struct error *err);

/* The time from a checkpoint at this age of a run to the next. */
int64_t journal_interval_ns(int64_t age_ns);

/* Fill in an initialised launch. Returns -1 if memory ran out. */
int launch_describe(struct launch *launch, const struct identity *identity,
                    const struct options *options);

#endif
