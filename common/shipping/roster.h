/* roster.h - which ranks have joined a result, and which have ended.
 *
 * It is a hidden file of one byte per rank, named after the launch's key. Each
 * node writes its own ranks' bytes and then opens the file anew to read it, so
 * the last one to write sees all, also on NFS.
 */
#ifndef HPCPROF_ROSTER_H
#define HPCPROF_ROSTER_H

#include <stdbool.h>

#include "common/base/bytes.h"

enum presence {
    PRESENCE_UNSEEN = 0,
    PRESENCE_RUNNING = 'r',
    PRESENCE_ENDED = 'e', /* and its last snapshot is in a journal */
};

struct mark {
    uint32_t rank;
    uint8_t presence;
};

struct marks {
    ARRAY(struct mark) list;
};

/* Unless they say otherwise, these return -1 with errno set on failure. */

int roster_create(const char *directory, uint64_t key);

/* Whether the directory is this launch's and has not seen 'rank'. If so, it
 * can be closed again from now on.
 */
bool roster_admit(const char *directory, uint64_t key, uint32_t rank);

/* Cheapest with the ranks in ascending order. */
int roster_write(const char *directory, uint64_t key,
                 const struct marks *marks);

/* Replace 'presences' by the file's bytes. Ranks past its end are unseen. */
int roster_read(const char *directory, uint64_t key, struct bytes *presences);

/* Whether those that were read show all of 'size' ranks, which may be 0. */
bool roster_is_full(const struct bytes *presences, uint32_t size);

/* Whether the caller is the first to ask, while the result is still open. */
bool roster_take_floor(const char *directory, uint64_t key);

/* Whether the caller is the one, of all that try, to close the result. */
bool roster_elect(const char *directory);

void roster_remove(const char *directory, uint64_t key);

#endif
