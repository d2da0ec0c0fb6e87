/* notice.h - saying where the result is, in case the job is killed before any
 * rank can print the summary.
 */
#ifndef HPCPROF_RANK_NOTICE_H
#define HPCPROF_RANK_NOTICE_H

#include "agent/rank/recorder.h"

/* If the digest tells of trouble, print one line with that and the command that
 * reads the seat's directory, unless another rank has. Returns whether there
 * was trouble.
 */
bool notice_give(const struct identity *identity, const struct seat *seat,
                 const struct digest *digest);

#endif
