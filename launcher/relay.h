/* relay.h - passing on the signals that reached the launcher alone.
 *
 * Launchers and terminals signal the whole process group, or every descendant,
 * and then the application has its own copy. Nothing in a signal tells how it
 * was addressed, so each is held briefly, and dropped if the witness got it
 * too.
 */
#ifndef HPCPROF_RELAY_H
#define HPCPROF_RELAY_H

#include <sys/signalfd.h>

#include "common/base/array.h"
#include "launcher/witness.h"

struct held_signal {
    struct sighting seen;
    bool queued; /* by sigqueue, with 'value' */
    uint64_t value;
};

struct relay {
    pid_t application;
    bool to_each_process; /* the launcher signals processes, and not groups */
    int64_t hold_ns;
    struct witness witness;
    ARRAY(struct held_signal) held;
    ARRAY(struct sighting) witnessed;
    int stop_signal; /* from the terminal, while the launcher owes a stop */
};

void relay_init(struct relay *relay, pid_t application, bool to_each_process);
void relay_clear(struct relay *relay);

/* Take in a signal that the launcher received. */
void relay_receive(struct relay *relay, const struct signalfd_siginfo *info);

/* Call after any event, also on witness.fd. Returns when to call it next. */
int64_t relay_work(struct relay *relay);

#endif
