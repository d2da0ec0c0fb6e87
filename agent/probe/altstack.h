/* altstack.h - which signal stack a thread has: the probe's or the
 * application's.
 *
 * Samples land on whichever is installed. The application's may be too small
 * for them, or long freed, and without the probe nothing would use it before a
 * crash. So the probe's stays, and the application's only seems installed,
 * unless it is in everyday use or is the larger one.
 *
 * Each is for the calling thread, and safe in a signal handler.
 */
#ifndef HPCPROF_PROBE_ALTSTACK_H
#define HPCPROF_PROBE_ALTSTACK_H

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

void altstack_lend(void *base, size_t size);

/* False if the thread is still running on it. */
bool altstack_withdraw(void);

/* The application wants one for a signal that is no crash. Coroutine libraries
 * do, and count on the handler running on the very stack that they gave.
 */
void altstack_note_everyday_use(void);

/* Whether the application had given one when the signal came. */
bool altstack_was_given(const ucontext_t *context);

#endif
