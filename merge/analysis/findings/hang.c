/* hang.c - ranks that are stuck in MPI, and for whom they wait. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "merge/analysis/findings/detectors.h"

/* A call is stuck once it has lasted a second, a tenth of the run (or ten
 * minutes), and ten times as long as it usually does.
 */
#define STUCK_S 1.0
#define STUCK_SHARE 0.1
#define STUCK_ANYWAY_S 600.0
#define STUCK_FACTOR 10

#define CYCLE_SHOWN 4

/* Further crowds are not told apart, which keeps the search short. */
#define MAX_CROWDS 64

/* The stuck ranks that are in the same call. */
struct crowd {
    const struct facts *first;
    struct ranklist ranks;
    double age_s; /* the least */
};

struct jam {
    ARRAY(struct crowd) crowds; /* the largest first */
    struct ranklist culprits;
    const struct facts *culprit; /* one of them */
    double cost_s;
    bool circular;
};

static bool is_in(const struct facts *facts, const char *call)
{
    return strcmp(facts->open.name, call) == 0;
}

static bool is_stuck(const struct facts *facts)
{
    double least_s = fmin(STUCK_SHARE * facts->row->wall_s, STUCK_ANYWAY_S);
    double usual_s = fmin(STUCK_FACTOR * facts->open.usual_s, STUCK_ANYWAY_S);

    return facts->open.name[0] && fate_of(facts) != FATE_FINISHED &&
           facts->open.age_s >= fmax(fmax(least_s, usual_s), STUCK_S);
}

/* A rank in MPI_Finalize will never send what another waits for. */
static bool is_waiting(const struct facts *facts)
{
    return is_stuck(facts) && !is_in(facts, "MPI_Finalize");
}

static struct crowd *crowd_for(struct jam *jam, const struct facts *facts)
{
    struct crowd *crowd;

    ARRAY_EACH (known, &jam->crowds)
        if (is_in(known->first, facts->open.name) &&
            known->first->open.path == facts->open.path &&
            known->first->open.collective == facts->open.collective)
            return known;
    crowd = jam->crowds.count < MAX_CROWDS ? ARRAY_PUSH(&jam->crowds) : NULL;
    if (crowd)
        *crowd = (struct crowd){.first = facts, .age_s = INFINITY};
    return crowd;
}

static int compare_crowds(const void *left, const void *right)
{
    const struct crowd *a = left;
    const struct crowd *b = right;
    size_t a_count = ranklist_count(&a->ranks);
    size_t b_count = ranklist_count(&b->ranks);

    if (a_count != b_count)
        return a_count < b_count ? 1 : -1;
    return a->first < b->first ? -1 : 1;
}

static void gather_crowds(struct inquiry *inquiry, struct jam *jam)
{
    ARRAY_EACH (facts, &inquiry->ranks) {
        struct crowd *crowd = is_waiting(facts) ? crowd_for(jam, facts) : NULL;

        if (is_waiting(facts))
            jam->cost_s += facts->open.age_s;
        if (!crowd)
            continue;
        inquiry_list(inquiry, &crowd->ranks, facts->rank);
        crowd->age_s = fmin(crowd->age_s, facts->open.age_s);
    }
    if (jam->crowds.count)
        qsort(jam->crowds.items, jam->crowds.count, sizeof(struct crowd),
              compare_crowds);
}

static void accuse(struct inquiry *inquiry, struct jam *jam,
                   const struct facts *facts)
{
    inquiry_list(inquiry, &jam->culprits, facts->rank);
    if (!jam->culprit)
        jam->culprit = facts;
}

static bool may_belong(const struct facts *facts, uint64_t communicator)
{
    size_t count = facts->communicator_count;

    if (!communicator || !count || count > KEPT_COMMUNICATORS)
        return true;
    for (size_t i = 0; i < count; i++)
        if (facts->communicators[i] == communicator)
            return true;
    return false;
}

/* Whether ranks that wait for no one rank may be waiting for this one. */
static bool is_missed(const struct jam *jam, const struct facts *facts)
{
    ARRAY_EACH (crowd, &jam->crowds)
        if (crowd->first->open.peer < 0 &&
            may_belong(facts, crowd->first->open.collective))
            return true;
    return jam->crowds.count == MAX_CROWDS;
}

