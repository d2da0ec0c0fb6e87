/* protocol.h - what launcher, agent and leader tell each other over links.
 *
 * They are of one build and on one node, so structs travel as they are. Each
 * is started with the user's own arguments, and parses the options again.
 */
#ifndef HPCPROF_PROTOCOL_H
#define HPCPROF_PROTOCOL_H

#include <limits.h>
#include <sys/resource.h>

#include "common/options/options.h"
#include "common/shipping/identity.h"
#include "common/shipping/wait.h"

#define AGENT_LINK_FD 3
#define AGENT_REGION_FD 4
#define LEADER_LISTENER_FD 3

/* The longest that a failing exit, which may end the job, is held for the
 * rank's own data.
 */
#define FAILURE_HOLD_NS (3 * NS_PER_S)

/* The longest that a rank is held after its application has ended. */
static inline int64_t closing_span_ns(const struct options *options,
                                      uint32_t ranks)
{
    if (options->deadline_s > 0)
        return (int64_t)(options->deadline_s * NS_PER_S);
    return 15 * NS_PER_S + ranks * (NS_PER_MS / 2);
}

static inline bool rank_is_sampled(const struct options *options, uint32_t rank)
{
    return !options->stat && (options->sample_ranks.ranges.count == 0 ||
                              ranklist_has(&options->sample_ranks, rank));
}

enum message_kind {
    /* From the launcher to its agent. */
    TO_AGENT_BRIEF,   /* struct brief */
    TO_AGENT_STARTED, /* struct start: the application has been executed */
    TO_AGENT_SIGNAL,  /* int: the job got a signal that may precede a kill */
    TO_AGENT_ENDED,   /* struct outcome */

    /* From the agent to its launcher. */
    TO_LAUNCHER_READY,
    TO_LAUNCHER_USAGE,   /* struct error: the application must not start */
    TO_LAUNCHER_SEATED,  /* struct seat, for an agent that replaces this one */
    TO_LAUNCHER_SHIPPED, /* no other agent could do more for this rank */

    /* From an agent to the leader. */
    TO_LEADER_HELLO,    /* struct hello */
    TO_LEADER_SNAPSHOT, /* a block: a profile of one rank, frames unnamed */
    TO_LEADER_FLUSH,    /* uint32_t, to echo once the snapshot is stored */
    TO_LEADER_GOODBYE,  /* struct goodbye */

    /* From the leader to an agent. */
    FROM_LEADER_WELCOME, /* struct seat */
    FROM_LEADER_REFUSAL, /* that rank has run before: this is another run */
    FROM_LEADER_ASK,     /* for a snapshot; int64_t: when it asks next */
    FROM_LEADER_FLUSHED, /* uint32_t */
    FROM_LEADER_BLOCKS,  /* before a verdict: what could not be stored */
    FROM_LEADER_VERDICT, /* struct verdict */
};

/* A rank's place in a result. */
struct seat {
    bool taken;
    uint32_t run; /* tells apart the leaders of several runs in one launch */
    char directory[PATH_MAX]; /* absolute; empty if there is none */
};

struct brief {
    struct identity identity;
    pid_t pid;
    int64_t measure_from_ns;
    /* The launcher started hpcprof itself, and not through a script. */
    bool is_task;
    bool preloaded;
    char not_preloaded_code[32]; /* of a warning; empty if it was asked for */
    char why_not_preloaded[400];
    bool late; /* see struct target */
    struct seat seat;
};

struct start {
    int64_t at_ns;
    int64_t unix_ns;
};

struct outcome {
    int64_t at_ns;
    int exit_code;
    int signal; /* 0 if it exited */
    bool dumped_core;
    struct rusage rusage;
};

struct hello {
    struct identity identity;
    pid_t pid; /* of the application */
    int64_t measure_from_ns;
    struct seat seat;
};

struct goodbye {
    bool failed; /* the launcher may be waiting for this exit to end the job */
    bool used_mpi;
    bool may_carry;         /* using PMIx now cannot upset a later MPI_Init */
    int64_t all_started_ns; /* by when every profiled rank will have joined */
    int64_t hold_until_ns;
};

enum duty {
    DUTY_NONE,       /* a rank that ends later will close the result */
    DUTY_WAIT,       /* it is too early to tell; never sent */
    DUTY_CLOSE,      /* every rank has ended */
    DUTY_CLOSE_PART, /* all that this directory knows of have */
    DUTY_CARRY,      /* the same, but PMIx may reach the others */
};

struct verdict {
    uint32_t duty;
    bool stored; /* the directory has all that the node knows */
    bool speaks; /* with ranks missing: this part reports for the whole job */
    bool last_on_node;
    uint32_t unseen;
    char ranks[2048]; /* the list of those in this part; empty if too long */
    struct seat seat;
};

#endif
