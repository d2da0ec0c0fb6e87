/* seating.h - how many of the job's busy threads each CPU of a node has. */
#ifndef HPCPROF_FINDINGS_SEATING_H
#define HPCPROF_FINDINGS_SEATING_H

#include "merge/analysis/findings/inquiry.h"

enum seat_kind {
    SEAT_CPU,
    SEAT_CORE,
};

/* Call 'visit' on each rank of the job, node by node. 'load' is the mean
 * number of the job's busy threads on the seats that the rank may use, with
 * every rank's threads spread evenly over its own. It is NAN, and 'seats' is 0,
 * if the rank's binding is unknown. 'taken' counts the node's seats that any
 * rank may use.
 */
struct seat {
    double load;
    size_t seats;
    size_t taken;
};

typedef void seat_fn(struct inquiry *inquiry, const struct facts *facts,
                     const struct seat *seat, void *context);

void each_seat(struct inquiry *inquiry, enum seat_kind kind, seat_fn *visit,
               void *context);

/* The number of entries in a list such as "0-3,8"; 0 if it is malformed. */
size_t list_length(const char *text);

#endif
