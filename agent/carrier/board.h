/* board.h - values that ranks post for each other through the launcher's PMIx.
 *
 * Nothing here is collective, since not every rank need take part. A value may
 * go when its rank does.
 */
#ifndef HPCPROF_CARRIER_BOARD_H
#define HPCPROF_CARRIER_BOARD_H

#include "common/base/bytes.h"
#include "common/base/error.h"

/* Larger values hang some launchers. */
#define BOARD_VALUE_BYTES ((size_t)500000)

/* Fails where there is no PMIx. */
int board_open(struct error *err);
void board_close(void);

/* The list of the ranks on this node, which the caller frees, or NULL. */
char *board_local_ranks(void);

/* Others see what is posted once it has been committed. */
int board_post(const char *key, const void *data, size_t size);
int board_commit(void);

/* Ask once, and append the value. Fails if it is not there or comes too late.
 */
int board_fetch(uint32_t rank, const char *key, struct bytes *value,
                int64_t deadline_ns);

#endif