/* Those that are not stuck themselves, and that a stuck rank may wait for. */
static void accuse_absent(struct inquiry *inquiry, struct jam *jam)
{
    struct ranklist awaited = {0};

    ARRAY_EACH (facts, &inquiry->ranks) {
        const struct facts *peer = inquiry_rank(inquiry, facts->open.peer);

        if (is_waiting(facts) && peer && !is_waiting(peer))
            inquiry_list(inquiry, &awaited, peer->rank);
    }
    ARRAY_EACH (facts, &inquiry->ranks)
        if (ranklist_has(&awaited, facts->rank) ||
            (!is_waiting(facts) && is_missed(jam, facts)))
            accuse(inquiry, jam, facts);
    ranklist_clear(&awaited);
}

static const struct facts *awaited_by(const struct inquiry *inquiry,
                                      const struct facts *facts)
{
    return is_waiting(facts) ? inquiry_rank(inquiry, facts->open.peer) : NULL;
}

/* Each walk marks the ranks that it passes; meeting its own mark is a cycle. */
static void accuse_cycle(struct inquiry *inquiry, struct jam *jam)
{
    const struct facts *ranks = inquiry->ranks.items;
    size_t *marks = calloc(inquiry->ranks.count, sizeof(*marks));

    inquiry->failed |= !marks;
    for (size_t i = 0; marks && i < inquiry->ranks.count; i++) {
        const struct facts *facts = &ranks[i];

        for (; facts && !marks[facts - ranks];
             facts = awaited_by(inquiry, facts))
            marks[facts - ranks] = i + 1;
        for (; facts && marks[facts - ranks] == i + 1;
             facts = awaited_by(inquiry, facts))
            marks[facts - ranks] = SIZE_MAX;
    }
    for (size_t i = 0; marks && i < inquiry->ranks.count; i++)
        if (marks[i] == SIZE_MAX)
            accuse(inquiry, jam, &ranks[i]);
    jam->circular = jam->culprit != NULL;
    free(marks);
}

/* All are stuck, so the odd ones out are in the wrong call. */
static void accuse_strays(struct inquiry *inquiry, struct jam *jam)
{
    const struct crowd *most = jam->crowds.items;

    /* Whoever waits for a member of a collective keeps it from ending. */
    ARRAY_EACH (crowd, &jam->crowds)
        if (crowd->first->open.collective && !most->first->open.collective)
            most = crowd;
    ARRAY_EACH (facts, &inquiry->ranks)
        if (may_belong(facts, most->first->open.collective) &&
            (!is_in(facts, most->first->open.name) ||
             facts->open.collective != most->first->open.collective))
            accuse(inquiry, jam, facts);
}

static struct phrase say_call(const struct inquiry *inquiry,
                              const struct facts *facts)
{
    uint32_t path = facts->open.path;

    if (!path || path >= inquiry->tree->paths.count)
        return phrase_of("%s", facts->open.name);
    return phrase_of("%s < %s", facts->open.name,
                     say_frame(inquiry->tree, path).text);
}

static void show_crowd(struct inquiry *inquiry, struct job_finding *finding,
                       const struct crowd *crowd, const char *label)
{
    const struct facts *first = crowd->first;
    bool alone = ranklist_count(&crowd->ranks) == 1;

    finding_evidence(
        inquiry, finding, label, "%s %s waited %s%s in %s",
        say_ranks(&crowd->ranks).text, alone ? "has" : "have",
        say_seconds(crowd->age_s).text,
        alone && first->open.peer >= 0
            ? phrase_of(" for rank %lld", (long long)first->open.peer).text
            : "",
        say_call(inquiry, first).text);
}

