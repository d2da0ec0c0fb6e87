/* subject.h - something that runs already and is measured from outside. */
#ifndef HPCPROF_ATTACH_SUBJECT_H
#define HPCPROF_ATTACH_SUBJECT_H

#include "agent/events/events.h"
#include "common/model/profile.h"

struct subject {
    enum launch_mode mode;

    /* Starts measuring. The first two arguments outlive the result. Returns
     * NULL and explains if there is nothing that can be measured.
     */
    void *(*create)(const struct options *options, const struct events *events,
                    struct error *err);
    void (*destroy)(void *self);

    /* Do periodic work; returns when to be called next, or -1 if it has ended.
     */
    int64_t (*poll)(void *self, int64_t now_ns);

    /* Stop disturbing it. Only a snapshot follows. */
    void (*stop)(void *self);

    /* Add a rank for each process, with all but its host and wall-clock start,
     * and fill in the launch's command if it is empty. The profile's tree is
     * the same at every call. Returns -1 if memory ran out.
     */
    int (*snapshot)(void *self, struct profile *profile);
};

extern const struct subject subject_processes; /* -p */
extern const struct subject subject_node;      /* -a */

#endif
