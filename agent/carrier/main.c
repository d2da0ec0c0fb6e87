/* main.c - hpcprof-carrier, which gathers journals from nodes that share no
 * directory: for an agent at a job's end, or for 'merge' under a launcher.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/carrier/board.h"
#include "agent/carrier/gather.h"
#include "agent/carrier/pieces.h"
#include "common/base/file.h"
#include "common/base/install.h"
#include "common/shipping/carry.h"
#include "common/shipping/names.h"
#include "common/shipping/protocol.h"
#include "common/shipping/say.h"

/* No job is held here, so 'merge' waits this many times longer. */
#define MERGE_PATIENCE 4

/* The words are those that carry.h lists, from RANK on. */
static int carry(char **words)
{
    struct gather gather = {.size = (uint32_t)atol(words[1]),
                            .ranks = words[2],
                            .deadline_ns = atoll(words[3])};
    const char *directory = words[4];
    bool is_root = atol(words[0]) == 0;
    struct bytes blocks = {0};
    enum receipt receipt = RECEIPT_NONE;
    bool done = false;

    if (pieces_read_fd(STDIN_FILENO, &blocks) == 0 &&
        (is_root || !directory || pieces_read(directory, &blocks, NULL) == 0) &&
        board_open(NULL) == 0) {
        if (is_root) {
            blocks.data.count = 0;
            done = gather_receive(&gather, directory, &blocks) == 0;
            file_write_all(STDOUT_FILENO, blocks.data.items, blocks.data.count);
        } else {
            receipt = gather_send(&gather, &blocks);
            done = receipt != RECEIPT_NONE;
        }
        board_close();
    }
    if (receipt == RECEIPT_STORED && directory)
        pieces_remove(directory);
    ARRAY_CLEAR(&blocks.data);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int receive_result(const struct gather *gather, const char *directory)
{
    struct bytes unstored = {0};
    bool made = mkdir(directory, 0777) == 0;
    uint32_t unheard = gather_receive(gather, directory, &unstored);
    bool stored = unstored.data.count == 0;

    if (made)
        rmdir(directory); /* if nothing came */
    if (unheard)
        say("warning: %u tasks sent no journals in time", unheard);
    if (!stored)
        say("cannot store the other nodes' journals in %s", directory);
    ARRAY_CLEAR(&unstored.data);
    return stored ? 0 : -1;
}

static int gather_result(const struct options *options,
                         const struct identity *identity, const char *ranks,
                         unsigned round)
{
    char directory[PATH_MAX];
    struct gather gather = {.round = round,
                            .size = identity->size,
                            .ranks = ranks,
                            .deadline_ns =
                                clock_now_ns() +
                                MERGE_PATIENCE *
                                    closing_span_ns(options, identity->size)};
    struct bytes blocks = {0};
    struct error err;

    pieces_locate(options->operands.list.count
                      ? options->operands.list.items[round]
                      : ".",
                  directory);
    if (identity->rank == 0)
        return receive_result(&gather, directory);
    if (pieces_read(directory, &blocks, &err) < 0)
        say("warning: %s", err.text);
    gather_send(&gather, &blocks);
    ARRAY_CLEAR(&blocks.data);
    return 0;
}

/* The lowest task on each node speaks for all of them. Under PMIx 5, tasks on
 * one node do not find each other's values.
 */
static int gather_for_node(const struct options *options,
                           const struct identity *identity)
{
    char *ranks = board_local_ranks();
    struct ranklist local = {0};
    unsigned round = 0;
    int status = ranks ? ranklist_parse(&local, ranks, NULL) : -1;

    if (status < 0)
        say("PMIx does not tell which tasks are on %s", name_of_host());
    else if (local.ranges.items[0].first == identity->rank)
        do {
            status |= gather_result(options, identity, ranks, round);
        } while (++round < options->operands.list.count);
    ranklist_clear(&local);
    free(ranks);
    return status;
}

static int gather_results(const struct options *options,
                          const struct identity *identity)
{
    struct error err;
    int status;

    if (identity_on_one_node(identity))
        return 0;
    if (board_open(&err) < 0) {
        if (identity->rank == 0)
            say("warning: %s, so only the journals that the first node sees "
                "are merged; use 'srun --mpi=pmix' or Open MPI's mpirun",
                err.text);
        return 0;
    }
    status = gather_for_node(options, identity);
    board_close();
    return status;
}

static int merge(int argc, char **argv)
{
    struct identity identity;
    struct options options;
    struct error err;
    int status = options_parse(&options, argc, argv, &err);

    identity_find(&identity);
    if (status < 0 || options.command != COMMAND_MERGE) {
        say("hpcprof-carrier is started by " HPCPROF_COMMAND ", not by hand");
        status = -1;
    } else {
        status = gather_results(&options, &identity);
    }
    options_clear(&options);
    if (status < 0 || identity.rank > 0)
        return status < 0 ? EXIT_BAD_INPUT : EXIT_SUCCESS;
    /* Open MPI gives each rank a terminal, wherever the output then goes. */
    setenv("NO_COLOR", "1", 0);
    install_execute("hpcprof-merge", argv, &err);
    say("%s", err.text);
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    if (argc >= 6 && strcmp(argv[1], CARRY_FLAG) == 0)
        return carry(argv + 2);
    return merge(argc, argv);
}
