/* store.c - the leader's dealings with the result's directory. */
#include "agent/leader/store.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/shipping/journal.h"
#include "common/shipping/names.h"
#include "common/shipping/result.h"

/* The part of the closing deadline that one errand may take. */
#define PATIENCE_SHARE 4

/* The thread's own while it runs, so it has copies of what it is given. */
struct desk {
    const struct options *options;
    struct identity identity;
    struct result result;
    struct journal journal;
    struct bytes blocks;
    struct marks marks;
    struct bytes roster;
    bool reads_roster;
    int status;
    struct error err;
    int done_fd;
};

struct store {
    struct desk desk;
    pthread_t thread;
    bool busy;
    int64_t patience_ns;
    char directory[PATH_MAX];
};

struct store *store_create(const struct options *options,
                           const struct hello *hello)
{
    struct store *store = calloc(1, sizeof(*store));

    if (!store)
        return NULL;
    store->desk.options = options;
    store->desk.identity = hello->identity;
    store->desk.done_fd = eventfd(0, EFD_CLOEXEC);
    memcpy(store->desk.result.directory, hello->seat.directory, PATH_MAX - 1);
    store->patience_ns =
        closing_span_ns(options, hello->identity.size) / PATIENCE_SHARE;
    return store;
}

static int read_roster(struct desk *desk)
{
    if (roster_read(desk->result.directory, desk->identity.key, &desk->roster) <
            0 &&
        errno != ENOENT)
        return -1;
    if (desk->result.has_claim &&
        roster_is_full(&desk->roster, desk->identity.size))
        result_settle(&desk->result, desk->identity.key);
    return 0;
}

static int work(struct desk *desk)
{
    const struct options *options = desk->options;
    const char *directory = desk->result.directory;

    if (!directory[0] && result_open(&desk->result, options->output,
                                     options->operands.list.items[0],
                                     &desk->identity, &desk->err) < 0)
        return -1;
    if (desk->blocks.data.count > 0 &&
        journal_write(&desk->journal, directory, name_of_host(), &desk->blocks,
                      &desk->err) < 0)
        return -1;
    if (roster_write(directory, desk->identity.key, &desk->marks) < 0 ||
        ((desk->reads_roster || desk->result.has_claim) &&
         read_roster(desk) < 0))
        return error_errno(&desk->err, "cannot write in %s", directory);
    return 0;
}

static void *run_thread(void *argument)
{
    struct desk *desk = argument;

    desk->status = work(desk);
    eventfd_write(desk->done_fd, 1);
    return NULL;
}

static bool await(struct store *store, int64_t deadline_ns)
{
    eventfd_t count;

    if (store->busy && wait_readable(store->desk.done_fd, deadline_ns)) {
        eventfd_read(store->desk.done_fd, &count);
        pthread_join(store->thread, NULL);
        store->busy = false;
    }
    return !store->busy;
}

static int load_desk(struct desk *desk, const struct errand *errand)
{
    size_t count = errand->marks ? errand->marks->list.count : 0;

    desk->blocks.data.count = 0;
    desk->marks.list.count = 0;
    desk->reads_roster = errand->roster != NULL;
    if (count > 0 && !ARRAY_GROW(&desk->marks.list, count))
        return -1;
    for (size_t i = 0; i < count; i++)
        desk->marks.list.items[i] = errand->marks->list.items[i];
    return errand->journal
               ? bytes_add(&desk->blocks, errand->journal->data.items,
                           errand->journal->data.count)
               : 0;
}

int store_run(struct store *store, const struct errand *errand,
              struct error *err)
{
    struct desk *desk = &store->desk;

    if (await(store, 0)) {
        if (load_desk(desk, errand) < 0)
            return error_set(err, "out of memory");
        store->busy = desk->done_fd >= 0 &&
                      !pthread_create(&store->thread, NULL, run_thread, desk);
        if (!store->busy)
            desk->status = work(desk);
        await(store, clock_now_ns() + store->patience_ns);
    }
    if (store->busy)
        return error_set(err, "writing in %s hangs",
                         store->directory[0] ? store->directory
                                             : desk->options->output);
    memcpy(store->directory, desk->result.directory, PATH_MAX);
    if (desk->status < 0)
        return error_set(err, "%s", desk->err.text);
    if (errand->roster) {
        struct bytes spare = *errand->roster;

        *errand->roster = desk->roster;
        desk->roster = spare;
    }
    return 0;
}

const char *store_directory(const struct store *store)
{
    return store->directory;
}

void store_destroy(struct store *store, bool launch_is_over)
{
    /* A hung thread keeps its desk until the process ends. */
    if (!store || !await(store, 0))
        return;
    if (launch_is_over && store->desk.identity.size != 1)
        result_settle(&store->desk.result, store->desk.identity.key);
    ARRAY_CLEAR(&store->desk.blocks.data);
    ARRAY_CLEAR(&store->desk.marks.list);
    ARRAY_CLEAR(&store->desk.roster.data);
    close(store->desk.done_fd);
    free(store);
}
