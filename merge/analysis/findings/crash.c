/* crash.c - the finding for a job that failed, or was killed. */
#include <math.h>
#include <signal.h>

#include "merge/analysis/findings/detectors.h"

#define FOREIGN_FRAMES 5

static const char *advise(const struct outcome *outcome)
{
    const struct ending *end = outcome->first ? &outcome->first->end : NULL;

    if (outcome->time_limit)
        return "Ask for more time, or write checkpoints and restart from them.";
    if (outcome->fate == FATE_OOM)
        return "Ask for more memory, or put fewer ranks on a node.";
    if (outcome->fate < FATE_EXIT)
        return "SIGKILL names no sender: see the batch system's log (sacct) "
               "and the node's (dmesg).";
    if (outcome->fate != FATE_CRASH || !end)
        return "The program's own output may say why.";
    if (end->stack_overflow)
        return "Look for endless recursion or large local arrays, or raise "
               "ulimit -s and OMP_STACKSIZE.";
    if (end->crash_signal == SIGILL)
        return "Check that the program was built for this node's CPU.";
    if (end->crash_signal == SIGSEGV || end->crash_signal == SIGBUS)
        return "Build with -g -fsanitize=address (or -fcheck=all) to catch the "
               "bad access.";
    return "The program's own output may say why.";
}

/* All that the job had used, since its work may be lost. */
static double used_s(const struct inquiry *inquiry)
{
    double sum_s = 0;

    ARRAY_EACH (facts, &inquiry->ranks)
        sum_s += fmax(facts->row->wall_s, 0);
    return sum_s;
}

static bool knows_place(const struct outcome *outcome)
{
    return outcome->fate == FATE_ABORT ||
           (outcome->fate == FATE_CRASH && outcome->first->end.crash_path);
}

/* For a stack with no frame of the user's, as in an interpreter. */
static struct phrase say_innermost(const struct calltree *tree, uint32_t path)
{
    struct phrase chain = say_function(path_function(tree, path)->name);

    for (int i = 1;
         i < FOREIGN_FRAMES && (path = tree->paths.items[path].parent); i++)
        chain = phrase_of("%s < %s", chain.text,
                          say_function(path_function(tree, path)->name).text);
    return chain;
}

static void show_stack(struct inquiry *inquiry, struct job_finding *finding,
                       const struct facts *facts, bool exact)
{
    uint32_t path = fate_path(inquiry, facts);
    uint32_t own = frames_own(inquiry->frames, path);
    uint32_t call = frames_read(inquiry->frames, path)->mpi_path;
    struct phrase stack = say_stack(inquiry, path, 2);

    if (!path || path >= inquiry->tree->paths.count)
        return;
    if (!own)
        stack = say_innermost(inquiry->tree, call ? call : path);
    else if (own != path)
        stack = phrase_of(
            "%s < %s",
            say_function(path_function(inquiry->tree, call ? call : path)->name)
                .text,
            stack.text);
    if (exact)
        finding_evidence(inquiry, finding, "Stack", "%s", stack.text);
    else
        finding_evidence(inquiry, finding, "Last",
                         "rank %u was last seen in %s", facts->rank,
                         stack.text);
}

static void show_memory(struct inquiry *inquiry, struct job_finding *finding,
                        const struct facts *facts)
{
    const struct job *job = inquiry->job;
    double peak = (double)facts->row->peak_rss_bytes;
    double limit = (double)facts->end.memory_limit_bytes;
    const struct job_node *node = facts->row->node < job->nodes.count
                                      ? &job->nodes.items[facts->row->node]
                                      : NULL;
    struct phrase against = phrase_of("no limit is known");

    if (peak <= 0 || !node)
        return;
    if (limit > 0)
        against = phrase_of("the limit is %s", say_bytes(limit).text);
    else if (node->node.topology.memory_bytes > 0)
        against =
            phrase_of("the node has %s",
                      say_bytes((double)node->node.topology.memory_bytes).text);
    finding_evidence(inquiry, finding, "Memory",
                     "rank %u peaked at %s, its node's ranks at %s; %s",
                     facts->rank, say_bytes(peak).text,
                     say_bytes(fmax((double)node->peak_rss_bytes, peak)).text,
                     against.text);
}

