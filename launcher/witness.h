/* witness.h - a process that gets the signals that are sent to the whole job.
 *
 * It stands beside the application, in its process group and as a descendant
 * of the launcher, and only reports what reaches it.
 */
#ifndef HPCPROF_WITNESS_H
#define HPCPROF_WITNESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct witness {
    pid_t pid;
    int fd; /* readable when there is a sighting; -1 if there is no witness */
};

struct sighting {
    int signal;
    pid_t sender;
    int64_t at_ns;
};

/* The caller has every signal blocked. */
void witness_start(struct witness *witness);
void witness_stop(struct witness *witness);

/* Ask for all that has reached it so far. */
void witness_summon(struct witness *witness);

/* Take the next sighting. Returns false at the deadline, or once a summons has
 * been answered in full. A witness that has died is replaced.
 */
bool witness_next(struct witness *witness, struct sighting *sighting,
                  int64_t deadline_ns);

#endif
