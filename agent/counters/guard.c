/* guard.c - calling a plugin without dying of its crash. */
#include "agent/counters/guard.h"

#include <setjmp.h>
#include <signal.h>

#include "common/base/array.h"

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

static _Thread_local sigjmp_buf *escape;

static void on_crash(int number, siginfo_t *info, void *context)
{
    (void)context;
    /* Not for another thread's crash, nor for a signal sent with kill. */
    if (escape && info->si_code != SI_USER)
        siglongjmp(*escape, number);
    signal(number, SIG_DFL);
    raise(number);
}

int guard_run(void (*work)(void *context), void *context)
{
    struct sigaction guard = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO};
    struct sigaction saved[COUNT_OF(crashes)];
    sigjmp_buf here;
    int number;

    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &guard, &saved[i]);
    number = sigsetjmp(here, 1);
    if (number == 0) {
        escape = &here;
        work(context);
    }
    escape = NULL;
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &saved[i], NULL);
    return number;
}
