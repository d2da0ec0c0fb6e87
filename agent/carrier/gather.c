/* gather.c - moving journals to rank 0, over an open board. */
#include "agent/carrier/gather.h"

#include <stdlib.h>
#include <string.h>

#include "agent/carrier/board.h"
#include "common/shipping/journal.h"
#include "common/shipping/wait.h"

/* A label reads "PIECES RANKS", and a receipt is a digit. Either is replaced by
 * SPENT once it has served, so that a later run cannot take it for its own.
 */
#define LABEL "label"
#define RECEIPT "receipt"
#define SPENT "-"

#define KEY_BYTES 48
#define MAX_PIECES 100000
#define LEAST_PAUSE_NS (5 * NS_PER_MS)
#define LINGER_PAUSES 8

/* Between two questions; longer where more ranks ask. */
static int64_t most_pause_ns(const struct gather *gather)
{
    return earlier(40 * NS_PER_MS + gather->size * (50 * NS_PER_US),
                   200 * NS_PER_MS);
}

static const char *name_key(char key[KEY_BYTES], const struct gather *gather,
                            const char *what, size_t piece)
{
    snprintf(key, KEY_BYTES, "hpcprof.%u.%s.%zu", gather->round, what, piece);
    return key;
}

static int post_text(const struct gather *gather, const char *what,
                     const char *text)
{
    char key[KEY_BYTES];

    if (board_post(name_key(key, gather, what, 0), text, strlen(text) + 1) < 0)
        return -1;
    return board_commit();
}

/* Ask until there is a text that is not SPENT. The caller frees it. */
static char *await_text(const struct gather *gather, uint32_t rank,
                        const char *what)
{
    char key[KEY_BYTES];

    name_key(key, gather, what, 0);
    for (int64_t pause_ns = LEAST_PAUSE_NS;
         clock_now_ns() < gather->deadline_ns;
         pause_ns = earlier(pause_ns + pause_ns / 2, most_pause_ns(gather))) {
        struct bytes text = {0};

        if (board_fetch(rank, key, &text, gather->deadline_ns) == 0 &&
            bytes_add(&text, "", 1) == 0 &&
            strcmp((char *)text.data.items, SPENT) != 0)
            return (char *)text.data.items;
        ARRAY_CLEAR(&text.data);
        wait_for(pause_ns);
    }
    return NULL;
}

static int post_cargo(const struct gather *gather, const struct bytes *blocks)
{
    size_t pieces = 0;
    char *label;
    int status;

    for (size_t at = 0; at < blocks->data.count; at += BOARD_VALUE_BYTES) {
        size_t left = blocks->data.count - at;
        char key[KEY_BYTES];

        if (board_post(name_key(key, gather, "piece", pieces++),
                       blocks->data.items + at,
                       left < BOARD_VALUE_BYTES ? left : BOARD_VALUE_BYTES) < 0)
            return -1;
    }
    if (asprintf(&label, "%zu %s", pieces, gather->ranks) < 0)
        return -1;
    status = post_text(gather, LABEL, label);
    free(label);
    return status;
}

enum receipt gather_send(const struct gather *gather,
                         const struct bytes *blocks)
{
    enum receipt receipt = RECEIPT_NONE;
    char *text;

    if (post_cargo(gather, blocks) < 0)
        return RECEIPT_NONE;
    text = await_text(gather, 0, RECEIPT);
    if (text)
        receipt = atoi(text) == RECEIPT_STORED ? RECEIPT_STORED : RECEIPT_SEEN;
    free(text);
    post_text(gather, LABEL, SPENT);
    return receipt;
}

static int fetch_cargo(const struct gather *gather, uint32_t rank,
                       struct bytes *blocks, struct ranklist *covered)
{
    char *label = await_text(gather, rank, LABEL);
    char *ranks = NULL;
    size_t pieces = label ? strtoul(label, &ranks, 10) : 0;
    int status = label && *ranks == ' ' && pieces < MAX_PIECES ? 0 : -1;

    for (size_t i = 0; i < pieces && status == 0; i++) {
        char key[KEY_BYTES];

        status = board_fetch(rank, name_key(key, gather, "piece", i), blocks,
                             gather->deadline_ns);
    }
    if (status == 0)
        status = ranklist_parse(covered, ranks + 1, NULL);
    free(label);
    return status;
}

static bool keep(const struct bytes *blocks, const char *directory,
                 struct bytes *unstored)
{
    if (blocks->data.count == 0 ||
        (directory && journal_write(&(struct journal){0}, directory, "gathered",
                                    blocks, NULL) == 0))
        return true;
    bytes_add(unstored, blocks->data.items, blocks->data.count);
    return false;
}

uint32_t gather_receive(const struct gather *gather, const char *directory,
                        struct bytes *unstored)
{
    struct ranklist covered = {0};
    uint32_t unheard = 0;
    bool stored = true;
    char receipt[4];

    ranklist_parse(&covered, gather->ranks, NULL);
    for (uint32_t rank = 1; rank < gather->size; rank++) {
        struct bytes blocks = {0};

        if (ranklist_has(&covered, rank))
            continue;
        if (fetch_cargo(gather, rank, &blocks, &covered) == 0)
            stored &= keep(&blocks, directory, unstored);
        else
            unheard++;
        ARRAY_CLEAR(&blocks.data);
    }
    snprintf(receipt, sizeof(receipt), "%d",
             stored && !unheard ? RECEIPT_STORED : RECEIPT_SEEN);
    post_text(gather, RECEIPT, receipt);
    /* A receipt goes with its rank. Asking the senders whether they have it
     * would not do: a question to a node that has left makes Slurm complain.
     */
    wait_for(LINGER_PAUSES * most_pause_ns(gather));
    post_text(gather, RECEIPT, SPENT);
    ranklist_clear(&covered);
    return unheard;
}
