/* crash.h - recording a crash, and then letting it take its course. */
#ifndef HPCPROF_PROBE_CRASH_H
#define HPCPROF_PROBE_CRASH_H

#include <signal.h>

/* The handler of SIGSEGV, SIGBUS, SIGFPE, SIGILL and SIGABRT. */
void crash_handle(int number, siginfo_t *info, void *context);

#endif
