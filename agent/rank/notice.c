/* notice.c - saying where the result is, in case the job is killed. */
#include "agent/rank/notice.h"

#include <signal.h>
#include <string.h>

#include "common/shipping/roster.h"
#include "common/shipping/say.h"

static void describe_signal(struct error *what, const char *verb, int number)
{
    error_set(what, "%s signal %d (%s)", verb, number, strsignal(number));
}

/* Rank 0 alone speaks of what is done to the whole job, or every node with a
 * directory of its own would.
 */
static void describe(struct error *what, uint32_t rank,
                     const struct digest *digest)
{
    const struct ending *end = &digest->end;
    /* Slurm may signal the application before its launcher. */
    int told = end->signal == SIGTERM || end->signal == SIGINT
                   ? end->signal
                   : end->told_signal;

    if ((told || end->cut_off) && rank > 0)
        return;
    if (told)
        describe_signal(what, "got", told);
    else if (end->crash_signal) /* perhaps a child, which the rank outlives */
        describe_signal(what, "had a process crash with", end->crash_signal);
    else if (digest->mpi_aborted)
        error_set(what, "called MPI_Abort");
    else if (end->cut_off)
        error_set(what, "was killed");
    else if (end->signal)
        describe_signal(what, "died of", end->signal);
    else if (end->exit_code)
        error_set(what, "exited with status %d", end->exit_code);
    else if (end->state == ENDING_EXITED && digest->mpi_unfinished)
        error_set(what, "exited without MPI_Finalize");
}

static bool may_lack_nodes(const struct identity *identity,
                           const char *directory)
{
    struct bytes roster = {0};
    bool lacks = !identity_on_one_node(identity) &&
                 roster_read(directory, identity->key, &roster) == 0 &&
                 !roster_is_full(&roster, identity->size);

    ARRAY_CLEAR(&roster.data);
    return lacks;
}

bool notice_give(const struct identity *identity, const struct seat *seat,
                 const struct digest *digest)
{
    const char *directory = seat->directory;
    struct error what = {0};

    describe(&what, identity->rank, digest);
    if (!what.text[0] || !directory[0])
        return false;
    if (!roster_take_floor(directory, identity->key))
        return true;
    if (may_lack_nodes(identity, directory))
        say("rank %u %s; see: " HPCPROF_COMMAND " report %s (if the nodes do "
            "not share it, run on them: " GATHER_COMMAND " %s)",
            identity->rank, what.text, directory, directory);
    else
        say("rank %u %s; see: " HPCPROF_COMMAND " report %s", identity->rank,
            what.text, directory);
    return true;
}
