/* pieces.h - the journals that a job left in a directory on this node. */
#ifndef HPCPROF_CARRIER_PIECES_H
#define HPCPROF_CARRIER_PIECES_H

#include <limits.h>

#include "common/codec/codec.h"

/* Append all that a descriptor has. */
int pieces_read_fd(int fd, struct bytes *blocks);

/* Append every journal. A directory that is not there has none. */
int pieces_read(const char *directory, struct bytes *blocks, struct error *err);

/* Remove the journals and the roster, and the directory if that empties it. */
void pieces_remove(const char *directory);

/* The directory itself, or if it is a folder of results, the newest. */
void pieces_locate(const char *given, char directory[PATH_MAX]);

#endif
