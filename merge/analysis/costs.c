/* costs.c - samples summed by call, function and line. */
#include "merge/analysis/costs.h"

static void find_recursion(const struct call_cost *calls,
                           struct call_cost *call)
{
    uint32_t caller = calls[call->parent].function;

    for (uint32_t at = call->parent; at && !call->repeats_arc;
         at = calls[at].parent)
        if (calls[at].function == call->function) {
            call->recursive = true;
            call->repeats_arc = calls[calls[at].parent].function == caller;
        }
}

static void describe(struct call_cost *calls, const struct outline *outline,
                     uint32_t index)
{
    struct call_cost *call = &calls[index];

    call->parent = outline_parent(outline, index);
    call->function = outline_function(outline, index);
    call->inner = calls[call->parent].in_call;
    call->in_call = call->inner || outline_is_mpi_call(outline, index);
    call->owner = call->inner ? calls[call->parent].owner : call->function;
}

/* Keep up with the outline, to which other parts add. */
static int extend(struct costs *costs, const struct outline *outline)
{
    const struct calltree *tree = &outline->tree;
    size_t known = costs->calls.count;

    if (!ARRAY_GROW(&costs->calls, tree->paths.count - known) ||
        !ARRAY_GROW(&costs->touched, tree->paths.count - known) ||
        !ARRAY_GROW(&costs->functions,
                    tree->functions.count - costs->functions.count) ||
        !ARRAY_GROW(&costs->frames,
                    outline->source->frames.count - costs->frames.count))
        return -1;
    for (uint32_t i = known; i < costs->calls.count; i++)
        describe(costs->calls.items, outline, i);
    return 0;
}

/* Returns the new number of touched calls. */
static size_t touch(struct costs *costs, uint32_t leaf, size_t count)
{
    struct call_cost *calls = costs->calls.items;
    size_t end = count;

    for (uint32_t at = leaf; at && !calls[at].touched; at = calls[at].parent)
        end++;
    for (size_t i = end; i > count; leaf = calls[leaf].parent) {
        calls[leaf].touched = true;
        costs->touched.items[--i] = leaf;
    }
    return end;
}

static void add_sample(struct costs *costs, const struct pass *pass,
                       const struct sample *sample, uint32_t leaf)
{
    struct call_cost *call = &costs->calls.items[leaf];
    struct function_cost *function = &costs->functions.items[call->owner];
    double weight = (double)sample->weight;

    call->rank_self += weight;
    if (sample->state == SAMPLE_OFF_CPU) {
        call->self_off_cpu += weight;
        function->self_off_cpu += weight;
    }
    if (sample->count > 0)
        function->variance += weight * weight / (double)sample->count;
    if (!call->in_call && leaf == pass->outline.calls[sample->path] &&
        !pass->readings[sample->path].hidden)
        costs->frames
            .items[pass->outline.source->paths.items[sample->path].frame] +=
            weight;
}

static void close_call(struct costs *costs, struct call_cost *call,
                       uint32_t rank, uint64_t program)
{
    struct function_cost *function = &costs->functions.items[call->owner];
    double total = call->rank_total + call->rank_self;

    if (call->total.ranks == 0)
        find_recursion(costs->calls.items, call);
    call->self += call->rank_self;
    tally_add(&call->total, rank, program, total);
    tally_add(&function->self, rank, program, call->rank_self);
    if (!call->recursive && !call->inner)
        tally_add(&function->total, rank, program, total);
    costs->calls.items[call->parent].rank_total += total;
    call->rank_self = 0;
    call->rank_total = 0;
    call->touched = false;
}

static int costs_add(void *self, struct pass *pass, const struct rank *rank)
{
    struct costs *costs = self;
    struct call_cost *root;
    size_t touched = 0;

    if (extend(costs, &pass->outline) < 0)
        return -1;
    ARRAY_EACH (sample, &rank->sampling.samples) {
        uint32_t leaf = pass->outline.leaves[sample->path];

        if (pass_wants(pass, sample) && sample->weight > 0) {
            touched = touch(costs, leaf, touched);
            add_sample(costs, pass, sample, leaf);
        } else if (pass->input.event && sample->event == 0 &&
                   outline_name(&pass->outline, leaf) < 0) {
            /* Findings are about time, whatever the tables show. */
            return -1;
        }
    }
    root = costs->calls.items;
    for (size_t i = touched; i > 0; i--)
        close_call(costs, &root[costs->touched.items[i - 1]], rank->rank,
                   pass->program);
    if (touched > 0)
        tally_add(&root->total, rank->rank, pass->program, root->rank_total);
    root->rank_total = 0;
    return 0;
}

static void mark_functions(struct costs *costs, const struct pass *pass)
{
    const struct outline *outline = &pass->outline;
    const struct call_cost *calls = costs->calls.items;
    struct function_cost *functions = costs->functions.items;

    for (size_t i = 1; i < outline->named.count; i++)
        functions[calls[i].function].named |= outline->named.items[i];
    ARRAY_EACH (call, &costs->calls)
        functions[call->function].named |= call->inner && call->total.ranks > 0;
    for (size_t path = 0; path < outline->source->paths.count; path++) {
        const struct call_cost *call = &calls[outline->calls[path]];
        const struct call_cost *leaf = &calls[outline->leaves[path]];

        if (pass->readings[path].activity == ACTIVITY_MPI)
            continue;
        functions[call->function].outside_mpi |= call->total.ranks > 0;
        functions[leaf->function].outside_mpi |= leaf->total.ranks > 0;
    }
}

static int costs_finish(void *self, struct pass *pass)
{
    if (pass->outline.tree.failed || extend(self, &pass->outline) < 0)
        return -1;
    mark_functions(self, pass);
    if (costs_list_functions(self, pass) < 0)
        return -1;
    return costs_list_calls(self, pass);
}

static void costs_clear(void *self)
{
    struct costs *costs = self;

    ARRAY_CLEAR(&costs->calls);
    ARRAY_CLEAR(&costs->functions);
    ARRAY_CLEAR(&costs->frames);
    ARRAY_CLEAR(&costs->touched);
}

const struct part costs_part = {.size = sizeof(struct costs),
                                .add = costs_add,
                                .finish = costs_finish,
                                .clear = costs_clear};
