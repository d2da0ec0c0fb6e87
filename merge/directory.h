/* directory.h - finding results, and the journals in one. */
#ifndef HPCPROF_MERGE_DIRECTORY_H
#define HPCPROF_MERGE_DIRECTORY_H

#include <limits.h>
#include <stdint.h>

#include "common/base/array.h"
#include "common/base/error.h"

/* The result that a user means: 'named' itself, the directory of a profile, or
 * the newest in a folder of results.
 */
int directory_resolve(const char *named, char found[PATH_MAX],
                      struct error *err);

/* The path of a file in a directory. */
int directory_join(const char *directory, const char *name, char path[PATH_MAX],
                   struct error *err);

/* Remove the hidden files by which the nodes of a job that is over met, and the
 * checkpoints that a kill cut short. */
void directory_tidy(const char *directory);

struct journals {
    ARRAY(char *) paths; /* sorted */
};

/* Whatever the outcome, journals_clear releases the list. */
int journals_list(struct journals *journals, const char *directory,
                  struct error *err);
void journals_clear(struct journals *journals);

/* A number that changes whenever one of the journals does; 0 for none. */
uint64_t journals_stamp(const struct journals *journals);

#endif
