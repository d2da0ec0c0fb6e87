/* closing.h - running the merger at a job's end, under a deadline. */
#ifndef HPCPROF_CLOSING_H
#define HPCPROF_CLOSING_H

#include <stdbool.h>

#include "common/base/bytes.h"

struct closing {
    const char *directory;      /* NULL if nothing is stored */
    const struct bytes *blocks; /* beside the journals; may be NULL */
    bool quiet;
    int64_t deadline_ns;
    int64_t memory_limit_bytes; /* the job's; 0 or less if it has none */
};

/* Have the merger store the result and print the summary. If it fails, print
 * the command that does so later, and return -1.
 */
int closing_merge(const struct closing *closing);

#endif
