/* nodes.c - turning the nodes of the probe's tree into a profile's paths. */
#include "agent/sampling/nodes.h"

#include "agent/unwind/walker.h"

/* The frames of a walk, under PLACE_TRUNCATED. */
#define MAX_DEPTH (WALKER_MAX_FRAMES + 1)

static uint32_t module_of(struct nodes *nodes, uint32_t entry,
                          struct calltree *tree)
{
    if (entry >= REGION_MODULES ||
        (entry >= nodes->modules.count &&
         !ARRAY_GROW(&nodes->modules, entry + 1 - nodes->modules.count)))
        return 0;
    if (!nodes->modules.items[entry])
        nodes->modules.items[entry] = target_module(nodes->target, entry, tree);
    return nodes->modules.items[entry];
}

uint32_t nodes_call(struct nodes *nodes, uint32_t parent, uint64_t place,
                    struct calltree *tree)
{
    if (place == PLACE_TRUNCATED)
        return calltree_call_name(tree, parent, 0, FUNCTION_TRUNCATED);
    if (place == PLACE_LOADING)
        return calltree_call_name(tree, parent, 0, FUNCTION_LOADING);
    return calltree_call_address(
        tree, parent, module_of(nodes, place >> PLACE_ADDRESS_BITS, tree),
        place & PLACE_ADDRESS_MASK);
}

static bool is_too_deep(const struct calltree *tree, uint32_t path,
                        unsigned more)
{
    for (; path && more <= MAX_DEPTH; more++)
        path = tree->paths.items[path].parent;
    return more > MAX_DEPTH;
}

uint32_t nodes_path(struct nodes *nodes, uint32_t node, struct calltree *tree)
{
    const struct probe_node *table = nodes->tables->nodes;
    uint32_t unknown[MAX_DEPTH];
    unsigned count = 0;
    uint32_t path;

    if (node >= PROBE_NODES ||
        (node >= nodes->paths.count &&
         !ARRAY_GROW(&nodes->paths, node + 1 - nodes->paths.count)))
        return 0;
    while (node && !nodes->paths.items[node]) {
        uint32_t parent = table[node].parent;

        if (parent >= node || count == MAX_DEPTH)
            return 0;
        unknown[count++] = node;
        node = parent;
    }
    path = nodes->paths.items[node];
    if (count && is_too_deep(tree, path, count))
        return 0;
    while (count-- > 0) {
        node = unknown[count];
        path = nodes_call(nodes, path, table[node].place, tree);
        nodes->paths.items[node] = path;
    }
    return path;
}

void nodes_clear(struct nodes *nodes)
{
    ARRAY_CLEAR(&nodes->paths);
    ARRAY_CLEAR(&nodes->modules);
}
