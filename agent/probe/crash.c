/* crash.c - recording a crash, and then letting it take its course. */
#include "agent/probe/crash.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/probe/actions.h"
#include "agent/probe/altstack.h"
#include "agent/probe/flush.h"
#include "agent/probe/thread.h"

/* A fault this close below the stack pointer is a push or a stack probe. */
#define PROBE_REACH_BYTES (64 << 10)

/* The least room in which the kernel can start a handler. */
#define SIGNAL_FRAME_BYTES 1024

/* The application has been handed a crash in this thread, and not mended it. */
static THREAD_LOCAL bool handling;

static bool stack_has_room(const struct registers *regs)
{
    struct memory memory = {0};

    return memory_is_readable(&memory,
                              regs->values[REGISTER_SP] - SIGNAL_FRAME_BYTES,
                              SIGNAL_FRAME_BYTES);
}

static bool is_overflow(const siginfo_t *info, const struct registers *regs)
{
    uint64_t below = regs->values[REGISTER_SP] - (uint64_t)info->si_addr;

    return info->si_signo == SIGSEGV && info->si_code > 0 &&
           (below <= PROBE_REACH_BYTES || !stack_has_room(regs));
}

/* Without the probe's signal stack, could the handler have been started? */
static bool could_run(const struct sigaction *action, const ucontext_t *context,
                      const struct registers *regs)
{
    return (action->sa_flags & SA_ONSTACK && altstack_was_given(context)) ||
           stack_has_room(regs);
}

/* A process's first fatal crash stays. Another process's takes its place, since
 * the rank has then outlived the first.
 */
static bool take_record(struct probe_crash *crash, bool fatal)
{
    uint32_t state = atomic_load(&crash->state);

    if (state == CRASH_WRITING ||
        (state == CRASH_FATAL && (!fatal || crash->pid == probe.pid)))
        return false;
    return atomic_compare_exchange_strong(&crash->state, &state, CRASH_WRITING);
}

static uint32_t crash_node(const struct registers *regs)
{
    /* For a thread that the probe did not see start. The record guards it. */
    static struct stack_reader reader;
    struct thread *thread = thread_self;
    uint32_t node;

    if (!thread_enter(thread))
        return stack_node(&reader, regs);
    node = stack_node(&thread->reader, regs);
    thread_leave(thread);
    return node;
}

static bool is_mine(const struct probe_crash *crash)
{
    return atomic_load(&crash->state) == CRASH_HANDLING &&
           crash->pid == probe.pid && crash->tid == syscall(SYS_gettid);
}

static void record(const siginfo_t *info, const struct registers *regs,
                   bool fatal)
{
    struct probe_crash *crash = &probe.tables->crash;

    /* Handlers end by raising a signal. The first stack is the one to keep. */
    if (handling && info->si_code <= 0 && is_mine(crash)) {
        if (fatal)
            atomic_store(&crash->state, CRASH_FATAL);
        return;
    }
    if (!take_record(crash, fatal))
        return;
    crash->pid = probe.pid;
    crash->tid = (pid_t)syscall(SYS_gettid);
    crash->signal = info->si_signo;
    crash->at_ns = clock_now_ns();
    crash->stack_overflow = is_overflow(info, regs);
    crash->node = crash_node(regs);
    atomic_store(&crash->state, fatal ? CRASH_FATAL : CRASH_HANDLING);
}

static void dismiss(void)
{
    handling = false;
    if (is_mine(&probe.tables->crash))
        atomic_store(&probe.tables->crash.state, CRASH_NONE);
}

void crash_note_sample(const ucontext_t *context)
{
    const stack_t *stack = &context->uc_stack;
    struct registers regs;

    if (!handling || !stack->ss_size)
        return;
    registers_from_context(&regs, context);
    if (regs.values[REGISTER_SP] - (uint64_t)stack->ss_sp > stack->ss_size)
        dismiss();
}

void crash_confirm(void)
{
    if (handling && is_mine(&probe.tables->crash))
        atomic_store(&probe.tables->crash.state, CRASH_FATAL);
}

/* Garbage collectors and virtual machines mend faults and go on. A handler that
 * has restored the default action has not, and abort() goes on regardless.
 */
static void note_return(int number)
{
    struct sigaction action = actions_get(number);

    if (action_has_handler(&action) && number != SIGABRT)
        dismiss();
}

/* The signal arrives again as the handler returns, so that a core dump shows
 * the true registers and fault address.
 */
static void die(int number, siginfo_t *info, ucontext_t *context)
{
    actions_surrender(number);
    sigdelset(&context->uc_sigmask, number);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), number,
                info) < 0)
        raise(number);
}

void crash_handle(int number, siginfo_t *info, void *context)
{
    struct sigaction action = actions_get(number);
    int saved = errno;
    struct registers regs;
    bool fatal;
    bool own;

    if (thread_self && info->si_code > 0)
        stack_escape(&thread_self->reader);
    registers_from_context(&regs, context);
    own = probe_is_here() && (info->si_code > 0 || info->si_pid == probe.pid);
    fatal = !action_has_handler(&action) || !could_run(&action, context, &regs);
    if (own)
        record(info, &regs, fatal);
    if (fatal) {
        if (own)
            flush_now();
        die(number, info, context);
        return;
    }
    handling = own;
    errno = saved;
    actions_call(&action, number, info, context);
    saved = errno;
    note_return(number);
    errno = saved;
}
