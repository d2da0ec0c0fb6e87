/* store.h - the leader's dealings with the result's directory.
 *
 * A file system may hang, so a thread does the work and the caller waits only
 * so long. Until a hung call returns, later ones fail at once.
 */
#ifndef HPCPROF_LEADER_STORE_H
#define HPCPROF_LEADER_STORE_H

#include "common/shipping/protocol.h"
#include "common/shipping/roster.h"

struct store;

/* Any may be NULL. They are done in this order, until one fails. */
struct errand {
    const struct bytes *journal;
    const struct marks *marks;
    struct bytes *roster; /* to be read; empty if the result has been closed */
};

/* For the result that the hello's rank is or will be in. NULL if memory ran
 * out.
 */
struct store *store_create(const struct options *options,
                           const struct hello *hello);

/* With 'launch_is_over', no more ranks are expected to look for the result. */
void store_destroy(struct store *store, bool launch_is_over);

/* Open the directory if that is still to do, and run the errand. */
int store_run(struct store *store, const struct errand *errand,
              struct error *err);

/* Empty while there is none. */
const char *store_directory(const struct store *store);

#endif
