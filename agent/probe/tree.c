/* tree.c - adding to the rank's calling-context tree and its counts.
 *
 * Both tables are arrays that only grow, chained from hash buckets. Threads
 * that add the same thing at once make two of it, and the agent joins them.
 */
#include "agent/probe/tree.h"

#include "agent/probe/probe.h"
#include "common/base/array.h"
#include "common/base/hash.h"

/* Far above the longest chain of a full table. It ends a corrupted one. */
#define MAX_CHAIN 256

/* How many frames a new stack may keep, by how full the tree is. */
static const struct tier {
    uint32_t below_nodes;
    unsigned frames;
} tiers[] = {
    {.below_nodes = PROBE_NODES / 2, .frames = WALKER_MAX_FRAMES},
    {.below_nodes = PROBE_NODES / 4 * 3, .frames = 4},
    {.below_nodes = PROBE_NODES - 16, .frames = 1},
    {.below_nodes = PROBE_NODES, .frames = 0},
};

static uint32_t allocate(_Atomic uint32_t *count, uint32_t limit)
{
    uint32_t index;

    if (atomic_load(count) >= limit - 1)
        return 0;
    index = atomic_fetch_add(count, 1) + 1;
    return index < limit ? index : 0;
}

static void publish(_Atomic uint32_t *bucket, uint32_t *next, uint32_t index)
{
    uint32_t head = atomic_load(bucket);

    do
        *next = head;
    while (!atomic_compare_exchange_weak(bucket, &head, index));
}

static uint32_t add_node(uint32_t parent, uint64_t place, uint32_t limit)
{
    struct probe_tables *tables = probe.tables;
    _Atomic uint32_t *bucket =
        &tables->node_buckets[hash_mix(place ^ (uint64_t)parent << 28) %
                              PROBE_BUCKETS];
    uint32_t index = atomic_load(bucket) % PROBE_NODES;
    struct probe_node *node;

    for (unsigned i = 0; index && i < MAX_CHAIN; i++) {
        node = &tables->nodes[index];
        if (node->place == place && node->parent == parent)
            return index;
        index = node->next % PROBE_NODES;
    }
    index = allocate(&tables->node_count, limit);
    if (index) {
        node = &tables->nodes[index];
        node->place = place;
        node->parent = parent;
        publish(bucket, &node->next, index);
    }
    return index;
}

uint32_t tree_add_root(uint64_t place)
{
    return add_node(0, place, PROBE_NODES);
}

static uint32_t add_frames(const struct place *frames, unsigned depth,
                           bool complete, uint32_t limit)
{
    uint32_t node = complete ? 0 : tree_add_root(PLACE_TRUNCATED);

    while (depth-- > 0) {
        node = add_node(
            node, PLACE(frames[depth].module, frames[depth].address), limit);
        if (!node)
            break;
    }
    return node;
}

uint32_t tree_add_stack(const struct place *frames, unsigned depth,
                        bool complete)
{
    uint32_t node = 0;

    for (size_t i = 0; i < COUNT_OF(tiers) && !node; i++) {
        unsigned kept = depth < tiers[i].frames ? depth : tiers[i].frames;

        if (i > 0)
            probe_notify(NOTICE_CROWDED);
        node = add_frames(frames, kept, complete && depth && kept == depth,
                          tiers[i].below_nodes);
    }
    return node;
}

uint32_t tree_add_cell(const struct probe_cell *key)
{
    struct probe_tables *tables = probe.tables;
    uint64_t hash = hash_mix(((uint64_t)key->node << 32 | key->tag) ^
                             hash_mix((uint64_t)key->row << 16 | key->phase));
    _Atomic uint32_t *bucket = &tables->cell_buckets[hash % PROBE_BUCKETS];
    uint32_t index = atomic_load(bucket) % PROBE_CELLS;
    struct probe_cell *cell;

    for (unsigned i = 0; index && i < MAX_CHAIN; i++) {
        cell = &tables->cells[index];
        if (cell->node == key->node && cell->tag == key->tag &&
            cell->row == key->row && cell->phase == key->phase)
            return index;
        index = cell->next % PROBE_CELLS;
    }
    index = allocate(&tables->cell_count, PROBE_CELLS);
    if (index) {
        cell = &tables->cells[index];
        *cell = (struct probe_cell){.node = key->node,
                                    .tag = key->tag,
                                    .row = key->row,
                                    .phase = key->phase};
        publish(bucket, &cell->next, index);
    }
    return index;
}
