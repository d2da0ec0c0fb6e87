/* guard.h - calling a plugin without dying of its crash. */
#ifndef HPCPROF_COUNTERS_GUARD_H
#define HPCPROF_COUNTERS_GUARD_H

/* Returns 0, or the signal with which 'work' crashed. Whatever 'work' owned is
 * then best left alone. For one thread only.
 */
int guard_run(void (*work)(void *context), void *context);

#endif
