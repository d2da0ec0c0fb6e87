/* file.h - whole reads and writes that survive interruptions. */
#ifndef HPCPROF_FILE_H
#define HPCPROF_FILE_H

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

#include "common/base/error.h"

/* Write all of 'data', or return -1 with errno set. */
int file_write_all(int fd, const void *data, size_t size);

/* Read up to 'size' bytes at 'offset'; fewer only at the end of the file. */
ssize_t file_read_at(int fd, void *data, size_t size, off_t offset);

/* Read the start of a small file, as in /proc or /sys, into a string. The
 * path is formatted. Returns the length, or -1 with errno set.
 */
ssize_t file_read_text(char *text, size_t size, const char *path_format, ...)
    __attribute__((format(printf, 3, 4)));

/* A file that appears under its name only once it is whole. */
struct draft {
    FILE *stream;
    char path[PATH_MAX];
    char temporary[PATH_MAX];
};

/* The file follows the umask, and no planted symbolic link is followed. */
int draft_open(struct draft *draft, const char *path, struct error *err);

/* Close the stream and give the file its name; on failure, remove it. */
int draft_commit(struct draft *draft, struct error *err);

/* Close and remove the file. Does nothing after a commit or a failed open. */
void draft_discard(struct draft *draft);

#endif
