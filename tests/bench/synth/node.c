/* node.c - a made-up node: its ranks' snapshots go through a real leader's
 * ledger into a journal.
 */
#include <stdio.h>
#include <stdlib.h>

#include "agent/leader/ledger.h"
#include "common/base/clock.h"
#include "common/shipping/journal.h"
#include "tests/bench/synth/synth.h"

int node_pretend_hardware(const struct model *model)
{
    char description[64];

    snprintf(description, sizeof(description),
             "numa:1(memory=%ugb) core:%u pu:1", 2 * model->per_node,
             model->per_node);
    return setenv("HWLOC_SYNTHETIC", description, 1);
}

static struct ledger *open_ledger(const struct model *model, const char *host)
{
    struct ledger *ledger =
        ledger_create(&(struct options){0}, &(struct identity){0}, host);
    struct launch *launch = ledger ? &ledger_profile(ledger)->launch : NULL;

    if (!ledger)
        return NULL;
    schema_clear(&launch_schema, launch);
    if (schema_copy(&launch_schema, launch, &model->real.launch) == 0)
        return ledger;
    ledger_destroy(ledger);
    return NULL;
}

/* What the rank's agent would send. */
static int make_snapshot(const struct model *model, uint32_t number,
                         struct bytes *snapshot, struct error *err)
{
    const struct profile names = {.tree = model->real.tree};
    struct profile own;
    struct rank *rank = schema_copy(&profile_schema, &own, &names) == 0
                            ? schema_push(&rank_schema, &own.ranks)
                            : NULL;
    int status = rank ? model_make_rank(model, number, &own.tree, rank) : -1;

    snapshot->data.count = 0;
    if (status == 0)
        status = profile_encode(&own, BLOCK_PROFILE, snapshot, err);
    profile_clear(&own);
    return status;
}

static int add_ranks(const struct model *model, uint32_t node,
                     struct ledger *ledger, struct node_costs *costs,
                     struct error *err)
{
    struct bytes snapshot = {0};
    int status = 0;

    for (uint32_t i = 0; status == 0 && i < model->per_node; i++) {
        uint32_t rank = model->cyclic ? node + i * model_nodes(model)
                                      : node * model->per_node + i;

        if (rank >= model->size)
            break;
        status = make_snapshot(model, rank, &snapshot, err);
        costs->cpu_ns -= clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        ledger_add(ledger, rank, snapshot.data.items, snapshot.data.count);
        costs->cpu_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    }
    ARRAY_CLEAR(&snapshot.data);
    return status;
}

static int write_journal(struct ledger *ledger, const char *directory,
                         const char *host, struct node_costs *costs,
                         struct error *err)
{
    struct journal journal = {0};
    struct bytes blocks = {0};
    int status;

    costs->cpu_ns -= clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    status = ledger_encode(ledger, &blocks, err);
    if (status == 0)
        status = journal_write(&journal, directory, host, &blocks, err);
    costs->cpu_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    costs->journal_bytes += blocks.data.count;
    ARRAY_CLEAR(&blocks.data);
    return status;
}

int node_make(const struct model *model, uint32_t node, const char *directory,
              struct node_costs *costs, struct error *err)
{
    struct ledger *ledger;
    char host[32];
    int status;

    snprintf(host, sizeof(host), HOST_FORMAT, node);
    ledger = open_ledger(model, host);
    status = ledger ? add_ranks(model, node, ledger, costs, err) : -1;
    if (status == 0)
        status = write_journal(ledger, directory, host, costs, err);
    ledger_destroy(ledger);
    return status;
}
