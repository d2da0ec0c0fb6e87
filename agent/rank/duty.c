/* duty.c - what the leader's verdict leaves a rank to do at its end. */
#include "agent/rank/duty.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "common/shipping/carry.h"
#include "common/shipping/closing.h"
#include "common/shipping/journal.h"
#include "common/shipping/roster.h"
#include "common/shipping/say.h"

/* NULL unless it has all that this node knows. */
static const char *stored_in(const struct duty_call *call)
{
    return call->verdict->stored ? call->verdict->seat.directory : NULL;
}

static void merge(const struct duty_call *call)
{
    closing_merge(
        &(struct closing){.directory = stored_in(call),
                          .blocks = call->blocks,
                          .quiet = call->options->quiet,
                          .deadline_ns = call->deadline_ns,
                          .memory_limit_bytes = call->end->memory_limit_bytes});
}

static bool is_elected(const struct duty_call *call)
{
    return !stored_in(call) || roster_elect(stored_in(call));
}

static void close_whole(const struct duty_call *call)
{
    if (!is_elected(call))
        return;
    if (stored_in(call))
        roster_remove(stored_in(call), call->identity->key);
    merge(call);
}

/* This goes into no journal, since a later merge may make it untrue. */
static void explain_absence(const struct duty_call *call)
{
    struct profile note;

    if (profile_init(&note) == 0 &&
        launch_describe(&note.launch, call->identity, call->options) == 0) {
        if (identity_on_one_node(call->identity) || !stored_in(call))
            warnings_add(&note.warnings, "ranks_not_seen",
                         "not every rank was started through " HPCPROF_COMMAND
                         ", or could be reached");
        else
            warnings_add(
                &note.warnings, "ranks_not_seen",
                "not every rank was started through " HPCPROF_COMMAND
                ", or the nodes do not share the output directory; then gather "
                "their journals with '" GATHER_COMMAND " %s' on the same nodes",
                stored_in(call));
        profile_encode(&note, BLOCK_PROFILE, call->blocks, NULL);
    }
    profile_clear(&note);
}

static bool is_in_memory(const char *directory)
{
    struct statfs system;

    return statfs(directory, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

/* If rank 0 runs without hpcprof on a node of its own, no part speaks. So the
 * second node says a line, unless its directory is plainly not shared.
 */
static void mention_part(const struct duty_call *call)
{
    const struct identity *identity = call->identity;

    if (stored_in(call) && !is_in_memory(stored_in(call)) &&
        identity->rank - identity->local_rank <= identity->local_size &&
        roster_elect(stored_in(call)))
        say("warning: rank 0 was not started through " HPCPROF_COMMAND
            ", or does not share the output directory; for this node's ranks, "
            "run: " HPCPROF_COMMAND " report %s",
            stored_in(call));
}

/* The roster stays, for ranks that are only late. */
static void close_part(const struct duty_call *call)
{
    if (!call->verdict->speaks)
        mention_part(call);
    if (!call->verdict->speaks || !is_elected(call))
        return;
    if (call->verdict->unseen > 0)
        explain_absence(call);
    merge(call);
}

static void carry(const struct duty_call *call)
{
    struct cargo cargo = {.directory = stored_in(call),
                          .blocks = call->blocks,
                          .ranks = call->verdict->ranks,
                          .deadline_ns = call->deadline_ns};

    if (carry_run(&cargo, call->identity) < 0)
        close_part(call);
    else if (call->identity->rank == 0)
        close_whole(call);
}

void duty_do(const struct duty_call *call)
{
    switch (call->verdict->duty) {
    case DUTY_CLOSE:
        close_whole(call);
        break;
    case DUTY_CLOSE_PART:
        close_part(call);
        break;
    case DUTY_CARRY:
        carry(call);
        break;
    default:
        break;
    }
}
