/* main.c - hpcprof-leader, which joins a node's ranks into one journal.
 *
 * It belongs to no rank and holds none of the job's streams, so ranks may end
 * in any order. It goes when its last agent has.
 */
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/leader/leader.h"
#include "common/shipping/local.h"
#include "common/shipping/say.h"

/* Ranks that end close together share one write of the journal. */
#define LEAVER_PATIENCE_NS (250 * NS_PER_MS)

static struct member *find_member(struct leader *leader, uint32_t rank)
{
    ARRAY_EACH (member, &leader->members)
        if (member->rank == rank)
            return member;
    return NULL;
}

/* A script may run several programs under hpcprof in one rank. */
static bool has_run_before(struct leader *leader, const struct hello *hello)
{
    const struct member *member = find_member(leader, hello->identity.rank);
    uint32_t rank = hello->identity.rank;

    if (member)
        return member->pid != hello->pid;
    return !hello->seat.taken && rank < leader->roster.data.count &&
           leader->roster.data.items[rank] != PRESENCE_UNSEEN;
}

static struct member *enrol(struct leader *leader, const struct hello *hello)
{
    uint32_t rank = hello->identity.rank;
    struct member *member = find_member(leader, rank);

    if (member)
        return member;
    member = ARRAY_PUSH(&leader->members);
    if (!member)
        return NULL;
    for (; member > leader->members.items && member[-1].rank > rank; member--)
        member[0] = member[-1];
    *member = (struct member){
        .rank = rank, .pid = hello->pid, .presence = PRESENCE_RUNNING};
    leader->mark_due_ns = 0;
    return member;
}

static void greet(struct leader *leader, struct client *client,
                  const struct message *message)
{
    struct hello hello;

    if (!message_read(message, &hello, sizeof(hello)))
        return;
    if (!leader->store && checkpoint_begin(leader, &hello) < 0)
        exit(EXIT_FAILURE);
    if (has_run_before(leader, &hello) || !enrol(leader, &hello)) {
        client->dismissed = true;
        link_send(&client->link, FROM_LEADER_REFUSAL, NULL, 0);
        return;
    }
    client->welcomed = true;
    client->identity = hello.identity;
    link_send(&client->link, FROM_LEADER_WELCOME, &leader->seat,
              sizeof(leader->seat));
}

static void hear_goodbye(struct leader *leader, struct client *client)
{
    struct member *member = find_member(leader, client->identity.rank);

    client->leaving = true;
    if (member)
        member->presence = PRESENCE_ENDED;
    leader->save_due_ns =
        earlier(leader->save_due_ns, clock_now_ns() + LEAVER_PATIENCE_NS);
    if (client->goodbye.failed)
        checkpoint_hurry(leader);
}

static void hear(struct leader *leader, struct client *client,
                 const struct message *message)
{
    if (message->kind == TO_LEADER_HELLO && !client->welcomed)
        greet(leader, client, message);
    if (!client_is_running(client))
        return;
    if (message->kind == TO_LEADER_SNAPSHOT) {
        ledger_add(leader->ledger, client->identity.rank, message->data,
                   message->size);
        client->heard_ns = clock_now_ns();
        client->asked = false;
        leader->unsaved = true;
    } else if (message->kind == TO_LEADER_FLUSH) {
        client->flushing = message_read(message, &client->flush_number,
                                        sizeof(client->flush_number));
        checkpoint_hurry(leader);
    } else if (message->kind == TO_LEADER_GOODBYE &&
               message_read(message, &client->goodbye,
                            sizeof(client->goodbye))) {
        hear_goodbye(leader, client);
    }
}

static void admit_clients(struct leader *leader)
{
    int fd;

    while ((fd = local_accept(LEADER_LISTENER_FD)) >= 0) {
        struct client *client = ARRAY_PUSH(&leader->clients);

        if (client)
            *client = (struct client){.link = {.fd = fd}};
        else
            close(fd);
    }
}

static bool has_live_client(const struct leader *leader)
{
    ARRAY_EACH (client, &leader->clients)
        if (!client->link.broken)
            return true;
    return false;
}

/* The last one is left open: its agent takes the close for the leader's exit.
 */
static void drop_broken(struct leader *leader)
{
    size_t kept = 0;

    if (!has_live_client(leader))
        return;
    ARRAY_EACH (client, &leader->clients) {
        if (client->link.broken)
            link_close(&client->link);
        else
            leader->clients.items[kept++] = *client;
    }
    leader->clients.count = kept;
}

static int listen_until(struct leader *leader, int64_t until_ns)
{
    size_t count = leader->clients.count;
    struct pollfd *fds = calloc(count + 1, sizeof(*fds));

    if (!fds)
        return -1;
    for (size_t i = 0; i < count; i++)
        fds[i] = link_interest(&leader->clients.items[i].link);
    fds[count] = (struct pollfd){.fd = LEADER_LISTENER_FD, .events = POLLIN};
    wait_events(fds, count + 1, until_ns);
    for (size_t i = 0; i < count; i++) {
        struct client *client = &leader->clients.items[i];
        struct message message;

        if (fds[i].revents)
            link_pump(&client->link);
        while (link_take(&client->link, &message))
            hear(leader, client, &message);
        if (client->link.broken) {
            client->leaving = false;
            client->dismissed = true;
        }
    }
    if (fds[count].revents || !has_live_client(leader))
        admit_clients(leader);
    drop_broken(leader);
    free(fds);
    return 0;
}

static void lead(struct leader *leader)
{
    int64_t due_ns = NEVER;

    admit_clients(leader);
    while (has_live_client(leader) && listen_until(leader, due_ns) == 0)
        due_ns = leader->store ? checkpoint_work(leader) : NEVER;
    close(LEADER_LISTENER_FD);
    if (leader->unsaved)
        checkpoint_save(leader);
}

int main(int argc, char **argv)
{
    struct options options;
    struct leader leader = {.options = &options,
                            .delay_ends_ns = NEVER,
                            .save_due_ns = NEVER,
                            .mark_due_ns = NEVER,
                            .judge_due_ns = NEVER};

    /* Listening anew makes this process the peer that agents see. */
    if (options_parse(&options, argc, argv, NULL) < 0 ||
        listen(LEADER_LISTENER_FD, SOMAXCONN) < 0) {
        say("hpcprof-leader is started by " HPCPROF_COMMAND ", not by hand");
        return EXIT_FAILURE;
    }
    lead(&leader);
    store_destroy(leader.store, leader.has_closed);
    /* Nothing else is worth freeing, and the last agent waits for this exit. */
    _exit(EXIT_SUCCESS);
}
