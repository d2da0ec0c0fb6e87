/* ledger.h - the latest snapshots of a node's ranks, with their frames named.
 */
#ifndef HPCPROF_LEADER_LEDGER_H
#define HPCPROF_LEADER_LEDGER_H

#include "common/model/profile.h"
#include "common/options/options.h"
#include "common/shipping/identity.h"

struct ledger;

/* Returns NULL if memory ran out. */
struct ledger *ledger_create(const struct options *options,
                             const struct identity *identity, const char *host);
void ledger_destroy(struct ledger *ledger);

/* Replace a rank's snapshot. A failure becomes a warning. */
void ledger_add(struct ledger *ledger, uint32_t rank, const void *block,
                size_t size);

/* Record when a running rank's next snapshot will have been stored. */
void ledger_promise(struct ledger *ledger, uint32_t rank, int64_t due_ns);

/* Begin the node's own counts again, at the end of --delay. */
void ledger_restart(struct ledger *ledger);

/* The caller may change the launch and add warnings. */
struct profile *ledger_profile(struct ledger *ledger);

/* Replace 'blocks' by the contents of the node's journal. */
int ledger_encode(struct ledger *ledger, struct bytes *blocks,
                  struct error *err);

#endif
