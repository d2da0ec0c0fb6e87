/* setting.c - a job's launch, nodes and own warnings, from blocks in any order.
 */
#include "merge/setting.h"

#include "merge/analysis/tally.h"

#define WARNINGS_MAX 256

/* MPMD ranks have different commands, and the lowest rank's is shown. */
static int add_launch(struct setting *setting, const struct profile *block)
{
    struct launch *launch = &setting->common->launch;
    uint32_t size =
        block->launch.size > launch->size ? block->launch.size : launch->size;
    uint32_t lowest = UINT32_MAX;

    ARRAY_EACH (rank, &block->ranks)
        lowest = rank->rank < lowest ? rank->rank : lowest;
    if (lowest < setting->launch_rank) {
        setting->launch_rank = lowest;
        schema_clear(&launch_schema, launch);
        if (schema_copy(&launch_schema, launch, &block->launch) < 0)
            return -1;
    }
    launch->size = size;
    return 0;
}

/* Of several accounts of a node, the one with its latest snapshot counts. */
static int add_node(struct setting *setting, const struct node *node,
                    int64_t seen_ns)
{
    struct profile *common = setting->common;
    uint32_t number;

    if (!node->host)
        return 0;
    number = keys_number(&setting->hosts, NULL, 0, node->host);
    if (number == NO_KEY)
        return -1;
    if (number < common->nodes.count &&
        seen_ns <= setting->seen_ns.items[number])
        return 0;
    if (number == common->nodes.count &&
        (!ARRAY_PUSH(&setting->seen_ns) ||
         !schema_push(&node_schema, &common->nodes)))
        return -1;
    setting->seen_ns.items[number] = seen_ns;
    schema_clear(&node_schema, &common->nodes.items[number]);
    return schema_copy(&node_schema, &common->nodes.items[number], node);
}

int setting_init(struct setting *setting, struct profile *common,
                 uint32_t lowest_rank)
{
    struct profile stored = {.nodes = common->nodes};
    int status = 0;

    *setting = (struct setting){.common = common, .launch_rank = lowest_rank};
    common->nodes = (__typeof__(common->nodes)){0};
    ARRAY_EACH (node, &stored.nodes)
        if (status == 0)
            status = add_node(setting, node, 0);
    schema_clear(&profile_schema, &stored);
    return status;
}

int setting_add(struct setting *setting, const struct profile *block)
{
    struct warnings *warnings = &setting->common->warnings;

    ARRAY_EACH (node, &block->nodes) {
        int64_t seen_ns = 0;

        ARRAY_EACH (rank, &block->ranks)
            if (rank->observed_ns > seen_ns &&
                text_order(rank->host, node->host) == 0)
                seen_ns = rank->observed_ns;
        if (add_node(setting, node, seen_ns) < 0)
            return -1;
    }
    ARRAY_EACH (warning, &block->warnings.list)
        if (warnings->list.count < WARNINGS_MAX && warning->code &&
            warning->text &&
            warnings_add(warnings, warning->code, "%s", warning->text) < 0)
            return -1;
    return add_launch(setting, block);
}

static int by_text(const void *left, const void *right)
{
    const struct warning *a = left;
    const struct warning *b = right;
    int order = text_order(a->code, b->code);

    return order ? order : text_order(a->text, b->text);
}

void setting_finish(struct setting *setting)
{
    SORT(&setting->common->warnings.list, by_text);
    keys_clear(&setting->hosts);
    ARRAY_CLEAR(&setting->seen_ns);
}
