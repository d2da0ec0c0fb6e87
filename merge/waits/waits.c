/* waits.c - taking in the ranks' samples, and handing back their waits. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"
#include "merge/waits/causes.h"
#include "merge/waits/clocks.h"

/* Stored times are held to this, so that sums of a few cannot overflow. */
#define LONGEST_NS 1e17
#define NOTICEABLE_SHARE 0.05

struct waits *waits_create(uint32_t size)
{
    struct waits *waits = calloc(1, sizeof(*waits));

    if (!waits)
        return NULL;
    waits->size = size;
    waits->parties = calloc((size_t)size + 1, sizeof(*waits->parties));
    if (!waits->parties) {
        free(waits);
        return NULL;
    }
    return waits;
}

void waits_destroy(struct waits *waits)
{
    if (!waits)
        return;
    causes_destroy(waits->causes);
    clocks_destroy(waits->clocks);
    ARRAY_CLEAR(&waits->sides);
    ARRAY_CLEAR(&waits->tallies);
    free(waits->parties);
    free(waits);
}

static double length(int64_t ns)
{
    return clamp((double)ns, 0, LONGEST_NS);
}

static uint16_t short_site(uint32_t site)
{
    return site <= UINT16_MAX ? site : 0;
}

static struct side make_side(const struct mpi_record *record, uint32_t rank,
                             double threshold)
{
    double post_ago = length(record->post_ago_ns);
    /* It was kept, so its chance was no less than its draw. */
    float chance = (float)clamp(length(record->weight_ns) / threshold,
                                mpi_key_draw(record->key), 1);

    return (struct side){
        .key = record->key,
        .end = (int64_t)length(record->end_ns),
        .post_ago = (int64_t)post_ago,
        .busy = (float)length(record->busy_ns),
        .own_chance = chance,
        .chance = chance,
        .resume_after = (float)fdim(post_ago, length(record->resume_ago_ns)),
        .prior = (float)length(record->prior_ns),
        .prior_before = (float)(length(record->prior_ago_ns) - post_ago),
        .rank = rank,
        .peer = record->peer,
        .tag = record->tag,
        .prior_peer = record->prior_peer,
        .site = short_site(record->site),
        .prior_site = short_site(record->prior_site),
        .step_site = short_site(record->step_site),
        .role = record->role,
        .flags = record->flags & 7,
    };
}

static int by_end(const void *left, const void *right)
{
    const struct mpi_record *a = *(const struct mpi_record *const *)left;
    const struct mpi_record *b = *(const struct mpi_record *const *)right;

    return a->end_ns != b->end_ns ? ORDER(a->end_ns, b->end_ns) : ORDER(a, b);
}

static int add_sides(struct waits *waits, struct party *party,
                     const struct rank *rank)
{
    size_t total = rank->mpi.sample.records.count;
    const struct mpi_record **order;
    struct side *sides = NULL;
    size_t count = 0;

    if (total == 0 || waits->sides.count + total >= NO_SIDE / 2)
        return 0;
    order = malloc(total * sizeof(*order));
    if (!order)
        return -1;
    ARRAY_EACH (record, &rank->mpi.sample.records)
        if (record->role <= RECORD_REDUCE)
            order[count++] = record;
    qsort(order, count, sizeof(*order), by_end);
    party->sides.first = waits->sides.count;
    if (count > 0)
        sides = ARRAY_GROW(&waits->sides, count);
    for (size_t i = 0; sides && i < count; i++)
        sides[party->sides.count++] =
            make_side(order[i], rank->rank, party->threshold);
    free(order);
    return party->sides.count == count ? 0 : -1;
}

static int by_site(const void *left, const void *right)
{
    return ORDER(((const struct tally *)left)->site,
                 ((const struct tally *)right)->site);
}

static int add_tallies(struct waits *waits, struct party *party,
                       const struct mpi_profile *mpi)
{
    party->tallies.first = waits->tallies.count;
    ARRAY_EACH (site, &mpi->sites) {
        struct tally *tally;

        if (site->judged_ns <= 0)
            continue;
        tally = ARRAY_PUSH(&waits->tallies);
        if (!tally)
            return -1;
        tally->site = site->id;
        tally->time = length(site->time_ns);
        tally->judged = fmin(length(site->judged_ns), tally->time);
        party->tallies.count++;
    }
    if (party->tallies.count > 0)
        qsort(waits->tallies.items + party->tallies.first, party->tallies.count,
              sizeof(struct tally), by_site);
    return 0;
}

struct tally *tally_find(const struct waits *waits, uint32_t rank,
                         uint32_t site)
{
    struct span span = waits->parties[rank].tallies;

    if (span.count == 0)
        return NULL;
    return bsearch(&(struct tally){.site = site},
                   waits->tallies.items + span.first, span.count,
                   sizeof(struct tally), by_site);
}

