/* altstack.c - which signal stack a thread has. */
#include "agent/probe/altstack.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/probe/mask.h"
#include "agent/probe/probe.h"

/* AT_MINSIGSTKSZ, which older headers lack, and what older kernels need. */
#define AUXV_SIGNAL_FRAME_BYTES 51
#define USUAL_SIGNAL_FRAME_BYTES 5120

/* Twice what taking a sample needs. */
#define HANDLER_BYTES 8192

static _Atomic bool in_everyday_use;
static THREAD_LOCAL stack_t ours;
static THREAD_LOCAL stack_t theirs; /* as last set through libc */

static const stack_t none = {.ss_flags = SS_DISABLE};

static int change_truly(const stack_t *stack, stack_t *old)
{
    return (int)syscall(SYS_sigaltstack, stack, old);
}

static bool is_ours(const stack_t *stack)
{
    return ours.ss_sp && stack->ss_sp == ours.ss_sp;
}

static bool may_install_theirs(void)
{
    size_t frame_bytes = getauxval(AUXV_SIGNAL_FRAME_BYTES);

    if (frame_bytes < USUAL_SIGNAL_FRAME_BYTES)
        frame_bytes = USUAL_SIGNAL_FRAME_BYTES;
    return theirs.ss_size > ours.ss_size ||
           (in_everyday_use && theirs.ss_size >= frame_bytes + HANDLER_BYTES);
}

/* Given that the kernel has the application's, or none. */
static void choose(void)
{
    if (change_truly(NULL, &theirs) == 0 && !may_install_theirs())
        change_truly(&ours, NULL);
}

void altstack_lend(void *base, size_t size)
{
    ours = (stack_t){.ss_sp = base, .ss_size = size};
    choose();
}

bool altstack_withdraw(void)
{
    stack_t present;
    bool withdrawn = change_truly(NULL, &present) == 0 &&
                     (!is_ours(&present) || change_truly(&none, NULL) == 0);

    ours = none;
    return withdrawn;
}

void altstack_note_everyday_use(void)
{
    int saved = errno;
    stack_t present;

    in_everyday_use = true;
    if (theirs.ss_size && may_install_theirs() && probe_is_here() &&
        change_truly(NULL, &present) == 0 && is_ours(&present))
        change_truly(&theirs, NULL);
    errno = saved;
}

bool altstack_was_given(const ucontext_t *context)
{
    return is_ours(&context->uc_stack) ? theirs.ss_size > 0
                                       : context->uc_stack.ss_size > 0;
}

/* The kernel judges the request, with no sample in between. */
static int change_seemingly(const stack_t *stack)
{
    sigset_t before;
    int status;
    int saved;

    mask_block_all(&before);
    status = change_truly(stack, NULL);
    saved = errno;
    if (status == 0)
        choose();
    mask_set(&before);
    errno = saved;
    return status;
}

EXPORTED int sigaltstack(const stack_t *stack, stack_t *old)
{
    stack_t before;

    if (!ours.ss_sp || !probe_is_here())
        return change_truly(stack, old);
    if (change_truly(NULL, &before) < 0)
        return -1;
    if (is_ours(&before)) {
        int on_it = theirs.ss_size ? before.ss_flags & SS_ONSTACK : 0;

        before = theirs;
        before.ss_flags |= on_it;
    }
    if (stack && change_seemingly(stack) < 0)
        return -1;
    if (old)
        *old = before;
    return 0;
}
