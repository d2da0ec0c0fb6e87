/* relay.c - items through stages, on several cores, with an order kept. */
#include "merge/relay.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

/* The stages that keep the order leave no work for more. */
#define THREADS_MAX 4

/* Fewer items than this for each are not worth a thread. */
#define ITEMS_PER_THREAD 8

struct race {
    const struct relay *relay;
    pthread_mutex_t lock;
    pthread_cond_t moved;
    size_t next;
    size_t turns[RELAY_STAGES];
    bool failed;
    struct error error;
};

/* These two return false once any item has failed. */
static bool take(struct race *race, size_t *index)
{
    bool taken;

    pthread_mutex_lock(&race->lock);
    *index = race->next++;
    taken = !race->failed && *index < race->relay->count;
    pthread_mutex_unlock(&race->lock);
    return taken;
}

static bool await_turn(struct race *race, size_t stage, size_t index)
{
    bool failed;

    pthread_mutex_lock(&race->lock);
    while (race->relay->stages[stage].in_order && !race->failed &&
           race->turns[stage] != index)
        pthread_cond_wait(&race->moved, &race->lock);
    failed = race->failed;
    pthread_mutex_unlock(&race->lock);
    return !failed;
}

static void hand_on(struct race *race, size_t stage,
                    const struct error *failure)
{
    pthread_mutex_lock(&race->lock);
    race->turns[stage]++;
    if (failure && !race->failed) {
        race->failed = true;
        race->error = *failure;
    }
    pthread_cond_broadcast(&race->moved);
    pthread_mutex_unlock(&race->lock);
}

static void carry(struct race *race, size_t index)
{
    const struct relay *relay = race->relay;
    struct error err = {.text = "out of memory"};
    void *item = calloc(1, relay->item_size);

    if (!item) {
        hand_on(race, 0, &err);
        return;
    }
    for (size_t i = 0; i < RELAY_STAGES; i++) {
        const struct stage *stage = &relay->stages[i];

        if (!stage->run)
            continue;
        if (!await_turn(race, i, index))
            break;
        hand_on(race, i,
                stage->run(relay->context, index, item, &err) < 0 ? &err
                                                                  : NULL);
    }
    relay->release(item);
    free(item);
}

static void *run(void *race)
{
    size_t index;

    while (take(race, &index))
        carry(race, index);
    return NULL;
}

static size_t count_threads(const struct relay *relay)
{
    size_t threads = relay->count / ITEMS_PER_THREAD;
    cpu_set_t cpus;

    if (sched_getaffinity(0, sizeof(cpus), &cpus) == 0 &&
        (size_t)CPU_COUNT(&cpus) < threads)
        threads = (size_t)CPU_COUNT(&cpus);
    return threads < THREADS_MAX ? threads : THREADS_MAX;
}

int relay_run(const struct relay *relay, struct error *err)
{
    struct race race = {.relay = relay,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .moved = PTHREAD_COND_INITIALIZER};
    pthread_t others[THREADS_MAX];
    size_t wanted = count_threads(relay);
    size_t started = 0;

    while (started + 1 < wanted &&
           pthread_create(&others[started], NULL, run, &race) == 0)
        started++;
    run(&race);
    while (started > 0)
        pthread_join(others[--started], NULL);
    return race.failed ? error_set(err, "%s", race.error.text) : 0;
}
