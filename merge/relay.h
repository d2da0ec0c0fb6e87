/* relay.h - items through stages, on several cores, with an order kept. */
#ifndef HPCPROF_RELAY_H
#define HPCPROF_RELAY_H

#include <stdbool.h>
#include <stddef.h>

#include "common/base/error.h"

#define RELAY_STAGES 4

struct stage {
    /* 'item' is what the stages before it left there. NULL skips the stage. */
    int (*run)(void *context, size_t index, void *item, struct error *err);
    bool in_order; /* for one item at a time, by ascending index */
};

struct relay {
    size_t count;
    size_t item_size; /* each item starts as this many zeroed bytes */
    struct stage stages[RELAY_STAGES];
    void (*release)(void *item); /* however far it came */
    void *context;
};

/* Stops at the first failure, and returns it. */
int relay_run(const struct relay *relay, struct error *err);

#endif