static void show_culprit(struct inquiry *inquiry, struct job_finding *finding,
                         const struct facts *culprit)
{
    struct phrase stack = say_stack(inquiry, culprit->last_path, 1);

    if (is_waiting(culprit))
        return;
    if (culprit->finalizing)
        finding_evidence(inquiry, finding, "Cause",
                         "rank %u has gone on to MPI_Finalize", culprit->rank);
    else if (stack.text[0])
        finding_evidence(inquiry, finding, "Cause",
                         "rank %u was last seen in %s", culprit->rank,
                         stack.text);
}

static struct phrase say_cycle(const struct inquiry *inquiry,
                               const struct facts *start)
{
    const struct facts *facts = awaited_by(inquiry, start);
    struct phrase cycle = phrase_of("rank %u waits for %u", start->rank,
                                    facts ? facts->rank : start->rank);

    for (int shown = 1; facts && facts != start; shown++) {
        if (shown == CYCLE_SHOWN)
            return phrase_of("%s, and so on back to %u", cycle.text,
                             start->rank);
        facts = awaited_by(inquiry, facts);
        if (facts)
            cycle =
                phrase_of("%s, which waits for %u", cycle.text, facts->rank);
    }
    return cycle;
}

static void describe(struct inquiry *inquiry, struct job_finding *finding,
                     const struct jam *jam)
{
    const struct crowd *crowd = jam->crowds.items;

    ARRAY_EACH (other, &jam->crowds)
        if (ranklists_meet(&crowd->ranks, &jam->culprits))
            crowd = other;
    if (jam->circular)
        finding_text(inquiry, finding, "deadlock in %s: %s.",
                     jam->culprit->open.name,
                     say_cycle(inquiry, jam->culprit).text);
    else if (!jam->culprit)
        finding_text(inquiry, finding,
                     "%s %s been in %s for %s, and none of the ranks seen is "
                     "elsewhere.",
                     say_ranks(&crowd->ranks).text,
                     agree(&crowd->ranks, "has", "have"),
                     crowd->first->open.name, say_seconds(crowd->age_s).text);
    else
        finding_text(
            inquiry, finding, "%s wait%s in %s for %s, which %s.",
            say_ranks(&crowd->ranks).text, agree(&crowd->ranks, "s", ""),
            crowd->first->open.name, say_ranks(&jam->culprits).text,
            crowd->first->open.collective ? "never reached that call"
                                          : "never reached the matching call");
}

static void file_jam(struct inquiry *inquiry, const struct jam *jam)
{
    const struct facts *culprit = jam->culprit;
    bool working = culprit && !is_waiting(culprit) && !culprit->finalizing;
    struct job_finding *finding = finding_open(
        inquiry, "hang", culprit ? &jam->culprits : &jam->crowds.items->ranks,
        jam->cost_s);

    if (!culprit)
        culprit = jam->crowds.items->first;
    describe(inquiry, finding, jam);
    finding_locate(inquiry, finding,
                   frames_own(inquiry->frames, culprit->last_path)
                       ? culprit->last_path
                       : culprit->open.path);
    for (size_t i = 0; i < jam->crowds.count && i < 3; i++)
        show_crowd(inquiry, finding, &jam->crowds.items[i], i ? NULL : "Wait");
    show_culprit(inquiry, finding, culprit);
    finding_advice(inquiry, finding, "%s",
                   working ? "If that step should not take so long, look there "
                             "for an endless loop or a blocked call."
                   : jam->circular
                       ? "Reorder the calls, or use MPI_Sendrecv or MPI_Irecv."
                       : "Check that all ranks make matching calls, in the "
                         "same order.");
}

bool find_hang(struct inquiry *inquiry)
{
    struct jam jam = {0};
    bool found;

    gather_crowds(inquiry, &jam);
    found = jam.crowds.count && inquiry_matters(inquiry, jam.cost_s);
    if (found) {
        accuse_cycle(inquiry, &jam);
        if (!jam.culprit)
            accuse_absent(inquiry, &jam);
        if (!jam.culprit)
            accuse_strays(inquiry, &jam);
        file_jam(inquiry, &jam);
    }
    ARRAY_EACH (crowd, &jam.crowds)
        ranklist_clear(&crowd->ranks);
    ARRAY_CLEAR(&jam.crowds);
    ranklist_clear(&jam.culprits);
    return found;
}
