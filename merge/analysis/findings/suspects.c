/* suspects.c - a cohort's slow ranks, set against the rest of it. */
#include "merge/analysis/findings/suspects.h"

#include <math.h>

/* Between the mean (0) and the slowest (1): where a rank counts as slow, and
 * where it does even if nobody was seen to wait for it.
 */
#define SLOW_FROM 0.5
#define SLOW_ANYWAY_FROM 0.8

/* Among more ranks, the sampled calls cannot clear any one of them. */
#define MAX_RANKS_TO_CLEAR 64

static void party_add(struct inquiry *inquiry, struct party *party,
                      const struct facts *facts)
{
    double rss_bytes = (double)facts->row->peak_rss_bytes;

    inquiry_list(inquiry, &party->ranks, facts->rank);
    if (!party->slowest || facts->useful_s > party->slowest->useful_s)
        party->slowest = facts;
    party->count++;
    party->useful_s += (facts->useful_s - party->useful_s) / party->count;
    party->lost_s += (facts->lost_s - party->lost_s) / party->count;
    party->rss_bytes += (rss_bytes - party->rss_bytes) / party->count;
    party->sent_bytes += (facts->sent_bytes - party->sent_bytes) / party->count;
    party->clock_hz += (facts->clock_hz - party->clock_hz) / party->count;
}

static double most_caused_s(const struct inquiry *inquiry, uint32_t cohort)
{
    double most_s = 0;

    ARRAY_EACH (facts, &inquiry->ranks)
        if (facts->cohort == cohort)
            most_s = fmax(most_s, facts->row->caused_wait_s);
    return most_s;
}

void suspects_choose(struct inquiry *inquiry, const struct losses *losses,
                     uint32_t cohort, struct suspects *suspects)
{
    const struct cohort *all = &losses->cohorts.items[cohort];
    double lead_s = all->max_s - all->mean_s;
    double harmless_s = all->count <= MAX_RANKS_TO_CLEAR
                            ? most_caused_s(inquiry, cohort) / 10
                            : 0;

    *suspects = (struct suspects){.cost_s = (double)all->count * lead_s};
    ARRAY_EACH (facts, &inquiry->ranks) {
        double place = (facts->useful_s - all->mean_s) / lead_s;
        bool harmless = facts->row->caused_wait_s < harmless_s;

        if (facts->cohort != cohort || !(facts->useful_s >= 0))
            continue;
        party_add(inquiry,
                  place >= (harmless ? SLOW_ANYWAY_FROM : SLOW_FROM)
                      ? &suspects->slow
                      : &suspects->rest,
                  facts);
    }
}

void suspects_clear(struct suspects *suspects)
{
    ranklist_clear(&suspects->slow.ranks);
    ranklist_clear(&suspects->rest.ranks);
}

struct phrase say_contrast(const struct suspects *suspects, const char *verb,
                           const char *how)
{
    const struct party *slow = &suspects->slow;
    const struct party *rest = &suspects->rest;
    struct phrase others =
        rest->count == 1
            ? say_ranks(&rest->ranks)
            : phrase_of("the other %s", say_count(rest->count).text);

    return phrase_of(
        "%s %s%s%s for %s, %s for %s%s", say_ranks(&slow->ranks).text, verb,
        slow->count == 1 ? "s" : "", how, say_seconds(slow->useful_s).text,
        others.text, say_seconds(rest->useful_s).text,
        slow->count + rest->count > 2 ? " on average" : "");
}
