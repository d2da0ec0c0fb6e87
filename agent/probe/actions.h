/* actions.h - sharing signals with the application.
 *
 * For SAMPLE_SIGNAL and the signals of a crash, the probe's handler stays in
 * place. The application sets and reads its own action as ever, and the probe's
 * handler carries it out.
 */
#ifndef HPCPROF_PROBE_ACTIONS_H
#define HPCPROF_PROBE_ACTIONS_H

#include <signal.h>
#include <stdbool.h>

void actions_resolve(void);

/* Install the handlers, and keep the present actions as the application's. */
void actions_start(void);

/* The rest is safe in a signal handler. */

/* The application's action. */
struct sigaction actions_get(int number);

static inline bool action_has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Run the application's handler. */
void actions_call(const struct sigaction *action, int number, siginfo_t *info,
                  void *context);

/* Take the probe's handler away, and leave the default action. */
void actions_surrender(int number);

#endif
