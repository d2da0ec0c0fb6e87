/* local.h - named sockets on one node, which also serve as locks.
 *
 * The names are abstract, so that no kill leaves one behind and there is no
 * file to redirect. Such names have no permissions: both ends check instead
 * that the other belongs to the same user.
 */
#ifndef HPCPROF_LOCAL_H
#define HPCPROF_LOCAL_H

#include <stdint.h>
#include <sys/types.h>

/* These return a descriptor, or -1 with errno set. */

/* Fails with EADDRINUSE while another process holds the name. */
int local_listen(uint64_t name);

/* Fails with EACCES if another user holds the name. */
int local_connect(uint64_t name);

/* Does not block, and turns other users away. */
int local_accept(int listener);

/* The process that connected, or that last called listen; 0 if unknown. */
pid_t local_peer(int fd);

#endif
