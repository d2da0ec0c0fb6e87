/* findings.c - from a job's tables and ranks to what is wrong, and why. */
#include "merge/analysis/findings/findings.h"

#include <math.h>
#include <stdlib.h>

#include "merge/analysis/findings/detectors.h"

#define SOON_S 0.3

struct findings {
    struct frames frames;
    ARRAY(struct facts) ranks;
};

struct findings *findings_create(const struct calltree *tree)
{
    struct findings *findings = calloc(1, sizeof(*findings));

    if (findings && frames_init(&findings->frames, tree) < 0) {
        findings_destroy(findings);
        return NULL;
    }
    return findings;
}

void findings_destroy(struct findings *findings)
{
    if (!findings)
        return;
    frames_clear(&findings->frames);
    ARRAY_CLEAR(&findings->ranks);
    free(findings);
}

int findings_add(struct findings *findings, const struct rank *rank)
{
    struct facts *facts;

    if (frames_meet(&findings->frames, rank) < 0)
        return -1;
    facts = ARRAY_PUSH(&findings->ranks);
    if (!facts)
        return -1;
    facts_gather(facts, rank, &findings->frames);
    return 0;
}

/* Both lists are in rank order. A rank that has no row is dropped. */
static void join_rows(struct findings *findings, const struct job *job)
{
    size_t kept = 0;
    size_t row = 0;

    ARRAY_EACH (facts, &findings->ranks) {
        while (row < job->ranks.count &&
               job->ranks.items[row].rank < facts->rank)
            row++;
        if (row == job->ranks.count ||
            job->ranks.items[row].rank != facts->rank)
            continue;
        facts->row = &job->ranks.items[row++];
        findings->ranks.items[kept++] = *facts;
    }
    findings->ranks.count = kept;
}

/* Returns whether the ranks' waits still say something about the program. */
static bool find_endings(struct inquiry *inquiry, const struct outcome *outcome)
{
    bool whole_job = ranklist_count(&outcome->ranks) == inquiry->ranks.count;
    bool all_told = outcome->fate == FATE_TOLD && whole_job;
    bool hung = false;

    if (outcome->failed) {
        find_crash(inquiry, outcome);
    } else if (outcome->fate == FATE_KILLED && !whole_job &&
               !outcome->time_limit) {
        find_kill(inquiry, outcome);
        /* Unless they were stuck before, the kill left the others waiting. */
        if (outcome->aftermath_s < SOON_S)
            hung = find_hang(inquiry);
    } else {
        hung = find_hang(inquiry);
        if (outcome->time_limit
                ? !hung
                : outcome->fate == FATE_KILLED || outcome->fate == FATE_UNSEEN)
            find_kill(inquiry, outcome);
    }
    return !hung &&
           (all_told || outcome->aftermath_s < LOSS_FLOOR * inquiry->window_s);
}

static void find_losses(struct inquiry *inquiry, bool undisturbed)
{
    struct losses losses;

    losses_measure(inquiry, &losses);
    if (inquiry->failed) {
        losses_clear(&losses);
        return;
    }
    if (undisturbed) {
        find_imbalance(inquiry, &losses);
        find_coupling(inquiry, &losses);
        find_shifting(inquiry, &losses);
        find_starvation(inquiry, &losses);
        find_communication(inquiry, &losses);
    }
    find_idle_threads(inquiry);
    find_io(inquiry, &losses);
    find_swapping(inquiry);
    find_memory_shortage(inquiry);
    find_binding(inquiry);
    losses_clear(&losses);
}

/* The costliest first, and those without a cost last; ties keep their order. */
static void sort_findings(struct job *job, size_t from)
{
    struct job_finding *findings = job->findings.items;

    for (size_t i = from + 1; i < job->findings.count; i++) {
        struct job_finding moved = findings[i];
        size_t j = i;

        for (; j > from && moved.cost_s > fmax(findings[j - 1].cost_s, 0); j--)
            findings[j] = findings[j - 1];
        findings[j] = moved;
    }
}

/* Processes that were attached to need not belong to one job. */
static bool ranks_work_together(const struct inquiry *inquiry)
{
    uint32_t mode = inquiry->job->launch.mode;

    if (mode == LAUNCH_ATTACH)
        ARRAY_EACH (facts, &inquiry->ranks)
            if (facts->row->mpi_s > 0)
                return true;
    return mode == LAUNCH_PROFILE || mode == LAUNCH_STAT;
}

int findings_conclude(struct findings *findings, struct job *job,
                      const struct witness *witness)
{
    struct inquiry inquiry = {
        .job = job,
        .witness = witness,
        .tree = findings->frames.tree,
        .frames = &findings->frames,
        .window_s = job->window_s > 0 ? job->window_s : fmax(job->wall_s, 0),
    };
    struct outcome outcome = {0};
    bool undisturbed;
    size_t endings;

    join_rows(findings, job);
    inquiry.ranks.items = findings->ranks.items;
    inquiry.ranks.count = findings->ranks.count;
    inquiry.budget_s = inquiry.window_s * (double)inquiry.ranks.count;
    undisturbed = ranks_work_together(&inquiry);
    if (job->launch.mode == LAUNCH_PROFILE || job->launch.mode == LAUNCH_STAT) {
        outcome_judge(&inquiry, &outcome);
        undisturbed = find_endings(&inquiry, &outcome);
    }
    endings = job->findings.count;
    if (inquiry.budget_s > 0 && job->launch.mode != LAUNCH_NODE)
        find_losses(&inquiry, undisturbed);
    sort_findings(job, endings);
    name_wait_causes(&inquiry);
    give_verdict(&inquiry, &outcome);
    ranklist_clear(&outcome.ranks);
    return inquiry.failed ? -1 : 0;
}
