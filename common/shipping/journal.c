/* journal.c - a node's checkpoint in the result's directory. */
#include "common/shipping/journal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/shipping/names.h"
#include "common/shipping/wait.h"

/* With the time that a checkpoint takes, these keep what a kill loses under
 * 2 s or a tenth of the run, and a running job's stacks under 30 s old.
 */
#define LEAST_INTERVAL_NS (1250 * NS_PER_MS)
#define MOST_INTERVAL_NS (25 * NS_PER_S)
#define INTERVALS_PER_AGE 14

int journal_write(struct journal *journal, const char *directory,
                  const char *stem, const struct bytes *blocks,
                  struct error *err)
{
    struct draft draft;
    char word[80];

    if (!journal->path[0]) {
        name_clean(word, sizeof(word), stem);
        snprintf(journal->path, sizeof(journal->path),
                 "%s/%s-%08" PRIx32 JOURNAL_SUFFIX, directory, word,
                 (uint32_t)(hash_mix((uint64_t)clock_now_ns()) ^ getpid()));
    }
    if (draft_open(&draft, journal->path, NULL) == 0) {
        fwrite(blocks->data.items, 1, blocks->data.count, draft.stream);
        if (draft_commit(&draft, NULL) == 0)
            return 0;
    }
    return error_errno(err, "cannot write in %s", directory);
}

static int encode_ranks(const struct profile *profile, size_t first,
                        size_t count, struct bytes *blocks, struct error *err)
{
    struct profile part = *profile;
    size_t before = blocks->data.count;

    if (first > 0)
        part.ranks.items += first;
    part.ranks.count = count;
    if (profile_encode(&part, BLOCK_PROFILE, blocks, err) == 0)
        return 0;
    blocks->data.count = before;
    if (count < 2 || encode_ranks(profile, first, count / 2, blocks, err) < 0)
        return -1;
    return encode_ranks(profile, first + count / 2, count - count / 2, blocks,
                        err);
}

int journal_encode(const struct profile *profile, struct bytes *blocks,
                   struct error *err)
{
    return encode_ranks(profile, 0, profile->ranks.count, blocks, err);
}

int64_t journal_interval_ns(int64_t age_ns)
{
    return earlier(later(age_ns / INTERVALS_PER_AGE, LEAST_INTERVAL_NS),
                   MOST_INTERVAL_NS);
}

int launch_describe(struct launch *launch, const struct identity *identity,
                    const struct options *options)
{
    launch->id = strdup(identity->id);
    launch->launcher = strdup(identity->launcher);
    launch->version = strdup(HPCPROF_VERSION);
    launch->size = identity->size;
    launch->mode = options->stat ? LAUNCH_STAT : LAUNCH_PROFILE;
    ARRAY_EACH (word, &options->operands.list) {
        struct argument *argument = ARRAY_PUSH(&launch->command);

        if (!argument)
            return -1;
        argument->text = strdup(*word);
        if (!argument->text)
            return -1;
    }
    return launch->id && launch->launcher && launch->version ? 0 : -1;
}
