/* farewell.c - letting ended ranks go, and choosing one to close the result. */
#include <signal.h>

#include "agent/leader/census.h"
#include "agent/leader/leader.h"

#define LEAST_PAUSE_NS (10 * NS_PER_MS)
#define MOST_PAUSE_NS (500 * NS_PER_MS)
#define REAPING_NS (250 * NS_PER_MS)

/* A failing exit should not wait for the merger if another rank can. */
static struct client *choose_speaker(struct leader *leader)
{
    struct client *best = NULL;

    ARRAY_EACH (client, &leader->clients)
        if (client->leaving &&
            (!best || (client->goodbye.failed != best->goodbye.failed
                           ? best->goodbye.failed
                           : client->identity.rank < best->identity.rank)))
            best = client;
    return best;
}

/* The node's own ranks are known better here, and may be all that is known. */
static void add_members(struct leader *leader)
{
    struct bytes *roster = &leader->roster;

    ARRAY_EACH (member, &leader->members)
        if (member->rank < roster->data.count ||
            ARRAY_GROW(&roster->data, member->rank + 1 - roster->data.count))
            roster->data.items[member->rank] = member->presence;
}

static struct census take_census(struct leader *leader, bool roster_is_fresh)
{
    struct errand errand = {.roster = &leader->roster};

    if (leader->stored && !roster_is_fresh)
        store_run(leader->store, &errand, NULL);
    if (!leader->stored)
        ARRAY_CLEAR(&leader->roster.data);
    if (!leader->stored || leader->roster.data.count > 0)
        add_members(leader);
    return census_take(&leader->roster, leader->identity.size);
}

static void send_unstored(struct leader *leader, struct client *client)
{
    warnings_add(&ledger_profile(leader->ledger)->warnings, "not_stored",
                 "the result is not stored: %s; choose another place with -o",
                 leader->failure.text);
    if (ledger_encode(leader->ledger, &leader->blocks, NULL) == 0)
        link_send(&client->link, FROM_LEADER_BLOCKS, leader->blocks.data.items,
                  leader->blocks.data.count);
}

static void dismiss(struct leader *leader, struct client *client,
                    const struct census *census, enum duty duty)
{
    struct verdict verdict = {.duty = duty,
                              .stored = leader->stored,
                              .speaks = census_speaks(census, &client->identity,
                                                      leader->members.count),
                              .last_on_node = true,
                              .unseen = census->size - census->seen,
                              .seat = leader->seat};

    client->leaving = false;
    client->dismissed = true;
    leader->has_closed |= duty != DUTY_NONE;
    leader->company_ns = clock_now_ns();
    ARRAY_EACH (other, &leader->clients)
        verdict.last_on_node &= other->dismissed;
    if (duty == DUTY_CARRY)
        census_list(&leader->roster, verdict.ranks, sizeof(verdict.ranks));
    if (duty != DUTY_NONE && !leader->stored)
        send_unstored(leader, client);
    link_send(&client->link, FROM_LEADER_VERDICT, &verdict, sizeof(verdict));
}

/* Once a process has used PMIx, Open MPI fails the job if another on its node
 * exits without having done so. So those must all have gone before.
 */
static enum duty defer_carrying(struct leader *leader,
                                const struct client *speaker, int64_t now_ns)
{
    if (leader->members.count < speaker->identity.local_size)
        return DUTY_CLOSE_PART;
    ARRAY_EACH (member, &leader->members)
        if (member->rank != speaker->identity.rank && kill(member->pid, 0) == 0)
            leader->company_ns = now_ns;
    if (now_ns - leader->company_ns >= REAPING_NS)
        return DUTY_CARRY;
    return now_ns < speaker->goodbye.hold_until_ns ? DUTY_WAIT
                                                   : DUTY_CLOSE_PART;
}

void farewell_judge(struct leader *leader, bool roster_is_fresh)
{
    struct client *speaker = choose_speaker(leader);
    struct census census;
    enum duty duty;
    int64_t now_ns;

    leader->judge_due_ns = NEVER;
    if (!speaker)
        return;
    census = take_census(leader, roster_is_fresh);
    now_ns = clock_now_ns();
    speaker->identity.size = leader->identity.size;
    duty = census_duty(&census, &speaker->identity, &speaker->goodbye, now_ns);
    if (duty == DUTY_CARRY && !speaker->goodbye.used_mpi)
        duty = defer_carrying(leader, speaker, now_ns);
    ARRAY_EACH (client, &leader->clients)
        if (client->leaving && client != speaker)
            dismiss(leader, client, &census, DUTY_NONE);
    if (duty != DUTY_WAIT)
        dismiss(leader, speaker, &census, duty);
    else
        leader->judge_due_ns =
            now_ns + earlier(LEAST_PAUSE_NS + (now_ns - speaker->heard_ns) / 4,
                             MOST_PAUSE_NS);
}
