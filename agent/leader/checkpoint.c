/* checkpoint.c - when the leader collects snapshots, and storing them. */
#include <string.h>

#include "agent/leader/leader.h"
#include "agent/leader/timelimit.h"
#include "common/shipping/journal.h"
#include "common/shipping/names.h"

#define FIRST_ROUND_NS (300 * NS_PER_MS)
#define ROUND_PATIENCE_NS (300 * NS_PER_MS)
#define HURRIED_PATIENCE_NS (100 * NS_PER_MS)
#define FRESH_NS (100 * NS_PER_MS)
#define MARK_SPACING_NS (100 * NS_PER_MS)
/* Short steps, of which a job may have thousands, do not bother Slurm. */
#define TIME_LIMIT_AGE_NS (20 * NS_PER_S)

int checkpoint_begin(struct leader *leader, const struct hello *hello)
{
    int64_t now_ns = clock_now_ns();
    struct launch *launch;

    leader->identity = hello->identity;
    leader->ledger =
        ledger_create(leader->options, &hello->identity, name_of_host());
    leader->store = store_create(leader->options, hello);
    if (!leader->ledger || !leader->store)
        return -1;
    launch = &ledger_profile(leader->ledger)->launch;
    launch->time_limit_unix_ns = time_limit_from_environment();
    leader->knows_time_limit = launch->time_limit_unix_ns != UNMEASURED;
    leader->start_ns = now_ns;
    leader->round_due_ns = now_ns + FIRST_ROUND_NS;
    if (hello->measure_from_ns > now_ns)
        leader->delay_ends_ns = hello->measure_from_ns;
    store_run(leader->store, &(struct errand){.roster = &leader->roster}, NULL);
    leader->seat = hello->seat;
    leader->seat.taken = true;
    snprintf(leader->seat.directory, PATH_MAX, "%s",
             store_directory(leader->store));
    return 0;
}

static void collect(struct leader *leader, int64_t patience_ns)
{
    int64_t now_ns = clock_now_ns();

    ARRAY_EACH (client, &leader->clients) {
        if (!client_is_running(client) || client->asked ||
            now_ns - client->heard_ns < FRESH_NS)
            continue;
        client->asked = true;
        link_send(&client->link, FROM_LEADER_ASK, &leader->round_due_ns,
                  sizeof(leader->round_due_ns));
    }
    leader->collecting = true;
    leader->save_due_ns = earlier(leader->save_due_ns, now_ns + patience_ns);
}

void checkpoint_hurry(struct leader *leader)
{
    collect(leader, HURRIED_PATIENCE_NS);
}

/* With 'joins_only', the ends are left for when their snapshots are stored. */
static void list_marks(const struct leader *leader, bool joins_only,
                       struct marks *marks)
{
    ARRAY_EACH (member, &leader->members) {
        struct mark *mark;

        if (joins_only ? member->marked != PRESENCE_UNSEEN
                       : member->marked == member->presence)
            continue;
        mark = ARRAY_PUSH(&marks->list);
        if (mark)
            *mark = (struct mark){.rank = member->rank,
                                  .presence = joins_only ? PRESENCE_RUNNING
                                                         : member->presence};
    }
}

static void mark_joins(struct leader *leader)
{
    struct marks marks = {0};

    list_marks(leader, true, &marks);
    if (marks.list.count > 0 &&
        store_run(leader->store, &(struct errand){.marks = &marks}, NULL) == 0)
        ARRAY_EACH (member, &leader->members)
            if (member->marked == PRESENCE_UNSEEN)
                member->marked = PRESENCE_RUNNING;
    ARRAY_CLEAR(&marks.list);
    leader->mark_due_ns = NEVER;
    leader->marked_ns = clock_now_ns();
}

/* Other nodes must not wait for ranks whose ends will never be stored. */
static void withdraw(struct leader *leader)
{
    struct marks marks = {0};

    ARRAY_EACH (member, &leader->members) {
        struct mark *mark =
            member->marked != PRESENCE_UNSEEN ? ARRAY_PUSH(&marks.list) : NULL;

        if (mark)
            mark->rank = member->rank;
        member->marked = PRESENCE_UNSEEN;
    }
    if (marks.list.count > 0)
        store_run(leader->store, &(struct errand){.marks = &marks}, NULL);
    ARRAY_CLEAR(&marks.list);
}

