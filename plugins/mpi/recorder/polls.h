/* polls.h - which gaps between empty polls are time in MPI too: those of a
 * loop that does nothing but poll, whether it spins or sleeps.
 */
#ifndef HPCPROF_MPI_POLLS_H
#define HPCPROF_MPI_POLLS_H

#include "plugins/mpi/recorder/recorder.h"

/* Whether the gap from the thread's last call, an empty poll, until it called
 * from 'site' was part of the polling.
 */
bool polls_go_on(struct recorded_thread *thread, const struct site *site,
                 int64_t now);

/* The call was an empty poll. */
void polls_count(const struct call *call);

#endif
