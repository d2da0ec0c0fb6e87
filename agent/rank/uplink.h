/* uplink.h - an agent's connection to its node's leader.
 *
 * Whoever finds no leader starts one. That is so at the start, and again when
 * the leader dies or is stopped.
 */
#ifndef HPCPROF_RANK_UPLINK_H
#define HPCPROF_RANK_UPLINK_H

#include "common/shipping/link.h"
#include "common/shipping/protocol.h"

struct uplink {
    char **argv;
    struct hello hello;
    struct link link; /* its descriptor is -1 while there is no leader */
    pid_t child;      /* the leader that this agent started, if any */
    bool greeted;
    bool welcomed; /* by the present leader */
    unsigned attempts;
    unsigned losses; /* of leaders that had welcomed it */
    struct error failure;
};

void uplink_init(struct uplink *uplink, char **argv, const struct brief *brief);

/* Find or start a leader. Fails for good after many tries. */
int uplink_reach(struct uplink *uplink);

/* As uplink_reach, and say hello, whereupon the result's directory is made. */
int uplink_join(struct uplink *uplink);

/* Take the leader's next message, after link_pump. The connection is closed if
 * it has broken or been refused.
 */
bool uplink_take(struct uplink *uplink, struct message *message);

/* Kill the leader if it is stopped, so that another can take over. */
void uplink_check(struct uplink *uplink);

/* Leave. With 'last', no other agent is left: see to it that the leader goes.
 */
void uplink_close(struct uplink *uplink, bool last);

#endif
