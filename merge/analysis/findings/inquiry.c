/* inquiry.c - what the detectors share, and how they file a finding. */
#include "merge/analysis/findings/inquiry.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EVIDENCE_COLUMNS 72

static int compare_rank(const void *key, const void *item)
{
    int64_t rank = *(const int64_t *)key;
    const struct facts *facts = item;

    return (rank > facts->rank) - (rank < facts->rank);
}

const struct facts *inquiry_rank(const struct inquiry *inquiry, int64_t rank)
{
    if (!inquiry->ranks.count)
        return NULL;
    return bsearch(&rank, inquiry->ranks.items, inquiry->ranks.count,
                   sizeof(struct facts), compare_rank);
}

const char *inquiry_host(const struct inquiry *inquiry,
                         const struct facts *facts)
{
    const struct job *job = inquiry->job;
    const char *host = facts->row->node < job->nodes.count
                           ? job->nodes.items[facts->row->node].node.host
                           : NULL;

    return host ? host : "an unnamed node";
}

bool inquiry_matters(const struct inquiry *inquiry, double cost_s)
{
    return cost_s >= LOSS_FLOOR * inquiry->budget_s &&
           cost_s >= LOSS_FLOOR_S * (double)inquiry->ranks.count;
}

void inquiry_list(struct inquiry *inquiry, struct ranklist *list, uint32_t rank)
{
    if (ranklist_add(list, rank, rank) < 0)
        inquiry->failed = true;
}

void ranklist_subtract(struct inquiry *inquiry, const struct ranklist *all,
                       const struct ranklist *some, struct ranklist *rest)
{
    ARRAY_EACH (facts, &inquiry->ranks)
        if (ranklist_has(all, facts->rank) && !ranklist_has(some, facts->rank))
            inquiry_list(inquiry, rest, facts->rank);
}

bool ranklists_meet(const struct ranklist *a, const struct ranklist *b)
{
    ARRAY_EACH (range, &a->ranges)
        if (ranklist_overlaps(b, range->first, range->last))
            return true;
    return false;
}

char *inquiry_copy(struct inquiry *inquiry, const char *text)
{
    char *copy = text ? strdup(text) : NULL;

    if (text && !copy)
        inquiry->failed = true;
    return copy;
}

struct phrase say_stack(const struct inquiry *inquiry, uint32_t path,
                        size_t lines)
{
    const struct calltree *tree = inquiry->tree;
    struct phrase chain = {{0}};

    path = frames_own(inquiry->frames, path);
    for (int shown = 0; path; shown++) {
        uint32_t function = path_frame(tree, path)->function;
        struct phrase frame = say_frame(tree, path);
        unsigned repeats = 0;

        for (; path && path_frame(tree, path)->function == function; repeats++)
            path = frames_own(inquiry->frames, tree->paths.items[path].parent);
        if (repeats > 2)
            frame = phrase_of("%s x%u", frame.text, repeats);
        if (shown && strlen(chain.text) + strlen(frame.text) + 3 >
                         lines * EVIDENCE_COLUMNS)
            break;
        chain = phrase_of("%s%s%s", chain.text, shown ? " < " : "", frame.text);
    }
    return chain;
}

struct phrase say_in_function(const struct inquiry *inquiry, uint32_t path)
{
    path = frames_own(inquiry->frames, path);
    if (!path)
        return phrase_of("%s", "");
    return phrase_of(
        " in %s", say_function(path_function(inquiry->tree, path)->name).text);
}

struct job_finding *finding_open(struct inquiry *inquiry, const char *kind,
                                 const struct ranklist *ranks, double cost_s)
{
    struct job_finding *finding =
        JOB_PUSH(job_finding, &inquiry->job->findings);

    if (!finding) {
        inquiry->failed = true;
        return NULL;
    }
    finding->kind = inquiry_copy(inquiry, kind);
    finding->cost_s = cost_s;
    for (size_t i = 0; ranks && i < ranks->ranges.count; i++)
        if (ranklist_add(&finding->ranks, ranks->ranges.items[i].first,
                         ranks->ranges.items[i].last) < 0)
            inquiry->failed = true;
    return finding;
}