static void show_aftermath(struct inquiry *inquiry, struct job_finding *finding,
                           const struct outcome *outcome)
{
    struct ranklist ended = {0};
    struct ranklist failed = {0};

    ARRAY_EACH (facts, &inquiry->ranks) {
        enum fate fate = fate_of(facts);

        if (fate == FATE_FINISHED || ranklist_has(&outcome->ranks, facts->rank))
            continue;
        inquiry_list(inquiry, fate >= FATE_EXIT ? &failed : &ended,
                     facts->rank);
    }
    if (failed.ranges.count)
        finding_evidence(inquiry, finding, "Then", "%s failed too",
                         say_ranks(&failed).text);
    if (ended.ranges.count && inquiry->job->end_reason)
        finding_evidence(inquiry, finding, failed.ranges.count ? NULL : "Then",
                         "%s %s stopped, with no failure of %s own",
                         say_ranks(&ended).text, agree(&ended, "was", "were"),
                         agree(&ended, "its", "their"));
    ranklist_clear(&ended);
    ranklist_clear(&failed);
}

static struct phrase say_place(const struct inquiry *inquiry,
                               const struct outcome *outcome)
{
    uint32_t own =
        knows_place(outcome)
            ? frames_own(inquiry->frames, fate_path(inquiry, outcome->first))
            : 0;

    return own ? phrase_of(" in %s", say_frame(inquiry->tree, own).text)
               : phrase_of("%s", "");
}

void find_crash(struct inquiry *inquiry, const struct outcome *outcome)
{
    const struct facts *first = outcome->first;
    struct job_finding *finding =
        finding_open(inquiry, "crash", &outcome->ranks, used_s(inquiry));

    finding_text(inquiry, finding, "%s%s, after %s on %s.",
                 outcome->reason.text, say_place(inquiry, outcome).text,
                 say_seconds(first->row->wall_s).text,
                 inquiry_host(inquiry, first));
    finding_locate(inquiry, finding, fate_path(inquiry, first));
    show_stack(inquiry, finding, first, knows_place(outcome));
    if (outcome->fate == FATE_OOM)
        show_memory(inquiry, finding, first);
    show_aftermath(inquiry, finding, outcome);
    finding_advice(inquiry, finding, "%s", advise(outcome));
}

/* If memory is why, it is the largest rank that tells. */
static const struct facts *largest_victim(const struct inquiry *inquiry,
                                          const struct outcome *outcome)
{
    const struct facts *largest = NULL;

    ARRAY_EACH (facts, &inquiry->ranks)
        if (ranklist_has(&outcome->ranks, facts->rank) &&
            (!largest ||
             facts->row->peak_rss_bytes > largest->row->peak_rss_bytes))
            largest = facts;
    return largest;
}

void find_kill(struct inquiry *inquiry, const struct outcome *outcome)
{
    const struct facts *victim = largest_victim(inquiry, outcome);
    struct job_finding *finding;

    if (!victim)
        return;
    finding = finding_open(inquiry, "crash",
                           outcome->time_limit ? NULL : &outcome->ranks,
                           used_s(inquiry));
    finding_text(inquiry, finding, "%s, after %s.",
                 outcome->time_limit ? "the job was stopped at its time limit"
                                     : outcome->reason.text,
                 say_seconds(victim->row->wall_s).text);
    finding_locate(inquiry, finding, victim->last_path);
    show_stack(inquiry, finding, victim, false);
    if (!outcome->time_limit) {
        show_memory(inquiry, finding, victim);
        show_aftermath(inquiry, finding, outcome);
    }
    finding_advice(inquiry, finding, "%s", advise(outcome));
}
