/* archive.h - a subject's result: checkpoints in a journal, then the merger. */
#ifndef HPCPROF_ATTACH_ARCHIVE_H
#define HPCPROF_ATTACH_ARCHIVE_H

#include "agent/attach/subject.h"

struct archive;

/* The arguments outlive it. Returns NULL if memory ran out. */
struct archive *archive_create(const struct options *options,
                               const struct subject *subject, void *state);
void archive_destroy(struct archive *archive);

/* Store all that is known, and promise more for 'next_ns'. A failure is
 * reported by archive_close, if it lasts until then.
 */
void archive_checkpoint(struct archive *archive, int64_t next_ns);

/* Store the final result and print the summary. Returns -1 if the summary
 * could not be printed, after saying why.
 */
int archive_close(struct archive *archive);

#endif