static void push_frame(struct inquiry *inquiry, struct stack *stack,
                       uint32_t function)
{
    struct stack_entry *entry;

    if (function >= inquiry->job->functions.count)
        return;
    entry = ARRAY_PUSH(&stack->frames);
    if (entry)
        entry->function = function;
    else
        inquiry->failed = true;
}

static void reverse(struct stack *stack)
{
    struct stack_entry *frames = stack->frames.items;

    for (size_t i = 0, j = stack->frames.count; i + 1 < j; i++, j--) {
        struct stack_entry outer = frames[i];

        frames[i] = frames[j - 1];
        frames[j - 1] = outer;
    }
}

void finding_locate(struct inquiry *inquiry, struct job_finding *finding,
                    uint32_t path)
{
    const struct calltree *tree = inquiry->tree;
    uint32_t own = frames_own(inquiry->frames, path);

    if (!finding || path >= tree->paths.count)
        return;
    if (own)
        finding->function =
            inquiry_copy(inquiry, path_function(tree, own)->name);
    for (; path; path = tree->paths.items[path].parent) {
        uint32_t function = path_frame(tree, path)->function;

        if (!frames_read(inquiry->frames, path)->hidden)
            push_frame(inquiry, &finding->stack,
                       inquiry->witness->job_function[function]);
    }
    reverse(&finding->stack);
}

void finding_locate_site(struct inquiry *inquiry, struct job_finding *finding,
                         const struct job_site *site)
{
    if (!finding)
        return;
    finding->function =
        inquiry_copy(inquiry, site_caller(inquiry->job, site, 0));
    ARRAY_EACH (frame, &site->context.frames)
        push_frame(inquiry, &finding->stack, frame->function);
}

static void print_into(struct inquiry *inquiry, char **text, const char *format,
                       va_list arguments)
{
    free(*text);
    if (vasprintf(text, format, arguments) < 0) {
        *text = NULL;
        inquiry->failed = true;
    }
}

void finding_text(struct inquiry *inquiry, struct job_finding *finding,
                  const char *format, ...)
{
    va_list arguments;

    if (!finding)
        return;
    va_start(arguments, format);
    print_into(inquiry, &finding->text, format, arguments);
    va_end(arguments);
    if (finding->text)
        finding->text[0] = (char)toupper((unsigned char)finding->text[0]);
}

void finding_advice(struct inquiry *inquiry, struct job_finding *finding,
                    const char *format, ...)
{
    va_list arguments;

    if (!finding)
        return;
    va_start(arguments, format);
    print_into(inquiry, &finding->advice, format, arguments);
    va_end(arguments);
}

void finding_evidence(struct inquiry *inquiry, struct job_finding *finding,
                      const char *label, const char *format, ...)
{
    struct evidence *line = finding ? ARRAY_PUSH(&finding->evidence) : NULL;
    va_list arguments;

    if (!line) {
        inquiry->failed = true;
        return;
    }
    line->label = inquiry_copy(inquiry, label);
    va_start(arguments, format);
    print_into(inquiry, &line->text, format, arguments);
    va_end(arguments);
}

void finding_gain(struct inquiry *inquiry, struct job_finding *finding,
                  double gain_s, const char *condition)
{
    double wall_s = inquiry->job->wall_s;

    if (!finding || !(gain_s >= 0))
        return;
    finding->gain_s = gain_s;
    if (gain_s >= 0.01 * wall_s && gain_s < wall_s)
        finding_evidence(inquiry, finding, "Gain",
                         "%s, the job would take about %s instead of %s",
                         condition, say_seconds(wall_s - gain_s).text,
                         say_seconds(wall_s).text);
}
