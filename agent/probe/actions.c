/* actions.c - sharing signals with the application. */
#include "agent/probe/actions.h"

#include <errno.h>

#include "agent/probe/altstack.h"
#include "agent/probe/crash.h"
#include "agent/probe/mask.h"
#include "agent/probe/sampler.h"
#include "common/base/array.h"

/* A handler may read an action while another thread sets it, so each new one
 * goes into the next slot of a ring.
 */
#define SLOTS 4

static struct shared_signal {
    int number;
    _Atomic unsigned written;
    _Atomic unsigned current;
    struct sigaction slots[SLOTS];
} shared[] = {
    {.number = SAMPLE_SIGNAL}, {.number = SIGSEGV}, {.number = SIGBUS},
    {.number = SIGFPE},        {.number = SIGILL},  {.number = SIGABRT},
};

static __typeof__(sigaction) *next_sigaction(void)
{
    static void *_Atomic slot;

    return probe_next(&slot, "sigaction");
}

static struct shared_signal *find_shared(int number)
{
    if (number == SAMPLE_SIGNAL && !probe.period_ns)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (shared[i].number == number)
            return &shared[i];
    return NULL;
}

struct sigaction actions_get(int number)
{
    const struct shared_signal *entry = find_shared(number);

    return entry ? entry->slots[entry->current] : (struct sigaction){0};
}

static void forward_sample_signal(siginfo_t *info, ucontext_t *context)
{
    struct sigaction action = actions_get(SAMPLE_SIGNAL);
    sigset_t mask = action.sa_mask;

    if (!action_has_handler(&action))
        return;
    /* The kernel's context holds no more signals than there are. */
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&context->uc_sigmask, number) == 1 ||
            (number == SAMPLE_SIGNAL && !(action.sa_flags & SA_NODEFER)))
            sigaddset(&mask, number);
    mask_set(&mask);
    actions_call(&action, SAMPLE_SIGNAL, info, context);
}

static void on_sample_signal(int number, siginfo_t *info, void *context)
{
    struct thread *thread = thread_self;
    int saved = errno;
    bool done = trigger_sent(thread ? &thread->sampler.trigger : NULL, info);

    (void)number;
    if (done) {
        crash_note_sample(context);
        sampler_take(thread, context);
    } else {
        done = mask_defer(info, context);
    }
    errno = saved;
    if (!done)
        forward_sample_signal(info, context);
}

/* Nothing may interrupt a sample but a fault in its walk. */
static struct sigaction sample_action(const struct sigaction *theirs)
{
    struct sigaction ours = {.sa_sigaction = on_sample_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK};

    if (!action_has_handler(theirs) || theirs->sa_flags & SA_RESTART)
        ours.sa_flags |= SA_RESTART;
    sigfillset(&ours.sa_mask);
    sigdelset(&ours.sa_mask, SIGSEGV);
    sigdelset(&ours.sa_mask, SIGBUS);
    return ours;
}

/* The kernel applies the application's mask, as it would have. */
static struct sigaction crash_action(const struct sigaction *theirs)
{
    struct sigaction ours = *theirs;

    if (theirs->sa_handler != SIG_IGN) {
        ours.sa_sigaction = crash_handle;
        ours.sa_flags = (theirs->sa_flags & (SA_NODEFER | SA_RESTART)) |
                        SA_SIGINFO | SA_ONSTACK;
    }
    return ours;
}

static bool is_ours(const struct sigaction *action)
{
    return action->sa_sigaction == on_sample_signal ||
           action->sa_sigaction == crash_handle;
}

static int install(struct shared_signal *entry, const struct sigaction *theirs)
{
    bool samples = entry->number == SAMPLE_SIGNAL;
    struct sigaction ours =
        samples ? sample_action(theirs) : crash_action(theirs);
    unsigned slot = atomic_fetch_add(&entry->written, 1) % SLOTS;

    entry->slots[slot] = *theirs;
    entry->current = slot;
    if (samples && action_has_handler(theirs))
        mask_yield();
    return next_sigaction()(entry->number, &ours, NULL);
}

void actions_call(const struct sigaction *action, int number, siginfo_t *info,
                  void *context)
{
    struct shared_signal *entry = find_shared(number);

    if (entry && action->sa_flags & SA_RESETHAND)
        install(entry, &(struct sigaction){.sa_handler = SIG_DFL});
    /* Some handlers use all three arguments without SA_SIGINFO. */
    action->sa_sigaction(number, info, context);
}

void actions_surrender(int number)
{
    next_sigaction()(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

void actions_start(void)
{
    struct sigaction present;

    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (find_shared(shared[i].number) &&
            next_sigaction()(shared[i].number, NULL, &present) == 0)
            install(&shared[i], &present);
}

EXPORTED int sigaction(int number, const struct sigaction *action,
                       struct sigaction *old)
{
    struct shared_signal *entry = probe.active ? find_shared(number) : NULL;
    struct sigaction before;
    int status = 0;

    if (action && action->sa_flags & SA_ONSTACK && action_has_handler(action) &&
        !find_shared(number))
        altstack_note_everyday_use();
    if (!entry)
        return next_sigaction()(number, action, old);
    /* Some calls reach the kernel without passing through here. */
    if (next_sigaction()(number, NULL, &before) < 0)
        return -1;
    if (is_ours(&before))
        before = actions_get(number);
    if (action && !is_ours(action) && probe_is_here())
        status = install(entry, action);
    else if (action)
        status = next_sigaction()(number, action, NULL);
    if (old && status == 0)
        *old = before;
    return status;
}

/* libc's older calls do not go through sigaction's symbol. */
enum older_call {
    CALL_SIGNAL,
    CALL_BSD_SIGNAL,
    CALL_SYSV_SIGNAL,
    CALL_STRICT_SIGNAL,
    CALL_COUNT,
};

typedef sighandler_t older_function(int number, sighandler_t handler);

static older_function *next_older(enum older_call call)
{
    static const char *const names[CALL_COUNT] = {
        [CALL_SIGNAL] = "signal",
        [CALL_BSD_SIGNAL] = "bsd_signal",
        [CALL_SYSV_SIGNAL] = "sysv_signal",
        [CALL_STRICT_SIGNAL] = "__sysv_signal"};
    static void *_Atomic slots[CALL_COUNT];

    return probe_next(&slots[call], names[call]);
}

void actions_resolve(void)
{
    next_sigaction();
    for (enum older_call call = 0; call < CALL_COUNT; call++)
        next_older(call);
}

static sighandler_t set_handler(enum older_call call, int number,
                                sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction old = {0};

    if (!probe.active || !find_shared(number) || handler == SIG_ERR)
        return next_older(call)(number, handler);
    return sigaction(number, &action, &old) < 0 ? SIG_ERR : old.sa_handler;
}

#define SYSV_FLAGS ((int)(SA_RESETHAND | SA_NODEFER))

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(CALL_SIGNAL, number, handler, SA_RESTART);
}

older_function bsd_signal;
EXPORTED sighandler_t bsd_signal(int number, sighandler_t handler)
{
    return set_handler(CALL_BSD_SIGNAL, number, handler, SA_RESTART);
}

EXPORTED sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return set_handler(CALL_SYSV_SIGNAL, number, handler, SYSV_FLAGS);
}

/* What signal() compiles to in a strict C dialect. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(CALL_STRICT_SIGNAL, number, handler, SYSV_FLAGS);
}
