/* sampler.h - taking and counting the samples of the calling thread.
 *
 * All of this is safe in a signal handler.
 */
#ifndef HPCPROF_PROBE_SAMPLER_H
#define HPCPROF_PROBE_SAMPLER_H

#include "agent/probe/thread.h"

/* Begin, at once if 'running' and else paused. */
void sampler_start(struct thread *thread, bool running);

/* No signal is sent while paused. 'thread' may be NULL. */
void sampler_pause(struct thread *thread);
void sampler_resume(struct thread *thread);

/* Count the CPU time that the program took before the probe started. */
void sampler_note_loading(struct thread *thread);

/* The work of the signal handler. 'thread' may be NULL. */
void sampler_take(struct thread *thread, const ucontext_t *context);

/* As probe_api.settle. */
void sampler_settle(struct thread *thread, uint32_t flags);

/* Leave fresh samples as they are, for a thread that is busy ending. */
void sampler_forget_fresh(struct thread *thread);

#endif
