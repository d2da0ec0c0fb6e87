/* crash.c - whether the crash that the probe recorded is how the rank ended. */
#include "agent/sampling/crash.h"

#include <signal.h>
#include <string.h>

#include "common/base/clock.h"

/* How long a handler may print, or a script clean up, before the rank ends. */
#define AFTERMATH_NS (10 * NS_PER_S)

static bool has_failed(const struct ending *end)
{
    return end->state == ENDING_SIGNALED ||
           (end->state == ENDING_EXITED && end->exit_code != 0);
}

/* Until its next sample, a handler that jumped away to carry on looks like one
 * that is still at work. So its fault counts only if the rank then fails, and
 * soon.
 */
static bool explains_ending(const struct probe_crash *crash, uint32_t state,
                            const struct rank *rank, pid_t pid)
{
    bool recent = rank->observed_ns - crash->at_ns < AFTERMATH_NS;

    if (state == CRASH_HANDLING)
        return recent && has_failed(&rank->end) && !rank->end.told_signal;
    return state == CRASH_FATAL &&
           (crash->pid == pid || has_failed(&rank->end) ||
            (recent && rank->end.state == ENDING_UNSEEN));
}

void crash_fill(struct rank *rank, struct calltree *tree, struct nodes *nodes,
                struct warnings *warnings)
{
    const struct probe_crash *crash = &nodes->tables->crash;
    uint32_t state = atomic_load(&crash->state);

    if (crash->at_ns <= 0 || crash->signal <= 0 || crash->signal >= NSIG)
        return;
    if (explains_ending(crash, state, rank, nodes->target->pid)) {
        rank->end.crash_signal = crash->signal;
        rank->end.crash_ns = crash->at_ns;
        rank->end.crash_path = nodes_path(nodes, crash->node, tree);
        rank->end.stack_overflow = crash->stack_overflow != 0;
    } else if (state == CRASH_FATAL) {
        warnings_add(warnings, "child_crashed",
                     "A child process crashed (%s), and its rank went on.",
                     strsignal(crash->signal));
    }
}