/* Where the launcher does not say how many ranks there are, MPI may. */
static void learn_size(struct leader *leader)
{
    struct profile *profile = ledger_profile(leader->ledger);

    ARRAY_EACH (rank, &profile->ranks) {
        if (leader->identity.size == 0 && rank->mpi.world_size > 1 &&
            rank->mpi.world_size <= RANK_MAX)
            leader->identity.size = (uint32_t)rank->mpi.world_size;
        profile->launch.size = (uint32_t)later(
            profile->launch.size, later(leader->identity.size, rank->rank + 1));
    }
}

/* The node of rank 0 asks, once. */
static void learn_time_limit(struct leader *leader)
{
    struct profile *profile = ledger_profile(leader->ledger);
    const struct rank *first = profile->ranks.items;

    if (leader->knows_time_limit || profile->ranks.count == 0 ||
        first->rank != 0 ||
        (!first->end.told_signal &&
         clock_now_ns() - leader->start_ns < TIME_LIMIT_AGE_NS))
        return;
    leader->knows_time_limit = true;
    profile->launch.time_limit_unix_ns = time_limit_from_slurm();
}

static bool has_leavers(const struct leader *leader)
{
    ARRAY_EACH (client, &leader->clients)
        if (client->leaving)
            return true;
    return false;
}

static void write_out(struct leader *leader)
{
    struct marks marks = {0};
    struct errand errand = {.journal = &leader->blocks,
                            .marks = &marks,
                            .roster =
                                has_leavers(leader) ? &leader->roster : NULL};
    struct error err;

    list_marks(leader, false, &marks);
    leader->stored =
        ledger_encode(leader->ledger, &leader->blocks, &err) == 0 &&
        store_run(leader->store, &errand, &err) == 0;
    ARRAY_CLEAR(&marks.list);
    snprintf(leader->seat.directory, PATH_MAX, "%s",
             store_directory(leader->store));
    if (leader->stored) {
        ARRAY_EACH (member, &leader->members)
            member->marked = member->presence;
        return;
    }
    leader->failure = err;
    if (errand.roster)
        withdraw(leader);
}

void checkpoint_save(struct leader *leader)
{
    learn_size(leader);
    learn_time_limit(leader);
    ARRAY_EACH (client, &leader->clients)
        if (client_is_running(client))
            ledger_promise(leader->ledger, client->identity.rank,
                           leader->round_due_ns + ROUND_PATIENCE_NS);
    write_out(leader);
    leader->unsaved = false;
    leader->collecting = false;
    leader->save_due_ns = NEVER;
    ARRAY_EACH (client, &leader->clients) {
        if (client->flushing)
            link_send(&client->link, FROM_LEADER_FLUSHED, &client->flush_number,
                      sizeof(client->flush_number));
        client->flushing = false;
    }
    farewell_judge(leader, true);
}

static bool is_complete(const struct leader *leader)
{
    bool running = false;
    bool asked = false;

    ARRAY_EACH (client, &leader->clients) {
        running |= client_is_running(client);
        asked |= client_is_running(client) && client->asked;
    }
    return leader->collecting ? !asked : !running;
}

int64_t checkpoint_work(struct leader *leader)
{
    int64_t now_ns = clock_now_ns();
    int64_t mark_due_ns;

    if (now_ns >= leader->delay_ends_ns) {
        leader->delay_ends_ns = NEVER;
        ledger_restart(leader->ledger);
    }
    if (now_ns >= leader->round_due_ns) {
        leader->round_due_ns =
            now_ns + journal_interval_ns(now_ns - leader->start_ns);
        ARRAY_EACH (client, &leader->clients)
            if (client_is_running(client))
                leader->unsaved = true;
        if (leader->unsaved)
            collect(leader, ROUND_PATIENCE_NS);
    }
    if (leader->save_due_ns != NEVER &&
        (now_ns >= leader->save_due_ns || is_complete(leader)))
        checkpoint_save(leader);
    else if (now_ns >= leader->judge_due_ns && leader->save_due_ns == NEVER)
        farewell_judge(leader, false);
    if (now_ns >=
        later(leader->mark_due_ns, leader->marked_ns + MARK_SPACING_NS))
        mark_joins(leader);
    mark_due_ns =
        later(leader->mark_due_ns, leader->marked_ns + MARK_SPACING_NS);
    return earlier(earlier(leader->round_due_ns, leader->delay_ends_ns),
                   earlier(mark_due_ns, leader->save_due_ns != NEVER
                                            ? leader->save_due_ns
                                            : leader->judge_due_ns));
}
