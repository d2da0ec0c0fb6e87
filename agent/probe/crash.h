/* crash.h - recording a crash, and then letting it take its course. */
#ifndef HPCPROF_PROBE_CRASH_H
#define HPCPROF_PROBE_CRASH_H

#include <signal.h>
#include <ucontext.h>

/* The handler of SIGSEGV, SIGBUS, SIGFPE, SIGILL and SIGABRT. */
void crash_handle(int number, siginfo_t *info, void *context);

/* A sample of this thread shows whether its handler has jumped away. */
void crash_note_sample(const ucontext_t *context);

/* This thread is ending the job. If it does so from its handler, as PETSc's
 * does with MPI_Abort, the crash was fatal.
 */
void crash_confirm(void);

#endif
