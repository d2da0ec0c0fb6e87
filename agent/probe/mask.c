/* mask.c - keeping SAMPLE_SIGNAL deliverable, unless the program wants it. */
#include "agent/probe/mask.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/probe/sampler.h"

static _Atomic bool yielded;
static THREAD_LOCAL bool seems_blocked;

static __typeof__(pthread_sigmask) *next_sigmask(void)
{
    static void *_Atomic slot;

    return probe_next(&slot, "pthread_sigmask");
}

void mask_resolve(void)
{
    next_sigmask();
}

void mask_set(const sigset_t *set)
{
    next_sigmask()(SIG_SETMASK, set, NULL);
}

void mask_block_all(sigset_t *before)
{
    sigset_t all;

    sigfillset(&all);
    next_sigmask()(SIG_SETMASK, &all, before);
}

/* Returns whether the signal was blocked before. */
static bool change_one(int how, int number)
{
    sigset_t set;
    sigset_t old;

    sigemptyset(&set);
    sigaddset(&set, number);
    return next_sigmask()(how, &set, &old) == 0 && sigismember(&old, number);
}

void mask_allow_faults(void)
{
    change_one(SIG_UNBLOCK, SIGSEGV);
    change_one(SIG_UNBLOCK, SIGBUS);
}

bool mask_seems_blocked(void)
{
    return seems_blocked;
}

bool mask_start_thread(bool seemed_blocked)
{
    sigset_t now;

    if (!probe.period_ns)
        return true;
    if (!yielded) {
        seems_blocked = seemed_blocked;
        seems_blocked |= change_one(SIG_UNBLOCK, SAMPLE_SIGNAL);
        return true;
    }
    if (seemed_blocked)
        change_one(SIG_BLOCK, SAMPLE_SIGNAL);
    return next_sigmask()(SIG_BLOCK, NULL, &now) == 0 &&
           !sigismember(&now, SAMPLE_SIGNAL);
}

void mask_yield(void)
{
    yielded = true;
    if (!seems_blocked)
        return;
    sampler_pause(thread_self);
    change_one(SIG_BLOCK, SAMPLE_SIGNAL);
    seems_blocked = false;
}

/* Only its own thread may queue a signal that claims to come from kill(). */
bool mask_defer(siginfo_t *info, ucontext_t *context)
{
    if (!seems_blocked)
        return false;
    mask_yield();
    sigaddset(&context->uc_sigmask, SAMPLE_SIGNAL);
    if (info->si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid),
                SAMPLE_SIGNAL, info);
    else if (syscall(SYS_rt_sigqueueinfo, getpid(), SAMPLE_SIGNAL, info) < 0)
        kill(getpid(), SAMPLE_SIGNAL);
    return true;
}

/* A set that holds these too was filled, and not picked. */
static bool is_indiscriminate(const sigset_t *set)
{
    return sigismember(set, SIGWINCH) && sigismember(set, SIGPWR);
}

static int change_truly(int how, const sigset_t *set, sigset_t *old,
                        bool blocks)
{
    int status;

    mask_yield();
    if (blocks)
        sampler_pause(thread_self);
    status = next_sigmask()(how, set, old);
    if (!blocks && status == 0)
        sampler_resume(thread_self);
    return status;
}

static int change_seemingly(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t without;
    int status;

    if (set && how != SIG_UNBLOCK) {
        without = *set;
        sigdelset(&without, SAMPLE_SIGNAL);
        set = &without;
    }
    status = next_sigmask()(how, set, old);
    if (status == 0 && old && seems_blocked)
        sigaddset(old, SAMPLE_SIGNAL);
    return status;
}

static int change_mask(int how, const sigset_t *set, sigset_t *old)
{
    bool listed = set && sigismember(set, SAMPLE_SIGNAL);
    bool blocks = listed && (how == SIG_BLOCK || how == SIG_SETMASK);
    bool decides = set && (listed || how == SIG_SETMASK);
    int status;

    if (!decides)
        return change_seemingly(how, set, old);
    if (!probe.period_ns || !probe_is_here())
        return next_sigmask()(how, set, old);
    if (yielded || (blocks && !seems_blocked && !is_indiscriminate(set)))
        return change_truly(how, set, old, blocks);
    status = change_seemingly(how, set, old);
    if (status == 0)
        seems_blocked = blocks;
    return status;
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    int saved = errno;
    int status = change_mask(how, set, old);

    errno = saved;
    return status;
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    int saved = errno;
    int status = change_mask(how, set, old);

    errno = status ? status : saved;
    return status ? -1 : 0;
}
