/* application.h - the user's program, as the launcher's child. */
#ifndef HPCPROF_APPLICATION_H
#define HPCPROF_APPLICATION_H

#include <signal.h>

#include "launcher/preload.h"

struct application {
    pid_t pid;
    int gate; /* lets it go, and brings back the errno of a failed exec */

    /* The launcher's own at its start, which the application gets back. */
    sigset_t mask;
    struct sigaction on_child;
};

/* Block every signal in the launcher, and keep its own descriptors from taking
 * the numbers of closed standard streams. Comes before all else.
 */
void application_init(struct application *application);

/* Fork, and hold the child before its exec. */
int application_fork(struct application *application, char *const *words,
                     const struct preload *preload, struct error *err);

/* Let it execute. Returns 0, or the errno of the failure. */
int application_release(struct application *application);

/* Whether it has ended. It stays a zombie, for the agent to read. */
bool application_ended(const struct application *application,
                       struct outcome *outcome);

/* Reap it, and if a signal killed it, die of the same. Returns its status. */
int application_mirror(const struct application *application,
                       const struct outcome *outcome);

/* Raise a blocked signal, with its default effect. */
void raise_unblocked(int signal_number);

#endif
