/* mask.h - keeping SAMPLE_SIGNAL deliverable, unless the application wants it.
 *
 * Programs often block every signal in their workers. As long as the signal
 * means nothing to the application, it only seems blocked. Once the application
 * uses it, blocking is real, and the thread is not sampled meanwhile, so that
 * sigwait and signalfd never see a trigger's signal.
 *
 * All but mask_resolve is safe in a signal handler.
 */
#ifndef HPCPROF_PROBE_MASK_H
#define HPCPROF_PROBE_MASK_H

#include <signal.h>
#include <stdbool.h>

void mask_resolve(void);

/* Set up a new thread, whose creator seemed to block the signal or not. Returns
 * whether it can be delivered.
 */
bool mask_start_thread(bool seemed_blocked);
bool mask_seems_blocked(void);

/* The application has shown that it uses the signal. */
void mask_yield(void);

/* For a signal that is not a trigger's. If it seems blocked, make that true,
 * leave the signal pending, and return true.
 */
bool mask_defer(siginfo_t *info, ucontext_t *context);

/* Change the true mask. */
void mask_set(const sigset_t *set);
void mask_block_all(sigset_t *before);
void mask_allow_faults(void);

#endif
