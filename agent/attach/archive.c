/* archive.c - a subject's result: checkpoints in a journal, then the merger. */
#include "agent/attach/archive.h"

#include <stdlib.h>
#include <string.h>

#include "agent/node/node.h"
#include "agent/symbols/symbols.h"
#include "common/shipping/closing.h"
#include "common/shipping/journal.h"
#include "common/shipping/names.h"
#include "common/shipping/protocol.h"
#include "common/shipping/result.h"
#include "common/shipping/roster.h"
#include "common/shipping/say.h"

struct archive {
    const struct options *options;
    const struct subject *subject;
    void *state;
    struct identity identity;
    struct profile profile; /* its frames have no names */
    struct calltree named;
    struct symbols *symbols;
    struct node_meter *meter;
    struct result result;
    struct journal journal;
    struct bytes blocks;
};

struct archive *archive_create(const struct options *options,
                               const struct subject *subject, void *state)
{
    struct archive *archive = calloc(1, sizeof(*archive));
    struct options described = *options;

    if (!archive)
        return NULL;
    archive->options = options;
    archive->subject = subject;
    archive->state = state;
    identity_alone(&archive->identity);
    /* The command only sets the duration. */
    described.operands.list.count = 0;
    if (profile_init(&archive->profile) == 0 &&
        calltree_init(&archive->named) == 0 &&
        launch_describe(&archive->profile.launch, &archive->identity,
                        &described) == 0 &&
        schema_push(&node_schema, &archive->profile.nodes)) {
        archive->profile.launch.mode = subject->mode;
        archive->symbols = symbols_create();
        archive->meter = node_meter_create(&archive->profile.warnings);
    }
    if (archive->symbols && archive->meter)
        return archive;
    archive_destroy(archive);
    return NULL;
}

void archive_destroy(struct archive *archive)
{
    if (!archive)
        return;
    ARRAY_CLEAR(&archive->blocks.data);
    node_meter_destroy(archive->meter);
    symbols_destroy(archive->symbols);
    calltree_clear(&archive->named);
    profile_clear(&archive->profile);
    free(archive);
}

static int finish_ranks(struct archive *archive, int64_t next_ns)
{
    struct profile *profile = &archive->profile;
    int64_t now_ns = clock_now_ns();
    int64_t to_unix_ns = clock_read_ns(CLOCK_REALTIME) - now_ns;
    uint32_t *paths = symbols_name(archive->symbols, &archive->named,
                                   &profile->tree, &profile->warnings);
    int status = paths ? 0 : -1;

    profile->launch.size = profile->ranks.count;
    ARRAY_EACH (rank, &profile->ranks) {
        if (status < 0)
            break;
        rank_remap(rank, paths);
        rank->rank = rank - profile->ranks.items;
        rank->sequence = now_ns;
        rank->start_unix_ns = rank->start_ns + to_unix_ns;
        rank->next_snapshot_ns = next_ns;
        rank->agent_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) /
                             (int64_t)profile->ranks.count;
        rank->host = strdup(name_of_host());
        status = rank->host ? node_meter_place(archive->meter, &rank->placement)
                            : -1;
    }
    free(paths);
    return status;
}

static int encode(struct archive *archive, int64_t next_ns, struct error *err)
{
    struct profile *profile = &archive->profile;
    struct node *node = profile->nodes.items;
    struct profile named;

    ARRAY_EACH (rank, &profile->ranks)
        schema_clear(&rank_schema, rank);
    profile->ranks.count = 0;
    archive->blocks.data.count = 0;
    schema_clear(&node_schema, node);
    node->host = strdup(name_of_host());
    if (!node->host ||
        archive->subject->snapshot(archive->state, profile) < 0 ||
        node_meter_read(archive->meter, node) < 0 ||
        finish_ranks(archive, next_ns) < 0)
        return error_set(err, "out of memory");
    named = *profile;
    named.tree = archive->named;
    return journal_encode(&named, &archive->blocks, err);
}

static int store(struct archive *archive, struct error *err)
{
    const char *program = archive->subject->mode == LAUNCH_NODE
                              ? name_of_host()
                              : archive->profile.ranks.items[0].program;

    if (!archive->result.directory[0] &&
        result_open(&archive->result, archive->options->output, program,
                    &archive->identity, err) < 0)
        return -1;
    return journal_write(&archive->journal, archive->result.directory,
                         name_of_host(), &archive->blocks, err);
}

void archive_checkpoint(struct archive *archive, int64_t next_ns)
{
    if (encode(archive, next_ns, NULL) == 0)
        store(archive, NULL);
}

int archive_close(struct archive *archive)
{
    const struct options *options = archive->options;
    struct closing closing = {.quiet = options->quiet};
    struct error err;

    if (encode(archive, UNMEASURED, &err) < 0) {
        say("the last measurements are lost: %s", err.text);
    } else if (store(archive, &err) < 0) {
        say("warning: %s", err.text);
        closing.blocks = &archive->blocks;
    }
    if (archive->result.directory[0]) {
        closing.directory = archive->result.directory;
        roster_remove(closing.directory, archive->identity.key);
    }
    closing.deadline_ns =
        clock_now_ns() + closing_span_ns(options, archive->profile.launch.size);
    return closing_merge(&closing);
}
