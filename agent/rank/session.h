/* session.h - an agent's life, between its launcher and its leader. */
#ifndef HPCPROF_RANK_SESSION_H
#define HPCPROF_RANK_SESSION_H

#include "agent/rank/recorder.h"
#include "agent/rank/uplink.h"

/* Set the first six members, and zero the rest. */
struct session {
    const struct options *options;
    const struct brief *brief;
    struct region *region; /* may be NULL */
    struct recorder *recorder;
    struct link *launcher;
    struct uplink uplink;

    int signal_fd;
    bool started;
    bool ended;
    bool judged;
    bool leaderless;
    bool noticed; /* the user has been told where the result is */
    int64_t ended_ns;
    int64_t check_due_ns; /* while the leader owes an answer */
    int last_signal;
    int64_t last_signal_ns;
    bool flushing; /* a leader has yet to confirm the latest flush */
    uint32_t flush_asked;
    struct goodbye goodbye;
    struct verdict verdict;
    struct bytes blocks;
};

/* Returns when the rank has ended and its duty is done. */
void session_run(struct session *session);

#endif
