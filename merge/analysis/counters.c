/* counters.c - counts over ranks or nodes, and the ratios between them. */
#include <stdio.h>

#include "merge/analysis/pass.h"

#define NAME_BYTES 128

/* An event whose name ends in 'above', over the one that ends in 'below'. */
static const struct ratio {
    const char *above;
    const char *below;
    const char *ending; /* of the ratio's name */
} ratios[] = {
    {"instructions", "cycles", "instructions-per-cycle"},
    {"branch-misses", "branches", "branch-miss-rate"},
    {"branch-misses", "branch-instructions", "branch-miss-rate"},
    {"cache-misses", "cache-references", "cache-miss-rate"},
    {"-load-misses", "-loads", "-load-miss-rate"},
    {"-store-misses", "-stores", "-store-miss-rate"},
};

struct sum {
    struct tally value;
    double above; /* these two for a ratio */
    double below;
};

struct counters {
    struct keys names; /* numbered as 'sums' and job.counters */
    ARRAY(struct sum) sums;
};

static bool has_value(const struct counter *counter)
{
    return counter->status <= COUNTER_SCALED && isfinite(counter->value);
}

static int add_row(struct counters *counters, struct job *job,
                   const struct counter *counter, bool per_node)
{
    struct job_counter *row = JOB_PUSH(job_counter, &job->counters);

    if (!row || !ARRAY_PUSH(&counters->sums) ||
        text_set(&row->name, counter->name) < 0)
        return -1;
    row->per_node = per_node;
    row->is_ratio = text_order(counter->unit, UNIT_RATIO) == 0;
    return text_set(&row->unit, counter->unit ? counter->unit : "count");
}

/* NULL if memory ran out. */
static struct sum *add_counter(struct counters *counters, struct job *job,
                               const struct counter *counter, uint32_t rank,
                               bool per_node)
{
    uint32_t index = keys_number(&counters->names, &per_node, sizeof(per_node),
                                 counter->name);
    struct job_counter *row;

    if (index == NO_KEY || (index == job->counters.count &&
                            add_row(counters, job, counter, per_node) < 0))
        return NULL;
    row = &job->counters.items[index];
    if (counter->note && (!row->note || counter->status > row->status) &&
        text_set(&row->note, counter->note) < 0)
        return NULL;
    if (counter->status > row->status)
        row->status = counter->status;
    row->coverage = fmin(row->coverage, counter->coverage);
    row->sampled |= counter->sampled;
    if (has_value(counter))
        tally_add(&counters->sums.items[index].value, rank, 0, counter->value);
    return &counters->sums.items[index];
}

/* If 'name' is STEM + 'ending' + :MODIFIERS, write it with another ending. */
static bool change_ending(const char *name, const char *ending,
                          const char *other, char changed[NAME_BYTES])
{
    size_t length = strcspn(name, ":");
    size_t stem = length - strlen(ending);

    if (length < strlen(ending) || (stem > 0) != (*ending == '-') ||
        memcmp(name + stem, ending, length - stem) != 0)
        return false;
    return snprintf(changed, NAME_BYTES, "%.*s%s%s", (int)stem, name, other,
                    name + length) < NAME_BYTES;
}

static const struct counter *find_divisor(const struct rank *rank,
                                          const char *name)
{
    ARRAY_EACH (counter, &rank->counters)
        if (text_order(counter->name, name) == 0 && has_value(counter) &&
            counter->value > 0)
            return counter;
    return NULL;
}

static int add_to_rank(struct counters *counters, struct pass *pass,
                       const struct counter *counter, struct sum **sum)
{
    struct job_rank *row = pass_row(pass);
    struct counter *copy = ARRAY_PUSH(&row->counters);

    if (!copy || schema_copy(&counter_schema, copy, counter) < 0)
        return -1;
    if (!has_value(copy))
        copy->value = NAN;
    *sum = add_counter(counters, pass->job, counter, row->rank, false);
    return *sum ? 0 : -1;
}

static int add_ratio(struct counters *counters, struct pass *pass,
                     const struct rank *rank, const struct counter *above,
                     const struct ratio *ratio)
{
    char name[NAME_BYTES];
    const struct counter *below;
    struct counter derived = {.name = name, .unit = UNIT_RATIO};
    struct sum *sum;

    if (!change_ending(above->name, ratio->above, ratio->below, name))
        return 0;
    below = find_divisor(rank, name);
    if (!below ||
        !change_ending(above->name, ratio->above, ratio->ending, name))
        return 0;
    derived.value = above->value / below->value;
    derived.status =
        above->status > below->status ? above->status : below->status;
    derived.coverage = fmin(above->coverage, below->coverage);
    if (add_to_rank(counters, pass, &derived, &sum) < 0)
        return -1;
    sum->above += above->value;
    sum->below += below->value;
    return 0;
}

static int counters_add(void *self, struct pass *pass, const struct rank *rank)
{
    struct sum *sum;

    ARRAY_EACH (counter, &rank->counters)
        if (counter->name && add_to_rank(self, pass, counter, &sum) < 0)
            return -1;
    ARRAY_EACH (counter, &rank->counters)
        for (size_t i = 0; i < COUNT_OF(ratios); i++)
            if (counter->name && has_value(counter) &&
                add_ratio(self, pass, rank, counter, &ratios[i]) < 0)
                return -1;
    return 0;
}

static int counters_finish(void *self, struct pass *pass)
{
    struct counters *counters = self;
    struct job *job = pass->job;

    ARRAY_EACH (node, &job->nodes)
        ARRAY_EACH (counter, &node->node.counters)
            if (counter->name &&
                !add_counter(counters, job, counter,
                             node->ranks.ranges.items[0].first, true))
                return -1;
    for (size_t i = 0; i < job->counters.count; i++) {
        struct job_counter *row = &job->counters.items[i];
        const struct sum *sum = &counters->sums.items[i];

        row->value = tally_spread(&sum->value, 0, 1);
        if (row->is_ratio)
            row->value.sum = sum->below > 0 ? sum->above / sum->below : NAN;
    }
    return 0;
}

static void counters_clear(void *self)
{
    struct counters *counters = self;

    keys_clear(&counters->names);
    ARRAY_CLEAR(&counters->sums);
}

const struct part counters_part = {.size = sizeof(struct counters),
                                   .add = counters_add,
                                   .finish = counters_finish,
                                   .clear = counters_clear};
