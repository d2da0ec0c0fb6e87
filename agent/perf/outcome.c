/* outcome.c - saying in a rank what was sampled, and why the rest was not. */
#include "agent/perf/outcome.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A shortfall of fewer periods than this is what sampling always leaves. */
#define NOISE_PERIODS 3

static int replace_text(char **text, const char *value)
{
    free(*text);
    *text = value ? strdup(value) : NULL;
    return value && !*text ? -1 : 0;
}

static bool is_cpu_time(const struct sample *sample)
{
    return sample->event == 0 && sample->state == SAMPLE_ON_CPU;
}

static int add_sample(struct sampling *sampling, struct sample sample)
{
    struct sample *slot = ARRAY_PUSH(&sampling->samples);

    if (slot)
        *slot = sample;
    return slot ? 0 : -1;
}

/* Threads that end within a period get no sample, and without privileges
 * neither does time in the kernel.
 */
static int add_shortfall(struct rank *rank, struct calltree *tree)
{
    struct sampling *sampling = &rank->sampling;
    struct sample heaviest = {0};
    int64_t missing_ns = rank->usage.cpu_ns;

    ARRAY_EACH (sample, &sampling->samples)
        if (is_cpu_time(sample)) {
            missing_ns -= (int64_t)sample->weight;
            if (sample->weight > heaviest.weight)
                heaviest = *sample;
        }
    if (heaviest.weight == 0 ||
        missing_ns < NOISE_PERIODS * sampling->period_ns)
        return 0;
    heaviest.path = calltree_call_name(tree, 0, 0, FUNCTION_UNSAMPLED);
    heaviest.count = 0;
    heaviest.weight = missing_ns;
    return add_sample(sampling, heaviest);
}

static int explain_time(const struct harvest *harvest, struct rank *rank,
                        struct calltree *tree)
{
    const struct channel *channel = harvest_channel(harvest, NULL);
    struct sampling *sampling = &rank->sampling;
    char why[300];

    if (!channel->is_open) {
        snprintf(why, sizeof(why),
                 "without the probe it takes perf events, and %s",
                 channel->refusal.why);
        return replace_text(&sampling->absent_why, why);
    }
    sampling->period_ns = (int64_t)channel->period;
    replace_text(&sampling->absent_why, NULL);
    if (channel->user_only && rank->usage.system_ns > rank->usage.cpu_ns / 10 &&
        rank->usage.system_ns > NOISE_PERIODS * sampling->period_ns)
        warnings_add(&rank->warnings, "kernel_unsampled",
                     "time in system calls shows as " FUNCTION_UNSAMPLED
                     ": perf events see it only with "
                     "kernel.perf_event_paranoid at 1 or less");
    if (replace_text(&sampling->method, "perf") < 0)
        return -1;
    return add_shortfall(rank, tree);
}

static int borrow_time(struct rank *rank, uint32_t event)
{
    struct sampling *sampling = &rank->sampling;
    struct counter *counter = &rank->counters.items[event - 1];
    size_t count = sampling->samples.count;

    for (size_t i = 0; i < count; i++) {
        struct sample copy = sampling->samples.items[i];

        if (!is_cpu_time(&copy))
            continue;
        copy.event = event;
        if (add_sample(sampling, copy) < 0)
            return -1;
    }
    /* A count would be shown in this unit too. */
    if (isnan(counter->value) && replace_text(&counter->unit, "ns") < 0)
        return -1;
    return 0;
}

static bool has_samples(const struct rank *rank, uint32_t event)
{
    ARRAY_EACH (sample, &rank->sampling.samples)
        if (sample->event == event)
            return true;
    return false;
}

/* At a frequency the kernel gives each sample the period that it has chosen
 * next, which overshoots when a burst of events ends.
 */
static void fit_to_count(struct rank *rank, uint32_t event, double count)
{
    double weight = 0;

    ARRAY_EACH (sample, &rank->sampling.samples)
        if (sample->event == event)
            weight += (double)sample->weight;
    ARRAY_EACH (sample, &rank->sampling.samples)
        if (sample->event == event && weight > count)
            sample->weight =
                (uint64_t)((double)sample->weight * count / weight);
}

static const char *why_no_samples(const struct counter *counter)
{
    if (isnan(counter->value))
        return NULL; /* Its note says why it was not even counted. */
    if (counter->value == 0)
        return "no samples: it never happened";
    return "no samples: the run was too short (try a higher -F)";
}

static int explain_event(const struct harvest *harvest,
                         const struct event *event, struct rank *rank)
{
    const struct channel *channel = harvest_channel(harvest, event);
    uint32_t number = rank_event_number(rank, event);
    bool stands_in = !channel->is_open && event_is_cycles(event);
    struct counter *counter;
    char note[300];

    if (!number)
        return 0;
    counter = &rank->counters.items[number - 1];
    counter->sampled = true;
    if (channel->is_open && !channel->period)
        fit_to_count(rank, number, counter->value);
    if (channel->is_open)
        return has_samples(rank, number)
                   ? 0
                   : counter_annotate(counter, why_no_samples(counter));
    if (stands_in && borrow_time(rank, number) < 0)
        return -1;
    /* What cannot be counted either has had its warning. */
    if (!isnan(counter->value) &&
        !warnings_has(&rank->warnings, WARNING_NO_PERF))
        warnings_add(&rank->warnings, "event_unsampled",
                     "%s is counted, but not sampled: %s%s", event->name,
                     channel->refusal.why,
                     stands_in ? "; " TIME_STANDS_IN : "");
    snprintf(note, sizeof(note), "%s; %s", channel->refusal.why,
             stands_in ? TIME_STANDS_IN : "it has no samples");
    return counter_annotate(counter, note);
}

int outcome_explain(const struct harvest *harvest, struct rank *rank,
                    struct calltree *tree)
{
    const struct harvest_plan *plan = harvest_plan_of(harvest);

    if (plan->with_time && explain_time(harvest, rank, tree) < 0)
        return -1;
    ARRAY_EACH (event, &plan->events->list)
        if (explain_event(harvest, event, rank) < 0)
            return -1;
    return 0;
}