/* Records name their peers by MPI's ranks, which must be the launcher's. */
static bool takes_part(const struct waits *waits, const struct rank *rank)
{
    const struct mpi_profile *mpi = &rank->mpi;

    return mpi->intercepted && rank->rank < waits->size &&
           (mpi->world_rank == UNMEASURED || mpi->world_rank == rank->rank) &&
           (mpi->world_size == UNMEASURED || mpi->world_size == waits->size);
}

int waits_add(struct waits *waits, const struct rank *rank)
{
    const struct mpi_sample *sample = &rank->mpi.sample;
    const char *host = rank->host ? rank->host : "";
    bool has_rate = sample->ns_per_tick > 1e-3 && sample->ns_per_tick < 1e6;
    struct party *party;

    if (!takes_part(waits, rank) || waits->parties[rank->rank].present)
        return 0;
    party = &waits->parties[rank->rank];
    party->present = true;
    party->finalized = rank->mpi.window_end_ns != UNMEASURED &&
                       rank->end.state != ENDING_UNSEEN;
    party->clock_id = hash_bytes(host, strlen(host)) ^ sample->clock_id;
    party->origin_ticks = has_rate ? sample->origin_ticks : 0;
    party->ns_per_tick = has_rate ? sample->ns_per_tick : 1;
    party->origin_unix_ns =
        (int64_t)((uint64_t)rank->start_unix_ns + (uint64_t)sample->origin_ns -
                  (uint64_t)rank->start_ns);
    party->threshold = fmax(length(sample->threshold_ns), 1);
    waits->highest_threshold = fmax(waits->highest_threshold, party->threshold);
    if (add_sides(waits, party, rank) < 0)
        return -1;
    return add_tallies(waits, party, &rank->mpi);
}

int waits_solve(struct waits *waits, struct warnings *warnings)
{
    double judged = 0;

    while (waits->reference < waits->size &&
           !waits->parties[waits->reference].present)
        waits->reference++;
    waits->is_complete = true;
    for (uint32_t rank = 0; rank < waits->size; rank++)
        waits->is_complete &= waits->parties[rank].finalized;
    if (join_sides(waits) < 0 || clocks_align(waits) < 0 ||
        judge_sides(waits) < 0 || estimate_waits(waits) < 0 ||
        causes_trace(waits) < 0)
        return -1;
    ARRAY_EACH (tally, &waits->tallies)
        judged += tally->judged;
    if (waits->unaligned <= NOTICEABLE_SHARE * judged)
        return 0;
    return warnings_add(warnings, "clocks_unaligned",
                        "the sampled MPI calls did not tell how some nodes' "
                        "clocks differ, so calls between those nodes are "
                        "unclassified");
}

static void apply_sites(const struct waits *waits, struct rank *rank,
                        double share)
{
    struct mpi_profile *mpi = &rank->mpi;
    bool joined = takes_part(waits, rank);
    double wait = 0;
    double unclassified = 0;

    ARRAY_EACH (site, &mpi->sites) {
        const struct tally *tally =
            joined ? tally_find(waits, rank->rank, site->id) : NULL;
        double known = length(site->local_ns);

        if (tally)
            known += tally->judged - tally->lost;
        else if (mpi->world_size == 1) /* it has nobody to wait for */
            known += length(site->judged_ns);
        site->wait_ns = tally ? llround(tally->wait) : 0;
        site->unclassified_ns = llround(fdim(length(site->time_ns), known));
        wait += (double)site->wait_ns;
        unclassified += (double)site->unclassified_ns;
    }
    mpi->wait_ns = (int64_t)fmin(wait * share, LONGEST_NS);
    mpi->unclassified_ns = (int64_t)fmin(unclassified * share, LONGEST_NS);
}

/* Threads may be in MPI at once, and the rank's time counts that only once. */
static double share_counted(const struct mpi_profile *mpi)
{
    double sum = 0;

    ARRAY_EACH (site, &mpi->sites)
        sum += length(site->time_ns);
    return mpi->mpi_ns >= 0 && sum > length(mpi->mpi_ns)
               ? length(mpi->mpi_ns) / sum
               : 1;
}

int waits_apply(const struct waits *waits, struct rank *rank)
{
    struct mpi_profile *mpi = &rank->mpi;
    double share = share_counted(mpi);
    double last_ns = length(rank->observed_ns) - length(mpi->sample.origin_ns);

    schema_clear(&mpi_sample_schema, &mpi->sample);
    if (!mpi->intercepted)
        return 0;
    ARRAY_CLEAR(&mpi->waits);
    apply_sites(waits, rank, share);
    mpi->wait_error_ns = 0;
    if (!takes_part(waits, rank) || !waits->parties[rank->rank].present)
        return 0;
    mpi->wait_error_ns = (int64_t)fmin(
        waits->parties[rank->rank].wait_error * share, length(mpi->mpi_ns));
    mpi->clock_aligned =
        clocks_wall_offset(waits, rank->rank, last_ns, &mpi->clock_offset_ns);
    return causes_list(waits, rank->rank, share, mpi);
}
