/* ledger.c - the latest snapshots of a node's ranks, with their frames named.
 */
#include "agent/leader/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "agent/node/node.h"
#include "agent/symbols/symbols.h"
#include "common/base/clock.h"
#include "common/shipping/journal.h"

struct ledger {
    struct profile profile;
    struct symbols *symbols;
    struct node_meter *meter;
    uint32_t local_size;
    char *host;
};

struct ledger *ledger_create(const struct options *options,
                             const struct identity *identity, const char *host)
{
    struct ledger *ledger = calloc(1, sizeof(*ledger));

    if (!ledger)
        return NULL;
    ledger->local_size = identity->local_size;
    if (profile_init(&ledger->profile) < 0 ||
        launch_describe(&ledger->profile.launch, identity, options) < 0 ||
        !schema_push(&node_schema, &ledger->profile.nodes))
        goto fail;
    ledger->symbols = symbols_create();
    ledger->meter = node_meter_create(&ledger->profile.warnings);
    ledger->host = strdup(host);
    if (!ledger->symbols || !ledger->meter || !ledger->host)
        goto fail;
    return ledger;
fail:
    ledger_destroy(ledger);
    return NULL;
}

void ledger_destroy(struct ledger *ledger)
{
    if (!ledger)
        return;
    node_meter_destroy(ledger->meter);
    symbols_destroy(ledger->symbols);
    profile_clear(&ledger->profile);
    free(ledger->host);
    free(ledger);
}

static struct rank *find(struct ledger *ledger, uint32_t number)
{
    ARRAY_EACH (rank, &ledger->profile.ranks)
        if (rank->rank == number)
            return rank;
    return NULL;
}

/* An empty place for the rank, with the ranks kept in order. */
static struct rank *make_room(struct ledger *ledger, uint32_t number)
{
    struct rank *rank = find(ledger, number);

    if (rank) {
        schema_clear(&rank_schema, rank);
        return rank;
    }
    rank = ARRAY_PUSH(&ledger->profile.ranks);
    for (; rank && rank > ledger->profile.ranks.items && rank[-1].rank > number;
         rank--)
        rank[0] = rank[-1];
    return rank;
}

static void charge_own_time(const struct ledger *ledger, struct rank *rank)
{
    size_t sharers = ledger->profile.ranks.count;

    if (ledger->local_size > sharers)
        sharers = ledger->local_size;
    if (rank->agent_cpu_ns != UNMEASURED)
        rank->agent_cpu_ns +=
            clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) / (int64_t)sharers;
}

/* Moves the rank out of 'raw'. */
static int adopt(struct ledger *ledger, struct profile *raw)
{
    struct profile *profile = &ledger->profile;
    uint32_t *map = symbols_name(ledger->symbols, &profile->tree, &raw->tree,
                                 &profile->warnings);
    struct rank *rank = map ? make_room(ledger, raw->ranks.items->rank) : NULL;

    if (rank) {
        *rank = raw->ranks.items[0];
        raw->ranks.count = 0;
        rank_remap(rank, map);
        node_meter_place(ledger->meter, &rank->placement);
        charge_own_time(ledger, rank);
    }
    free(map);
    return rank ? 0 : -1;
}

static int add(struct ledger *ledger, uint32_t number, const uint8_t *data,
               size_t size, struct error *err)
{
    struct profile raw;
    struct block block;
    int status = 0;

    if (block_parse(&block, data, size, err) != BLOCK_OK ||
        profile_decode(&raw, &block, data + BLOCK_HEADER_BYTES, err) < 0)
        return -1;
    if (raw.ranks.count != 1 || raw.ranks.items[0].rank != number)
        status = error_set(err, "it is of another rank");
    else if (adopt(ledger, &raw) < 0)
        status = error_set(err, "out of memory");
    profile_clear(&raw);
    return status;
}

void ledger_add(struct ledger *ledger, uint32_t rank, const void *block,
                size_t size)
{
    struct error err;

    if (add(ledger, rank, block, size, &err) < 0)
        warnings_add(&ledger->profile.warnings, "snapshot_lost",
                     "a rank's snapshot was lost: %s", err.text);
}

void ledger_promise(struct ledger *ledger, uint32_t rank, int64_t due_ns)
{
    struct rank *found = find(ledger, rank);

    if (found && found->end.state == ENDING_UNSEEN && !found->end.cut_off)
        found->next_snapshot_ns = due_ns;
}

void ledger_restart(struct ledger *ledger)
{
    node_meter_restart(ledger->meter);
}

struct profile *ledger_profile(struct ledger *ledger)
{
    return &ledger->profile;
}

int ledger_encode(struct ledger *ledger, struct bytes *blocks,
                  struct error *err)
{
    struct node *node = ledger->profile.nodes.items;

    schema_clear(&node_schema, node);
    node->host = strdup(ledger->host);
    if (!node->host || node_meter_read(ledger->meter, node) < 0)
        return error_set(err, "out of memory describing the node");
    blocks->data.count = 0;
    return journal_encode(&ledger->profile, blocks, err);
}
