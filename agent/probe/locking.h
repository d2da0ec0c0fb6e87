/* locking.h - keeping the probe's memory out of the application's mlockall.
 *
 * Locking the sparse tables would fill them, and would count against the
 * application's limit on locked memory.
 */
#ifndef HPCPROF_PROBE_LOCKING_H
#define HPCPROF_PROBE_LOCKING_H

#include <stddef.h>
#include <sys/types.h>

/* Map for reading and writing, unlocked even after mlockall(MCL_FUTURE). NULL
 * on failure.
 */
void *locking_map(size_t size, int flags, int fd, off_t offset);

/* Have mlockall(MCL_CURRENT) pass over a mapping that stays for good. */
void locking_exempt(void *start, size_t size);

#endif
