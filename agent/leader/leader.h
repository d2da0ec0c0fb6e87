/* leader.h - the state that the leader's parts share.
 *
 * main.c listens to the agents, checkpoint.c keeps the journal and the roster,
 * and farewell.c lets ended ranks go.
 */
#ifndef HPCPROF_LEADER_H
#define HPCPROF_LEADER_H

#include "agent/leader/ledger.h"
#include "agent/leader/store.h"
#include "common/shipping/link.h"

/* A rank of this node. It stays when its agent goes. */
struct member {
    uint32_t rank;
    pid_t pid;
    uint8_t presence; /* enum presence */
    uint8_t marked;   /* what the roster has */
};

/* A connected agent. */
struct client {
    struct link link;
    bool welcomed;
    struct identity identity;
    int64_t heard_ns; /* its latest snapshot */
    bool asked;
    bool flushing;
    uint32_t flush_number;
    bool leaving; /* it waits for a verdict */
    bool dismissed;
    struct goodbye goodbye;
};

struct leader {
    const struct options *options;
    struct identity identity; /* of the first rank to join */
    struct seat seat;
    struct ledger *ledger;
    struct store *store;
    ARRAY(struct client) clients;
    ARRAY(struct member) members; /* in rank order */
    struct bytes roster;          /* as last read */
    struct bytes blocks;          /* the journal, as last encoded */
    bool stored;                  /* that, and the marks, were written */
    struct error failure;         /* if not, why */
    bool unsaved;                 /* the ledger is newer than that */
    bool has_closed;              /* it has given a rank a duty */
    bool knows_time_limit;

    int64_t start_ns;
    int64_t delay_ends_ns;
    int64_t round_due_ns; /* when to ask the agents for snapshots */
    int64_t save_due_ns;
    bool collecting; /* save sooner, once all that were asked have answered */
    int64_t mark_due_ns;
    int64_t marked_ns;
    int64_t judge_due_ns;
    int64_t company_ns; /* when an ended rank was last seen to be there */
};

static inline bool client_is_running(const struct client *client)
{
    return client->welcomed && !client->leaving && !client->dismissed;
}

/* Open the result for the first agent. Returns -1 if memory ran out. */
int checkpoint_begin(struct leader *leader, const struct hello *hello);

/* Collect fresh snapshots, and save them as soon as can be. */
void checkpoint_hurry(struct leader *leader);

/* Do what is due. Returns when to be called next. */
int64_t checkpoint_work(struct leader *leader);

void checkpoint_save(struct leader *leader);

/* Send verdicts to the agents that wait for one, as far as can be told. */
void farewell_judge(struct leader *leader, bool roster_is_fresh);

#endif
